// Model profiles, replay, budgets and retries, against a scripted server.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Project, until } from '../../rig.js';
import { completion, modelServer, refusal } from '../../support/model-server.js';

const RULE = `export default {
  llm: true,
  out: ['o'],
  async run(step) {
    const said = [];
    for (const content of [step.settings.ask ?? 'hello'].flat()) {
      const { text, ending, contextTokens } = await step.chat([{ role: 'system', content: 'Be brief.' }, { role: 'user', content }]);
      said.push(ending === 'done' ? text : [ending, contextTokens ?? text].join(' '));
    }
    step.write('o', said.join('|'));
  },
};`;

async function scene(t, script, { profile = '', target = '', more = '' } = {}) {
  const server = await modelServer(t, script);
  const project = new Project(t, {
    'rules/ask.js': RULE,
    'pipeline.yaml': `
llm:
  default: &usual { model: tiny, base_url: "${server.url}", ${profile} }
  other: { <<: *usual, model: large }
targets:
  ask: { rule: ask, ${target} }
  ${more}
`,
  });
  return { server, project, requests: server.requests };
}

const set = (...changes) => changes.flatMap((change) => ['--set', `llm.default.${change}`]);

test('a change of model, temperature or prompt reruns its steps alone; changing back, or a new key, nothing', async (t) => {
  const more = 'second: { rule: ask, llm: other }';
  const { server, project, requests } = await scene(t, ({ model }) => model, {
    more,
    profile: 'timeout: 64.1s',
  });
  await project.build([], { env: { OPENAI_API_KEY: 'first-secret', OPENAI_API_KEY_HOSTS: server.url } });
  assert.equal(requests[0].key, 'Bearer first-secret');
  for (const change of ['model=small', 'temperature=0.20', 'prompt=Rhyme.'])
    assert.deepEqual((await project.build(set(change))).ran, ['ask']);
  assert.equal(requests[3].temperature, 0.2);
  assert.equal(requests[4].messages[0].content, 'Be brief.\n\nRhyme.');
  const back = await project.build(set('concurrency=1', 'price={ input: 1, output: 2 }'), {
    env: { OPENAI_API_KEY: 'second' },
  });
  assert.deepEqual([back.ran, back.restored, requests.length], [[], ['ask'], 5]);
  assert.ok(!Object.values(project.tree('cache')).join().includes('first-secret'));
});

test('an interrupted loop resumes without paying twice, and --offline replays it', async (t) => {
  const script = (body, number) => (number === 2 ? new Promise(() => {}) : body.messages[1].content);
  const { project, requests } = await scene(t, script, { target: 'with: { ask: [a, b, c] }' });
  const run = project.start();
  await until(() => requests.length === 3);
  run.child.kill('SIGKILL');
  await run.ended;
  assert.match((await project.build(['--offline'], { code: 1 })).reason('ask'), /no reply is stored/);
  assert.deepEqual((await project.build()).usage, {
    calls: 1,
    replayed: 2,
    input_tokens: 100,
    output_tokens: 10,
    dollars: null,
  });
  assert.equal((await project.build(['--offline', '--force'])).usage.replayed, 3);
  assert.deepEqual([project.read('outputs/ask/o'), requests.length], ['a|b|c', 4]);
});

test('each compares profiles, and repeat draws fresh samples even with a seed', async (t) => {
  const target = 'each: { m: [default, other] }, llm: "@{each.m}", repeat: 2';
  const { project } = await scene(t, ({ model, seed }) => `${model} ${seed}`, { profile: 'seed: 7', target });
  await project.build();
  assert.deepEqual(Object.values(project.tree()), ['tiny 7', 'tiny 1007', 'large 7', 'large 1007']);
});

test('a budget stops the build cleanly, and the next one goes on from there', async (t) => {
  const options = { profile: 'price: { input: 1000, output: 10000 }', target: 'with: { ask: [a, b, c] }' };
  const more = 'all: { gather: { o: ":ask/o" }, partial: true, run: "true" }';
  const { project, requests } = await scene(t, () => 'x', { ...options, more });
  const stopped = await project.build(['--set', 'budget.dollars=0.3'], { code: 1 });
  assert.deepEqual([stopped.blocked, stopped.failed, stopped.usage.dollars], [['all', 'ask'], [], 0.4]);
  assert.match(stopped.reason('ask'), /budget of \$0.3 allows no more requests/);
  assert.deepEqual((await project.build(['--set', 'budget.tokens=1'], { code: 1 })).usage.calls, 0);
  assert.match(
    (await project.run()).stderr,
    /Model: 1 call \(100 tokens in, 10 out, \$0.2\), and 2 replayed/,
  );
  assert.equal(requests.length, 3);
});

