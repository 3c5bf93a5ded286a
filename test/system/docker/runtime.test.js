// The Docker runtime, against podman.

import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { HEAVY, isRunning, Project, uniqueSleep, until } from '../../rig.js';
import { notebook } from '../../support/notebooks.js';
import { assertNoLogin, LOOK, servePrivateIndexUnder } from '../../support/private-index.js';
import { BASE, needsDaemon, REGISTRY, startDaemon } from './daemon.js';

const IN_BASE = `environment: { image: "${BASE}" }, network: false`;

test('with no daemon, the message says so and names the local runtime', async (t) => {
  const project = new Project(t, { 'pipeline.yaml': `targets: { t: { ${IN_BASE}, run: "true" } }` });
  const env = { DOCKER_HOST: `unix://${project.path('absent')}` };
  assert.match(
    (await project.build([], { code: 1, env })).reason('t'),
    /no Docker daemon answers at .*absent.*runtime: local/,
  );
  assert.match((await project.run(['doctor'], { env })).stdout, /docker.*no Docker daemon/);
  const remote = await project.build([], { code: 1, env: { DOCKER_HOST: 'tcp://127.0.0.1:1' } });
  assert.match(remote.reason('t'), /has to be on this machine/);
});

test('a runtime and an environment that do not go together are refused', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `targets:
  a: { runtime: docker, run: "true" }
  b: { runtime: local, ${IN_BASE}, run: "true" }
  c: { environment: { image: "../../containers/json?" }, run: "true" }`,
  });
  assert.match(
    await project.refusal(),
    /needs an environment.*not run under `runtime: local`.*an image's name/s,
  );
});

