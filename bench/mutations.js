// Plants changes of value in real notebooks, and counts how many the comparison finds. docs/benchmarks.md gives the method.
//
//   node bench/mutations.js LIST.csv CLONES WORK [CHANGES PER NOTEBOOK] [flags for cmbuild]
//
// LIST, CLONES and WORK are as for old-notebooks.js. Every run is a cached step, so it goes on where it was stopped.

import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { copyFileSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { readNotebook, writeNotebook } from '../dist/rules/notebook/reading/document.js';
import { pythonParser } from '../dist/rules/python/source/syntax-tree.js';
import { lastCommitDate } from '../dist/rules/revive/commit-date.js';
import { Projects } from '../dist/rules/revive/visible/projects.js';
import { visibleFiles } from '../dist/rules/revive/visible-files.js';
import { commandHost } from '../dist/src/runtime/host.js';
import { checkOutList } from './checkouts.js';
import { printTable } from './measure.js';
import { CONTROLS, findSites, WRITING_CELL, wrapped } from './mutation-sites.js';
import { CLI } from './tools.js';

const [list, clones, given, perNotebook = '8', ...flags] = process.argv.slice(2);
if (!given) throw new Error('usage: node bench/mutations.js LIST.csv CLONES WORK [CHANGES PER NOTEBOOK]');
const work = resolve(given);
const KINDS = ['number', 'table', 'plot', 'file'];
const SLOWEST_SECONDS = 15;
await pythonParser();

const at = (...parts) => join(work, ...parts);
const readJson = (path) => (existsSync(at(path)) ? JSON.parse(readFileSync(at(path), 'utf8')) : undefined);
const notebookAt = (path) => readNotebook(path, readFileSync(at(path))).notebook;
const digestOf = (text) => createHash('sha256').update(text).digest('hex');

function cmbuild(args) {
  const options = { cwd: work, stdio: ['ignore', 'pipe', 'inherit'], maxBuffer: 2 ** 30 };
  return JSON.parse(spawnSync(process.execPath, [CLI, ...args, '--json', ...flags], options).stdout);
}

function save(path, content) {
  mkdirSync(dirname(at(path)), { recursive: true });
  writeFileSync(at(path), content);
  return path;
}

/** Runs `revive` on each notebook with the writing cell added, and keeps those that then run, and quickly. */
async function reviveAll() {
  const rows = [];
  for (const row of checkOutList(list, clones, work)) {
    const notebook = notebookAt(row.file);
    const cells = [
      ...notebook.cells,
      { cell_type: 'code', source: WRITING_CELL, metadata: {}, outputs: [], execution_count: null },
    ];
    // The copy has no commit, so its date goes where JupyterLab would have put it.
    const date = (await lastCommitDate(commandHost, at(row.file))) ?? row.date;
    cells[cells.length - 1].metadata = { execution: { 'iopub.execute_input': date } };
    rows.push({
      ...row,
      file: save(row.file.replace(/\.ipynb$/, '-writing.ipynb'), writeNotebook({ ...notebook, cells })),
    });
  }
  const { notebooks } = cmbuild([
    'revive',
    '--strategy',
    'upgrade',
    '--llm',
    'none',
    '--set',
    'vars.timeout=8m',
    ...rows.map(({ file }) => file),
  ]);
  const projects = new Projects(commandHost, [at('outputs'), at('cache')]);
  const visible = new Map();
  for (const { path } of notebooks) visible.set(path, await visibleFiles(projects, at(path)));
  return notebooks.flatMap(({ path, verdict, results, output, requirements, reference, origins }) => {
    if (verdict === 'broken' || readJson(join(dirname(requirements), 'run.json')).wall_time > SLOWEST_SECONDS)
      return [];
    const id = `n${digestOf(path).slice(0, 8)}`;
    const { root, files } = visible.get(path);
    copyFileSync(join(import.meta.dirname, 'planted.py'), at(dirname(path), 'planted.py'));
    // A change can be told only from a notebook that agrees without it. The others get a reference on today's packages.
    const isOld =
      results === 'same' && reference.used && origins.every((origin, index) => origin === index + 1);
    rmSync(at('mutations', id), { recursive: true, force: true });
    if (isOld)
      cpSync(
        at(dirname(requirements).replace('/revive/', '/revive.reference/')),
        at('mutations', id, 'reference'),
        { recursive: true },
      );
    // As in revive, a file's path in the step starts at `root`, so that written files have the reference's paths.
    const input = (file) => `${root}/./${relative(root, resolve(work, file))}`;
    const own = files.filter((file) => !/\.ipynb$|planted\.py$/.test(file));
    return {
      id,
      path,
      isOld,
      notebook: notebookAt(output),
      lock: save(`mutations/${id}/requirements.lock`, readFileSync(at(requirements))),
      input,
      folder: relative(root, at(dirname(path))),
      files: [...[...own, join(dirname(path), 'planted.py')].map(input), '!.*'],
    };
  });
}

/** Writes a version of the notebook beside the original, and gives its path. */
function version({ path, notebook }, name, sources) {
  const cells = notebook.cells.map((cell, index) =>
    cell.cell_type === 'code' ? { ...cell, source: sources[index] } : cell,
  );
  return save(path.replace(/\.ipynb$/, `-${name}.ipynb`), writeNotebook({ ...notebook, cells }));
}

/** `stepsOf` gives each target's rule, notebook and further fields. */
function build(subjects, stepsOf) {
  const targets = {};
  for (const subject of subjects) {
    const { id, lock, files, input } = subject;
    targets[`${id}-lock`] = { in: { lock }, run: `cp ${lock} requirements.lock`, out: ['requirements.lock'] };
    for (const { name, notebook, in: inputs, ...fields } of stepsOf(subject))
      targets[name] = {
        environment: `:${id}-lock`,
        in: { notebook: input(notebook), files, ...inputs },
        timeout: '8m',
        ...fields,
      };
  }
  cmbuild(['-f', save('mutations.yaml', JSON.stringify({ targets, default: Object.keys(targets) })), '-k']);
}

const sourcesOf = ({ notebook }) =>
  notebook.cells.map(({ cell_type, source }) => (cell_type === 'code' ? source : ''));

/** Takes the kinds in turn, and of each the sites in an order that their hashes fix. */
function chooseSites(subject) {
  const seen = readJson(join('outputs', `${subject.id}-survey/files`, subject.folder, 'sites.json')) ?? {};
  const kindOf = ({ id, use }) =>
    !seen[id] ? undefined : use !== 'shown' ? use : seen[id] === 'table' ? 'table' : 'number';
  const sites = findSites(sourcesOf(subject))
    .map((site) => ({ ...site, kind: kindOf(site), order: digestOf(`${subject.path} ${site.id}`) }))
    .filter(({ kind, use, id }) => kind && !(use === 'plot' && seen[id] === 'text'))
    .sort((a, b) => (a.order < b.order ? -1 : 1));
  const turn = (site) => sites.filter(({ kind, order }) => kind === site.kind && order < site.order).length;
  return sites.toSorted((a, b) => turn(a) - turn(b)).slice(0, Number(perNotebook));
}

function casesOf(subject) {
  const sources = sourcesOf(subject);
  const first = sources.findIndex((source) => source.trim() !== '' && !/^\s*%%|__future__/.test(source));
  return [
    ...Object.entries(CONTROLS).map(([kind, code]) => ({
      kind,
      name: kind,
      sources: sources.with(first, `${code}\n${sources[first]}`),
    })),
    ...chooseSites(subject).map((site) => ({
      kind: site.kind,
      name: `${site.kind}-${site.id}`,
      sources: wrapped(sources, [site], 'plant'),
    })),
  ].map(({ kind, name, sources: own }) => ({
    kind,
    name: `${subject.id}-${name}`,
    notebook: version(subject, name, own),
  }));
}

const subjects = await reviveAll();
const survey = (subject) => {
  const sources = wrapped(sourcesOf(subject), findSites(sourcesOf(subject)), 'survey');
  return {
    name: `${subject.id}-survey`,
    rule: 'notebook.execute',
    notebook: version(subject, 'survey', sources),
  };
};
build(subjects, (subject) => [survey(subject)]);
const cases = new Map(subjects.map((subject) => [subject, casesOf(subject)]));
build(subjects, (subject) => {
  const { id, isOld } = subject;
  const today = {
    name: `${id}-reference`,
    rule: 'notebook.reference',
    notebook: version(subject, 'today', sourcesOf(subject)),
  };
  const inputs = { reference: isOld ? `mutations/${id}/reference` : `:${today.name}` };
  const checks = cases.get(subject).map(({ name, notebook }) => ({
    name,
    notebook,
    rule: 'repair.notebook',
    in: inputs,
    with: { method: 'catalogue', drift: 'flag', checkpoints: false },
  }));
  return [survey(subject), ...(isOld ? [] : [today]), ...checks];
});

const outcomes = [...cases].flatMap(([{ isOld }, own]) =>
  own.map((each) => {
    const {
      verdict = 'broken',
      results,
      unchecked = [],
      differences = [],
    } = readJson(`outputs/${each.name}/repair.json`) ?? {};
    return {
      ...each,
      isOld,
      results: verdict === 'runs' ? results : 'does not run',
      why: differences[0]?.where ?? unchecked[0]?.reason,
    };
  }),
);
const rowOf = (name, chosen) => [
  name,
  ...[
    chosen,
    ...['same', 'differs', 'unknown', 'does not run'].map((wanted) =>
      chosen.filter(({ results }) => results === wanted),
    ),
  ].map(({ length }) => String(length)),
];
const [changes, controls] = [true, false].map((wanted) =>
  outcomes.filter(({ kind }) => KINDS.includes(kind) === wanted),
);
const rowsOf = (name, kinds, all) => [
  ...kinds.map((kind) =>
    rowOf(
      kind,
      all.filter((each) => each.kind === kind),
    ),
  ),
  rowOf(`all ${name}`, all),
  rowOf(
    '  against old packages',
    all.filter(({ isOld }) => isOld),
  ),
];
printTable([
  ['Kind', 'Cases', 'Same', 'Differs', 'Unknown', 'Does not run'],
  ...rowsOf('changes', KINDS, changes),
  ...rowsOf('controls', Object.keys(CONTROLS), controls),
]);
console.log(
  `\nNotebooks: ${subjects.length}, of which ${subjects.filter(({ isOld }) => isOld).length} are compared with their old packages`,
);
for (const { name, notebook, results, why } of [
  ...changes.filter(({ results }) => results !== 'differs'),
  ...controls.filter(({ results }) => results !== 'same'),
])
  console.log(`${name}, ${notebook}: ${results}${why ? ` (${why})` : ''}`);

const doubtful = changes.filter(({ name }) =>
  controls.some((each) => each.name === `${name.split('-')[0]}-unchanged` && each.results === 'differs'),
);
console.log(`Changes in notebooks that also differ unchanged, which prove nothing: ${doubtful.length}`);