test('requests keep to the limits on concurrency and rate', async (t) => {
  const target = 'each: { n: [1, 2, 3, 4, 5, 6] }, with: { ask: "q@{each.n}" }';
  const { project, server } = await scene(t, () => sleep(60, 'x'), { profile: 'concurrency: 2', target });
  await project.build(['-j', '6']);
  assert.ok(server.mostOpen <= 2);
  await project.build(['-j', '6', ...set('model=m', 'concurrency=6', 'requests_per_minute=300')]);
  assert.ok(server.requests[11].at - server.requests[6].at > 4 * 200 - 100);
});

test('a server that refuses max_tokens or a temperature is asked again in its own form', async (t) => {
  const script = (body) => {
    const param = ['max_tokens', 'temperature'].find((name) => name in body);
    return param ? refusal(400, { message: `Unsupported parameter: '${param}'`, param }) : 'fine';
  };
  const { project, requests } = await scene(t, script, { profile: 'max_tokens: 50, temperature: 0' });
  assert.match((await project.build()).stderr, /does not support setting temperature/);
  assert.deepEqual([requests.length, requests[2].max_completion_tokens], [3, 50]);
  assert.equal('max_tokens' in requests[2], false);
});

test('an empty reply that ran out of tokens is no answer, and is not kept', async (t) => {
  const script = (_body, number) => (number < 3 ? completion('', { finish: 'length' }) : 'at last');
  const { project, requests } = await scene(t, script, { profile: 'max_tokens: 50' });
  assert.match((await project.build([], { code: 1 })).reason('ask'), /Raise max_tokens/);
  assert.deepEqual(project.files('cache/calls'), []);
  await project.build();
  assert.deepEqual(
    [project.read('outputs/ask/o'), requests.map((each) => each.max_tokens)],
    ['at last', [50, 100, 50, 100]],
  );
});

test('a rate limit or a server error is waited out, but an empty quota or a wrong key is final', async (t) => {
  const passing = [
    refusal(429, { message: 'slow down' }, { 'retry-after': '0.4' }),
    refusal(503, {}),
    { body: '<html>' },
  ];
  const patient = await scene(t, (_body, number) => passing[number] ?? 'fine');
  await patient.project.build();
  assert.ok(patient.requests[1].at - patient.requests[0].at > 350);

  const target = 'each: { n: [1, 2, 3] }, with: { ask: "q@{each.n}" }';
  for (const [reply, words] of [
    [refusal(429, { message: 'no', type: 'insufficient_quota' }), /quota/],
    [refusal(429, { message: 'no', code: 'insufficient_quota' }), /quota/],
    [
      refusal(401, { message: 'bad key sk-secret' }),
      /refused the key\. Check OPENAI_API_KEY \(401 bad key \*\*\*\)/,
    ],
  ]) {
    const { server, project, requests } = await scene(t, () => reply, { target });
    const report = await project.build(['-k', '-j', '1'], {
      code: 1,
      env: { OPENAI_API_KEY: 'sk-secret', OPENAI_API_KEY_HOSTS: server.url },
    });
    assert.match(report.reason('ask:3'), words);
    assert.equal(requests.length, 1);
  }
});

test('a request that does not fit, or is declined, is reported to the rule', async (t) => {
  const replies = [
    refusal(400, { type: 'exceed_context_size_error', message: 'too much', n_ctx: 512 }),
    refusal(400, { code: 'context_length_exceeded', message: 'The maximum context length is 8192 tokens' }),
    completion('an answer to half of it', { prompt: 2048 }),
    completion(null, { refusal: 'no' }),
    completion('half an ans', { finish: 'length' }),
  ];
  const target = `with: { ask: [a, b, ${'c'.repeat(20_000)}, d, e] }`;
  const { project } = await scene(t, (_body, number) => replies[number], { target });
  await project.build();
  assert.equal(
    project.read('outputs/ask/o'),
    'too_long 512|too_long 8192|too_long 2048|refused no|length half an ans',
  );
});

test('a mistake in a profile is named', async (t) => {
  const { project, requests } = await scene(t, () => 'x');
  for (const [change, words] of [
    ['temprature=1', /Did you mean "temperature"/],
    ['max_tokens=lots', /max_tokens must be a number/],
    ['base_url=localhost:8080', /base_url must be an address/],
    ['api=soap', /api must be chat or responses/],
    ['api_key=sk-1', /Name its variable with api_key_env/],
  ])
    assert.match((await project.build(set(change), { code: 1 })).reason('ask'), words);
  assert.match(
    (await project.build(['--set', 'budget.dollars=1'], { code: 1 })).reason('ask'),
    /needs a `price`/,
  );
  assert.equal(requests.length, 0);
});
