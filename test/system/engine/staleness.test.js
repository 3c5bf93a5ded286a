// Staleness that takes git or strace to test.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { test } from 'node:test';
import { needs, Project } from '../../rig.js';
import { settled } from '../../support/settled-project.js';

test('switching git branch and back runs nothing', needs('git', '--version'), async (t) => {
  const project = await settled(t);
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
      cwd: project.dir,
      stdio: 'ignore',
    });
  git('init', '-b', 'main');
  git('add', 'src');
  git('commit', '-m', 'one');
  git('checkout', '-b', 'other');
  project.write({ 'src/a.txt': 'two' });
  git('commit', '-am', 'two');
  await project.build();
  git('checkout', 'main');
  assert.deepEqual([(await project.build()).ran, project.read('outputs/second/o')], [[], 'one12']);
});

test('large files are not read again while they are unchanged', needs('strace', '-V'), async (t) => {
  const project = new Project(t, {
    big: Buffer.alloc(9_000_001, 'abc'),
    'pipeline.yaml':
      'targets:\n  t: { in: { big: big }, out: [huge], run: cat big big > huge }\n  u: { in: { h: ":t" }, run: "true" }',
  });
  await project.build();
  assert.ok(
    fs
      .readFileSync(project.path('outputs/t/huge'))
      .equals(Buffer.concat([Buffer.alloc(9_000_001, 'abc'), Buffer.alloc(9_000_001, 'abc')])),
  );
  fs.appendFileSync(project.path('pipeline.yaml'), '\n# forces a full plan');
  const { steps } = await project.build([], {
    prefix: ['strace', '-f', '-o', '../trace', '-e', 'trace=open,openat'],
  });
  assert.deepEqual(steps, []);
  assert.match(project.read('../trace'), /pipeline\.yaml"/);
  assert.doesNotMatch(project.read('../trace'), /\/(big|huge)"|cache\/blobs/);
});
