// A condition is read correctly, or refused with the cause.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { truthOf } from '../../dist/src/pipeline/expressions/truth-values.js';
import { Project } from '../rig.js';

const all = (values, truth) => {
  for (const value of values) assert.equal(truthOf(value), truth, JSON.stringify(value));
};

test('what means false or missing is false', () => {
  all('off N f None NaN NA n/a #N/A <NA> NaT nil FALSE No null 0.0 -0 0e0 0,0 .0 0% [] {}'.split(' '), false);
  all(['', ' \n', '\u00a0false\u200b', 'ｎｏ', [], {}, 0, null, false], false);
});

test('what means true, a number and a name are true', () => {
  all(
    'on Y t TRUE yes 1 -1 0.5 1e-400 inf data/a.csv no/such.txt false_positives.csv nancy 007'.split(' '),
    true,
  );
  all(['No Country for Old Men', '--lr=0', '--shuffle false', [0], ['no'], { a: 0 }, 2, true], true);
});

test('what may well mean false is neither', () => {
  all('skip Disabled nein FALSCH faux - ? #REF! No. np.False_ tensor(False) ok=false'.split(' '), undefined);
  all(["'no'", '""', 'off # for now', 'no, too slow', '[1] FALSE', 'not yet', '2 == 1', [false]], undefined);
});

const BY_COLUMN = (test) =>
  `targets:\n  t: { each: { r: { rows: r.csv } }, ${test}: "@{each.r.go}", run: "echo @{each.r}" }\n`;

test('a column decides which rows are built', async (t) => {
  const project = new Project(t, {
    'r.csv': 'id,go\na,off\nb,N\nc,None\nd,NaN\ne,on\nf,data/f.csv\ng,\nh,resnet\n',
    'pipeline.yaml': BY_COLUMN('if'),
  });
  assert.deepEqual((await project.build()).ran, ['t:e', 't:f', 't:h']);
  project.write({ 'pipeline.yaml': BY_COLUMN('unless') });
  assert.deepEqual((await project.build()).ran, ['t:a', 't:b', 't:c', 't:d', 't:g']);
});

test('a doubtful word is refused, as is any other word in a column of yes and no', async (t) => {
  const project = new Project(t, { 'pipeline.yaml': BY_COLUMN('if') });
  assert.match(
    await project.write({ 'r.csv': 'id,go\na,skip\n' }).refusal([], 1),
    /t:a: .* is "skip", which is not/,
  );
  assert.match(
    await project.write({ 'r.csv': 'id,go\na,yes\nb,later\n' }).refusal([], 1),
    /t:b: .* is "later"/,
  );
});

const BY_FILE = (path) => `targets:\n  t: { if: "${path}", run: "true" }\n`;

test('JSON that Python wrote is read', async (t) => {
  const project = new Project(t, { 'm.json': '{"nan": NaN, "zero": -0.0, "map": {}, "big": Infinity}' });
  for (const field of ['nan', 'zero', 'map'])
    assert.deepEqual((await project.write({ 'pipeline.yaml': BY_FILE(`m.json#${field}`) }).build()).omitted, [
      't',
    ]);
  assert.deepEqual((await project.write({ 'pipeline.yaml': BY_FILE('m.json#big') }).build()).ran, ['t']);
  project.write({ 'pipeline.yaml': BY_FILE('m.json'), 'm.json': 'False\n' });
  assert.deepEqual((await project.build()).omitted, ['t']);
});

test('a file that gives no clear answer is refused', async (t) => {
  const project = new Project(t, { 'pipeline.yaml': BY_FILE('m.json') });
  for (const [text, message] of [
    ['{"ok": fal', /m\.json is not valid JSON/],
    ['{"ok": false}', /whole map in m\.json.*\n.*\n.*\n.*as in "#ok"/],
    ['"FALSCH"', /is "FALSCH" in m\.json/],
    [Buffer.from('false', 'utf16le'), /line 1 of m\.json holds a zero byte/],
  ])
    assert.match(await project.write({ 'm.json': text }).refusal([], 1), message);
});

test('a condition that names several files is refused', async (t) => {
  const project = new Project(t, { 'a.json': 'true', 'b.json': 'false', 'pipeline.yaml': BY_FILE('*.json') });
  assert.match(await project.refusal([], 1), /names 2 files, such as a\.json and b\.json/);
  const check = '  check: { out: [d], run: "mkdir d; echo true > d/a; echo false > d/b" }\n';
  project.write({ 'pipeline.yaml': BY_FILE(':check/d') + check });
  assert.match(await project.refusal([], 1), /names 2 files, such as d\/a and d\/b/);
});

test('text that is no word for true or false names a file', async (t) => {
  const project = new Project(t, {
    'flags/a.json': 'false',
    'flags/b.json': 'true',
    'go.txt': 'no\n',
    'pipeline.yaml': `targets:
  t: { each: { x: [a, b] }, if: "flags/@{each.x}.json", run: "echo @{each.x}" }
  plain: { if: go.txt, run: "echo plain" }
  absent: { if: "READY?", run: "echo absent" }
  number: { if: "1", run: "echo number" }
`,
  });
  assert.deepEqual((await project.build()).ran, ['number', 't:b']);
  assert.match(await project.write({ 'pipeline.yaml': BY_FILE('vars.go') }).refusal([], 1), /vars\.go/);
});

test('a variable that holds a list is true unless the list is empty', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `vars: { none: [], seeds: [0, 1], list: r.txt }
targets:
  a: { if: "@{vars.none}", run: "echo a" }
  b: { if: "@{vars.seeds}", run: "echo b" }
  c: { unless: "@{vars.none}", run: "echo c" }
  d: { if: "@{vars.list}", run: "echo d" }
`,
  });
  assert.deepEqual((await project.build()).ran, ['b', 'c', 'd']);
});

test('an operator is refused before anything runs', async (t) => {
  const project = new Project(t);
  for (const text of ['!@{vars.a}', 'not @{vars.a}', '@{vars.a} == 1', '@{vars.a}>1', 'm.json#loss < 1']) {
    project.write({ 'pipeline.yaml': `vars: { a: 1 }\n${BY_FILE(text)}` });
    assert.match(await project.refusal(), /pipeline\.yaml:3:\d+: a condition cannot compare/);
  }
});