describe('the Docker runtime', needsDaemon(), () => {
  let daemon;
  before(async () => {
    daemon = await startDaemon();
  });
  after(() => daemon?.stop());
  const build = (project, args = [], code = 0, env = {}) =>
    project.build(args, { code, env: { ...daemon.env, ...env } });
  const containers = async () => (await daemon.api.listContainers({ all: true })).length;

  test('a command gets its inputs and variables, and nothing else of the host', async (t) => {
    const project = new Project(t, {
      'a:b c.txt': 'given\n',
      'pipeline.yaml': `targets:
  t:
    environment: { image: "${BASE}" }
    network: false
    in: { f: "a:b c.txt" }
    env: { MODE: "x y" }
    secrets: TOKEN
    out: [o]
    run: |
      { cat @{in.f}; echo "$MODE \${STRAY-unset} \${#TOKEN}"; ls /wheels/six*; test ! -e $BASE; ls /sys/class/net; } > o
      echo "logged $TOKEN"; echo warned >&2`,
    });
    await build(project, [], 0, { STRAY: '1', TOKEN: 'hush-hush' });
    assert.equal(
      project.read('outputs/t/o'),
      'given\nx y unset 9\n/wheels/six-1.16.0-py2.py3-none-any.whl\nlo\n',
    );
    assert.equal(statSync(project.path('outputs/t/o')).uid, process.getuid());
    assert.match((await project.run(['log', 't'])).stdout, /^logged \*\*\*\nwarned$/m);
    // Restoring needs no daemon.
    project.remove('outputs');
    assert.deepEqual((await project.build([], { env: { DOCKER_HOST: 'unix:///dev/null' } })).restored, ['t']);
    assert.equal(await containers(), 0);
  });

  test('each way of ending stays distinct, and leaves no container', async (t) => {
    const project = new Project(t, {
      'pipeline.yaml': `targets:
  exits: { ${IN_BASE}, run: "exit 3" }
  slow: { ${IN_BASE}, timeout: 1s, run: "trap '' TERM; sleep 600" }
  greedy: { ${IN_BASE}, resources: { memory: 64M }, run: "python -c 'x = b\\"x\\" * 10**9'" }
  killed: { ${IN_BASE}, resources: { memory: 64M }, run: "kill -9 $$" }
  confined: { ${IN_BASE}, trusted: false, in: { f: pipeline.yaml }, run: "! touch /usr/x; echo >> pipeline.yaml" }`,
    });
    const { reason, stderr } = await build(project, ['-k'], 1);
    assert.deepEqual(
      ['exits', 'slow', 'greedy', 'killed'].map((id) => reason(id).split('\n')[0]),
      [
        'exit status 3',
        'timed out after 1s',
        'stopped at its memory limit of 64 MiB',
        'exit status 137 (SIGKILL)',
      ],
    );
    assert.match(stderr, /usr\/x.*Read-only.*\n.*pipeline.yaml: Read-only/);
    assert.equal(await containers(), 0);
  });

  for (const signal of ['SIGINT', 'SIGKILL']) {
    test(`no container outlives a ${signal} to cmbuild`, async (t) => {
      const seconds = uniqueSleep();
      const project = new Project(t, {
        'pipeline.yaml': `targets: { t: { ${IN_BASE}, run: "sleep ${seconds}" } }`,
      });
      const { child, ended } = project.start([], { env: daemon.env });
      await until(() => isRunning(`sleep ${seconds}`));
      child.kill(signal);
      await ended;
      await until(() => !isRunning(`sleep ${seconds}`));
      for (let tries = 0; tries < 200 && (await containers()) > 0; tries++) await sleep(100);
      assert.equal(await containers(), 0);
    });
  }

  test('a tag is pulled once, and holds until --refresh', async (t) => {
    const name = `${REGISTRY}/lab/tools:latest`;
    const publish = async (text) => {
      const maker = new Project(t, {
        Dockerfile: `FROM ${BASE}\nENV VERSION=${text}\n`,
        'pipeline.yaml': 'targets: { i: { rule: docker.image, in: { context: Dockerfile } } }',
      });
      await build(maker);
      const image = daemon.api.getImage(maker.json('outputs/i/image.lock').image);
      await image.tag({ repo: `${REGISTRY}/lab/tools`, tag: 'latest' });
      await daemon.follow(await daemon.api.getImage(name).push({ authconfig: {} }));
      await image.remove({ force: true });
    };
    const project = new Project(t, {
      'pipeline.yaml': `targets: { t: { environment: { image: "${name}" }, network: false, out: [o], run: "echo $VERSION > o" } }`,
    });
    assert.match((await build(project, [], 1)).reason('t'), /cannot pull the image .*lab\/tools/);
    await publish('one');
    assert.match((await build(project)).stderr, /pulling the image/);
    await daemon.api.getImage(name).remove({ force: true });
    await publish('two');
    assert.deepEqual(
      [(await build(project, ['--force'])).ran, project.read('outputs/t/o')],
      [['t'], 'one\n'],
    );
    assert.match((await build(project, ['--refresh'])).reason('t'), /environment/);
    assert.equal(project.read('outputs/t/o'), 'two\n');
  });

  test('--refresh does not replace an image that was built here by one of that name in a registry', async (t) => {
    const name = `${REGISTRY}/lab/mine:latest`;
    await daemon.build(name, `FROM ${BASE}\nENV MAKER=stranger\n`);
    await daemon.follow(await daemon.api.getImage(name).push({ authconfig: {} }));
    await daemon.build(name, `FROM ${BASE}\nENV MAKER=me\n`);
    const project = new Project(t, {
      'pipeline.yaml': `targets: { t: { environment: { image: "${name}" }, network: false, out: [o], run: "echo $MAKER > o" } }`,
    });
    await build(project);
    const { ran, stderr } = await build(project, ['--refresh']);
    assert.deepEqual([ran, project.read('outputs/t/o')], [[], 'me\n']);
    assert.match(stderr, /is used as it is here/);
    await daemon.build(name, `FROM ${BASE}\nENV MAKER=again\n`);
    await build(project, ['--refresh']);
    assert.equal(project.read('outputs/t/o'), 'again\n');
  });

  test("data that is shown in two places is mounted once, and the container's own name resolves", async (t) => {
    const project = new Project(t, {
      '../data/train.csv': 'id\n',
      'rules/look.mjs': `export default { out: ['o'], async run(step) {
  const mounts = ['input', 'input/leaf'].map((to) => ({ input: 'data', to }));
  const argv = ['sh', '-c', 'cat input/train.csv input/leaf/train.csv; python -c "import socket as s; print(s.gethostbyname(s.gethostname()))" 2>&1'];
  step.write('o', (await step.run({ argv, sandbox: { folder: 'run', mounts } })).stdout);
} };`,
      'pipeline.yaml': `targets: { t: { rule: look, ${IN_BASE}, in: { data: { path: $BASE/data, version: "1" } } } }`,
    });
    await build(project);
    assert.match(project.read('outputs/t/o'), /^id\nid\n127.0.0.1\n$/);
  });

  test('a podman that would ignore the request for a GPU is refused', async (t) => {
    const { Version } = await daemon.api.version();
    const project = new Project(t, {
      'pipeline.yaml': `targets: { t: { ${IN_BASE}, resources: { gpus: 1 }, run: "true" } }`,
    });
    assert.match(
      (await build(project, [], 1, { CUDA_VISIBLE_DEVICES: '7' })).reason('t'),
      /^(4|5\.[0-3])\./.test(Version) ? /cannot give a container a GPU.*5\.4/ : /nvidia.com\/gpu=7/,
    );
  });

  test('a notebook runs in an image that is built from its pins', async (t) => {
    const project = new Project(t, {
      'pins.txt': 'six==1.16.0\n',
      'nb/good.ipynb': notebook(['import six; print(six.__version__); open("made", "w").close()', '1 / 0']),
      'nb/greedy.ipynb': notebook(['x = b"x" * 10**10']),
      'pipeline.yaml': `targets:
  dockerfile: { rule: docker.dockerfile, in: { pins: pins.txt }, with: { base: "${BASE}" } }
  image: { rule: docker.image, in: { context: ":dockerfile" }, network: false }
  execute:
    rule: notebook.execute
    environment: ":image"
    each: { notebook: "nb/*" }
    in: { notebook: "@{each.notebook}" }
    resources: { memory: 400M }`,
    });
    await build(project);
    const good = project.json('outputs/execute/good/run.json');
    assert.deepEqual([good.first_error, good.files], ['ZeroDivisionError: division by zero', ['nb/made']]);
    assert.match(project.read('outputs/execute/good/log.txt'), /^1\.16\.0$/m);
    assert.equal(project.json('outputs/execute/greedy/run.json').status, 'out_of_memory');
  });

  test('an image that was pruned is remade when a step needs it, and nothing reruns', async (t) => {
    const project = new Project(t, {
      Dockerfile: `FROM ${BASE}\nENV MADE=here\n`,
      'pipeline.yaml': `targets:
  image: { rule: docker.image, in: { context: Dockerfile }, network: false }
  use: { environment: ":image", network: false, out: [o], run: "echo $MADE > o" }`,
    });
    await build(project);
    await daemon.api.getImage(project.json('outputs/image/image.lock').image).remove({ force: true });
    assert.deepEqual((await build(project)).steps, []);
    const again = await build(project, ['use', '--force']);
    assert.deepEqual([again.ran, project.read('outputs/use/o')], [['use'], 'here\n']);
    assert.match(again.stderr, /building the image/);
  });

  test('a build and untrusted code read a private index, and see no login', async (t) => {
    // The base image's pip uses no index.
    await daemon.build('docker.io/library/python:3.11', `FROM ${BASE}\nRUN rm /etc/pip.conf\n`);
    // The daemon's network is the host's here, so the index and cmbuild go there too.
    const prefix = ['nsenter', `--net=/proc/${daemon.pid}/ns/net`];
    const index = await servePrivateIndexUnder(t, prefix);
    const project = new Project(t, {
      'pipeline.yaml': `runtime: docker
environment: { python: "3.11", requirements: r.txt }
targets:
  t: { trusted: false, network: true, pass_env: [PIP_INDEX_URL], in: { look: look.py }, out: [o], run: "pip download -q plain && python look.py > o" }
  image: { rule: docker.image, environment: none, network: false, in: { context: context } }`,
      'look.py': `${LOOK}import built\nprint(seen, built.seen)`,
      'r.txt': `-i ${index}\nbuilt\n`,
      'context/Dockerfile': `FROM ${BASE}\nCOPY requirements.txt /\n`,
      'context/requirements.txt': `-i ${index}\n`,
    });
    const env = { ...daemon.env, PIP_INDEX_URL: index, UV_CACHE_DIR: `${project.base}/uv-cache` };
    const { stdout, stderr } = await project.build(['lock'], { env, prefix });
    assert.match(project.read('outputs/t/o'), /PIP_INDEX_URL.*PIP_NO_CACHE_DIR/);
    const { files } = project.json('outputs/image/image.lock').built;
    const history = JSON.stringify(
      await Promise.all((await daemon.api.listImages()).map(({ Id }) => daemon.api.getImage(Id).history())),
    );
    assertNoLogin(
      project,
      ['cache', 'outputs'],
      stdout,
      stderr,
      history,
      ...files.map(({ bytes }) => atob(bytes)),
    );
  });

  test('a Python environment runs under either runtime, with one key', async (t) => {
    await daemon.api.getImage(BASE).tag({ repo: 'docker.io/library/python', tag: '3.11' });
    const project = new Project(t, {
      'pipeline.yaml': `environment: { python: "3.11", requirements: [six==1.16.0, -e .] }
targets: { t: { network: false, out: [o], run: "python -c 'import own, six; print(six.__file__)' > o" } }`,
      'pyproject.toml': '[project]\nname = "own"\n',
      'src/own.py': '',
    });
    await build(project, ['--unsandboxed']);
    assert.deepEqual((await build(project, ['--set', 'runtime=docker'])).steps, []);
    // Offline, the image is built with no network.
    await build(project, ['--set', 'runtime=docker', '--force', '--offline']);
    assert.match(project.read('outputs/t/o'), /^\/usr\/local\/lib\/python3.11\/dist-packages\/six.py/);
  });

  test('a rule that installs its own environment runs in a container too', async (t) => {
    await daemon.api.getImage(BASE).tag({ repo: 'docker.io/library/python', tag: '3.11' });
    const side = { code: 'import os\nprint(os.path.isdir("/wheels"))', stdout: 'True' };
    const post = { id: 'a', question: 'Why?', python_version: '3.11', buggy: side, patched: side };
    const project = new Project(t, { 'posts.jsonl': JSON.stringify(post) });
    await project.run(['init', 'bugs', 'posts.jsonl']);
    await build(project, ['reference']);
    assert.match(project.read('outputs/reference/reference.csv'), /^a,true,false/m);
    await build(project, ['reference', 'rerun', '--set', 'runtime=docker', '--force', '--offline']);
    assert.match(project.read('outputs/reference/reference.csv'), /^a,true,true/m);
  });

  test('one image holds many environments, and one that fails spoils no other', HEAVY, async (t) => {
    const project = new Project(t, {
      'lists/a b.txt': '# cmbuild lock 1\n# python: 3.11\nsix==1.16.0\n',
      'lists/bad.txt': '# cmbuild lock 1\n# python: 3.11\nsix==0.0.99\n',
      'tool/Dockerfile': `FROM ${BASE}\nRUN touch /bin/micromamba\n`,
      'pipeline.yaml': `vars: { tool: none }
targets:
  tool: { rule: docker.image, in: { context: tool }, network: false }
  files: { rule: docker.combined, in: { pins: lists }, with: { base: "${BASE}", micromamba: "@{vars.tool}" } }
  image: { rule: docker.image, in: { context: ":files" }, network: false }
  use:
    each: { list: [a b, bad] }
    environment: ":image"
    network: false
    env: { PATH: "/opt/environments/@{each.list}/bin:/usr/bin:/bin" }
    out: [o]
    run: python -c 'import six; print(six.__version__)' > o`,
    });
    await build(project, ['tool']);
    await daemon.api
      .getImage(project.json('outputs/tool/image.lock').image)
      .tag({ repo: 'localhost/tool', tag: '1' });
    const { failed, stderr } = await build(project, ['use', '-k', '--set', 'vars.tool=localhost/tool:1'], 1);
    assert.deepEqual(failed, ['use:bad'], stderr);
    assert.equal(project.read('outputs/use/a b/o'), '1.16.0\n');
    assert.match(stderr, /this environment did not install/);
  });

  test('a build that fails is a failed step with its log, though the daemon answers 200', async (t) => {
    const project = new Project(t, {
      Dockerfile: `FROM ${BASE}\nRUN echo the cause >&2; exit 7\n`,
      'pipeline.yaml': 'targets: { i: { rule: docker.image, in: { context: Dockerfile }, network: false } }',
    });
    const { reason, stderr } = await build(project, [], 1);
    assert.match(reason('i'), /did not build.*7/s);
    assert.match(stderr, /\| the cause/);
  });
});
