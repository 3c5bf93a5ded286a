// `cmbuild revive`, with no model, on the tests of old libraries. pytest then runs them by itself, before and
// after the patch. docs/benchmarks.md gives the method.
//
//   node bench/old-libraries.js CLONES WORK develop|measure [OWNER/NAME…]
//
// CLONES holds a clone of each repository in old-libraries.csv, as OWNER/NAME. WORK gets the checkouts, and each
// outcome as it comes. A second run goes on where the first stopped; delete WORK/outcomes to measure again.

import { execFile, execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { checkOut, partOf, readList } from './checkouts.js';
import { printTable } from './measure.js';
import { CLI } from './tools.js';

const FLAGS = ['--llm', 'none', '--strategy', 'upgrade', '--set', 'vars.timeout=3m', '-j1', '--json'];
const PYTEST =
  'cd "$0" && MPLBACKEND=Agg timeout 300 python -B -m pytest -q --tb=no --continue-on-collection-errors -p no:cacheprovider -o addopts= "$@"';

const [clones, work, wanted, ...only] = process.argv.slice(2);
if (!['develop', 'measure'].includes(wanted))
  throw new Error('usage: node bench/old-libraries.js CLONES WORK develop|measure [OWNER/NAME…]');
const rows = readList(join(import.meta.dirname, 'old-libraries.csv')).filter(
  ({ repo }) => partOf(repo) === wanted && (only.length === 0 || only.includes(repo)),
);

mkdirSync(join(work, 'outcomes'), { recursive: true });
const queue = [...rows];
const worker = async () => {
  for (let row = queue.shift(); row; row = queue.shift()) {
    const name = checkOut(row, clones, work);
    const saved = join(work, 'outcomes', `${name}.json`);
    if (!existsSync(saved)) writeFileSync(saved, JSON.stringify(await revive(name, row.path)));
    Object.assign(row, JSON.parse(readFileSync(saved, 'utf8')));
    console.error(row.repo);
  }
};
await Promise.all(Array.from({ length: Number(process.env.JOBS ?? availableParallelism()) }, worker));

const columns = {
  Files: ({ entries }) => entries.length,
  'Broken as they are': ({ entries }) => entries.filter(({ verdict }) => verdict !== 'runs').length,
  Repaired: ({ entries }) => entries.filter(({ verdict }) => verdict === 'repaired').length,
  'Pass, by revive': ({ entries }) => entries.reduce((sum, { tests }) => sum + (tests?.passed ?? 0), 0),
  'Pass before': ({ before }) => before.passed,
  'Pass after': ({ after }) => after.passed,
  'Fail after': ({ after }) => after.failed,
  'All pass before': ({ before }) => Number(before.passed > 0 && before.failed === 0),
  'All pass after': ({ after }) => Number(after.passed > 0 && after.failed === 0),
  Seconds: ({ seconds }) => Math.round(seconds),
};
const counts = Object.values(columns);
printTable([
  ['Repository', ...Object.keys(columns)],
  ...rows.map((row) => [row.repo, ...counts.map((count) => String(count(row)))]),
  ['All', ...counts.map((count) => String(rows.reduce((sum, row) => sum + count(row), 0)))],
]);

async function revive(name, path) {
  const [root, cwd] = [resolve(work, name), resolve(work, 'runs', name)];
  mkdirSync(cwd, { recursive: true });
  const cmbuild = (command, ...args) =>
    new Promise((done) => {
      const all = [CLI, command, '--cache-dir', resolve(work, 'store'), ...args];
      execFile(process.execPath, all, { cwd, maxBuffer: 2 ** 30 }, (_error, stdout, stderr) =>
        done({ stdout, stderr }),
      );
    });
  const began = performance.now();
  const { stdout, stderr } = await cmbuild('revive', ...FLAGS, join(root, path));
  const seconds = (performance.now() - began) / 1000;
  const { notebooks = [], patch, patched = [] } = stdout ? JSON.parse(stdout) : {};
  const entries = notebooks.filter((entry) => 'tests' in entry);

  const pytest = async () => {
    const files = entries.map((entry) => entry.path);
    const { stdout } = await cmbuild('shell', join(root, path), '--', 'sh', '-c', PYTEST, root, ...files);
    const last = stdout.trim().split('\n').at(-1);
    const count = (word) => Number(new RegExp(`(\\d+) ${word}`).exec(last)?.[1] ?? 0);
    return { passed: count('passed'), failed: count('failed') + count('error') };
  };
  const apply = (...flags) => execFileSync('git', ['-C', root, 'apply', ...flags, resolve(cwd, patch)]);
  const before = await pytest();
  if (patched.length === 0) return { entries, before, after: before, seconds, stderr };
  apply();
  const after = await pytest();
  apply('--reverse');
  return { entries, before, after, seconds, stderr };
}
