// What a folder or glob would take and cannot is refused, with its path and the remedy.

import assert from 'node:assert/strict';
import { symlinkSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { Project } from '../../rig.js';

const reading = (input) => ({
  'pipeline.yaml': `targets:
  m: { out: [m], run: echo 1 > m }
  t: { in: { x: ${JSON.stringify(input)} }, out: [o], run: "find . -type f ! -name o | sort > o" }`,
});
const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${'a'.repeat(64)}\nsize 12345\n`;

async function refused(project, input, expected) {
  const { code, stderr } = await project.write(reading(input)).run(['t']);
  assert.notEqual(code, 0, String(input));
  assert.match(stderr, expected, String(input));
}

async function given(project, input) {
  await project.write(reading(input)).build(['t']);
  return project.read('outputs/t/o').trim().split('\n');
}

test('a link that leads nowhere', async (t) => {
  const project = new Project(t, { 'data/a.csv': '1', '../b': '10', 'more/x/a.csv': '1' });
  symlinkSync('../../b', project.path('data/b.csv'));
  assert.deepEqual(await given(project, 'data/*.csv'), ['./data/a.csv', './data/b.csv']);
  project.remove('../b');
  assert.match(
    await project.refusal(['t']),
    /data\/b.csv is a link to ..\/..\/b, which does not exist.*"!data\/b.csv"/s,
  );
  for (const input of ['data', 'data/**', 'data/{a,b}.csv', 'data/b.csv?', '**/*.csv'])
    await refused(project, input, /data\/b.csv is a link/);
  symlinkSync('/unmounted', project.path('more/y'));
  for (const input of ['more/*/a.csv', 'more/y/a.csv?'])
    await refused(project, input, /more\/y is a link to \/unmounted/);
  for (const input of ['data/a*', ['data', '!data/b.csv']])
    assert.deepEqual(await given(project, input), ['./data/a.csv']);

  project.write({
    'pipeline.yaml': 'targets:\n  t: { each: { f: data/*.csv }, out: [o], run: "echo @{each.f} > o" }',
  });
  assert.match(await project.refusal(), /data\/b.csv is a link/);
});

test('a name that is not UTF-8', async (t) => {
  const project = new Project(t, { 'data/a.csv': '1' });
  writeFileSync(Buffer.from(project.path('data/caf\xe9.csv'), 'latin1'), '2');
  for (const input of ['data', 'data/*.csv'])
    await refused(project, input, /the name of data\/caf.* is not UTF-8/);
  assert.deepEqual(await given(project, 'data/a*'), ['./data/a.csv']);
});

test('a pointer of Git LFS or git-annex, as an input or as a table', async (t) => {
  const project = new Project(t, {
    'data/a.csv': POINTER,
    'annexed.bin': `/annex/objects/SHA256E-s5--${'a'.repeat(64)}.bin\n`,
  });
  for (const input of ['data/a.csv', 'data', 'data/*.csv'])
    await refused(project, input, /data\/a.csv is a Git LFS pointer.*git lfs pull/s);
  await refused(project, 'annexed.bin', /git annex get/);
  project.write({
    'pipeline.yaml':
      'targets:\n  t: { each: { r: { rows: data/a.csv } }, out: [o], run: "echo @{each.r} > o" }',
  });
  assert.match(await project.refusal(), /Git LFS pointer/);
});

for (const folder of ['cache', 'outputs'])
  test(`a file of the user's in ${folder}/, which a wildcard would pass over`, async (t) => {
    const project = new Project(t, { 'a.csv': '1', [`deep/${folder}/b.csv`]: '1' });
    const others = ['./a.csv', `./deep/${folder}/b.csv`];
    assert.deepEqual(await given(project, '**/*.csv'), others);
    project.write({ [`${folder}/mine/c.csv`]: '1' });
    for (const input of ['**/*.csv', '.'])
      await refused(project, input, new RegExp(`${folder}/mine/c.csv is not cmbuild's.*"!${folder}"`, 's'));
    assert.deepEqual(await given(project, ['**/*.csv', `!${folder}`]), others);
    assert.deepEqual(await given(project, `${folder}/mine`), [`./${folder}/mine/c.csv`]);
  });

test('no way of naming outputs/ reads a copy of a result, built or not', async (t) => {
  const project = new Project(t);
  symlinkSync('outputs', project.path('results'));
  for (const built of [false, true]) {
    if (built) await project.write(reading('pipeline.yaml')).build(['m']);
    for (const input of [
      'outputs/*/m',
      'outputs/*/m?',
      'outputs/**',
      'outputs',
      '{outputs,x}/m/m',
      `${project.dir}/outputs/m/m`,
      '../project/outputs/*/m',
    ])
      await refused(project, input, /is a copy of a result.*":[mt]"/s);
  }
  project.write({ 'links/a': '' });
  symlinkSync('../outputs/m/m', project.path('links/m'));
  for (const input of ['results/m/m', 'results/*/m', 'links', 'links/m'])
    await refused(project, input, /is a copy of a result/);
});
