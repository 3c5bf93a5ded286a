// The tables of kaggle.scores and repair.comparison, from records that the tests write in place of notebooks' runs.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parse } from 'csv-parse/sync';
import { Project } from '../rig.js';
import { having, serving } from '../system/web/serving.js';

/** Writes the files of one entry in records.json, and fails if there is none. */
const RECORD_RULE = `export default {
  llm: true,
  settings: { name: { type: 'string' } },
  out: ['*.json'],
  async run(step) {
    const files = JSON.parse(await step.file('records').text())[step.settings.name];
    if (!files) throw new Error('no record');
    for (const [name, record] of Object.entries(files)) step.write(name, JSON.stringify(record));
  },
};`;

const PIPELINE = `
llm:
  a: { model: a, price: { input: 2, output: 10 } }
  b: { model: b }
x-record: &record { rule: record, in: { records: records.json } }
x-notebooks: &notebooks { notebook: [easy, hard, works] }
x-run: &run { <<: *record, each: *notebooks, repeat: 2 }
x-arm: &arm { <<: *run, each: { <<: *notebooks, model: [a, b] } }
targets:
  metadata: { <<: *record, each: *notebooks, with: { name: "metadata @{each.notebook}" } }
  run: { <<: *run, with: { name: "run @{each.notebook} @{each.repeat}" } }
  repair: { <<: *arm, llm: "@{each.model}", with: { name: "repair @{each.notebook} @{each.model} @{each.repeat}" } }
  rerun:
    <<: *arm
    if: ":repair/repair.json#edits"
    with: { name: "rerun @{each.notebook} @{each.model} @{each.repeat}" }
  scores:
    rule: kaggle.scores
    gather: { metadata: ":metadata", runs: ":run", grades: ":run", repairs: ":repair", reruns: ":rerun", regrades: ":rerun" }
    partial: true
  comparison: { rule: repair.comparison, gather: { repairs: ":repair" }, partial: true }
`;

const run = (score, seconds) => ({
  'run.json': { status: 'ok', wall_time: seconds, errors: [], first_error: null, reason: null },
  'grade.json': { valid: score !== null, score, trivial: null, interval: null, reason: null },
});

function repair(verdict, seconds) {
  const clean = verdict !== 'broken';
  const used = { calls: 1, input_tokens: 1000, output_tokens: 100, seconds: 1.5 };
  return {
    'repair.json': {
      verdict,
      results: 'unknown',
      success: { no_error: clean, guards_passed: clean, same_results: false },
      cause: clean ? null : { kind: 'code', detail: 'cell 6' },
      edits: verdict === 'runs' ? [] : [{ cell: 1 }],
      model: verdict === 'runs' ? null : { rounds: 1, tokens: 1100 },
    },
    'effort.json': {
      seconds,
      usage: verdict === 'runs' ? {} : { default: { ...used, versions: ['m-2030'], fingerprints: ['fp_1'] } },
    },
  };
}

/** Every notebook reported a score of 1, and every scoring run gives that. `works` gives it only with its first seed. */
function records(seconds = 1) {
  const verdicts = {
    easy: { a: ['repaired', 'repaired'], b: ['repaired', 'broken'] },
    hard: { a: ['broken', 'repaired'], b: ['broken', 'broken'] },
    works: { a: ['runs', 'runs'], b: ['runs', 'runs'] },
  };
  const all = {};
  for (const [name, byModel] of Object.entries(verdicts)) {
    const facts = {
      packages: [],
      unmapped: [],
      unavailable: [],
      reported_score: 1,
      date: null,
      run_time: null,
    };
    all[`metadata ${name}`] = { 'metadata.json': { notebook: `${name}.ipynb`, ...facts } };
    for (const repeat of [1, 2]) {
      all[`run ${name} ${repeat}`] = run(name === 'works' ? repeat : null, seconds);
      for (const [model, own] of Object.entries(byModel)) {
        all[`repair ${name} ${model} ${repeat}`] = repair(own[repeat - 1], seconds);
        all[`rerun ${name} ${model} ${repeat}`] = run(1, seconds);
      }
    }
  }
  return all;
}

const TABLES = ['scores', 'comparison'];

