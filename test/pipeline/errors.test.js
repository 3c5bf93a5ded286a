// The message for each mistake in a pipeline.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { build, PipelineError } from '../../dist/src/library.js';
import { Project, ROOT } from '../rig.js';

const bomb = (open, close) =>
  Array.from({ length: 12 }, (_, n) => `  v${n + 1}: ${open(n + 1)}[${Array(9).fill(close(n))}]`).join('\n');

/** For each kind of mistake: the pipeline, and what its message must say. */
const CASES = {
  'a cycle': [
    'targets:\n  a: { in: { x: ":c" }, run: x }\n  b: { in: { x: ":a" }, run: x }\n  c: { gather: { x: ":b" }, run: x }',
    /:2:17: .*a -> c -> b -> a/,
  ],
  'a target that needs itself': ['targets:\n  a: { in: { x: ":a" }, run: x }', /a -> a/],
  'an unknown target': [
    'targets:\n  clean: { run: x }\n  b: { in: { x: ":claen/o" }, run: x }',
    /:3:17: there is no target "claen"[\s\S]*Did you mean "clean"/,
  ],
  'an unknown default': ['targets: { clean: { run: x } }\ndefault: [claen]', /:2:11: .*[\s\S]*"clean"/],
  'an unknown rule': [
    'targets:\n  a: { rule: notebook.exceute }',
    /:2:14: there is no rule[\s\S]*"notebook.execute"/,
  ],
  'an unknown field': [
    'targets:\n  a:\n    run: x\n    timout: 3',
    /:4:5: unknown field "timout"[\s\S]*"timeout"/,
  ],
  "another tool's field": [
    'targets:\n  a: { run: x, deps: { x: y } }',
    /unknown field "deps"[\s\S]*Did you mean "in"/,
  ],
  'an unknown setting': [
    'targets:\n  a: { rule: kaggle.scores, with: { tolerence: 1 } }',
    /:2:37: unknown setting[\s\S]*"tolerance"/,
  ],
  'a setting of the wrong type': [
    'targets:\n  a: { rule: kaggle.scores, with: { tolerance: lots } }',
    /:2:48: "tolerance" must be a number/,
  ],
  'a rule without its input': ['targets:\n  a: { rule: notebook.execute }', /needs the input "notebook"/],
  'an unknown variable': [
    'vars: { seed: 1 }\ntargets:\n  a:\n    run: echo @{vars.sed}',
    /:4:15: there is no variable "vars.sed"[\s\S]*"seed"/,
  ],
  'an unknown input': [
    'targets:\n  a:\n    in: { raw: a.csv }\n    run: cat @{in.row}',
    /no input "row"[\s\S]*"raw"/,
  ],
  'an expression': ['targets:\n  a:\n    run: echo @{1 + 1}', /is not a lookup/],
  'a glob that matches nothing': [
    'targets:\n  a:\n    each: { f: dta/*.csv }\n    run: echo @{each.f}',
    /:3:16: no file matches dta\/\*.csv[\s\S]*"data"/,
  ],
  'a missing input': [
    'targets:\n  a: { in: { x: data/a.cvs }, run: x }',
    /:2:17: the input data\/a.cvs does not exist[\s\S]*"data\/a.csv"/,
  ],
  'an output that a target lacks': [
    'targets:\n  a: { out: [model.pt], run: x }\n  b: { in: { m: ":a/model.p" }, run: x }',
    /"a" has no output "model.p"[\s\S]*"model.pt"/,
  ],
  'an input from outputs/': [
    'targets:\n  a: { out: [o], run: x }\n  b: { in: { m: outputs/a/o }, run: x }',
    /Write ":a"/,
  ],
  'two files with one item': [
    'targets:\n  a:\n    each: { f: data/a.* }\n    run: echo @{each.f}',
    /:3:13: two items.*"a": data\/a.csv and data\/a.tsv/,
  ],
  'two equal values': [
    'targets:\n  a:\n    each: { n: [1, 1] }\n    run: echo @{each.n}',
    /two items of "n" are named "1"/,
  ],
  'an output above the folder': [
    'targets:\n  a: { out: [sub/../../x], run: x }',
    /:2:14: .*leaves the step's folder/,
  ],
  'an absolute output': ['targets:\n  a: { out: [/tmp/x], run: x }', /leaves the step's folder/],
  'an unused dimension': [
    'targets:\n  a: { each: { seed: [1, 2] }, run: x }',
    /"seed" is never used[\s\S]*repeat/,
  ],
  'grouping by nothing': [
    'targets:\n  a: { each: { depth: [1] }, run: "x @{each.depth}" }\n  b: { gather: { x: ":a" }, by: [dept], run: x }',
    /no dimension "dept"[\s\S]*"depth"/,
  ],
  'no recipe': ['targets:\n  a: { out: [x] }', /nothing to do/],
  'a bad duration': ['targets:\n  a: { run: x, timeout: soon }', /"soon" is not a valid timeout/],
  'an unquoted lookup in braces': [
    'targets:\n  a:\n    in: { x: @{each.f}, y: "@{each.g}" }\n    run: x',
    /:3:\d+: [\s\S]*Write: in: \{ x: "\$\{\{ each.f \}\}", y: "\$\{\{ each.g \}\}" \}/,
  ],
  'an unquoted lookup in brackets': [
    'targets:\n  a:\n    out: [a, res/@{each.f}.csv]\n    run: x',
    /Write: out: \[a, "res\/\$\{\{ each.f \}\}.csv"\]/,
  ],
  'an unquoted glob': ['targets:\n  a:\n    in:\n      x: *.csv\n    run: x', /put it in quotes: "\*.csv"/],
  'an unquoted exclusion': [
    'targets:\n  a:\n    in:\n      x:\n        - data\n        - !data/a.csv\n    run: x',
    /put it in quotes: "!data\/a.csv"/,
  ],
  'a value in a here-document': [
    'vars: { v: 1 }\ntargets:\n  a:\n    run: |\n      cat <<END\n      @{vars.v}\n      END',
    /:6:7: .*here-document/,
  ],
  'a target given twice': ['targets:\n  a: { run: x }\n  a: { run: y }', /:3:3: "a" is given twice/],
  tabs: ['targets:\n\ta: { run: x }', /Indent with spaces/],
  'a no-break space': ['targets:\n  a:\n    out:\u00a0[o]\n    run: x', /:3:.*no-break space/],
  'an empty file': ['', /has no targets/],
  'a name that is a path': ['targets:\n  ../a: { run: x }', /"..\/a" cannot be a name/],
  'a table without its id': [
    'targets:\n  a:\n    each: { r: { rows: data/a.csv, id: nmae } }\n    run: echo @{each.r}',
    /no column "nmae"[\s\S]*"name"/,
  ],
  'too large a file': [`targets: { a: { run: x } }\n#${'x'.repeat(3 << 20)}`, /larger than 2 MiB/],
  'aliases of aliases': [
    `vars:\n  v0: &v0 x\n${bomb(
      (n) => `&v${n} `,
      (n) => `*v${n}`,
    )}\ntargets: { a: { run: x } }`,
    /aliases expand to more than/,
  ],
  'variables of variables': [
    `vars:\n  v0: x\n${bomb(
      () => '',
      (n) => `"@{vars.v${n}}"`,
    )}\ntargets: { a: { run: x } }`,
    /variables expand to more than/,
  ],
  'an alias inside its anchor': [
    'vars: &v { a: *v }\ntargets: { a: { run: x } }',
    /nested more than 64 deep/,
  ],
  'deep nesting': [
    `vars: { a: ${'['.repeat(20000)}${']'.repeat(20000)} }\ntargets: { a: { run: x } }`,
    /nested more than 64 deep/,
  ],
  'variables nested in variables': [
    `vars:\n  v0: x\n${bomb(
      () => '',
      (n) => `${'['.repeat(60)}"@{vars.v${n}}"${']'.repeat(60)}`,
    )}\ntargets: { a: { run: x } }`,
    /:4:7: values are nested more than 64 deep/,
  ],
  'keys in keys': [`targets:\n  a: { run: x, ${'n: '.repeat(7000)}{ } }\n`, /nested more than 64 deep/],
  'a code fence': ['```yaml\ntargets: { a: { run: x } }\n```\n', /:1:1: .*code fence/],
  'a map for a choice': [
    'targets: { a: { run: x, runtime: { toString: 1 } } }',
    /cannot be "\{"toString":1\}"/,
  ],
  'a rule that no file could be named after': [
    `targets: { a: { rule: "\\0" }, b: { rule: ${'r'.repeat(300)} } }`,
    /no rule "\0".*no rule "r{300}"/s,
  ],
  'a duration of many digits': [
    `targets: { a: { rule: notebook.execute, in: { notebook: a }, with: { cell_timeout: ${'1'.repeat(60)}x } } }`,
    /"cell_timeout" must be a duration/,
  ],
  'a glob longer than any path': [
    `targets: { a: { in: { x: "${'{,'.repeat(50_000)}*" }, run: x } }`,
    /longer than 4096 characters/,
  ],
  'too wide a fan-out': [
    `vars: { k: [${[...Array(1000).keys()]}] }\ntargets:\n  a:\n    each: { x: "@{vars.k}", y: "@{vars.k}", z: "@{vars.k}" }\n    run: echo @{each.x} @{each.y} @{each.z}`,
    /1000000000 steps, and the limit is 1000000/,
  ],
};

for (const [name, [pipeline, expected]] of Object.entries(CASES)) {
  test(`${name} is refused with its cause`, async (t) => {
    const project = new Project(t, { 'pipeline.yaml': pipeline, 'data/a.csv': 'name\nx', 'data/a.tsv': '' });
    await assert.rejects(build({ directory: project.dir }), (error) => {
      assert.ok(error instanceof PipelineError, error.stack);
      assert.match(error.message, expected);
      return true;
    });
    assert.ok(!project.has('outputs'));
  });
}

test('every problem comes at once, with exit status 2, and earlier outputs stay', async (t) => {
  const project = new Project(t, { 'pipeline.yaml': 'targets:\n  a: { out: [o], run: "echo > o" }\n' });
  await project.build();
  project.write({
    'pipeline.yaml':
      'targets:\n  b: { run: x, retries: often }\n  c: { in: { x: ":zz" }, run: x, outs: [] }\n  d: { rule: nope }\n',
  });
  const { errors } = await project.build([], { code: 2, cli: true });
  assert.deepEqual(
    errors.map(({ line }) => line),
    [2, 3, 3, 4],
  );
  assert.ok(project.has('outputs/a/o'));
});

test('bad usage gets exit status 2 and the nearest name', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': 'vars: { seed: 1 }\ntargets: { scores: { run: "true" } }',
  });
  const expected = [
    [['score'], /Did you mean "scores"/],
    [['--froce'], /Did you mean "--force"/],
    [['-j', 'many'], /whole number/],
    [['--set', 'vars.sede=2'], /Did you mean "seed"/],
    [['--set', 'seed=2'], /Did you mean "vars.seed"/],
    [['--set', 'vars.seed'], /has no value/],
    [['-f', 'other.yaml'], /there is no other.yaml/],
    [['scores:x'], /has no items/],
  ];
  for (const [args, message] of expected) assert.match(await project.refusal(args), message);
});

test('a pipeline reads the same with a BOM, CRLF, UTF-16, anchors or another layout', async (t) => {
  const text = 'targets:\n  a:\n    out: [o]\n    run: |\n      echo é > o\n      echo 2 >> o\n';
  const project = new Project(t, { 'pipeline.yaml': text });
  await project.build();
  const forms = [
    `\ufeff${text.replaceAll('\n', '\r\n')}`,
    Buffer.from(`\ufeff${text}`, 'utf16le'),
    '---\nx-base: &base { out: o }\ntargets: { a: { <<: *base, run: "echo é > o\\necho 2 >> o\\n" } }',
  ];
  for (const form of forms)
    assert.deepEqual((await project.write({ 'pipeline.yaml': form }).build()).steps, []);
});

test('the pipelines that ship are valid', async (t) => {
  const project = new Project(t);
  for (const folder of [ROOT, `${ROOT}/examples/kaggle-study`])
    assert.equal((await project.run(['-C', folder, 'graph'])).code, 0);
});
