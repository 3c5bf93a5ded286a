// Numbers in a pipeline keep their spelling.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import '../../dist/src/built-in-packs.js';
import { loadPipeline } from '../../dist/src/pipeline/load.js';
import { locateProject } from '../../dist/src/store/project.js';
import { Sources } from '../../dist/src/store/working-copy/sources.js';
import { Project } from '../rig.js';

test("an unquoted 3.10 reaches a rule's settings as 3.10, wherever it is written", async (t) => {
  const uses = (python, more = '') => `{ <<: *rule, with: { python: ${python} }, ${more} }`;
  const project = new Project(t, {
    'r.txt': 'six\n',
    'rows.csv': 'id;python\na;3.10\n',
    'rows.jsonl': '{"id": "a", "python": 3.10}\n',
    'rules/own.yaml':
      'settings: { python: 3.10 }\nout: Dockerfile\nrun: echo FROM python:@{with.python} > Dockerfile',
    'pipeline.yaml': `x-rule: &rule { rule: docker.dockerfile, in: { pins: r.txt } }
x-python: &python 3.10
vars: { python: 3.10, again: "@{vars.python}", given: 3.9, several: [3.9] }
targets:
  plain: ${uses('3.10')}
  anchor: ${uses('*python')}
  variable: ${uses('"@{vars.again}"')}
  set_variable: ${uses('"@{vars.given}"')}
  set_setting: ${uses('3.9')}
  list: ${uses('"@{each.p}"', 'each: { p: [3.10] }')}
  set_list: ${uses('"@{each.p}"', 'each: { p: "@{vars.several}" }')}
  maps: ${uses('"@{each.p.python}"', 'each: { p: [{ id: a, python: 3.10 }] }')}
  csv: ${uses('"@{each.p.python}"', 'each: { p: { rows: rows.csv } }')}
  jsonl: ${uses('"@{each.p.python}"', 'each: { p: { rows: rows.jsonl } }')}
  own: { rule: own }`,
  });
  const sets = ['vars.given=3.10', 'vars.several=[3.10]', 'targets.set_setting.with.python=3.10'];
  await project.build(sets.flatMap((each) => ['--set', each]));
  const bases = Object.values(project.tree()).map((text) => /^FROM (.*)/m.exec(text)[1]);
  assert.deepEqual(bases, Array(11).fill('python:3.10'));
  assert.ok(project.has('outputs/list/3.10'));
});

test("an environment's unquoted 3.10 stays 3.10", async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `vars: { python: &python 3.10 }
environment:
  python: 3.10
targets:
  top: { run: x }
  anchor: { run: x, environment: { python: *python } }
  variable: { run: x, environment: { python: "@{vars.python}" } }
  set: { run: x, environment: { python: 3.9 } }`,
  });
  const sources = new Sources(locateProject({ directory: project.dir }));
  const { targets } = await loadPipeline(sources, ['targets.set.environment.python=3.10']);
  assert.deepEqual(
    [...targets.values()].map(({ environment }) => environment.declaration.python),
    Array(4).fill('3.10'),
  );
});