async function study(t, all = records(), code = 0) {
  const project = new Project(t, {
    'pipeline.yaml': PIPELINE,
    'rules/record.js': RECORD_RULE,
    'records.json': JSON.stringify(all),
  });
  await project.build(TABLES, { code });
  return project;
}

const columnsOf = (project, path, ...names) =>
  parse(project.read(`outputs/${path}`), { columns: true }).map((row) =>
    names.map((name) => row[name]).join(' '),
  );

test('the tidy table has a row for each notebook, arm and repeat, and the summary the same labels', async (t) => {
  const project = await study(t);
  const tidy = columnsOf(
    project,
    'scores/tidy.csv',
    'strategy',
    'model',
    'notebook',
    'repeat',
    'replicated',
    'dollars',
  );
  assert.deepEqual(tidy.slice(4, 13), [
    'baseline  works.ipynb 1 1 0',
    'baseline  works.ipynb 2 0 0',
    'upgrade a easy.ipynb 1 1 0.003',
    'upgrade a easy.ipynb 2 1 0.003',
    // A repair that stayed broken does not count, although its score is right.
    'upgrade a hard.ipynb 1 0 0.003',
    'upgrade a hard.ipynb 2 1 0.003',
    'upgrade a works.ipynb 1 1 0',
    'upgrade a works.ipynb 2 0 0',
    'upgrade b easy.ipynb 1 1 ',
  ]);
  assert.equal(tidy.length, 18);
  assert.equal(columnsOf(project, 'scores/tidy.csv', 'model_versions', 'fingerprints')[6], 'm-2030 fp_1');
  assert.deepEqual(
    columnsOf(
      project,
      'scores/summary.csv',
      'strategy',
      'model',
      'notebooks',
      'replicated',
      'replicated_pass_at_2',
      'dollars',
    ),
    ['baseline  3 0.166667 0.333333 0', 'upgrade a 3 0.666667 1 0.012', 'upgrade b 3 0.333333 0.666667 '],
  );
  assert.deepEqual(
    columnsOf(project, 'scores/paired.csv', 'measure', 'a_model', 'b_model', 'difference', 'p').slice(-3),
    ['replicated  a 0.5 0.5', 'replicated  b 0.166667 1', 'replicated a b -0.333333 0.5'],
  );
  const { after, runs, notebooks } = project.json('outputs/scores/summary.json');
  assert.deepEqual([notebooks, runs, after['upgrade model=a'].replication_rate], [3, 6, 4 / 6]);
  assert.deepEqual(project.json('outputs/scores/scores.json')['works.ipynb'].score_range, [1, 2]);

  assert.deepEqual(
    columnsOf(project, 'comparison/summary.csv', 'model', 'notebooks', 'no_error', 'input_tokens'),
    ['a 2 0.75 4000', 'b 2 0.25 4000'],
  );
  assert.equal(columnsOf(project, 'comparison/tidy.csv', 'notebook').length, 12);
});

test("the pages of the two tables have each arm's rates", async (t) => {
  const { page } = await serving(await study(t));
  assert.equal(
    having(await page('step/scores'), 'kind').find(({ kind }) => kind === 'answer').text,
    'The reported score comes back in 1 of 6 runs as they are; after repair model=a, in 4 of 6; after repair model=b, in 2 of 6.',
  );
  const [bars] = having(await page('step/comparison'), 'series');
  assert.deepEqual([bars.categories, bars.series[0]], [['a', 'b'], { name: 'Runs', values: [0.75, 0.25] }]);
});

test('a new price changes the dollars, and runs only the tables', async (t) => {
  const project = await study(t);
  const { ran } = await project.build([...TABLES, '--set', 'llm.a.price.input=4']);
  assert.deepEqual(ran, ['comparison', 'scores']);
  assert.deepEqual(columnsOf(project, 'comparison/comparison.csv', 'setup', 'dollars'), ['a 0.02', 'b ']);
  assert.match(
    project.read('outputs/scores/summary.tex'),
    /^upgrade & a & .* & 4,400 & 0\.020 & 6\.0 \\\\$/m,
  );
});

