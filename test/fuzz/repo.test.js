// Fuzzes the readers of READMEs, plans, checklists and recorded runs.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { papers } from '../../dist/rules/repo/papers.js';
import { heuristicPlan } from '../../dist/rules/repo/planning/heuristic-plan.js';
import { extractPlan, parsePlan } from '../../dist/rules/repo/planning/parse-plan.js';
import { readmeCommands } from '../../dist/rules/repo/planning/readme-commands.js';
import { quoteSpecifiers, shellWords } from '../../dist/rules/repo/planning/shell-commands.js';
import { evidenceFor, readChecklist } from '../../dist/rules/repo/scoring/checklist.js';
import { svgBadge, textReport } from '../../dist/rules/repo/scoring/report-and-badge.js';
import { readReprocodeResults } from '../../dist/rules/repo/scoring/reprocode-files.js';
import { scoreRepository } from '../../dist/rules/repo/scoring/score-repository.js';
import { quoteIfNeeded } from '../../dist/src/index.js';
import { assertReason, fuzzSamples, orRefusal } from './harness.js';
import { reshaped } from './inputs.js';
import { inputFile } from './rule-context.js';

const snapshotOf = (files) => ({
  paths: Object.keys(files),
  sizes: new Map(Object.keys(files).map((path) => [path, 1])),
  texts: new Map(Object.entries(files)),
  readme: { path: 'README.md', text: files['README.md'] ?? '' },
});

const READMES = [
  '# Use\n```{.sh}\n(env) $ pip install a>=1\n$ wget https://a.test/archive/b.zip\n$ A=1 python fit.py a.csv \\\n  --out=m.bin # why\n```\n',
  '.. code:: bash\n\n    cd code\n    python plot.py <file> > "a b"\n    --fast\n\n1. `make all`\n~~~\nconda create python=3.8\n~~~',
];

const planOf = (files) => heuristicPlan({ log() {} }, snapshotOf(files), { date: null, files: 3 });

fuzzSamples('each command of a heuristic plan is one line from the README', READMES, async (text) => {
  const { steps, left_out } = await planOf({ 'README.md': text, 'code/plot.py': '' });
  const commands = steps.flatMap((step) => step.commands);
  assert.ok(commands.length <= 10 && commands.every((command) => /^[^\n]+$/.test(command)));
  for (const { reason } of left_out) assertReason(reason);
});

fuzzSamples(
  'dependency files and tests give only commands of our own',
  [
    '[project]\n[project.optional-dependencies]\ntest = ["a"]\n[project.scripts]\ntool = "a.b:c"\npython=3.9\n\n  def test_a(): pass',
  ],
  async (text) => {
    const files = ['pyproject.toml', 'environment.yml', 'test_a.py'].map((name) => [name, text]);
    for (const command of (await planOf(Object.fromEntries(files))).env.setup_commands)
      assert.match(command, /^(pip install -e (\.|'\.\[\w+\]')$|conda env create)/);
  },
);

fuzzSamples(
  'quoting a command adds only quotes, and makes one word of any text',
  ['pip3 install a<1 "b\\"<2" c[d]>=1,<2 2>log; conda create \'e\' f\\ g'],
  (command) => {
    assert.equal(quoteSpecifiers(command).replaceAll("'", ''), command.replaceAll("'", ''));
    assert.deepEqual(shellWords(quoteIfNeeded(command)), [quoteIfNeeded(command)]);
  },
);

const PLAN = JSON.stringify({
  env: { python: '3.10', setup_commands: ['ls'] },
  steps: [{ id: 'a', description: 'b', working_dir: 'c', commands: ['ls'], expected_artifacts: ['d/*'] }],
});
const PLANS = [
  PLAN,
  `<think>a</think>So:\n\`\`\`json\n${PLAN}\n\`\`\``,
  'env: &e\n  python: 3.10\nsteps:\n  - id: 1\n    x: *e\n    commands:\n      - |\n        ls\n',
];

