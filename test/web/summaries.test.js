// What the pages say of scored repositories, of results that were partly checked, and of a failed reference run.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { resultsBadge } from '../../dist/rules/notebook/index.js';
import { outputsSideBySide, readCellPairs } from '../../dist/rules/repair/report/cell-pairs.js';
import { summariseRepositories } from '../../dist/rules/repo/summary.js';

const paper = (paper_id, documented, dated, patched) => ({
  paper_id,
  scores: { static: 0.5, final: documented ? 0.8 : null },
  runs: documented && {
    documented: { verdict: documented },
    dated: { verdict: dated },
    patched: { verdict: patched },
  },
});
const scores = (id, at, papers) => ({
  id,
  at,
  rule: 'repo.scores',
  state: 'fresh',
  record: async () => ({ papers }),
});

test('the first page says what runs, by the scores that have runs', async () => {
  const ran = [
    paper('a', 'yes', 'not_tried', 'not_tried'),
    paper('b', 'no', 'yes', 'yes'),
    paper('c', 'no', 'no', 'no'),
    paper('d', 'no', 'no', 'not_tried'),
  ];
  const { blocks } = await summariseRepositories([
    scores('quick', 2, [paper('a')]),
    scores('scores', 1, ran),
  ]);
  assert.equal(
    blocks[0].text,
    'Of 4 repositories, 1 runs as documented, 1 runs after our patch and 2 do not run.',
  );
  assert.deepEqual(
    blocks[1].rows[1].map(({ text }) => text),
    ['b', 'no', 'yes', 'yes', '0.80'],
  );
});

test('results that were partly checked say how much was not', () => {
  const { text, note } = resultsBadge('unknown', { same: 1, unchecked: 4 });
  assert.deepEqual([text, note], ['partly checked', '1 same, 4 unknown']);
});

test('where the reference run raised, the old side is the saved output', async () => {
  const withOutput = (output) =>
    Buffer.from(
      JSON.stringify({
        nbformat: 4,
        metadata: {},
        cells: [{ cell_type: 'code', source: 'f()', outputs: [output] }],
      }),
    );
  const printing = (text) => withOutput({ output_type: 'stream', name: 'stdout', text });
  const repair = { origins: [1], differences: [], cells: [] };
  const oldSide = async (reference) => {
    const files = {
      'original.ipynb': printing('saved'),
      'reference.ipynb': reference,
      'notebook/a.ipynb': printing('new'),
      'seeded.ipynb': printing('new'),
    };
    const [pair] = await readCellPairs(
      { paths: Object.keys(files), bytes: async (path) => files[path] },
      repair,
    );
    const { title, blocks } = outputsSideBySide(pair, repair)[0].blocks[0];
    return [title, blocks[0].text];
  };
  assert.deepEqual(await oldSide(printing('old')), ['On its original libraries', 'old']);
  const error = { output_type: 'error', ename: 'NameError', evalue: 'f', traceback: [] };
  assert.deepEqual(await oldSide(withOutput(error)), ['As saved', 'saved']);
});
