// The search of `cmbuild bisect`, on made-up packages.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { describeBisection } from '../../dist/rules/revive/bisect/report.js';
import { timeline } from '../../dist/rules/revive/bisect/timeline.js';
import { versionsIn } from '../../dist/rules/revive/bisect/versions.js';
import { Project } from '../rig.js';
import { serveIndex } from '../support/index-server.js';
import { atLeast, RELEASES, series, simulate } from '../support/simulated-releases.js';

const from = (name, version) => (versions) => ['import', atLeast(versions[name], version)];

test('every release of every package is found, in about log2(releases) runs', async () => {
  const libraries = Math.log2(RELEASES.frames.length + RELEASES.numpy.length);
  for (const [name, extra] of Object.entries({ frames: 2, numpy: 4, kernel: 11 })) {
    const list = RELEASES[name];
    const runs = [];
    for (const [index, { version }] of [...list.entries()].slice(1)) {
      if (name === 'kernel' && index % 9 !== 1) continue;
      const { named, changes } = await simulate({ cells: from(name, version) });
      assert.deepEqual(named, [`${name} ${list[index - 1].version} ${version} cell 2`]);
      assert.deepEqual([changes[0].imported, changes[0].moved_with], [name === 'frames', []]);
      runs.push(changes[0].runs);
    }
    assert.ok(Math.max(...runs) <= Math.ceil(libraries) + extra, `${name}: ${runs}`);
  }
});

test('Python is told apart from the release that dropped the old one', async () => {
  const pythons = (version) =>
    atLeast(version, '1.8.0') ? ['3.10', '3.11'] : ['3.8', '3.9', '3.10', '3.11'];
  const releases = { ...RELEASES, frames: series(48, 30, pythons) };
  const byPython = await simulate({ releases, cells: from('python', '3.10') });
  assert.deepEqual(byPython.named, ['python 3.9 3.10 cell 2']);
  assert.deepEqual(byPython.pin, { requirements: [], python: '3.9', checked: true });
  const byRelease = await simulate({ releases, cells: from('frames', '1.8.0') });
  assert.deepEqual(byRelease.named, ['frames 1.7.2 1.8.0 cell 2']);
  assert.deepEqual(byRelease.pin, { requirements: ['frames<1.8.0'], python: null, checked: true });
});

test('a release that lifts a limit on a dependency is told apart from that dependency', async () => {
  const fit = (versions) =>
    !atLeast(versions.frames, '1.10.0') && atLeast(versions.numpy, '1.5.0')
      ? { ...versions, numpy: '1.4.2' }
      : versions;
  for (const [name, before, version] of [
    ['numpy', '1.6.2', '1.7.0'],
    ['frames', '1.9.2', '1.10.0'],
  ]) {
    const { named, changes } = await simulate({ fit, cells: from(name, version) });
    assert.deepEqual([named, changes[0].moved_with], [[`${name} ${before} ${version} cell 2`], []]);
  }
});

test('packages that only move together are all named', async () => {
  const fit = (versions) => ({ ...versions, numpy: atLeast(versions.frames, '1.10.0') ? '1.19.2' : '1.0.0' });
  const { changes } = await simulate({ fit, cells: from('numpy', '1.7.0') });
  assert.deepEqual(changes[0].moved_with, [{ package: 'numpy', old: '1.0.0', new: '1.19.2' }]);
});

test('a release that cannot be installed or imported is skipped, and is never the answer', async () => {
  const isBad = ({ frames }) => atLeast(frames, '1.6.0') && !atLeast(frames, '1.9.0');
  const script = ({ frames }) => [atLeast(frames, '1.12.0') ? new Error('removed') : 1];
  for (const trouble of [
    { broken: isBad },
    { fit: (versions) => (isBad(versions) ? 'no wheel' : versions) },
  ]) {
    const inCells = await simulate({ ...trouble, cells: from('frames', '1.12.0') });
    assert.deepEqual(inCells.named, ['frames 1.11.2 1.12.0 cell 2']);
    const inScript = await simulate({ ...trouble, cells: script });
    assert.deepEqual(inScript.named, ['frames 1.11.2 1.12.0 cell 1']);
    assert.ok(inScript.trials.some(({ verdict }) => verdict === 'skip'));
  }
});

test('a skipped release next to the change is listed, and the pin keeps it out', async () => {
  const { named, changes, pin } = await simulate({
    broken: ({ frames }) => frames === '1.12.0',
    cells: from('frames', '1.12.0'),
  });
  assert.deepEqual([named, changes[0].skipped], [['frames 1.11.2 1.12.1 cell 2'], ['1.12.0']]);
  assert.deepEqual(pin.requirements, ['frames<=1.11.2']);
});

test('an import that still fails today is the change that is sought', async () => {
  const { named } = await simulate({ broken: ({ numpy }) => atLeast(numpy, '1.9.0'), cells: () => [1] });
  assert.deepEqual(named, ['numpy 1.8.2 1.9.0 cell 1']);
});

test('each independent change is found once, and what follows from one is not another', async () => {
  const { named, changes, pin, unexplained } = await simulate({
    cells: ({ frames, numpy }) => [
      atLeast(numpy, '1.15.0'),
      atLeast(frames, '1.14.1') ? new Error('removed') : atLeast(frames, '1.3.0'),
      atLeast(frames, '1.3.0'),
    ],
  });
  assert.deepEqual(named, [
    'frames 1.2.2 1.3.0 cell 2',
    'numpy 1.14.2 1.15.0 cell 1',
    'frames 1.14.0 1.14.1 cell 2',
  ]);
  assert.deepEqual([changes[0].cells, unexplained], [[2, 3], []]);
  assert.deepEqual(pin, { requirements: ['frames<1.3.0', 'numpy<1.15.0'], python: null, checked: true });
});

