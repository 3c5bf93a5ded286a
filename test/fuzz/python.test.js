// Fuzzes the readers of requirements, versions and package indexes.

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { after, test } from 'node:test';
import { strToU8, zipSync } from 'fflate';
import { combined } from '../../dist/rules/docker/combined.js';
import { dockerfile } from '../../dist/rules/docker/dockerfile.js';
import { findActive } from '../../dist/rules/python/environments/active.js';
import { markerApplies, parseRequirement } from '../../dist/rules/python/locking/requirement.js';
import {
  compareVersions,
  isPreRelease,
  satisfies,
  versionKey,
} from '../../dist/rules/python/locking/versions.js';
import { oldest } from '../../dist/rules/python/oldest.js';
import { archiveFor, isForLinux, readFilename } from '../../dist/rules/python/releases/archives.js';
import { dependenciesOfRelease } from '../../dist/rules/python/releases/dependencies.js';
import { datedIn, readReleases } from '../../dist/rules/python/releases/release-dates.js';
import { Releases } from '../../dist/rules/python/releases/releases.js';
import { readCode } from '../../dist/rules/python/source/imports.js';
import { StepFiles } from '../../dist/src/engine/execute/step-files.js';
import { host } from '../../dist/src/runtime/host.js';
import { Project } from '../rig.js';
import { serveAnything } from './any-server.js';
import { fuzz } from './harness.js';
import { damaged, jsonTexts, shortAndLong, texts, values } from './inputs.js';
import { inputFile, runRule } from './rule-context.js';

const WORDS = [
  '==',
  '>=',
  '~=',
  '===',
  '.*',
  '.0',
  '1',
  'rc1',
  '+x',
  ' and ',
  ' or ',
  ' not in ',
  'extra',
  '"2.7"',
];

const REQUIREMENTS = [
  'Pandas[a, b] (>=1.0, <2) ; (python_version < "3" or extra == "x") and os.name != \'nt\'',
];
fuzz('requirements and their markers', shortAndLong(140, REQUIREMENTS, WORDS), (line) => {
  const requirement = parseRequirement(line);
  if (!requirement) throw new Error('it is no requirement');
  assert.match(requirement.name, /^[a-z0-9][a-z0-9-]*$/);
  assert.equal(
    typeof (markerApplies(requirement, '3.6.3') && satisfies('1.0', requirement.specifier)),
    'boolean',
  );
});

fuzz(
  'versions',
  shortAndLong(105, ['1!2.0.0rc1.post2.dev3+a.1', '1.10.0', '>=1.0,!=1.5.*'], WORDS, 10_000),
  (text) => {
    assert.equal(Math.sign(compareVersions(text, '1.0')) + Math.sign(compareVersions('1.0', text)), 0);
    assert.equal(compareVersions(versionKey(text), text), 0);
    assert.equal(
      typeof [isPreRelease(text), satisfies('1.0', text), satisfies(text, '~=1.0')].at(-1),
      'boolean',
    );
  },
);

const FILES = ['a_b-1.0-1-cp36.py3-cp36m-manylinux1_x86_64.whl', 'a-b-1.0.tar.gz'];
fuzz("releases' file names", shortAndLong(105, FILES, ['.whl', 'linux', 'py3']), (filename) => {
  assert.ok(filename.includes(readFilename('a-b', filename)?.version ?? ''));
  if (isForLinux(filename)) archiveFor({ archives: [{ filename, requiresPython: '' }] }, '3.6.3');
});

const LISTS = [
  '# python: 3.6\n# date: 2019-03-04\n-i https://example.org/simple\nnumpy==1.16 \\\n  --hash=sha256:ab # why\nnltk[all]>=3\n',
  '# cmbuild lock 1\n# python: 3.10\n# lenient\nnumpy==1.24.4 ; os_name == "posix"\nsix==1.16.0\n',
];
fuzz(
  'lists of pins, locks and the Dockerfiles made of them',
  shortAndLong(50, LISTS, [...WORDS, '\\\n', '{{base}}', '\nRUN ']),
  async (text) => {
    const inputs = { pins: { 'a.txt': text } };
    await runRule(oldest, {}, inputs).catch((error) => assert.equal(error.constructor, Error, error.stack));
    for (const rule of [dockerfile, combined]) {
      const lines = (await runRule(rule, {}, inputs)).Dockerfile.split('\n');
      for (const line of lines.filter((each) => each.startsWith('FROM')))
        assert.match(line, /^FROM [\w./:-]+( AS \w+)?$/);
    }
  },
);

const RELEASES = [
  'package,version,date,yanked\nnumpy,1.10,2016-06-26,false\nA_b,2.0rc1,2017-01-02T03:04:05Z,\n',
];
fuzz('tables of releases', shortAndLong(50, RELEASES, ['3/4/2019', 'T'], 20_000), async (text) => {
  const releases = await readReleases(inputFile('releases.csv', text));
  for (const { time } of [...releases.values()].flat()) assert.match(time, /^\d{4}-\d\d-\d\d/);
});

const CODE = [
  'import a.b as c, d\nfrom e import (f,\n g)\nprint "x"\ntry: __import__("h")\nexcept E, e: """\n',
];
fuzz(
  'imports',
  shortAndLong(35, CODE, ['import ', 'from ', 'except', '"""', 'print '], 5_000),
  async (code) => {
    assert.ok((await readCode(code)).imports.every((name) => typeof name === 'string'));
  },
);

