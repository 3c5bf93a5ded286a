// Conda environments, with the real micromamba: from conda-forge, and from a small channel that the test makes.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { stringify } from 'yaml';
import { needs, needsSandbox, Project, ROOT } from '../../rig.js';
import { assertCloneHasSameKeys, pipelineFor } from './support.js';

const options = { ...needs('micromamba', '--version'), ...needsSandbox() };

/** Gives the channel's address, each package's record, and the options that keep them out of the user's cache. */
function makeChannel(t, packages) {
  const channel = new Project(t);
  const records = packages.map(({ name, version, depends = [], files }) => {
    const index = {
      name,
      version,
      build: '0',
      build_number: 0,
      depends,
      subdir: 'noarch',
      noarch: 'generic',
    };
    const contents = {
      ...files,
      'info/index.json': JSON.stringify(index),
      'info/files': Object.keys(files).join('\n'),
    };
    const source = new Project(t, contents);
    const file = `${name}-${version}-0.tar.bz2`;
    channel.write({ [`noarch/${file}`]: '' });
    const archive = channel.path(`noarch/${file}`);
    execFileSync('python3', ['-m', 'tarfile', '-c', archive, ...Object.keys(contents)], { cwd: source.dir });
    const bytes = readFileSync(archive);
    const sha256 = createHash('sha256').update(bytes).digest('hex');
    return [file, { ...index, sha256, size: bytes.length, url: `file://${archive}` }];
  });
  channel.write({ 'noarch/repodata.json': JSON.stringify({ packages: Object.fromEntries(records) }) });
  const env = { CONDA_PKGS_DIRS: `${channel.base}/packages` };
  return {
    address: `file://${channel.dir}`,
    records: records.map(([, record]) => record),
    isolated: { env },
  };
}

const tool = (version) => ({ name: 'tool', version, files: { 'share/tool': `${version}\n` } });
const TOOL = 'cat $CONDA_PREFIX/share/tool';

test(
  "environment.yml is keyed by what it resolves to, and its packages' scripts run in the sandbox",
  options,
  async (t) => {
    const project = new Project(t);
    const files = {
      'bin/.hooks-post-link.sh': `cp $PREFIX/share/tool $PREFIX/share/linked; touch ${project.base}/escaped || true`,
      'etc/conda/activate.d/hooks.sh': `export TOOL_DATA=$CONDA_PREFIX/share; touch ${project.base}/escaped`,
    };
    const { address, isolated } = makeChannel(t, [
      tool('1.0'),
      tool('2.0'),
      { name: 'hooks', version: '1', depends: ['tool'], files },
    ]);
    const write = (dependencies) =>
      project.write({
        'environment.yml': `channels: ["${address}"]\nvariables: { RATE: 0.10 }\ndependencies:\n${dependencies}`,
      });
    project.write({ 'pipeline.yaml': pipelineFor('environment.yml', 'echo $RATE $(cat $TOOL_DATA/linked)') });
    assert.deepEqual((await write('- hooks\n- tool<2\n').build([], isolated)).ran, ['use']);
    assert.equal(project.read('outputs/use/o'), '0.10 1.0\n');
    assert.equal(existsSync(`${project.base}/escaped`), false);

    assert.deepEqual(
      (await write('  - tool < 2 # why\n  - hooks\nname: a\nprefix: /b\n').build(['--offline'], isolated))
        .ran,
      [],
    );
    assert.deepEqual((await write('- hooks\n- tool=1.0\n').build([], isolated)).ran, []);
    await assertCloneHasSameKeys(t, project, ['pipeline.yaml', 'environment.yml']);
    await write('- hooks\n').build([], isolated);
    assert.equal(project.read('outputs/use/o'), '0.10 2.0\n');
    const { reason } = await write('- hooks\n- tool=3\n').build([], { ...isolated, code: 1 });
    assert.match(reason('use'), /environment.yml:5: "tool=3" is not in/);
  },
);

