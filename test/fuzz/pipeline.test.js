// Fuzzes the reader of pipelines, with their globs and substitutions.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { after } from 'node:test';
import { parse } from 'yaml';
import { build, PipelineError } from '../../dist/src/library.js';
import { readProfile } from '../../dist/src/llm/profile.js';
import { compileShell, renderShell } from '../../dist/src/pipeline/expressions/shell-command.js';
import { renderText, Templates } from '../../dist/src/pipeline/expressions/template.js';
import { readDeclaration } from '../../dist/src/pipeline/file/declaration.js';
import { Document } from '../../dist/src/pipeline/file/document.js';
import {
  escapeGlob,
  isClutter,
  isGlob,
  matcher,
  splitGlob,
  unescapeGlob,
} from '../../dist/src/pipeline/glob.js';
import { compilePipeline } from '../../dist/src/pipeline/load.js';
import { invocation } from '../../dist/src/runtime/shells.js';
import { locateProject } from '../../dist/src/store/project.js';
import { Sources } from '../../dist/src/store/working-copy/sources.js';
import { Project, yaml } from '../rig.js';
import { fuzz } from './harness.js';
import { jsonTexts, longTexts, texts, values } from './inputs.js';

const LOCAL = yaml(`vars: { rate: 0.10, sizes: [1, 2], data: data }
x-base: &base { timeout: 1h30m, retries: 1 }
targets:
  clean:
    <<: *base
    each: { table: "@{vars.data}/*.csv", size: "@{vars.sizes}" }
    in: { raw: "@{each.table}", rest: [data, "!*.log", "notes?"] }
    out: [o.json]
    env: { RATE: "@{vars.rate}" }
    run: |
      cat @{in.raw} "@{each.size}" > o.json
  job: { each: { job: { rows: data/a.csv, id: name } }, rule: own, with: { n: "@{each.job.n}" }, if: "@{each.job.n}" }
  sum: { gather: { all: ":clean/o.json" }, by: [size], partial: true, run: "cat @{index.all}" }
default: [sum, job]
`);
/** It names servers and environments, so it is only ever loaded. */
const WIDE = yaml(`vars: { python: 3.10 }
llm: { default: { model: m, temperature: 0.5 } }
budget: { tokens: 10 }
remote: { url: shared, timeout: 20s }
pools: { licence: 2 }
slurm: { partition: gpu }
environment: { python: "@{vars.python}", requirements: r.txt }
targets:
  a: { rule: kaggle.scores, with: { tolerance: 0.1 }, resources: { memory: 4G, licence: 1 }, repeat: 2, out: ["m.json"] }
  b: { run: x, llm: default, environment: { image: x }, runtime: docker, unless: ":a/m.json#ok", checkpoint: ckpt/ }
  c: { rule: notebook.execute, in: { notebook: a.py }, with: { cell_timeout: 90s }, secrets: [KEY], environment: ":a" }
  d: { run: x, in: { d: { path: d, version: 1 } }, copy_to: { o: p }, verify: { tolerance: 1e-3, ignore: ["#t"] } }
`);
const RULE = yaml(`description: Counts
settings: { n: { type: integer, minimum: 0 }, mode: { enum: [a, b], default: a }, tag: { pattern: "^x", default: x } }
inputs: [data?]
out: [o]
run: seq @{with.n} @{with.mode} > o
`);
const YAML_WORDS = [
  ...[
    '${{',
    '}}',
    '${{ vars.rate }}',
    ': ',
    '- ',
    '? ',
    '\n  ',
    '&a ',
    '*a',
    '*base',
    '<<: ',
    '|\n',
    '>-',
    '---\n',
    '~',
  ],
  ...[
    '!!set ',
    '!!binary ',
    '!!omap ',
    '!!timestamp ',
    '!!float ',
    '%YAML 1.1\n---\n',
    '.inf',
    '0x1F',
    '1e999',
    '3.10',
  ],
];
/** None leads out of the project's folder. */
const FIELD_WORDS = [
  ...['${{ vars.sizes }}', '${{ each.table.stem }}', '${{ each.job }}', '${{ in.raw }}', '${{ vars.none }}'],
  ...[
    ':clean',
    ':sum/x',
    ':',
    '!',
    '?',
    '*',
    '{a,b}',
    '[',
    '.',
    '#',
    'data',
    'own',
    '0s',
    '1'.repeat(40).concat('x'),
  ],
];

const project = new Project({ after }, { 'rules/own.yaml': RULE, 'data/a.csv': 'name,n\nx,1\n' });

