// Bundles libraries into the files of dist/ that import them, for a small install.

import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';

const { devDependencies } = JSON.parse(readFileSync(join(import.meta.dirname, '../package.json'), 'utf8'));
const IMPORT = /(?:\bfrom |\bimport\(?\s*)'([^'\n]+)'/g;
const FOR_NODE = {
  bundle: true,
  allowOverwrite: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // The SDKs' ES modules let esbuild leave out what is not used.
  mainFields: ['module', 'main'],
  // A CommonJS library needs `require` for Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module';\nconst require = requireFrom(import.meta.url);",
  },
  metafile: true,
};

/**
 * A library that is large on disk is a devDependency. This copies the part that
 * is used into the files that import it, or into dist/bundled/ if several do. Returns the paths that it read.
 */
export async function bundleDevDependencies() {
  const isDev = (specifier) => Object.hasOwn(devDependencies, /^(?:@[^/]+\/)?[^/]*/.exec(specifier)[0]);
  const importers = readdirSync('dist', { recursive: true })
    .map((name) => join('dist', name))
    .filter((path) => path.endsWith('.js') && !path.includes('/assets/'))
    .filter((path) => [...readFileSync(path, 'utf8').matchAll(IMPORT)].some(([, name]) => isDev(name)));
  // For rule-digests.js, which counts a library by its version and not by its code.
  for (const path of importers) copyFileSync(path, `${path}.unbundled`);
  const { metafile } = await build({
    ...FOR_NODE,
    entryPoints: importers,
    outbase: 'dist',
    outdir: 'dist',
    splitting: true,
    chunkNames: 'bundled/[name]-[hash]',
    // The AWS SDK tells errors apart by the names of their classes.
    keepNames: true,
    plugins: [
      leaveAsImports(({ path, kind }) => {
        // Once bundled, a CommonJS library would give `import()` only its default export.
        if (isDev(path) && kind === 'dynamic-import')
          throw new Error(`import ${path} statically, in a file of its own, and load that file lazily`);
        return isDev(path) ? undefined : path;
      }),
    ],
  });
  return Object.keys(metafile.inputs);
}

/** Writes the licence and notice of every package that one of these paths belongs to. */
export function writeLicences(paths) {
  const folders = new Set(paths.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const packagesByText = new Map();
  for (const folder of [...folders].sort()) {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const texts = readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isFile() && /^(licen[cs]e|notice)/i.test(entry.name))
      .map((entry) => readFileSync(join(folder, entry.name), 'utf8'));
    const text = texts.join('\n') || license;
    packagesByText.set(text, [...(packagesByText.get(text) ?? []), `==== ${name} ${version}`]);
  }
  const sections = [...packagesByText].map(([text, names]) => `${names.join('\n')}\n\n${text}\n`);
  writeFileSync('dist/BUNDLED-LICENSES.txt', sections.join('\n'));
}

/** For each import in cmbuild's own files, `specifierFor` gives what to import at run time, or undefined to bundle it. */
function leaveAsImports(specifierFor) {
  return {
    name: 'leave-as-imports',
    setup: (hooks) =>
      hooks.onResolve({ filter: /./ }, (found) => {
        const path = found.importer.startsWith(resolve('dist')) ? specifierFor(found) : undefined;
        return path && { path, external: true };
      }),
  };
}