test('the Markdown and LaTeX tables do not depend on measured times', async (t) => {
  const [fast, slow] = [await study(t, records(1)), await study(t, records(77))];
  for (const target of TABLES) {
    for (const name of ['summary.md', 'summary.tex', 'paired.md', 'paired.tex'])
      assert.equal(slow.read(`outputs/${target}/${name}`), fast.read(`outputs/${target}/${name}`));
    assert.equal(columnsOf(slow, `${target}/summary.csv`, 'repair_seconds').at(-1), String(6 * 77));
  }
});

test('an arm with a step that failed has no rate in any table, and the others keep theirs', async (t) => {
  const project = await study(t, { ...records(), 'repair hard b 2': undefined }, 1);
  const summaryOf = (target, measure) =>
    columnsOf(project, `${target}/summary.csv`, 'model', 'missing', measure, `${measure}_pass_at_2`).slice(
      -2,
    );
  assert.deepEqual(summaryOf('scores', 'replicated'), ['a 0 0.666667 1', 'b 1  ']);
  assert.deepEqual(summaryOf('comparison', 'no_error'), ['a 0 0.75 1', 'b 1  ']);
  assert.deepEqual(columnsOf(project, 'scores/paired.csv', 'b_model', 'p').slice(-3), ['a 0.5', 'b ', 'b ']);
  assert.equal(columnsOf(project, 'scores/tidy.csv', 'status', 'passed')[15], 'failed ');
  assert.match(project.read('outputs/scores/summary.tex'), /^upgrade & b & 3 & 2 & 1( & +)+\\\\$/m);

  assert.equal(
    columnsOf(project, 'scores/strategies.csv', 'pass_rate', 'replication_rate', 'not_tried')[2],
    '  1',
  );
  assert.equal(project.json('outputs/scores/summary.json').after['upgrade model=b'].pass_rate, null);
  assert.match(project.read('outputs/scores/scores.txt'), /^upgrade model=b +- +- +- .* 1$/m);
  assert.deepEqual(columnsOf(project, 'comparison/comparison.csv', 'no_error', 'not_tried'), ['3 0', ' 1']);
});

for (const lost of ['run easy 2', 'metadata easy'])
  test(`without the step "${lost}", no arm has a rate`, async (t) => {
    const project = await study(t, { ...records(), [lost]: undefined }, 1);
    assert.deepEqual(columnsOf(project, 'scores/summary.csv', 'passed'), ['', '', '']);
    assert.equal(project.json('outputs/scores/summary.json').pass_rate, null);
    assert.match(project.read('outputs/scores/scores.txt'), /^No rates: +\d missing/m);
  });

test("the leaderboard has intervals, today's prices, and no rates for a generator that never answered", async (t) => {
  const usage = {
    calls: 1,
    input_tokens: 1000,
    output_tokens: 100,
    seconds: 2,
    versions: [],
    fingerprints: [],
  };
  const draft = { outcome: 'accepted', reason: '', rounds: [], tokens: 1100, dollars: 9, seconds: 2 };
  const pair = (passed, recorded) => {
    const side = { ...draft, ...recorded, guidance: [] };
    return { 'pair.json': { buggy: side, patched: side, check: { passed, reason: '' } } };
  };
  const project = new Project(t, {
    'rules/record.js': RECORD_RULE,
    'records.json': JSON.stringify({
      'a p': pair(true, { usage: { default: usage } }),
      'a q': pair(false, { usage: { default: usage } }),
      'b p': pair(true, {}),
    }),
    'pipeline.yaml': `${PIPELINE}
  pair:
    <<: *record
    each: { generator: [a, b], post: [p, q] }
    llm: "@{each.generator}"
    with: { name: "@{each.generator} @{each.post}" }
  leaderboard: { rule: bugs.leaderboard, gather: { pairs: ":pair", programs: ":pair" }, partial: true }`,
  });
  await project.build(['leaderboard'], { code: 1 });
  assert.deepEqual(
    columnsOf(
      project,
      'leaderboard/leaderboard.csv',
      'setup',
      'checked',
      'tokens',
      'dollars',
      'failed_steps',
    ),
    ['a 0.5 4400 0.012 0', 'b  2200 18 1'],
  );
  assert.deepEqual(
    columnsOf(project, 'leaderboard/summary.csv', 'generator', 'checked_low', 'checked_high'),
    ['a 0.094531 0.905469', 'b  '],
  );
  assert.match(project.read('outputs/leaderboard/leaderboard.txt'), /^b has no rates: 1 missing/m);
});
