// Reading the files that describe an environment, where that needs no installer.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { stringify } from 'yaml';
import { isExport, loosen } from '../../dist/rules/python/conda/exports.js';
import { Project } from '../rig.js';

const pipeline = (environment) =>
  `environment: ${environment}\ntargets: { use: { out: [o], run: echo > o } }`;
const archive = (name) => `https://conda.anaconda.org/conda-forge/linux-64/${name}-1.0-0.conda`;
const VARIANTS = stringify({
  version: 7,
  platforms: [{ name: 'linux-64' }, { name: 'cuda', subdir: 'linux-64' }],
  environments: {
    default: { packages: { 'linux-64': [{ conda: archive('cpu') }], cuda: [{ conda: archive('gpu') }] } },
  },
});
const project = (more) => `[project]\nname = "a"\nversion = "1"\n${more}`;

test('a file that cannot be an environment gets the cause and the remedy', async (t) => {
  for (const [environment, files, said] of [
    ['environment.yml', { 'environment.yml': 'FIXME' }, /no list of `dependencies`/],
    ['environment.yml', { 'environment.yml': 'dependencies: [a\n' }, /environment.yml is not valid YAML/],
    ['environment.yml', { 'environment.yml': 'dependencies: [--help]' }, /neither a package nor/],
    [
      'environment.yml',
      { 'environment.yml': 'dependencies:\n- pip:\n  - -r gone.txt' },
      /environment.yml:3: there is no gone.txt/,
    ],
    [
      'environment.yml',
      { 'environment.yml': 'channels: ["http://127.0.0.1/t/hidden/lab"]\ndependencies: [a]' },
      /^(?!.*hidden).*micromamba auth login/,
    ],
    ['{ file: environment.yml, extras: [a] }', { 'environment.yml': '' }, /`extras` does not apply/],
    ['a.py', { 'a.py': 'print(1)' }, /uv add --script a.py/],
    ['a.py', { 'a.py': '\n# /// script\n# dependencies = [six]\n# ///\n' }, /a.py:3: /],
    ['uv.lock', { 'uv.lock': 'version = 1' }, /there is no pyproject.toml/],
    ['pyproject.toml', { 'pyproject.toml': '[tool.poetry]\nname = "a"' }, /poetry export/],
    [
      'pyproject.toml',
      { 'pyproject.toml': project('[tool.uv]\noverride-dependencies = ["b"]') },
      /override-dependencies.*Run `uv lock`/,
    ],
    [
      'pyproject.toml',
      { 'pyproject.toml': project('[build-system]\nbuild-backend = "maturin"') },
      /parts to compile/,
    ],
    ['{ file: pyproject.toml, extras: gpu }', { 'pyproject.toml': project('') }, /no extra "gpu"/],
    [
      '{ file: pyproject.toml, python: "3.9" }',
      { 'pyproject.toml': project('requires-python = ">=3.11"') },
      /needs Python >=3.11/,
    ],
    ['pixi.toml', { 'pixi.toml': '' }, /there is no pixi.lock. Run `pixi lock`/],
    ['pixi.lock', { 'pixi.lock': VARIANTS }, /variants linux-64 and cuda/],
    ['{ file: pixi.lock, name: b }', { 'pixi.lock': VARIANTS }, /no environment "b". It has: default/],
  ]) {
    const { reason } = await new Project(t, { 'pipeline.yaml': pipeline(environment), ...files }).build(
      ['--offline'],
      { code: 1 },
    );
    assert.match(reason('use'), said);
  }
});

test('a mistake in `environment` is an error of the pipeline', async (t) => {
  for (const [environment, said] of [
    ['environment.yaml', /Did you mean "environment.yml"/],
    ['Pipfile.lock', /environment.yml, pyproject.toml/],
    ['oras://host/image', /an image's name/],
    ['a.sif\nruntime: docker', /Docker cannot run a.sif/],
  ])
    assert.match(
      await new Project(t, { 'pipeline.yaml': pipeline(environment), 'environment.yml': '' }).refusal(),
      said,
    );
});

test('an export keeps the versions of the packages that do the work', () => {
  const written = [
    'librosa=0.9.1=py39_0',
    'mkl_fft=1.3.1=py39_0',
    'openssl=1.1.1q=h2b_0',
    'samtools=1.9=h10_12',
    'vc=14.2=h21_1',
  ];
  const missing = (specs) => specs.map((spec) => `├─ ${spec.split('=')[0]} =1 * does not exist`).join('\n');
  let specs = written;
  for (let next = specs; next; next = loosen(specs, missing(specs), isExport(written))) specs = next;
  assert.deepEqual(specs, ['librosa=0.9.1', 'samtools=1.9']);
  const byHand = ['openssl=1.1.1', 'python', 'zlib=1.2', 'xz=5'];
  assert.equal(loosen(byHand, missing(byHand), isExport(byHand)), undefined);
});