const SITE = '/env/lib/python3.11/site-packages';
const INSTALLED = [
  'home = /usr/bin\ninclude-system-site-packages = true\n',
  'file:///src/a\n../b\nimport c\n',
  "MAPPING: dict = {'a': '/src/a'}\n",
];
fuzz(
  "an active environment's files",
  shortAndLong(70, INSTALLED, ['file://', '%2F', 'home =', "': '"]),
  (text) => {
    const names = {
      '/env/lib': ['python3.11'],
      [SITE]: ['a-1.0.dist-info', 'a.pth', '__editable___a_finder.py'],
    };
    const { packages } = findActive({
      variable: () => '/env',
      names: (folder) => names[folder] ?? [],
      kind: () => 'folder',
      text: () => text,
    });
    assert.equal(packages.length, 2);
  },
);

const index = await serveAnything();
process.env.UV_DEFAULT_INDEX = `${index.url}/simple`;
const workspace = {
  fs: new StepFiles(new Project({ after }).dir),
  host,
  signal: new AbortController().signal,
  ask: (_question, find) => find(),
};

/** No file is fetched here, so an address in a listing leads nowhere. */
const listed = (type) => async (text) => {
  index.answer = () => [type, text];
  for (const { version, time } of (await new Releases(workspace, 'index', undefined).dated('a')) ?? [])
    assert.ok(typeof version === 'string' && (time === null || Number.isFinite(Date.parse(time))));
};
const LISTING = {
  files: [
    {
      filename: 'a-1.0.zip',
      url: 'a.zip',
      hashes: { sha256: 'f' },
      'upload-time': '2019-01-01T00:00:00',
      'requires-python': '>=3',
    },
  ],
};
const PROJECT = {
  files: [{ filename: 'a-1.0.zip', url: 'a.zip' }],
  releases: { 1: [{ filename: 'a-1.0.zip', upload_time: '2019-01-01' }] },
};
const PAGE = '<a href="../a-1.0.zip#sha256=f" data-upload-time="2019-01-01T00:00:00Z" data-yanked>a</a>';
fuzz(
  "an index's JSON",
  [[20, jsonTexts([LISTING, PROJECT], ['http://[', '//'])]],
  listed('application/json'),
);
fuzz("an index's HTML", [[10, texts([PAGE], ['http://['])]], listed('text/html'));
fuzz(
  "Libraries.io's answers",
  [[70, values([{ versions: [{ number: '1.0', published_at: '2019-01-01' }] }])]],
  (project) => {
    for (const { version } of datedIn({ ...project }) ?? []) assert.equal(typeof version, 'string');
  },
);

let served = 0;
const needs = async (bytes) => {
  const name = `p${served++}`;
  const filename = `${name}-1.0.zip`;
  const hashes = { sha256: createHash('sha256').update(bytes).digest('hex') };
  const files = [{ filename, url: `/${filename}`, hashes, 'upload-time': '2019-01-01' }];
  index.answer = (path) =>
    path.endsWith('.zip') ? ['application/zip', bytes] : ['application/json', JSON.stringify({ files })];
  const { requirements } = await dependenciesOfRelease(name, '1.0', { filename }, workspace);
  assert.ok(requirements.every((each) => typeof markerApplies(each, '3.6.3') === 'boolean'));
};
const zipped = (text) =>
  zipSync(
    { 'a/PKG-INFO': strToU8(text), 'a/a.egg-info/requires.txt': strToU8(text) },
    { mtime: '2019-01-01' },
  );
const DECLARED = [
  'Requires-Python: >=3\nRequires-Dist: b (>=1); extra == "x"\n\ntext',
  'b>=1\n\n[x:python_version<"3"]\nc\n',
];
fuzz(
  'what a release declares',
  [
    [5, damaged(zipped(DECLARED[0]))],
    ...shortAndLong(5, DECLARED, WORDS).map(([runs, each]) => [runs, each.map(zipped)]),
  ],
  needs,
);

test('odd versions, spaces and markers have their right values', () => {
  assert.deepEqual(
    [versionKey('1.0+cu118.a'), compareVersions('1.0+cu118.a', '1+cu118.a')],
    ['1+cu118.a', 0],
  );
  assert.deepEqual(
    [satisfies('2013d', '~=1.0'), satisfies('2013d', '===2013d'), satisfies('2013d', '')],
    [false, true, true],
  );
  assert.equal(parseRequirement(`a${' '.repeat(100_000)}b`), undefined);
  assert.throws(
    () => markerApplies(parseRequirement(`a; ${'('.repeat(100_000)}`), '3.6.3'),
    /marker of a is too long/,
  );
});

test('a table of releases is not guessed at', async () => {
  const read = async (...rows) => {
    const table = ['package,version,date,yanked', ...rows].join('\n');
    return (await readReleases(inputFile('r.csv', table)))
      .get('a')
      .map(({ time, yanked }) => `${time} ${yanked}`);
  };
  assert.deepEqual(await read('a,2,1/13/2019,Y', 'a,1,1/2/2019,'), ['2019-01-13 true', '2019-01-02 false']);
  await assert.rejects(read('a,1,1/2/2019,'), /1\/2\/2019 could have its day or its month first/);
  await assert.rejects(read('a,1,2019-01-02,WAHR'), /"yanked" in row 1 is "WAHR"/);
});
