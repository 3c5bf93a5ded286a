// A marker in every kind of credential and in a private input, every command, and a search of all that leaves.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsSandbox, Project, until } from '../../rig.js';
import { completion } from '../../support/model-server.js';
import { SHARED_STORE } from '../../support/notebooks.js';
import { recordingServer } from '../../support/recording-server.js';
import { serving } from '../web/serving.js';
import { holding } from './leaks.js';

const mark = (name) => `qz7-${name}-0123456789`;
const PATIENT = 'QZPATIENT';
const ASK = `export default { llm: true, out: ['o'], async run(step) { step.write('o', (await step.chat([{ role: 'user', content: 'hi' }])).text); } };`;

/** With the Basic logins in its requests decoded. */
function received({ requests }) {
  const logins = requests.flatMap(
    ({ headers }) => /^Basic (.*)/.exec(headers.authorization ?? '')?.[1] ?? [],
  );
  return JSON.stringify([requests, logins.map((login) => Buffer.from(login, 'base64').toString())]);
}

test(
  'a credential reaches only its own host, and a private input nothing that is published',
  needsSandbox(),
  async (t) => {
    const answering = ({ method }) =>
      method === 'POST' ? [200, completion('Yes').body] : [method === 'PUT' ? 200 : 404];
    const hosts = {};
    for (const name of ['openai', 'lab', 'remote', 'netrc', 'stranger'])
      hosts[name] = await recordingServer(t, answering);
    const project = new Project(t, {
      'patients.csv': `name\n${PATIENT}\n`,
      'old.py': 'import os\nprint(dict(os.environ))',
      'old/n.txt': '2\n',
      'rules/ask.js': ASK,
      '.env': `FROM_FILE=${mark('dotenv')}`,
      '../home/.netrc': `machine localhost login me password ${mark('netrc')}`,
      'pipeline.yaml': `remote: ${hosts.stranger.url}
llm:
  default: { model: m }
  lab: { model: n, base_url: "${hosts.lab.url}", api_key_env: LAB_KEY }
  stranger: { model: o, base_url: "${hosts.stranger.url}" }
targets:
  clean: { in: { p: patients.csv }, out: [clean.csv], run: tee clean.csv < patients.csv }
  asked: { each: { m: [default, lab, stranger] }, rule: ask, llm: "@{each.m}" }
  count:
    in: { c: ":clean/clean.csv" }
    secrets: [DECLARED, FROM_FILE]
    pass_env: [WANDB_*, AWS_*, GITHUB_*, KAGGLE_*, OPENAI_*, CMBUILD_*, PIP_*]
    env: [HF_TOKEN]
    out: [n.txt]
    run: env | tee beside.txt; wc -l < in/c/clean.csv > n.txt
  broken: { secrets: [DECLARED], pass_env: [WANDB_*], run: env; false }
  report: { rule: web.report, gather: { c: ":count", a: ":asked", b: ":broken" }, partial: true }
default: [count, asked]`,
    });
    const env = {
      OPENAI_API_KEY: mark('openai'),
      OPENAI_BASE_URL: hosts.openai.url,
      LAB_KEY: mark('lab'),
      LAB_KEY_HOSTS: hosts.lab.url,
      CMBUILD_REMOTE_TOKEN: mark('remote'),
      CMBUILD_TOKEN: mark('serve'),
      AWS_ACCESS_KEY_ID: 'AKIAEXAMPLE',
      AWS_SECRET_ACCESS_KEY: mark('aws'),
      AWS_SESSION_TOKEN: mark('session'),
      GITHUB_TOKEN: mark('github'),
      KAGGLE_KEY: mark('kaggle'),
      DECLARED: mark('declared'),
      WANDB_API_KEY: mark('wandb'),
      HF_TOKEN: mark('hf'),
    };
    // Nothing is installed or fetched with these, so nothing is to reach their hosts.
    const unused = {
      HTTPS_PROXY: `http://me:${mark('proxy')}@127.0.0.1:1`,
      PIP_EXTRA_INDEX_URL: `http://me:${mark('index')}@127.0.0.1:1/simple`,
    };
    const printed = [];
    const run = async (args, code = 0, more = unused) => {
      const result = await project.run(args, { env: { ...env, ...more } });
      assert.equal(result.code, code, `${args}: ${result.stderr}`);
      printed.push(result.stdout, result.stderr);
    };
    const remote = ['--remote', hosts.remote.url];
    for (const args of [
      ['-n'],
      remote,
      ['--force'],
      ['--force', '--remote', `s3://bucket?endpoint=${hosts.stranger.url}&region=x&anonymous`],
      ['list'],
      ['why', 'count', '--set', 'targets.count.network=true'],
      ['graph'],
      ['log', 'count'],
      ['adopt', 'count', '--from', 'old', '--set', 'targets.count.network=true'],
      ['lock', 'count', 'asked', '--remote', '../shared'],
      ['verify', '--rerun', 'count', '--junit', 'junit.xml', '--markdown', 'summary.md'],
      ['cache', 'stats'],
      ['cache', 'check'],
      ['cache', 'push', ...remote],
      ['cache', 'pull', ...remote],
      ['cache', 'export', 'pub.tar.gz', 'count', 'asked'],
      ['cache', 'import', 'pub.tar.gz'],
      ['cache', 'gc', '--max-age', '1d'],
      ['completion', 'bash'],
    ])
      await run(args);
    await run(['cache', 'push', '--remote', hosts.netrc.url.replace('127.0.0.1', 'localhost')], 0, {
      HOME: project.path('../home'),
      CMBUILD_REMOTE_TOKEN: undefined,
    });
    await run(['report', '-k'], 1);
    await run(['log', 'broken']);
    await run(['serve', 'count', 'asked', 'broken', '--save', 'saved']);
    await run(['revive', 'old.py', '--set', 'vars.base=[]', ...SHARED_STORE], 0, {});
    printed.push(...Object.values(await project.run(['doctor'], { env })).map(String));

    const watching = project.start(['watch'], { env: { ...env, ...unused } });
    await until(() => watching.stderr.includes('Watching for changes'));
    watching.child.kill('SIGINT');
    const server = await serving(project, [], { ...env, ...unused });
    for (const route of ['step/count', 'step/broken'])
      printed.push(JSON.stringify(await server.page(route, /WANDB_API_KEY=\*/)));
    printed.push(watching.stderr, server.stderr);

    for (const [name, host] of Object.entries(hosts)) {
      const marks = [...new Set(received(host).match(/qz7-\w+/g))];
      assert.ok(host.requests.length > 0, name);
      assert.deepEqual(marks, name === 'stranger' ? [] : [`qz7-${name}`], name);
    }
    const published = ['cmbuild.lock', 'pub.tar.gz', 'outputs/report', 'saved', 'junit.xml', 'summary.md'];
    assert.deepEqual(
      holding(project, 'qz7-', [
        ...published,
        '../shared',
        'outputs',
        'cache/blobs',
        'cache/results',
        'cache/calls',
      ]),
      [],
    );
    assert.deepEqual(printed.join('\n').match(/.*qz7-.*/g), null);
    assert.deepEqual(holding(project, PATIENT, [...published, 'outputs/clean']), ['outputs/clean']);
    assert.deepEqual(holding(project, 'WANDB_API_KEY=***', ['pub.tar.gz', 'outputs/report']), [
      'pub.tar.gz',
      'outputs/report',
    ]);
  },
);
