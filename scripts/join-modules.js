// Node takes about half a millisecond to load each file, which adds up in a short build. This joins modules of dist/
// that are loaded together, with their libraries, into bundles for src/bundles.cts. Each module leaves a stub that
// re-exports it, so it still has one instance.

import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { build } from 'esbuild';

const OPTIONS = {
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  metafile: true,
  write: false,
};
const DIST = resolve('dist');
const isOwn = (file) => file.startsWith(`${DIST}/`) && file.endsWith('.js');
const nameOf = (file) => relative(DIST, file);
const specifierFrom = (folder, file) => `./${relative(folder, file)}`;

/**
 * `bundles` has the entries of each bundle. It takes what they import statically, unless an earlier bundle has it.
 * Returns the paths that were read.
 */
export async function joinModules(bundles) {
  const bundleOf = new Map();
  for (const [name, entries] of Object.entries(bundles))
    for (const file of await importedBy(entries)) if (!bundleOf.has(file)) bundleOf.set(file, name);
  mkdirSync('dist/bundled', { recursive: true });
  const read = await Promise.all(Object.keys(bundles).map((name) => writeBundle(name, bundleOf)));
  await writeStubs(bundleOf);
  return read.flat();
}

async function importedBy(entryPoints) {
  const staticOnly = {
    name: 'static-only',
    setup: (hooks) =>
      hooks.onResolve({ filter: /./ }, ({ path, kind }) =>
        kind === 'dynamic-import' ? { path, external: true } : undefined,
      ),
  };
  const options = {
    ...OPTIONS,
    format: 'esm',
    entryPoints,
    outdir: 'unused',
    bundle: true,
    packages: 'external',
  };
  const { metafile } = await build({ ...options, plugins: [staticOnly] });
  return Object.keys(metafile.inputs)
    .map((path) => resolve(path))
    .filter(isOwn);
}

async function writeBundle(name, bundleOf) {
  const files = [...bundleOf.keys()].filter((file) => bundleOf.get(file) === name);
  const imports = files.map((file, at) => `import * as m${at} from ${JSON.stringify(file)};\n`);
  const table = files.map((file, at) => `${JSON.stringify(nameOf(file))}: { ...m${at} }`);
  const { outputFiles, metafile } = await build({
    ...OPTIONS,
    stdin: { contents: `${imports.join('')}export const modules = { ${table} };`, resolveDir: '.' },
    format: 'cjs',
    bundle: true,
    legalComments: 'none',
    plugins: [importsFrom(name, bundleOf)],
  });
  const moduleIn = (bundle, path) => `loadBundle("${bundle}")["${path}"]`;
  const code = outputFiles[0].text
    .replace(/require\("joined:(\w+):([^"]+)"\)/g, (_all, ...found) => moduleIn(...found))
    .replace(/import\("joined:(\w+):([^"]+)"\)/g, (_all, ...found) => `(async()=>${moduleIn(...found)})()`)
    .replace(/import\("later:([^"]+)"\)/g, 'importFile("$1")');
  if (/"(joined|later):/.test(code)) throw new Error(`an import of the bundle ${name} was not rewritten`);
  const head = '(function (require, loadBundle, importFile, src) { "use strict"; const module = {};';
  const base = 'const BASE_URL = require("node:url").pathToFileURL(`${src}/`);';
  writeFileSync(`dist/bundled/${name}.cjs`, `${head} ${base}\n${code}return module.exports.modules; })\n`);
  return Object.keys(metafile.inputs);
}

/** Marks the imports that leave the bundle, and makes each module's `import.meta.url` mean what it did. */
function importsFrom(name, bundleOf) {
  return {
    name: 'imports-from',
    setup(hooks) {
      hooks.onResolve({ filter: /./ }, ({ path, kind, importer, resolveDir }) => {
        if (!isOwn(importer)) return undefined;
        const file = path.startsWith('.') ? resolve(resolveDir, path) : undefined;
        const bundle = bundleOf.get(file);
        if (kind !== 'dynamic-import' && (bundle === undefined || bundle === name)) return undefined;
        const later = `later:${file ? specifierFrom(`${DIST}/src`, file) : path}`;
        return { path: bundle ? `joined:${bundle}:${nameOf(file)}` : later, external: true };
      });
      hooks.onLoad({ filter: /\.js$/ }, ({ path }) => {
        if (!isOwn(path)) return undefined;
        const own = `new URL(${JSON.stringify(specifierFrom(`${DIST}/src`, path))}, BASE_URL).href`;
        return { contents: readFileSync(path, 'utf8').replaceAll('import.meta.url', own) };
      });
    },
  };
}

async function writeStubs(bundleOf) {
  const entryPoints = [...bundleOf.keys()];
  const { metafile } = await build({ ...OPTIONS, format: 'esm', entryPoints, outdir: 'unused' });
  for (const { entryPoint, exports } of Object.values(metafile.outputs)) {
    const file = resolve(entryPoint);
    // For rule-digests.js, which reads each module by itself.
    copyFileSync(file, `${file}.unbundled`);
    writeFileSync(
      file,
      `import bundles from '${specifierFrom(dirname(file), `${DIST}/src/bundles.cjs`)}';\n` +
        `export const { ${exports} } = bundles.loadBundle('${bundleOf.get(file)}')['${nameOf(file)}'];\n`,
    );
  }
}
