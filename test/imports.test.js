// The check of imports that `npm run lint` runs.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { Project, ROOT } from './rig.js';

const check = (t, files) => {
  const project = new Project(t, { 'src/index.ts': '', 'rules/index.ts': '', ...files });
  return spawnSync(process.execPath, [`${ROOT}/scripts/check-imports.js`, project.dir], { encoding: 'utf8' });
};
const from = (path) => `import type { A } from '${path}.js';`;

test('imports that point the right way pass', (t) => {
  const { status, stderr } = check(t, {
    'src/store/a.ts': '',
    'src/engine/a.ts': from('../store/a'),
    'rules/python/index.ts': from('../../src/index'),
    'rules/notebook/a.ts': from('../python/index'),
  });
  assert.equal(status, 0, stderr);
});

test('a circle, a wrong direction, a way round an index and a full folder each fail', (t) => {
  const { status, stderr } = check(t, {
    'src/store/a.ts': from('./b'),
    'src/store/b.ts': "await import('./a.js');",
    'src/engine/plan/a.ts': from('../execute/a'),
    'src/engine/execute/a.ts': "export * from '../../../rules/index.js';",
    'rules/python/a.ts': from('../../src/store/a'),
    'rules/notebook/a.ts': from('../python/a'),
    ...Object.fromEntries(Array.from({ length: 16 }, (_, n) => [`rules/lib/f${n}.ts`, ''])),
  });
  assert.equal(status, 1);
  for (const problem of [
    /a circle: src\/store\/\w.ts/,
    /plan\/a.ts may not import src\/engine\/execute/,
    /execute\/a.ts may not import rules\/index.ts/,
    /python\/a.ts may not import src\/store/,
    /notebook\/a.ts may not import rules\/python\/a.ts/,
    /rules\/lib holds 16/,
  ])
    assert.match(stderr, problem);
});
