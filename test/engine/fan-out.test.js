// Items, joins, groups and gathers.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../rig.js';

const SPLIT = `
targets:
  split:
    in: { words: words.txt }
    out: [parts]
    run: mkdir parts; for w in $(cat words.txt); do test $w != bad; echo $w > parts/$w.txt; done
  shout:
    each: { part: { files: ":split/parts/*.txt" } }
    in:
      text: @{each.part}
    out: [loud]
    run: tr a-z A-Z < @{in.text} > loud
  all:
    gather: { parts: ":shout/loud" }
    out: [all]
    run: cat @{in.parts} > all
`;

test('a target fans out over what another produced', async (t) => {
  const project = new Project(t, { 'words.txt': 'b a', 'pipeline.yaml': SPLIT });
  assert.equal((await project.build(['-n'])).reason('shout'), 'its items are known once split has run');
  assert.deepEqual((await project.build()).ran, ['all', 'shout:a', 'shout:b', 'split']);
  project.write({ 'words.txt': 'c a' });
  assert.deepEqual((await project.build()).ran, ['all', 'shout:c', 'split']);
  assert.deepEqual(
    [project.read('outputs/all/all'), project.files('outputs/shout')],
    ['A\nC\n', ['a/loud', 'c/loud']],
  );
});

test('when the list of items cannot be made, what follows is blocked and keeps its outputs', async (t) => {
  const project = new Project(t, { 'words.txt': 'a', 'pipeline.yaml': SPLIT });
  await project.build();
  project.write({ 'words.txt': 'bad' });
  const { failed, blocked } = await project.build(['-k'], { code: 1 });
  assert.deepEqual(
    [failed, blocked, project.read('outputs/shout/a/loud')],
    [['split'], ['all', 'shout'], 'A\n'],
  );
});

test('each step of a fan-out can produce items of its own', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `
targets:
  split:
    each: { n: [1, 2] }
    out: ["*.txt"]
    run: for i in $(seq @{each.n}); do echo @{each.n}.$i > $i.txt; done
  use:
    each: { part: { files: ":split/*.txt" } }
    in: { text: ":split/@{each.part}" }
    out: [o]
    run: cp @{in.text} o
`,
  });
  await project.build();
  assert.deepEqual(project.tree('outputs/use'), {
    'n=1,part=1/o': '1.1\n',
    'n=2,part=1/o': '2.1\n',
    'n=2,part=2/o': '2.2\n',
  });
});

const GROUPS = `
targets:
  pins:
    each: { job: { rows: jobs.csv, id: name } }
    out: [pin]
    run: echo @{each.job.pin} > pin
  image:
    gather: { pins: ":pins/pin" }
    by: [user]
    out: [image]
    run: echo @{each.user} $(cat @{in.pins}) > image
  use:
    in: { pin: ":pins/pin", image: ":image/image" }
    out: [used]
    run: echo @{each.job} $(cat @{in.image}) > used
`;

test("`by` groups by a row's column, and a reader gets its own group", async (t) => {
  const project = new Project(t, {
    'jobs.csv': 'name,user,pin\nx,ann,3.10\ny,bob,2\nz,ann,3\n',
    'pipeline.yaml': GROUPS,
  });
  assert.deepEqual((await project.build(['use:x'])).ran, ['image:ann', 'pins:x', 'pins:z', 'use:x']);
  await project.build();
  assert.deepEqual(project.tree('outputs/use'), {
    'x/used': 'x ann 3.10 3\n',
    'y/used': 'y bob 2\n',
    'z/used': 'z ann 3.10 3\n',
  });
  project.edit('jobs.csv', 'y,bob,2', 'y,bob,5');
  assert.deepEqual((await project.build()).ran, ['image:bob', 'pins:y', 'use:y']);
});

