// Runs `cmbuild bisect` on known changes in libraries, and compares its answers with their release notes.
//
//   node bench/bisect.js WORK [CASE...] [-- FLAGS OF BISECT]
//
// Each row is saved in WORK as soon as it is measured. With no CASE, those that have no row yet are run.

import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { notebook } from '../test/support/notebooks.js';
import { CASES } from './bisect-cases.js';
import { printTable } from './measure.js';
import { CLI } from './tools.js';

const args = process.argv.slice(2);
const split = args.includes('--') ? args.indexOf('--') : args.length;
const [work, ...named] = args.slice(0, split);
if (!work || named.some((name) => !CASES[name]))
  throw new Error('see the top of bench/bisect.js for its usage');
const rowFile = (name) => join(work, `${name}.json`);

function measureCase(name) {
  const folder = resolve(work, name);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${name}.ipynb`), notebook(CASES[name].cells));
  const flags = [
    '--date',
    CASES[name].date,
    '--json',
    '--cache-dir',
    resolve(work, 'cache'),
    ...args.slice(split + 1),
  ];
  const began = performance.now();
  const { stdout, stderr } = spawnSync(process.execPath, [CLI, 'bisect', `${name}.ipynb`, ...flags], {
    cwd: folder,
    encoding: 'utf8',
  });
  writeFileSync(join(work, `${name}.log`), stderr);
  if (!stdout.includes('"changes"')) throw new Error(`${name} failed:\n${stderr.slice(-2000)}`);
  const seconds = Math.round((performance.now() - began) / 1000);
  writeFileSync(rowFile(name), JSON.stringify({ ...JSON.parse(stdout), seconds }, null, 1));
}

function rowOf(name) {
  const { changes, releases, runs, pin } = JSON.parse(readFileSync(rowFile(name), 'utf8'));
  const found = changes.map((change) => [
    change.package,
    change.last_same,
    change.first_different,
    change.cell,
  ]);
  return [
    name + (CASES[name].heldOut ? ' (held out)' : ''),
    found.map(([library, , release]) => `${library} ${release}`).join(', '),
    isDeepStrictEqual(found, CASES[name].changes) ? 'yes' : 'no',
    `${releases} (${Math.log2(releases).toFixed(1)})`,
    changes.map((change) => change.runs).join(', '),
    String(runs),
    pin?.checked ? 'yes' : 'no',
  ];
}

const names = Object.keys(CASES);
for (const name of named.length > 0 ? named : names.filter((each) => !existsSync(rowFile(each)))) {
  measureCase(name);
  console.error(rowOf(name).join('  '));
}
printTable([
  ['Case', 'Named', 'Right', 'Releases (log2)', 'Runs to find it', 'All runs', 'Pin works'],
  ...names.filter((name) => existsSync(rowFile(name))).map(rowOf),
]);
