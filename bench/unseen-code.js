// `cmbuild revive`, with no model, on a list that is split in two: one part to develop on, and one only to
// measure. docs/benchmarks.md gives the method.
//
//   node bench/unseen-code.js LIST.csv CLONES WORK develop|measure|both [flags for revive]
//
// LIST has the columns repo, commit and path. CLONES holds a clone of each repository, as OWNER/NAME. WORK
// gets the checkouts, and each outcome as it comes. A second run with the same flags goes on where the first
// stopped; delete WORK/outcomes to measure again.

import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { checkOut, partOf, readList } from './checkouts.js';
import { printTable } from './measure.js';
import { CLI } from './tools.js';
import { checkCellsCalledSame } from './unreported-differences.js';

const [list, clones, work, wanted, ...flags] = process.argv.slice(2);
if (!['develop', 'measure', 'both'].includes(wanted))
  throw new Error('usage: node bench/unseen-code.js LIST.csv CLONES WORK develop|measure|both');

const all = readList(list);
const rows = all
  .map((row) => ({ ...row, part: partOf(groupOf(row)) }))
  .filter(({ part }) => wanted === 'both' || part === wanted)
  .map((row) => ({ ...row, folder: resolve(work, checkOut(row, clones, work, placeFor(row))) }));

const queue = [...rows];
const worker = async () => {
  for (let row = queue.shift(); row; row = queue.shift()) await revive(row);
};
await Promise.all(Array.from({ length: Number(process.env.JOBS ?? availableParallelism()) }, worker));

printTable([
  ['Part', 'Notebook', 'Verdict', 'On', 'Results', 'Edits', 'Seconds', 'Left'],
  ...rows.map(({ part, path, outcome }) => [
    part,
    path.split('/').at(-1).slice(0, 48),
    outcome.verdict,
    outcome.strategy ?? '',
    outcome.results,
    String(outcome.edits?.length ?? 0),
    String(Math.round(outcome.seconds)),
    outcome.cause?.detail.slice(0, 140) ?? '',
  ]),
]);
for (const part of new Set(rows.map((row) => row.part)))
  summarise(
    part,
    rows.flatMap((row) => (row.part === part ? row.outcome : [])),
  );

function sha256(text) {
  return createHash('sha256').update(text).digest();
}

function isRelancer(row) {
  return 'relancer_fixed' in row;
}

/** What must not be in both parts: a repository, or a data set of RELANCER's. */
function groupOf(row) {
  return isRelancer(row) ? row.path.split('/')[2] : row.repo;
}

/** Of RELANCER's repository, only the listed scripts are checked out, with the data where they look for it. */
function placeFor(row) {
  if (!isRelancer(row)) return undefined;
  const listed = new Set(all.map(({ path }) => path));
  return (path) => (listed.has(path) ? path : /^relancer-exp\/(input\/.*)/s.exec(path)?.[1]);
}

async function revive(row) {
  const name = sha256(`${row.repo} ${row.path}`).toString('hex').slice(0, 12);
  const saved = resolve(work, 'outcomes', flags.join(' ').replaceAll('/', '_') || 'default', `${name}.json`);
  if (!existsSync(saved)) {
    const cwd = resolve(work, 'runs', name);
    for (const folder of [cwd, dirname(saved)]) mkdirSync(folder, { recursive: true });
    const args = [CLI, 'revive', '--llm', 'none', '--json', '--cache-dir', resolve(work, 'store'), ...flags];
    const began = performance.now();
    const { stdout, stderr } = await new Promise((done) => {
      execFile(
        process.execPath,
        [...args, join(row.folder, row.path)],
        { cwd, maxBuffer: 2 ** 30 },
        (_error, stdout, stderr) => done({ stdout, stderr }),
      );
    });
    const fault = { verdict: 'broken', results: 'unknown', cause: { kind: 'fault', detail: stderr } };
    const entry = (stdout && JSON.parse(stdout).notebooks?.[0]) || fault;
    const effort =
      entry.report && JSON.parse(readFileSync(resolve(cwd, dirname(entry.report), 'effort.json')));
    const second = entry.report && checkCellsCalledSame(resolve(cwd, dirname(entry.report)));
    writeFileSync(
      saved,
      JSON.stringify({ ...entry, effort, second, seconds: (performance.now() - began) / 1000 }),
    );
    console.error(`${entry.verdict} ${name} ${row.path}`);
  }
  row.outcome = JSON.parse(readFileSync(saved, 'utf8'));
}

function summarise(part, outcomes) {
  const isToday = ({ strategy }) => strategy === 'upgrade';
  const broken = outcomes.filter((each) => !(each.verdict === 'runs' && isToday(each)));
  const clean = broken.filter(({ verdict }) => verdict !== 'broken');
  const counts = (names) =>
    [...new Set(names)].map((name) => `${name} ${names.filter((each) => each === name).length}`).join(', ');
  const left = broken.filter(({ verdict }) => verdict === 'broken');
  const costs = clean
    .filter((each) => isToday(each) && each.effort.run_seconds > 0)
    .map(({ effort }) => (effort.seconds - (effort.install_seconds ?? 0)) / effort.run_seconds)
    .sort((a, b) => a - b);
  console.log(`\n${part}: ${outcomes.length} in all, ${broken.length} broken as they are`);
  console.log(`  Run clean on today's libraries: ${clean.filter(isToday).length}`);
  console.log(`  Run clean, with the old environment allowed: ${clean.length}`);
  console.log(`  Their results: ${counts(clean.map(({ results }) => results))}`);
  const checked = clean.reduce((sum, { second }) => sum + (second?.checked ?? 0), 0);
  const doubted = clean.flatMap(({ path, second }) =>
    (second?.differing ?? []).map((cell) => `${path} cell ${cell}`),
  );
  console.log(
    `  Of ${checked} cells with numbers that it calls the same, to be read: ${doubted.join(', ') || 'none'}`,
  );
  console.log(`  Still broken, by cause: ${counts(left.map(({ cause }) => cause.kind))}`);
  console.log(`  A repair's median cost, in clean runs: ${costs[costs.length >> 1]?.toFixed(2)}`);
}