test('rows read the same however the table was saved', async (t) => {
  const project = new Project(t, {
    'jobs.csv': 'name,user,pin\nx,zoë,1\ny,bob,2\n',
    'pipeline.yaml': GROUPS,
  });
  await project.build();
  const saved = [
    '\ufeffname,user,pin\r\nx,zoë,1\r\n\r\n,,\r\ny,bob,2',
    'Jobs for May;;\n\nName;USER;Pin\n"x";zoë;1\ny;bob;2\n',
    '```csv\nname,user,pin\nx,zoë,1\ny,bob,2\n```\n',
    'sep=,\nname, user, pin,\nx, zoë, 1,\ny, bob, 2,\n',
    Buffer.from('\ufeffname\tuser\tpin\nx\tzoë\t1\ny\tbob\t2\n', 'utf16le'),
    'name,user,pin\rx,zoë,1\ry,bob,2\r',
  ];
  for (const content of saved)
    assert.deepEqual((await project.write({ 'jobs.csv': content }).build()).steps, [], String(content));
});

test('rows come from JSON Lines that a target wrote, and numbers keep their spelling', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `
targets:
  list:
    out: [rows.jsonl]
    run: |
      echo '{"id": 12345678901234567890, "v": 3.10, "tags": ["a b", NaN, -Infinity]}' > rows.jsonl
  use:
    each: { row: { rows: ":list/rows.jsonl", id: id } }
    out: [o]
    run: printf '[%s]' @{each.row.v} @{each.row.tags} > o
`,
  });
  await project.build();
  assert.deepEqual(project.tree('outputs/use'), { '12345678901234567890/o': '[3.10][a b][NaN][-Infinity]' });
});

test('two declarations of a dimension are joined by name', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `
targets:
  a: { each: { n: [1, 2, 3] }, out: [o], run: "echo a@{each.n} > o" }
  b: { each: { n: [2, 3, 4], k: [x] }, out: [o], run: "echo b@{each.n}@{each.k} > o" }
  c: { in: { a: ":a/o", b: ":b/o" }, each: { n: [1, 3] }, out: [o], run: "cat @{in.a} @{in.b} > o" }
default: c
`,
  });
  assert.deepEqual((await project.build()).ran, ['a:3', 'b:k=x,n=3', 'c:k=x,n=3']);
  assert.equal(project.read('outputs/c/k=x,n=3/o'), 'a3\nb3x\n');
});

test('`repeat` gives separate runs of one command, and more of them keeps the first', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': 'vars: { n: 2 }\ntargets: { draw: { repeat: "@{vars.n}", out: [o], run: "echo > o" } }',
  });
  assert.deepEqual((await project.build()).ran, ['draw:1', 'draw:2']);
  assert.deepEqual((await project.build(['--set', 'vars.n=3'])).ran, ['draw:3']);
});

test('odd names stay text, in commands and in paths', async (t) => {
  const names = [
    'a b',
    "it's",
    'x & y',
    'café',
    '$(touch hacked)',
    'run [1]',
    '{a,b}',
    '-n',
    'q"q',
    'star*',
    'back\\slash',
    'sub dir/(v2)',
    'new\nline',
  ];
  const project = new Project(t, {
    ...Object.fromEntries(names.map((name) => [`my data (old)/${name}.txt`, name])),
    'pipeline.yaml': `
targets:
  copy:
    each: { f: "my data (old)/**/*.txt" }
    in: { f: "@{each.f}" }
    out: [o]
    run: cat "@{in.f}" > o
  values:
    each: { v: ["..", "../up", "/abs", "", "org/model"] }
    out: [o]
    run: printf %s @{each.v} > o
`,
  });
  await project.build();
  assert.deepEqual(
    project.tree('outputs/copy'),
    Object.fromEntries(names.map((name) => [`${name.replace('\n', '%0A')}/o`, name])),
  );
  assert.deepEqual(project.tree('outputs/values'), {
    '%00/o': '',
    '%2E%2E/o': '..',
    '%2E%2E/up/o': '../up',
    '%2Fabs/o': '/abs',
    'org/model/o': 'org/model',
  });
  assert.equal((await project.build(['copy:x & y'])).counts.fresh, 1);
});

