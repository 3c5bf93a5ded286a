// Replaces each compiled file that re-exports a large SDK with a bundle of the parts that it names.
// The SDKs are then needed only for building, which takes 40 MB off an installation.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { buildSync } from 'esbuild';

const SDK_FILES = ['dist/src/remote/aws-sdk.js', 'dist/src/llm/openai-sdk.js'];

export function bundleSdks() {
  for (const path of SDK_FILES) {
    const { metafile } = buildSync({
      entryPoints: [path],
      outfile: path,
      allowOverwrite: true,
      bundle: true,
      minify: true,
      // Errors are told apart by the names of their classes.
      keepNames: true,
      platform: 'node',
      format: 'esm',
      target: 'node20',
      mainFields: ['module', 'main'],
      banner: {
        js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);",
      },
      metafile: true,
    });
    writeFileSync(path.replace(/\.js$/, '.LICENSES.txt'), licencesOf(Object.keys(metafile.inputs)));
  }
}

/** The licence of each package that these files come from. Packages with the same text share it. */
function licencesOf(files) {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const packagesByText = new Map();
  for (const folder of [...folders].sort()) {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    const text = file ? readFileSync(`${folder}/${file}`, 'utf8') : license;
    packagesByText.set(text, [...(packagesByText.get(text) ?? []), `${name} ${version}`]);
  }
  return [...packagesByText].map(([text, names]) => `${names.join('\n')}\n\n${text}\n`).join('\n');
}