fuzzSamples(
  'a plan is whole and stays within the repository, or has a reason',
  PLANS,
  (text) => {
    for (const plan of [parsePlan(text), parsePlan(extractPlan(text))]) {
      if (typeof plan === 'string') assertReason(plan);
      else {
        assert.ok(plan.env.setup_commands.every((command) => command.trim() !== ''));
        for (const { working_dir, expected_artifacts } of JSON.parse(JSON.stringify(plan)).steps)
          for (const path of [working_dir, ...expected_artifacts]) assert.doesNotMatch(path, /^\/|^\.\.\//);
      }
    }
  },
  { runs: 40, length: 5000, also: reshaped([PLAN]) },
);

const CHECKLIST =
  '{"items":{"has_readme":0.5,"own":{"weight":"1","files":["{a,b}/*.py"],"readme":"^u(se)?","within_days":3,"fix":"Do."}}}';
const checklist = (text) => readChecklist(inputFile('own.yaml', text));

fuzzSamples(
  'a checklist can be evaluated, or is refused',
  [CHECKLIST, 'weights:\n  has_tests: &a 1\n  b:\n    weight: *a\n    files: "*.md"\n'],
  async (text) => {
    for (const item of (await orRefusal(/^cannot read own.yaml: |own.yaml holds a zero byte/, () =>
      checklist(text),
    )) ?? []) {
      assert.ok(item.weight >= 0 && item.weight < Infinity);
      assert.notEqual(evidenceFor(item, snapshotOf({ 'README.md': 'Use' }), 1), '');
    }
  },
  { runs: 25, length: 5000, also: reshaped([CHECKLIST]) },
);

async function listed(text) {
  let lines;
  const write = (_path, content) => {
    lines = content.trimEnd().split('\n');
  };
  await papers.run({ settings: { sources: [] }, files: () => [inputFile('papers.csv', text)], write });
  return lines.map((line) => JSON.parse(line));
}

fuzzSamples(
  'each paper gets an id of its own',
  [
    'Papers\nPaper ID;Title;GitHub URL;path\na;"T ""1""";https://github.com/o/a.git;\n;;git@h.test:o/a;../b/\n',
  ],
  async (text) => {
    const ids =
      (
        await orRefusal(/^cannot read papers.csv: |nothing to score|papers.csv holds a zero byte/, () =>
          listed(text),
        )
      )?.map(({ id }) => id) ?? [];
    assert.equal(new Set(ids).size, ids.length);
    for (const id of ids) assert.match(id, /^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u);
  },
  { runs: 40, length: 2000 },
);

const command = {
  command: 'pip install a<1',
  cwd: '.',
  returncode: 1,
  stdout: 'a',
  stderr: 'E a.Error: no',
  duration_sec: 1,
};
const RECORD = JSON.stringify({
  a: { code_accessible: true, has_readme: true, stars: 1 },
  env_logs: [command],
  step_logs: [
    { id: 'a', commands: [{ ...command, command: 'make' }], artifacts: { b: true }, made: { b: false } },
  ],
});
const items = await readChecklist(undefined);

fuzzSamples(
  'a recorded run gets scores from 0 to 1, or none',
  [RECORD],
  async (text) => {
    const files = {
      'papers_list.csv': 'paper_id,url\na,b',
      'raw_metadata.json': text,
      'runtime_logs/a.json': text,
    };
    const given = Object.entries(files).map((file) => inputFile(...file));
    for (const score of (
      (await orRefusal(/a valid raw_metadata.json/, () => readReprocodeResults(given, items))) ?? []
    ).map(scoreRepository)) {
      for (const value of [score.scores, score.published].flatMap(Object.values))
        assert.ok(value === null || (value >= 0 && value <= 1));
      assert.match(textReport(score) + svgBadge(score), /^a: .*<svg/s);
    }
  },
  { runs: 40, also: reshaped([RECORD]) },
);

test('what is left empty in a plan or a checklist is not taken for the word null', async () => {
  const { env, steps } = parsePlan(
    'env: { python: 3.10 }\rsteps: [{ id: 1, commands: [ls], working_dir: null }]',
  );
  assert.deepEqual([env.python, steps[0].working_dir], ['3.10', '.']);
  assert.match(parsePlan(PLAN.replace('"3.10"', '3.1')), /env\/python must be a version .* "3\.10"/);
  assert.match(parsePlan('&a { steps: [{ id: a, commands: [ls], self: *a }] }'), /not valid JSON or YAML/);
  for (const field of ['readme:', 'files: [""]'])
    await assert.rejects(checklist(`a:\n  weight: 1\n  ${field}`), /own.yaml: the \w+ of a must be text/);
});

// Each of these would take minutes if its work grew with the square of its length.
test('long repeats in a repository are read quickly', async () => {
  const long = (text) => text.repeat(300_000 / text.length);
  assert.equal(readmeCommands(`\`\`\`\n${long('a \\\n')}b # c`, 'README.md')[0].command.length, 150_001);
  assert.equal(quoteSpecifiers(long('pip ')).length, 300_000);
  assert.equal(extractPlan(long('{')), '');
  assert.deepEqual((await planOf({ 'setup.py': long('a'), 'test.py': long('\n') })).steps, []);
  assert.equal((await listed(`url\n${'a\n'.repeat(20_000)}`)).at(-1).id, 'a-20000');
});