test('a gather is in bytewise order, however its steps finish', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `
targets:
  one: { each: { v: [b, "😀", a, B, "10", "9", "～"] }, out: [o], run: "sleep 0.0$RANDOM; printf '%s ' @{each.v} > o" }
  all: { gather: { all: ":one/o" }, out: [o], run: "cat @{in.all} > o" }
`,
  });
  await project.build(['-j', '7']);
  assert.equal(project.read('outputs/all/o'), '10 9 B a b ～ 😀 ');
  assert.equal((await project.build(['one', '--force', '-j', '7'])).counts.ran, 7);
  assert.deepEqual((await project.build()).steps, []);
});

const CONDITIONS = `
vars: { good: b }
targets:
  verdict:
    each: { n: [a, b] }
    out: [verdict.json]
    run: |
      [ @{each.n} = @{vars.good} ] && r=true || r=false; echo "{\\"replicable\\": $r}" > verdict.json
  repair:
    unless: ":verdict/verdict.json#replicable"
    out: [o]
    run: echo fixed @{each.n} > o
  check: { in: { r: ":repair/o" }, out: [o], run: "cp @{in.r} o" }
  either: { in: { r: ":repair/o?" }, out: [o], run: "echo @{each.n} @{in.r} > o" }
  all: { gather: { c: ":check/o" }, out: [o], run: "cat @{index.c} > o" }
`;

test('a condition omits a step and those that need it, and is in no key', async (t) => {
  const project = new Project(t, { 'pipeline.yaml': CONDITIONS });
  assert.deepEqual((await project.build()).omitted, ['check:b', 'repair:b']);
  assert.deepEqual(project.tree('outputs/either'), { 'a/o': 'a in/r/o\n', 'b/o': 'b\n' });
  assert.match(project.read('outputs/all/o'), /"item":"b".*"status":"omitted","path":null/);
  assert.deepEqual((await project.build()).counts, {
    ran: 0,
    restored: 0,
    fresh: 7,
    omitted: 2,
    failed: 0,
    blocked: 0,
  });

  await project.build(['--set', 'vars.good=a']);
  assert.deepEqual(project.files('outputs/repair'), ['b/o']);
  project.edit('pipeline.yaml', 'unless:', 'if:');
  assert.deepEqual((await project.build(['repair', '--set', 'vars.good=a'])).restored, ['repair:a']);
  project.edit('pipeline.yaml', '#replicable', '#replicabel');
  assert.match(
    (await project.build([], { code: 1 })).reason('repair:a'),
    /no field "replicabel"[\s\S]*"replicable"/,
  );
});

test('ten thousand items from one step expand, and a list too long for a command points to the index', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `
targets:
  list: { out: [rows.csv], run: "(echo id; seq 10000) > rows.csv" }
  each: { each: { r: { rows: ":list/rows.csv" } }, run: "echo @{each.r}" }
  many:
    out: [d]
    run: n=$(printf %0200d 0); mkdir -p d/$n; cd d/$n; seq -f "$n%g" 4000 | xargs touch
  one: { each: { n: [1] }, in: { d: ":many" }, out: [d], run: "echo @{each.n}; cp -r in/d/d d" }
  inline: { gather: { all: ":one/d/*/*" }, run: "ls @{in.all}" }
  indexed: { gather: { all: ":one/d/*/*" }, out: [n], run: "test -s @{index.all}; find in/all -type f | wc -l > n" }
`,
  });
  await project.build(['build', 'list']);
  assert.equal((await project.build(['each', '-n'])).counts.ran, 10000);
  const { reason } = await project.build(['inline', 'indexed', '-k'], { code: 1 });
  assert.match(reason('inline'), /limit is 1.5 MiB[\s\S]*\$\{\{ index.all \}\}/);
  assert.equal(project.read('outputs/indexed/n').trim(), '4000');
});