test('pixi.lock and an explicit list install exactly their files', options, async (t) => {
  const { records, isolated } = makeChannel(t, [tool('1.0'), tool('2.0'), tool('3.0')]);
  const only = ({ url }) => ({ packages: { 'linux-64': [{ conda: url }], 'win-64': [] } });
  const environments = { default: only(records[0]), next: only(records[1]) };
  const packages = records.map(({ url, sha256 }) => ({ conda: url, sha256 }));
  const project = new Project(t, {
    'pipeline.yaml': pipelineFor('pixi.lock', TOOL),
    'pixi.lock': stringify({ version: 6, environments, packages }),
    'pixi.toml': '[dependencies]\ntool = ">=1,<3"\n',
  });
  const result = async () => [(await project.build([], isolated)).ran, project.read('outputs/use/o')];
  assert.deepEqual(await result(), [['use'], '1.0\n']);
  project.write({
    'pixi.lock': stringify({ version: 6, environments: { default: environments.default }, packages }),
  });
  assert.deepEqual(await result(), [[], '1.0\n']);
  await assertCloneHasSameKeys(t, project, ['pipeline.yaml', 'pixi.lock', 'pixi.toml']);
  project.write({
    'pipeline.yaml': pipelineFor('{ file: pixi.lock, name: next }', TOOL),
    'pixi.lock': stringify({ version: 6, environments, packages }),
  });
  assert.deepEqual(await result(), [['use'], '2.0\n']);
  const failure = async () => (await project.build([], { ...isolated, code: 1 })).reason('use');
  project.edit('pixi.toml', '<3', '<2');
  assert.match(await failure(), /pixi.lock is out of date.*tool/);

  const explicit = (digest) => `@EXPLICIT\n${records[2].url}#${digest}\n`;
  project.write({ 'pipeline.yaml': pipelineFor('spec.txt', TOOL), 'spec.txt': explicit(records[0].sha256) });
  assert.match(await failure(), /could not install/);
  project.write({ 'spec.txt': explicit(records[2].sha256) });
  assert.deepEqual(await result(), [['use'], '3.0\n']);
});

test(
  "an export from Anaconda's channel installs from conda-forge, with its pip section",
  options,
  async (t) => {
    const conda = [
      '_libgcc_mutex=0.1=main',
      'ca-certificates=2023.01.10=h06a4308_0',
      'libffi=3.4.4=h6a678d5_0',
      'python=3.11.3=h7a1cb2a_0',
      'six=1.17.0=py311h06a4308_0',
    ];
    const project = new Project(t, {
      'pipeline.yaml': pipelineFor(
        'environment.yml',
        "python -c 'import dateutil, six, own; print(dateutil.__version__, six.__version__, own.N)'",
      ),
      'environment.yml': stringify({
        channels: ['defaults'],
        dependencies: [...conda, { pip: ['python-dateutil==2.8.2', '-e .'] }],
        prefix: '/home/someone/miniconda3/envs/study',
      }),
      'pyproject.toml': '[project]\nname = "own"\nversion = "1"\n',
      'own.py': 'N = 1\n',
    });
    const { stderr } = await project.build();
    assert.equal(project.read('outputs/use/o'), '2.8.2 1.17.0 1\n');
    assert.match(
      stderr,
      /conda-forge is used in place of .*exactly as it is written.*Another version: ca-certificates/s,
    );
    await project.write({ 'own.py': 'N = 2\n' }).build();
    assert.equal(project.read('outputs/use/o'), '2.8.2 1.17.0 2\n');
    await project.run(['lock']);
    assert.deepEqual(
      project
        .read('cmbuild.lock')
        .match(/^ +pip \w.*/gm)
        .map((line) => line.trim()),
      ['pip python-dateutil==2.8.2'],
    );

    // The same packages as `conda list -e` prints them. They have the same lock, so nothing runs.
    project.edit('environment.yml', '- -e .', '');
    project.write({ 'pipeline.yaml': pipelineFor('environment.yml', 'python -V') });
    await project.build();
    project.write({
      'pipeline.yaml': pipelineFor('{ requirements: requirements.txt }', 'python -V'),
      'requirements.txt': `# platform: linux-64\n${conda.join('\n')}\npython-dateutil=2.8.2=pypi_0\n`,
    });
    assert.deepEqual((await project.build()).steps, []);
  },
);

test('the example with an R step builds', options, async (t) => {
  const project = new Project(t);
  cpSync(`${ROOT}/examples/r-model`, project.dir, {
    recursive: true,
    filter: (path) => !/\/(cache|outputs)$/.test(path),
  });
  await project.build();
  const { slope } = project.json('outputs/fit/fit.json');
  assert.ok(Math.abs(slope - 2) < 0.1, String(slope));
});
