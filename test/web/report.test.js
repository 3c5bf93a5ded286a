// When a static report is written again, and what goes into it.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { withoutOutsideFolders } from '../../dist/src/engine/status/subjects.js';
import { Project } from '../rig.js';

const FILES = {
  'n.txt': '1',
  'pipeline.yaml': `
targets:
  data: { in: { n: n.txt }, out: [answers.txt], run: "echo read $(cat n.txt); echo THE-$((6*7)) > answers.txt" }
  fit:
    each: { k: [a, b] }
    in: { data: ":data" }
    out: [page.html, big.bin]
    run: test @{each.k} != "$FAIL"; echo fitted; echo '<b>@{each.k}</b>' > page.html; head -c 2000000 /dev/zero > big.bin
    pass_env: [FAIL]
  other: { run: "true" }
  report: { rule: web.report, gather: { fit: ":fit" }, partial: true, with: { megabytes: 1 } }
`,
};
const textOf = (project) => Object.values(project.tree('outputs/report/pages')).join('');

test('a report is stale whenever a step before it has run, even to the same bytes', async (t) => {
  const project = new Project(t, FILES);
  await project.build();
  assert.deepEqual([/fitted/.test(textOf(project)), /read 1/.test(textOf(project))], [true, false]);
  assert.deepEqual((await project.build(['report'])).ran, []);
  assert.deepEqual((await project.build(['other', '--force'])).ran, ['other']);
  assert.deepEqual((await project.build()).ran, []);

  project.write({ 'n.txt': '2' });
  assert.deepEqual((await project.build()).ran, ['data', 'report']);
  assert.match(textOf(project), /input n changed/);
  await project.build(['fit:a', '--force']);
  assert.deepEqual((await project.build()).ran, ['report']);
});

test('it has failures, and copies only small files of the targets that it names', async (t) => {
  const project = new Project(t, FILES);
  const { ran } = await project.build(['report', '-k'], { code: 1, env: { FAIL: 'b' } });
  assert.deepEqual(ran, ['data', 'fit:a', 'report']);
  assert.match(textOf(project), /"step\/fit:b".*Why it failed/);
  const files = Object.values(project.tree('outputs/report/files')).map((script) =>
    atob(script.split('"')[3]),
  );
  assert.deepEqual(files, ['<b>a</b>\n']);
  const all = Object.values(project.tree('outputs/report')).join('');
  assert.deepEqual(
    [all.includes('THE-42'), all.includes(project.base), all.includes('step/other')],
    [false, false, false],
  );
});

test('it does not name the folders above the files that are outside the project', () => {
  const subjects = ['own/a.ipynb', '../../alice/nb/a.ipynb', '../../alice/nb/old/a.ipynb'];
  assert.deepEqual(subjects.map(withoutOutsideFolders(subjects)), ['own/a.ipynb', 'a.ipynb', 'old/a.ipynb']);
});

test('a second clone verifies, and writes its report from a remote cache', async (t) => {
  const [first, second] = [new Project(t, FILES), new Project(t, FILES)];
  const remote = ['--remote', `${first.base}/shared`];
  await first.build(['lock', 'report', ...remote]);
  assert.equal(first.read('cmbuild.lock').includes('index.html'), false);
  second.write({ 'cmbuild.lock': first.read('cmbuild.lock') });
  const verified = await second.run(['verify', '--allow-restored', ...remote]);
  assert.equal(verified.code, 0, verified.stdout + verified.stderr);
  second.remove('cache');
  await second.build(['report', ...remote]);
  assert.match(textOf(second), /from the remote cache.*fitted/s);
  assert.deepEqual(second.blobs('\0'.repeat(2_000_000)), []);
});

test('serve --save shows only the targets that are named, and leaves other folders alone', async (t) => {
  const project = new Project(t, { ...FILES, 'site/files/mine.txt': 'mine' });
  assert.match(await project.refusal(['serve', '--save', 'saved']), /nothing has been built/);
  await project.build(['fit']);
  const saved = async (...targets) => {
    const { code, stderr } = await project.run(['serve', ...targets, '--save', 'saved']);
    assert.equal(code, 0, stderr);
    const text = Object.values(project.tree('saved')).join('');
    return ['fitted', 'read 1', btoa('<b>a</b>\n')].map((part) => text.includes(part));
  };
  assert.deepEqual(await saved('fit'), [true, false, true]);
  assert.deepEqual(await saved(), [false, false, false]);
  assert.match(await project.refusal(['serve', '--save', 'site']), /site has other files in it/);
  assert.deepEqual(project.tree('site'), { 'files/mine.txt': 'mine' });
});
