// A digest of the code of each built-in rule, from dist/. It covers what the rule can reach: its modules in rules/,
// the helpers of src/index.ts, the scripts beside them, and the versions of their packages. Comments, layout and the
// names of variables are left out.

import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';

const ROOT = join(import.meta.dirname, '..');
const PACKAGES = JSON.parse(readFileSync(join(ROOT, 'package-lock.json'), 'utf8')).packages;
const LOADER = /'([\w.]+)': async \(\) =>\s*\(await import\('([^']+)'\)\)\s*\.(\w+)/g;

/** Without this, all that a pack's index exports would count as the code of each rule that imports it. */
const ONLY_WHAT_IS_USED = {
  name: 'only-what-is-used',
  setup(hooks) {
    hooks.onResolve({ filter: /^\./ }, ({ path, resolveDir }) => ({
      path: join(resolveDir, path),
      sideEffects: false,
    }));
  },
};

/** Reads a file as it was before it was bundled. */
const original = (path) => readFileSync(existsSync(`${path}.unbundled`) ? `${path}.unbundled` : path, 'utf8');
const UNBUNDLED = {
  name: 'unbundled',
  setup: (hooks) => hooks.onLoad({ filter: /\.js$/ }, ({ path }) => ({ contents: original(path) })),
};

/** For each rule's name, its module and the name that it is exported as. */
export function ruleModules() {
  const index = original(join(ROOT, 'dist/rules/index.js'));
  const loaders = [...index.matchAll(LOADER)].filter(([, name]) => /^\w+\.\w+$/.test(name));
  return new Map(
    loaders.map(([, name, path, exported]) => [name, { file: join(ROOT, 'dist/rules', path), exported }]),
  );
}

export async function digestOfRule({ file, exported }) {
  const { outputFiles, metafile } = await build({
    stdin: {
      contents: `export { ${exported} as default } from './${file.split('/').at(-1)}';`,
      resolveDir: dirname(file),
    },
    absWorkingDir: ROOT,
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    minify: true,
    metafile: true,
    write: false,
    plugins: [ONLY_WHAT_IS_USED, UNBUNDLED],
  });
  const [{ inputs, imports }] = Object.values(metafile.outputs);
  const modules = Object.keys(inputs).filter((path) => inputs[path].bytesInOutput > 0);
  const hash = createHash('sha256').update(outputFiles[0].contents);
  for (const path of filesBeside(modules)) hash.update(readFileSync(path));
  for (const version of new Set(imports.flatMap(({ path }) => versionOf(path)).sort())) hash.update(version);
  return hash.digest('hex').slice(0, 16);
}

/** The files that modules name by a URL. Where a name is computed, those are all of that kind in its folder. */
function filesBeside(modules) {
  const files = modules.flatMap((module) => {
    const text = original(join(ROOT, module));
    const names = text.includes('import.meta.url')
      ? text.matchAll(/['`]([\w./${}-]+\.(?:py|sh|ya?ml|md|wasm))['`]/g)
      : [];
    return [...names].flatMap(([, name]) => {
      const path = join(ROOT, dirname(module), name);
      const siblings = namesIn(dirname(path)).map((each) => join(dirname(path), each));
      return siblings.filter((each) =>
        path.includes('${') ? each.endsWith(path.split('}').at(-1)) : each === path,
      );
    });
  });
  return [...new Set(files)].sort();
}

function namesIn(folder) {
  try {
    return readdirSync(folder);
  } catch {
    // The name was of a file in a step's folder.
    return [];
  }
}

function versionOf(specifier) {
  const name = /^(@[^/]+\/)?[^/]+/.exec(specifier)[0];
  const version = PACKAGES[`node_modules/${name}`]?.version;
  return version ? `${name}@${version}` : [];
}
