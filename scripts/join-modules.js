// Node takes about half a millisecond to load each file, which adds up in a short build. This joins modules of dist/
// that are always loaded together into one file. Each leaves a stub that re-exports it, so it still has one instance.

import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { build } from 'esbuild';

const OPTIONS = { format: 'esm', platform: 'node', target: 'node20', metafile: true };

/** Joins the modules of dist/src that `entries` import statically, but for those in `taken`. Returns their paths. */
export async function joinModules(entries, outfile, taken = []) {
  const isJoined = (file, kind) =>
    kind !== 'dynamic-import' && file.startsWith(resolve('dist/src')) && !taken.includes(file);
  const plugins = [importsFrom(outfile, isJoined)];
  const unwritten = { ...OPTIONS, outdir: 'unused', write: false };
  const closure = await build({ ...unwritten, entryPoints: entries, bundle: true, plugins });
  const listed = await build({ ...unwritten, entryPoints: Object.keys(closure.metafile.inputs) });
  const modules = Object.values(listed.metafile.outputs).map(({ entryPoint, exports }, at) => ({
    file: resolve(entryPoint),
    names: exports.map((name) => [name, `${name}_${at}`]),
  }));

  const contents = modules.map(({ file, names }) => reexport(names, file)).join('');
  await build({ ...OPTIONS, stdin: { contents, resolveDir: '.' }, bundle: true, outfile, plugins });
  for (const { file, names } of modules) {
    // For rule-digests.js, which reads each module by itself.
    if (!existsSync(`${file}.unbundled`)) copyFileSync(file, `${file}.unbundled`);
    const reversed = names.map((pair) => pair.toReversed());
    writeFileSync(file, reexport(reversed, specifierFrom(file, outfile)));
  }
  return modules.map(({ file }) => file);
}

function reexport(pairs, specifier) {
  return `export { ${pairs.map((pair) => pair.join(' as ')).join(', ')} } from ${JSON.stringify(specifier)};\n`;
}

function specifierFrom(importer, file) {
  return `./${relative(dirname(importer), file)}`;
}

/** Makes other imports, and each module's `import.meta.url`, mean from `outfile` what they meant before. */
function importsFrom(outfile, isJoined) {
  return {
    name: 'imports-from',
    setup(hooks) {
      hooks.onResolve({ filter: /./ }, ({ path, kind, resolveDir }) => {
        if (kind === 'entry-point') return undefined;
        if (!/^[./]/.test(path)) return { path, external: true };
        const file = resolve(resolveDir, path);
        return isJoined(file, kind) ? { path: file } : { path: specifierFrom(outfile, file), external: true };
      });
      hooks.onLoad({ filter: /./, namespace: 'file' }, ({ path }) => {
        const own = `new URL(${JSON.stringify(specifierFrom(outfile, path))}, import.meta.url).href`;
        return { contents: readFileSync(path, 'utf8').replaceAll('import.meta.url', own) };
      });
    },
  };
}