/** Whatever is wrong with a pipeline is a `PipelineError`, for exit status 2. */
async function refusing(work) {
  try {
    return await work();
  } catch (error) {
    assert.ok(error instanceof PipelineError, error.stack);
    throw error;
  }
}

const load = (text, sets = []) =>
  refusing(() =>
    compilePipeline(
      readDeclaration('pipeline.yaml', Buffer.from(text), sets),
      new Sources(locateProject({ directory: project.dir })),
      false,
    ),
  );
const valueIn = (text) => parse(text, { merge: true });

fuzz(
  'pipeline files',
  [
    [25, texts([LOCAL, WIDE], YAML_WORDS)],
    [25, jsonTexts([LOCAL, WIDE].map(valueIn), FIELD_WORDS)],
    [2, longTexts([LOCAL, WIDE], YAML_WORDS, 20_000)],
  ],
  load,
);

fuzz('plans', [[10, jsonTexts([valueIn(LOCAL)], FIELD_WORDS)]], (text) => {
  writeFileSync(project.path('pipeline.yaml'), text);
  return refusing(() => build({ directory: project.dir, dryRun: true, offline: true }));
});

fuzz(
  'rules in YAML',
  [
    [15, texts([RULE], YAML_WORDS)],
    [
      15,
      jsonTexts(
        [valueIn(RULE)],
        [...FIELD_WORDS, { $ref: '#' }, { $ref: '#/properties/n' }, { $async: true }],
      ),
    ],
  ],
  (text) => {
    writeFileSync(project.path('rules/other.yaml'), text);
    return load('targets: { t: { rule: other, with: { n: 1 } } }');
  },
);

const SETS = ['vars.rate=0.2', 'vars.sizes=[3, 4]', 'targets.t.resources.cpus=2', 'llm.a={ model: m }'];
fuzz(
  '--set',
  [
    [50, texts(SETS, ['vars.', 'targets.', 'runtime', ...YAML_WORDS])],
    [2, longTexts(SETS, ['a.'], 20_000)],
  ],
  (set) =>
    load(yaml('vars: { rate: 1, sizes: [1] }\ntargets: { t: { run: "x @{vars.rate} @{vars.sizes}" } }'), [
      set,
    ]),
);

const SCRIPTS = [
  'echo @{vars.v} "a @{vars.v}" \'@{vars.v}\' $(cat @{vars.list.0}) # @{vars.v}',
  'cat <<-E\n\ttext\n\tE\n[[ @{vars.n} -eq $((1 + @{vars.n})) ]] && a[@{vars.n}]=${X:-`b`}',
].map(yaml);
const SHELL_WORDS = [
  yaml('@{vars.v}'),
  '${{',
  '}}',
  '$(',
  '$((',
  '${',
  "$'",
  '<<E\n',
  '[[ ',
  ' -eq ',
  'case ',
  '`',
];
fuzz(
  'templates and shell commands',
  [
    [175, texts(SCRIPTS, SHELL_WORDS)],
    [2, longTexts(SCRIPTS, SHELL_WORDS, 50_000)],
  ],
  (script) => {
    const document = new Document('test', Buffer.from('{}'));
    const template = new Templates(document, { v: "it's", n: 1, list: ['a'] }).parse(script, [], []);
    const compiled = compileShell(template, document);
    document.finish();
    renderText(template, () => null);
    invocation(
      renderShell(compiled, () => null),
      () => 'saved',
    );
  },
);

const GLOBS = ['data/**/*.{csv,tsv}', 'run [1]/a?.txt', '../x/./{1..3}/\\*'];
const GLOB_WORDS = ['**/', '..', '{1..', '{a,b}', '[a-', '[^', '[[:alpha:]]', '*a', '+(', '9999999'];
fuzz(
  'globs',
  [
    [175, texts(GLOBS, GLOB_WORDS)],
    [3, longTexts(GLOBS, GLOB_WORDS, 100_000)],
  ],
  (pattern) => {
    const escaped = escapeGlob(pattern);
    assert.deepEqual([isGlob(escaped), unescapeGlob(escaped)], [false, pattern]);
    isClutter(pattern.slice(0, 255));
    return refusing(() => [splitGlob(pattern, () => false), matcher(pattern)('data/a/b.csv')]);
  },
);

const PROFILE = {
  model: 'm',
  base_url: 'http://x/v1/',
  timeout: '1.1s',
  seed: 1,
  price: { input: 1, output: 2 },
};
fuzz('model profiles', [[105, values([PROFILE])]], (fields) => {
  const { seconds, concurrency } = readProfile('default', { ...fields }, () => ({}));
  assert.ok(seconds > 0 && concurrency >= 1);
});
