// Fails on an import that points the wrong way, on a circle of imports, and on a folder that has grown too large.
// Imports of types count too. Usage: node scripts/check-imports.js [ROOT]

import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** A file may import from its own entry of this list, and from those before it. The longest match counts. */
const ORDER = [
  'src/limits.ts',
  'src/errors.ts',
  'src/text',
  'src/api',
  'src/http',
  'src/store',
  'src/runtime',
  'src/pipeline',
  'src/llm',
  'src/lock',
  'src/remote',
  'src/metrics',
  'src/pages',
  'src/engine',
  'src/engine/sources',
  'src/engine/plan',
  'src/engine/keys',
  'src/engine/status',
  'src/engine/schedule',
  'src/engine/execute',
  'src/engine/environments',
  'src/engine/results',
  'src/engine/fast-path',
  'src/engine/services.ts',
  'src/engine/rebuilder',
  'src/engine/forecast',
  'src/engine/build-hooks.ts',
  'src/engine/end-of-build.ts',
  'src/engine/build-pass.ts',
  'src/engine/run-build.ts',
  'src/engine/build.ts',
  'src/operations',
  'src/web',
  'src/mcp',
  'src/cli',
  'src/index.ts',
  'rules/lib',
  'rules/python',
  'rules/compare',
  'rules/notebook',
  'rules/repair',
  'rules/docker',
  'rules/dvc',
  'rules/kaggle',
  'rules/errors',
  'rules/bugs',
  'rules/repo',
  'rules/revive',
  'rules/report',
  'rules/index.ts',
  'src/built-in-packs.ts',
  'src/library.ts',
];
/** Programs and threads start here. They alone hand the packs to the engine. */
const ENTRIES = ['src/library.ts', 'src/cli/main.ts', 'src/web/status-thread.ts'];
const MOST_FILES = 15;
const IMPORT = /(?:\bfrom\s+|\bimport\s*\(?\s*)'([^'\n]+)'/g;

process.chdir(process.argv[2] ?? join(import.meta.dirname, '..'));
const files = ['src', 'rules'].flatMap((top) =>
  readdirSync(top, { recursive: true }).map((name) => join(top, name)),
);
const sources = new Map(files.filter((path) => /\.tsx?$/.test(path)).map((path) => [path, importsOf(path)]));
const problems = [...wrongDirections(), ...circles(), ...largeFolders()];
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;

function importsOf(path) {
  const names = [...readFileSync(path, 'utf8').matchAll(IMPORT)].map(([, name]) => name);
  const stems = names.filter((name) => name.startsWith('.')).map((name) => join(dirname(path), name));
  return files.filter((file) => stems.includes(file.replace(/\.tsx?$/, '.js')));
}

function partOf(path) {
  return ORDER.filter((part) => `${path}/`.startsWith(`${part}/`)).sort((a, b) => b.length - a.length)[0];
}

function* wrongDirections() {
  for (const [path, imports] of sources) {
    if (!partOf(path)) yield `${path} is in no part of ORDER, in scripts/check-imports.js`;
    for (const imported of partOf(path) ? imports : []) {
      const reason = whyForbidden(path, imported);
      if (reason) yield `${path} may not import ${imported}: ${reason}`;
    }
  }
}

function whyForbidden(path, imported) {
  const [own, other] = [partOf(path), partOf(imported)];
  if (imported === 'src/built-in-packs.ts') return !ENTRIES.includes(path) && 'only an entry file may';
  if (ORDER.indexOf(other) > ORDER.indexOf(own)) return `${own} comes before ${other}`;
  if (!path.startsWith('rules/') || own === other || other === 'rules/lib') return undefined;
  if (imported.startsWith('src/')) return imported !== 'src/index.ts' && 'rules use only src/index.ts';
  return path !== 'rules/index.ts' && imported !== `${other}/index.ts` && `use ${other}/index.ts`;
}

function* circles() {
  const done = new Set();
  function* visit(path, trail) {
    if (trail.includes(path)) yield `a circle: ${[...trail.slice(trail.indexOf(path)), path].join(' -> ')}`;
    if (trail.includes(path) || done.has(path)) return;
    for (const imported of sources.get(path) ?? []) yield* visit(imported, [...trail, path]);
    done.add(path);
  }
  for (const path of sources.keys()) yield* visit(path, []);
}

function* largeFolders() {
  const folders = files.filter((path) => /\.(tsx?|py)$/.test(path)).map(dirname);
  for (const folder of new Set(folders)) {
    const count = folders.filter((each) => each === folder).length;
    if (count > MOST_FILES)
      yield `${folder} holds ${count} source files. Split it: ${MOST_FILES} is the most`;
  }
}