test('a difference that was later undone is ignored', async () => {
  const { named } = await simulate({
    cells: ({ frames }) => [
      atLeast(frames, '1.2.0') && !atLeast(frames, '1.11.0'),
      atLeast(frames, '1.13.0'),
    ],
  });
  assert.deepEqual(named, ['frames 1.12.2 1.13.0 cell 2']);
});

test('a notebook that needs a package which it does not import is searched in whole environments', async () => {
  const { named, packages, trials } = await simulate({
    cells: ({ frames }, installed) => [
      installed.includes('extra') ? atLeast(frames, '1.9.0') : new Error('no extra'),
    ],
  });
  assert.deepEqual([named, packages], [['frames 1.8.2 1.9.0 cell 1'], ['frames', 'extra']]);
  assert.ok(trials.every(({ errors }) => errors.size === 0));
});

test("the pin holds back a dependency or Python if the old release fails with today's", async () => {
  const cells = from('frames', '1.5.0');
  const broken = ({ frames, numpy }) => !atLeast(frames, '1.10.0') && atLeast(numpy, '1.18.0');
  const { pin } = await simulate({ cells, broken });
  assert.deepEqual(pin, { requirements: ['frames<1.5.0', 'numpy<=1.6.1'], python: null, checked: true });

  const pythons = (version) => ['3.8', '3.9', ...(atLeast(version, '1.8.0') ? ['3.10', '3.11'] : [])];
  const older = await simulate({ cells, releases: { ...RELEASES, frames: series(48, 30, pythons) } });
  assert.deepEqual(older.pin, { requirements: ['frames<1.5.0'], python: '3.9', checked: true });
});

test('a late patch comes before the next version, and a downgrade comes last', () => {
  const release = (version, day) => ({ version, time: `${day}T00:00:00.000Z`, pythons: ['3.11', '3.12'] });
  const releases = {
    a: [release('1.0', '2020-01-01'), release('1.1', '2022-01-01'), release('2.0', '2021-01-01')],
    b: [release('1.0', '2020-01-01'), release('1.1', '2021-06-01')],
    c: [release('1.0', '2019-01-01'), release('2.0', '2019-06-01')],
  };
  const history = { date: '2020-01-01', pythons: ['3.11', '3.12'], imported: [], dependencies: [], releases };
  const moves = timeline(
    history,
    { a: '1.0', b: '1.0', c: '2.0', python: '3.12' },
    { a: '2.0', b: '1.1', c: '1.0', python: '3.11' },
  );
  assert.deepEqual(
    moves.map(({ versions }) => Object.values(versions).join(' ')),
    ['1.1 1.0 2.0 3.12', '2.0 1.0 2.0 3.12', '2.0 1.1 2.0 3.12', '2.0 1.1 1.0 3.12', '2.0 1.1 1.0 3.11'],
  );
});

test('of a lock for every platform, only the lines that apply are read', () => {
  const lines = [
    "numpy==2.3.0 ; python_full_version < '3.12'",
    "numpy==2.5.0 ; python_full_version >= '3.12'",
    "colorama==0.4.6 ; sys_platform == 'win32'",
  ];
  assert.deepEqual(versionsIn(`# cmbuild lock 1\n# python: 3.11\n${lines.join('\n')}\n`), {
    numpy: '2.3.0',
    python: '3.11',
  });
});

test('the report names a dependency as one, and quotes the pin for a shell', async () => {
  const { changes, pin } = await simulate({ cells: from('numpy', '1.7.0') });
  const reference = { date: '2020-01-01', date_source: 'given', python: '3.8', errors: [] };
  const rest = { unexplained: [], unchecked: [], failure: null, releases: 100, runs: 9 };
  const text = describeBisection({ path: 'a.py', results: 'differs', changes, pin, reference, ...rest });
  assert.match(
    text,
    /^numpy 1\.7\.0 \(1\.6\.2 is the last .*a dependency.*\n {2}cell 2, output\n {4}old: false\n/m,
  );
  assert.match(text, /^ {2}pip install 'numpy<1\.7\.0'$/m);
});

test('a probe gets the versions that it names, a yanked one too, or else the nearest that fit', async (t) => {
  const { env } = await serveIndex(t, {
    frames: [
      ['1.0', '2020-01-01', { needs: ['base<2'] }],
      ['2.0', '2021-01-01', { needs: ['base'], yanked: true }],
      ['2.0.1', '2021-01-02', { needs: ['base'] }],
    ],
    base: ['1.0', '2.0', '3.0'].map((version) => [version, '2020-01-01']),
  });
  const probe = (frames) => ({
    rule: 'bisect.lock',
    with: { packages: ['frames'], versions: { python: '3.11', frames, base: '2.0' }, date: '2022-01-01' },
  });
  const project = new Project(t, {
    'pipeline.yaml': JSON.stringify({ targets: { limited: probe('1.0'), yanked: probe('2.0') } }),
  });
  await project.build(['limited', 'yanked'], { env });
  const locked = (name) => versionsIn(project.read(`outputs/${name}/requirements.lock`));
  assert.deepEqual(locked('limited'), { base: '1.0', frames: '1.0', python: '3.11' });
  assert.deepEqual(locked('yanked'), { base: '2.0', frames: '2.0', python: '3.11' });
});
