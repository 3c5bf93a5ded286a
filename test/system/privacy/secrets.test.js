// Secrets are never stored.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../../rig.js';
import { holding } from './leaks.js';

const KEY = 'k3y/"qzvalue+0123456789';
const REPORT = '  report: { rule: web.report, gather: { t: ":t" } }';
const ALL = ['cache/blobs', 'cache/results', '../remote', 'cmbuild.lock', 'all.tar.gz', 'outputs'];

async function publish(project, env) {
  for (const args of [['lock'], ['cache', 'push'], ['cache', 'export', 'all.tar.gz']])
    await project.build(args, { env });
}

const WRITERS = {
  plain: 'printf %s "$KEY" > args.json',
  json: `python3 -c 'import json, os; print(json.dumps(dict(key=os.environ["KEY"])))' > args.json`,
  base64: 'printf "user:%s" "$KEY" | base64 -w0 > args.json',
  'far into a large file': '(head -c 4194300 /dev/zero; printf %s "$KEY") > args.json',
};

for (const [how, command] of Object.entries(WRITERS))
  test(`a step that writes a secret fails, and its work can be recovered without running it again: ${how}`, async (t) => {
    const target = {
      secrets: ['KEY'],
      out: ['model', 'args.json'],
      run: `echo >> $BASE/runs; echo weights > model; ${command}`,
    };
    const project = new Project(t, {
      'pipeline.yaml': JSON.stringify({ remote: '../remote', targets: { t: target } }),
    });
    const env = { KEY };
    const { reason, stderr } = await project.build(['lock'], { env, code: 1 });
    assert.match(reason('t'), /its output args.json holds the secret in KEY/);
    assert.equal(project.read(`${/kept in (\S+)/.exec(stderr)[1]}/model`), 'weights\n');
    assert.deepEqual(
      [project.files('cache/results'), project.files('../remote'), project.has('cmbuild.lock')],
      [[], [], false],
    );

    project.edit('pipeline.yaml', ',"args.json"', '');
    await publish(project, env);
    assert.deepEqual([project.tree(), project.read('../runs')], [{ 't/model': 'weights\n' }, '\n']);
  });

test('a step fails if it writes a credential that it was passed, or is adopted with one', async (t) => {
  const project = new Project(t, {
    'old/o': 'token=abcdef123456',
    'pipeline.yaml': `targets:
  passed: { pass_env: [WANDB_*], out: [o], run: env > o }
  proxy: { out: [o], run: echo $HTTPS_PROXY > o }
  settings: { secrets: [WANDB_*], out: [o], run: echo $WANDB_MODE > o }`,
  });
  const env = {
    WANDB_API_KEY: 'abcdef123456',
    WANDB_MODE: 'offline',
    HTTPS_PROXY: 'http://me:hunter@127.0.0.1:1',
  };
  assert.deepEqual((await project.build(['-k'], { env, code: 1 })).failed, ['passed', 'proxy']);
  assert.match(
    (await project.build(['adopt', 'passed', '--from', 'old'], { env, code: 1 })).stderr,
    /secret in WANDB_API_KEY/,
  );
});

test('credentials are taken out of logs, and out of the record of a variable that is in the key', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `remote: ../remote
targets:
  t: { pass_env: [WANDB_*], env: [HF_TOKEN], out: [o], run: "env; echo x > o" }
${REPORT}`,
  });
  const env = {
    WANDB_API_KEY: 'qzvaluekey',
    WANDB_SESSION: 'qzvalue0a1b2c3d4e5f6a7b',
    WANDB_PROJECT: 'study',
    HF_TOKEN: 'qzvaluetoken',
    HTTPS_PROXY: 'http://me:qzvalue%40pass@127.0.0.1:1',
  };
  await publish(project, env);
  assert.deepEqual(holding(project, 'qzvalue', ALL), []);
  assert.match((await project.run(['log', 't'])).stdout, /HTTPS_PROXY=http:\/\/\*\*\*@127/);
  assert.deepEqual(holding(project, 'WANDB_PROJECT=study', ['outputs', '../remote']), [
    'outputs',
    '../remote',
  ]);
  assert.deepEqual((await project.build(['t'], { env: { ...env, HF_TOKEN: 'another-token' } })).ran, ['t']);
});

test('a result that was stored before its secret was declared is not shared with the secret in it', async (t) => {
  const files = (fields) => ({
    'pipeline.yaml': `targets:
  t: { ${fields}: [THING], out: [o], run: "echo $THING; echo x > o" }
  u: { ${fields}: [THING], out: [o], run: "echo $THING > o" }
${REPORT}`,
  });
  const project = new Project(t, files('pass_env'));
  const env = { THING: 'my qzvalue' };
  await project.build(['t', 'u'], { env });
  project.write(files('secrets'));
  const remote = ['--remote', '../remote'];
  for (const args of [
    ['cache', 'push', 'u', ...remote],
    ['cache', 'export', 'u.tar.gz', 'u'],
    ['lock', 'u', ...remote],
  ])
    assert.match(
      (await project.run(args, { env })).stderr,
      /u cannot be shared: its output o holds the secret in THING/,
    );
  for (const args of [
    ['lock'],
    ['report'],
    ['cache', 'push', 't', ...remote],
    ['cache', 'export', 'all.tar.gz', 't'],
  ])
    await project.build(args, { env });
  assert.deepEqual(
    holding(project, 'qzvalue', ['../remote', 'cmbuild.lock', 'all.tar.gz', 'outputs/report']),
    [],
  );
});
