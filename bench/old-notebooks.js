// `cmbuild revive`, with no model, on a list of old notebooks. docs/benchmarks.md gives the method.
//
//   node bench/old-notebooks.js LIST.csv CLONES WORK [flags for revive]
//
// LIST has the columns repo, commit, path and status. CLONES holds a clone of each repository, as
// OWNER/NAME. WORK gets the checkouts and the results, and a second run there reuses them.

import { spawnSync } from 'node:child_process';
import { checkOutList } from './checkouts.js';
import { printTable } from './measure.js';
import { CLI } from './tools.js';

const [list, clones, work, ...flags] = process.argv.slice(2);
if (!work) throw new Error('usage: node bench/old-notebooks.js LIST.csv CLONES WORK');

const rows = checkOutList(list, clones, work);
const began = performance.now();
const { stdout } = spawnSync(
  process.execPath,
  [
    CLI,
    'revive',
    '--llm',
    'none',
    '--strategy',
    'upgrade',
    '--json',
    ...flags,
    ...rows.map(({ file }) => file),
  ],
  {
    cwd: work,
    stdio: ['ignore', 'pipe', 'inherit'],
    maxBuffer: 2 ** 30,
  },
);
const found = new Map(JSON.parse(stdout).notebooks.map((notebook) => [notebook.path, notebook]));
const tally = ({ cells = [] }, result) => String(cells.filter((cell) => cell.result === result).length);

printTable([
  [
    'Notebook',
    'Was',
    'On',
    'Verdict',
    'Results',
    'Edits',
    'Same',
    'Differ',
    'Unseeded',
    'Unchecked',
    'Drift',
    'Left',
  ],
  ...rows.map(({ file, status }) => {
    const each = found.get(file);
    const counts = ['same', 'differs', 'unseeded', 'unchecked'].map((result) => tally(each, result));
    return [
      file.replace(/\/.*\//, '/').slice(0, 56),
      status ?? '',
      each.date ? `${each.python}, ${each.date} (${each.date_source})` : 'today',
      each.verdict,
      each.results,
      String(each.edits?.length),
      ...counts,
      String(each.drift?.length),
      each.cause?.detail.slice(0, 80) ?? '',
    ];
  }),
]);
const [broken, others] = [true, false].map((was) =>
  rows.filter(({ status }) => (status === 'broken') === was).map(({ file }) => found.get(file)),
);
const count = (notebooks, test) => `${notebooks.filter(test).length} of ${notebooks.length}`;
console.log(`\nBroken, and now run clean: ${count(broken, ({ verdict }) => verdict !== 'broken')}`);
console.log(`  with their code unchanged: ${count(broken, ({ verdict }) => verdict === 'runs')}`);
console.log(`Ran, and still run unedited: ${count(others, ({ verdict }) => verdict === 'runs')}`);
const running = [...found.values()].filter(({ verdict }) => verdict !== 'broken');
for (const [words, notebooks] of Object.entries({ Repaired: broken, 'Ran before': others })) {
  const clean = notebooks.filter(({ verdict }) => verdict !== 'broken');
  const counts = ['same', 'differs', 'unknown'].map(
    (wanted) => `${wanted} ${count(clean, ({ results }) => results === wanted)}`,
  );
  console.log(`${words}, by their results: ${counts.join(', ')}`);
}
console.log(`Compared with a reference run: ${count(running, ({ reference }) => reference.used)}`);
const unknown = running.filter(({ results }) => results === 'unknown');
for (const kind of new Set(unknown.flatMap(({ unchecked }) => unchecked.map((each) => each.kind))))
  console.log(
    `  with ${kind} unchecked: ${count(unknown, ({ unchecked }) => unchecked.some((each) => each.kind === kind))}`,
  );
console.log(`Time: ${Math.round((performance.now() - began) / 1000)} s`);
