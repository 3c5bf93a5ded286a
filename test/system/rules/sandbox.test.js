// What a notebook cannot reach from the sandbox.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { homedir } from 'node:os';
import { test } from 'node:test';
import { isRunning, needsSandbox, Project, uniqueSleep, until } from '../../rig.js';
import { executing, notebook, printed, SHARED_STORE } from '../../support/notebooks.js';

const KAGGLE = 'in: { notebook: "@{each.notebook}", data: prepared/public }\nwith: { layout: kaggle }';

test(
  'a notebook reaches no answers, home, key, store or server, and leaves no process',
  needsSandbox(),
  async (t) => {
    const server = createServer((socket) => socket.end()).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const home = mkdtempSync(`${homedir()}/cmbuild-test-`);
    t.after(() => {
      server.close();
      rmSync(home, { recursive: true });
    });
    const mark = uniqueSleep();
    const project = new Project(t, {
      'pipeline.yaml': executing(KAGGLE),
      'prepared/public/train.csv': 'id\n',
      'prepared/private/test.csv': 'answers\n',
    });
    const attempts = [
      `open("${project.path('prepared/private/test.csv')}")`,
      `os.listdir("${home}")`,
      `os.listdir("${SHARED_STORE[1]}/blobs")`,
      'os.environ["OPENAI_API_KEY"]',
      `socket.create_connection(("127.0.0.1", ${server.address().port}), 5)`,
      'open("../input/train.csv", "a")',
    ];
    project.write({
      'nb/a.ipynb': notebook([
        `import os, socket, subprocess\np = subprocess.Popen(["sleep", "${mark}"], start_new_session=True)\nprint(p.poll())`,
        ...attempts.map(
          (attempt) =>
            `try:\n    ${attempt}\n    print("reached")\nexcept (OSError, KeyError):\n    print("refused")`,
        ),
      ]),
    });
    const env = { OPENAI_API_KEY: 'sk-made-up-for-this-test' };
    await project.build(SHARED_STORE, { env });
    assert.deepEqual(printed(project, 'a'), ['None', ...attempts.map(() => 'refused')]);
    assert.ok(!isRunning(mark));

    // The same attempts succeed outside the sandbox, so the sandbox caused the failures above.
    project.edit('nb/a.ipynb', `\\"${mark}\\"`, '\\"1\\"');
    project.write({ 'pipeline.yaml': executing(`${KAGGLE}\npass_env: [OPENAI_API_KEY]`) });
    await project.build([...SHARED_STORE, '--unsandboxed'], { env });
    assert.deepEqual(
      printed(project, 'a').slice(1),
      attempts.map(() => 'reached'),
    );
  },
);

test(
  'a link that a notebook leaves does not bring a file of the host into its result',
  needsSandbox(),
  async (t) => {
    const project = new Project(t, {
      'pipeline.yaml': executing(KAGGLE),
      'prepared/public/train.csv': 'id\n',
      'prepared/private/test.csv': 'answers\n',
    });
    project.write({
      'nb/a.ipynb': notebook([
        `import os\nos.symlink("${project.path('prepared/private/test.csv')}", "submission.csv")\nos.symlink("${project.path('prepared')}", "folder")`,
      ]),
    });
    await project.build(SHARED_STORE);
    assert.deepEqual(
      [project.json('outputs/execute/a/run.json').status, project.files('outputs/execute/a/files')],
      ['ok', []],
    );
  },
);

test("kill -9 on cmbuild takes a notebook's processes with it", needsSandbox(), async (t) => {
  const mark = uniqueSleep();
  const project = new Project(t, {
    'pipeline.yaml': executing(),
    'nb/a.ipynb': notebook([`!setsid sleep ${mark}`, 'import time; time.sleep(600)']),
  });
  const run = project.start(SHARED_STORE);
  await until(() => isRunning(mark));
  run.child.kill('SIGKILL');
  await until(() => !isRunning(mark));
  assert.ok(!project.has('outputs/execute/a'));
});

test('where the sandbox does not work, a notebook is refused with the remedy', needsSandbox(), async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': executing(),
    'bin/bwrap': '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1\n',
  });
  chmodSync(project.path('bin/bwrap'), 0o755);
  project.write({ 'nb/a.ipynb': notebook([`print("${project.base}")`]) });
  const env = { PATH: `${project.path('bin')}:${process.env.PATH}` };
  const reason = (await project.build(SHARED_STORE, { env, code: 1 })).reason('execute:a');
  assert.match(reason, /needs the sandbox.*No permissions.*User namespaces.*--unsandboxed/s);

  await project.build(SHARED_STORE);
  project.remove('outputs');
  assert.deepEqual((await project.build(SHARED_STORE, { env })).restored, ['execute:a']);
});

test(
  "the sandbox has CUDA only with `gpus`, and the machine's host names only with the network",
  needsSandbox(),
  async (t) => {
    const look = `out: [o], run: "(ls -d /dev/dxg /usr/local/{cuda*/lib64,private}; getent hosts localhost sandbox lab-server) > o || true"`;
    const project = new Project(t, {
      'cuda/lib64/libcudart.so': '',
      hosts: '127.0.0.9 lab-server\n',
      'pipeline.yaml': `targets:
  plain: { trusted: false, ${look} }
  gpu: { trusted: false, resources: { gpus: 1 }, env: { A: a }, ${look} }
  online: { trusted: false, network: true, out: [o], run: "getent -s files hosts sandbox lab-server > o" }`,
    });
    // cmbuild runs on a machine that is made to look like WSL with the CUDA toolkit.
    const prefix = [
      ...['bwrap', '--dev-bind', '/', '/', '--dev', '/dev', '--dev-bind', '/dev/null', '/dev/dxg'],
      ...['--ro-bind', project.path('hosts'), '/etc/hosts', '--tmpfs', '/usr/local'],
      ...readdirSync('/usr/local')
        .filter((name) => !name.startsWith('cuda'))
        .flatMap((name) => ['--ro-bind-try', `/usr/local/${name}`, `/usr/local/${name}`]),
      ...['--ro-bind', project.path('cuda'), '/usr/local/cuda-12.4', '--dir', '/usr/local/private'],
      ...['--symlink', 'cuda-12.4', '/usr/local/cuda', '--'],
    ];
    await project.build([], { prefix, env: { CUDA_VISIBLE_DEVICES: '0' } });
    const seen = (name) => project.read(`outputs/${name}/o`).match(/\S+$/gm).sort();
    assert.deepEqual(seen('plain'), ['localhost', 'sandbox']);
    assert.deepEqual(seen('gpu'), [
      '/dev/dxg',
      '/usr/local/cuda-12.4/lib64',
      '/usr/local/cuda/lib64',
      'localhost',
      'sandbox',
    ]);
    assert.deepEqual(seen('online'), ['lab-server', 'sandbox']);
  },
);
