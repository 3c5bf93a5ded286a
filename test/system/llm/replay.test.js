// Which calls are paid for, which replies are kept, and how they reach a reviewer. The server is scripted.

import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { Project } from '../../rig.js';
import { completion, modelServer, refusal } from '../../support/model-server.js';

const RULE = `export default {
  llm: true,
  prompts: ['system'],
  maxima: ['rounds'],
  timings: ['time.json#seconds'],
  out: ['o', 'time.json'],
  async run(step) {
    const { ask = 'hello', rounds = 1, until, refuse, peek } = step.settings;
    const said = peek ? [step.profile.model] : [];
    for (let round = 1; ask !== 'nothing' && round <= rounds; round++) {
      const system = { role: 'system', content: step.ownPrompt('system') ?? 'Be brief.' };
      const { text, ending, repeated } = await step.chat([system, { role: 'user', content: ask }]);
      if (text === refuse) throw new Error('cannot use the reply');
      said.push(repeated ? 'repeated' : ending === 'done' ? text : ending);
      if (round === until) {
        step.needed('rounds', round);
        break;
      }
    }
    step.write('o', said.join('|'));
    step.write('time.json', JSON.stringify({ seconds: performance.now(), said: said.length }));
  },
};`;

async function scene(t, targets, { script = (_body, number) => `reply-${number}`, profile = '' } = {}) {
  const server = await modelServer(t, script);
  const project = new Project(t, {
    'rules/ask.js': RULE,
    'pipeline.yaml': `
llm:
  default: { model: tiny, ${profile} }
  other: { model: large, ${profile} }
targets:
  ${targets}
`,
  });
  const env = { OPENAI_BASE_URL: server.url };
  const build = (args = [], options = {}) => project.build(args, { env, ...options });
  const run = (args) => project.run(args, { env });
  return { server, project, build, run, requests: server.requests };
}

const set = (...changes) => changes.flatMap((change) => ['--set', change]);
const NO_MODEL = { env: { OPENAI_BASE_URL: undefined, OPENAI_API_KEY: undefined } };

function cloneOf(t, project) {
  const clone = new Project(t);
  cpSync(project.dir, clone.dir, { recursive: true, filter: (path) => !/\/(cache|outputs)$/.test(path) });
  return clone;
}

const TWO_TARGETS = `first: { rule: ask, with: { ask: private-question } }
  ask: { rule: ask, in: { first: ":first/o" }, with: { ask: public-question, rounds: 2 }, repeat: 2 }`;

test('a clone with no key, endpoint or server replays the named target from an archive', async (t) => {
  const { project, run, requests } = await scene(t, TWO_TARGETS);
  assert.equal((await run(['lock', 'ask'])).code, 0);
  const exported = await run(['cache', 'export', 'all.tgz', 'ask', '--json']);
  const { replies, replies_left_out } = JSON.parse(exported.stdout);
  assert.deepEqual([replies, replies_left_out], [{ ask: 4 }, ['first']]);
  assert.match(exported.stderr, /replies of models.*\n {2}ask: 4/);
  const packed = gunzipSync(readFileSync(project.path('all.tgz'))).toString();
  assert.ok(packed.includes('reply-4') && !packed.includes('reply-0') && !packed.includes('Be brief'));

  await run(['cache', 'export', 'all.tgz', 'ask', '--with-inputs']);
  const clone = cloneOf(t, project);
  await clone.run(['cache', 'import', 'all.tgz'], NO_MODEL);
  for (const options of [NO_MODEL, { env: { OPENAI_BASE_URL: 'http://127.0.0.1:9/v1' } }]) {
    const { usage, artifacts } = await clone.build(['verify', '--offline', '--rerun', 'ask'], options);
    assert.deepEqual([usage.calls, usage.replayed], [0, 4]);
    assert.deepEqual(
      artifacts.filter(({ step }) => step === 'ask:2').map(({ how, verdict }) => `${how} ${verdict}`),
      ['recomputed identical', 'recomputed same but for timings'],
    );
  }
  const other = await clone.build(['verify', '--rerun', 'first'], { ...NO_MODEL, code: 1 });
  assert.match(other.reason('first'), /only cmbuild.lock names the server http.*Set OPENAI_BASE_URL/);
  assert.equal(requests.length, 5);
});

test('a push carries the replies of the named target, and a build uploads none', async (t) => {
  const { project, run, build } = await scene(t, TWO_TARGETS);
  const remote = ['--remote', `${project.base}/remote`];
  await build(['ask', ...remote]);
  await run(['lock', 'ask']);
  const verify = (target, code) =>
    cloneOf(t, project).build(['verify', '--require-cache', '--rerun', target, ...remote], {
      ...NO_MODEL,
      code,
    });
  const before = await verify('ask', 1);
  assert.match(before.reason('ask:1'), /--require-cache forbids sending it/);
  assert.doesNotMatch(before.stderr, /damaged/);

  await run(['cache', 'push', 'ask', ...remote]);
  assert.equal((await verify('ask', 0)).usage.replayed, 4);
  await verify('first', 1);
  const clone = cloneOf(t, project);
  await clone.run(['cache', 'pull', 'ask', ...remote], NO_MODEL);
  assert.equal((await clone.build(['verify', '--offline', '--rerun', 'ask'], NO_MODEL)).usage.replayed, 4);
});

test('a reply that holds a secret is not exported', async (t) => {
  const target = 'ask: { rule: ask, secrets: [TOKEN], with: { refuse: none } }';
  const { project, server } = await scene(t, target, {
    script: () => completion('a-long-secret-value', { finish: 'length' }),
  });
  const env = { OPENAI_BASE_URL: server.url, TOKEN: 'a-long-secret-value' };
  await project.build([], { env });
  assert.match(
    await project.refusal(['cache', 'export', 'a.tgz', 'ask'], 1, { env }),
    /cannot be shared.*replies/,
  );
});

test('a step with a model is expensive, and one without is not', async (t) => {
  const { build, requests } = await scene(
    t,
    'ask: { rule: ask, each: { m: [default, none] }, llm: "@{each.m}", with: { ask: nothing } }',
  );
  const built = await build(['--require-cache', '-k'], { code: 1 });
  assert.deepEqual([built.failed, built.ran, requests.length], [['ask:default'], ['ask:none'], 0]);
});

test('verify compares all but the timings, with no locked file to look at', async (t) => {
  const targets = `ask: { rule: ask }
  last: { in: { o: ":ask/o" }, out: [o], run: "cp @{in.o} o" }`;
  const { project, run, build } = await scene(t, targets);
  await run(['lock', 'last']);
  project.remove('cache/blobs');
  project.remove('outputs');
  const verdict = async (code) =>
    (await build(['verify', '--rerun', 'ask'], { code })).artifacts.find(({ file }) => file === 'time.json')
      .verdict;
  assert.equal(await verdict(0), 'same but for timings');
  project.edit('rules/ask.js', 'said: said.length', 'said: 7');
  assert.equal(await verdict(1), 'differs');
});

test('adding repeat or revision to a pilot pays only for new samples, and another revision for all', async (t) => {
  const { project, build, requests } = await scene(t, 'ask: { rule: ask }');
  await build();
  const repeated = await build(set('targets.ask.repeat=3'));
  assert.deepEqual([repeated.restored, repeated.ran, requests.length], [['ask:1'], ['ask:2', 'ask:3'], 3]);
  assert.equal(project.read('outputs/ask/1/o'), 'reply-0');

  const revised = await build(set('targets.ask.repeat=3', 'llm.default.revision=v1'));
  assert.deepEqual([revised.usage.calls, revised.usage.replayed], [0, 3]);
  assert.match(revised.stderr, /now count as those of v1/);
  assert.equal((await build(set('llm.default.revision=v2'))).usage.calls, 1);
});

test('a step that needs no model runs once for every model, prompt, repeat and temperature', async (t) => {
  const target = `ask:
    rule: ask
    each: { m: [default, other], p: [default, mine.md] }
    llm: "@{each.m}"
    prompts: { system: "@{each.p}" }
    repeat: 2
    with: { ask: nothing }`;
  const { project, build, requests } = await scene(t, target);
  project.write({ 'mine.md': 'Rhyme.\r\n' });
  const first = await build(['-j', '4']);
  assert.deepEqual([first.ran.length, first.restored.length], [1, 7]);
  assert.deepEqual((await build(set('llm.default.temperature=1'))).ran, []);
  // Reading the profile is a use of it.
  assert.equal((await build(set('targets.ask.with.peek=true'))).ran.length, 8);
  assert.equal((await build(['-j', '4', ...set('targets.ask.with.ask=hi')])).ran.length, 8);
  assert.deepEqual(requests.map(({ messages }) => messages[0].content.trim()).sort(), [
    ...Array(4).fill('Be brief.'),
    ...Array(4).fill('Rhyme.'),
  ]);
});

test('a higher maximum reruns only what it ended, and a lower one what needed more', async (t) => {
  const target =
    'ask: { rule: ask, each: { n: [2, 5] }, with: { rounds: 3, until: "@{each.n}", ask: "q@{each.n}" } }';
  const { project, build, requests } = await scene(t, target);
  await build();
  const raised = await build(set('targets.ask.with.rounds=9'));
  assert.deepEqual([raised.restored, raised.ran, requests.length], [['ask:2'], ['ask:5'], 7]);
  const lowered = await build(set('targets.ask.with.rounds=4'));
  assert.deepEqual([lowered.restored, lowered.ran, requests.length], [['ask:2'], ['ask:5'], 7]);
  assert.equal(project.read('outputs/ask/5/o').split('|').length, 4);
});

test('at temperature 0 the same request is paid for once', async (t) => {
  const { project, build, requests } = await scene(t, 'ask: { rule: ask, with: { rounds: 3 } }');
  await build(set('llm.default.temperature=0'));
  assert.deepEqual([project.read('outputs/ask/o'), requests.length], ['reply-0|repeated|repeated', 1]);
  await build(set('llm.default.temperature=0.5'));
  assert.equal(requests.length, 4);
});

const withChoice = (fields) => {
  const reply = completion('half a rep');
  Object.assign(reply.body.choices[0], fields);
  return reply;
};
const NOT_ANSWERS = {
  'a server error about the context': refusal(500, { message: 'Context size has been exceeded.' }),
  'a reply that ends in an error': withChoice({ finish_reason: 'error' }),
  'a reply with an error beside it': withChoice({ error: { code: 502, message: 'Provider disconnected' } }),
  'a reply that the server dropped': withChoice({ finish_reason: 'abort' }),
  'a body that stalls': (response) =>
    response.writeHead(200, { 'content-type': 'application/json' }).write('{"ch'),
};
for (const [name, bad] of Object.entries(NOT_ANSWERS))
  test(`${name} is asked again, and never kept`, async (t) => {
    const script = (_body, number) => (number < 2 ? bad : 'whole');
    const { project, build, requests } = await scene(t, 'ask: { rule: ask }', {
      script,
      profile: 'timeout: 2s',
    });
    assert.deepEqual((await build(set('llm.default.retries=0'), { code: 1 })).failed, ['ask']);
    await build();
    assert.deepEqual([project.read('outputs/ask/o'), requests.length], ['whole', 3]);
  });

test('a refusal for length is asked again once the step reruns, and replayed offline', async (t) => {
  const tooLong = refusal(400, { code: 'context_length_exceeded', message: 'too long' });
  const { project, build } = await scene(t, 'ask: { rule: ask }', {
    script: (_body, at) => (at === 0 ? tooLong : 'fits'),
  });
  for (const [args, said] of [
    [[], 'too_long'],
    [['--force', '--offline'], 'too_long'],
    [['--force'], 'fits'],
  ]) {
    await build(args);
    assert.equal(project.read('outputs/ask/o'), said);
  }
});

test('retries asks again for the reply that the rule could not use, and keeps the new one', async (t) => {
  const target = 'ask: { rule: ask, retries: 1, with: { rounds: 2, refuse: reply-1 } }';
  const { project, build, requests } = await scene(t, target);
  await build();
  assert.equal(project.read('outputs/ask/o'), 'reply-0|reply-2');
  project.remove('cache/results');
  await build(['--force', '--offline']);
  assert.deepEqual([project.read('outputs/ask/o'), requests.length], ['reply-0|reply-2', 3]);
});

const ONE_PROMPT = {
  moderation: [
    refusal(403, { message: 'Your input was flagged by moderation' }),
    /content filter .* refused this prompt/,
  ],
  'a 403 with no cause': [refusal(403, { message: 'Blocked' }), /failed: 403 Blocked/],
  'a dropped connection': [(response) => response.destroy(), /the request for tiny .* failed/],
};
for (const [name, [bad, message]] of Object.entries(ONE_PROMPT))
  test(`${name} fails one step, and does not blame the key`, async (t) => {
    const target = 'ask: { rule: ask, each: { q: [a, b, c] }, with: { ask: "@{each.q}" } }';
    const script = ({ messages }) => (messages[1].content === 'a' ? bad : 'fine');
    const { build } = await scene(t, target, { script, profile: 'retries: 1' });
    const built = await build(['-k', '-j', '1'], { code: 1 });
    assert.deepEqual([built.failed, built.ran], [['ask:a'], ['ask:b', 'ask:c']]);
    assert.match(built.reason('ask:a'), message);
    assert.doesNotMatch(built.reason('ask:a'), /key/i);
  });

test('a prompt that the rule does not have is an error', async (t) => {
  const { project } = await scene(t, 'ask: { rule: ask, prompts: { sytsem: mine.md } }');
  assert.match(await project.refusal(), /has no prompt "sytsem"[\s\S]*Did you mean "system"/);
  project.write({
    'pipeline.yaml': 'targets: { plan: { rule: repo.plan, in: { repository: . } } }',
    'rules/repo/prompts/pan.md': 'Plan.',
  });
  assert.match(await project.refusal(), /rules\/repo\/prompts\/pan.md is not named after a prompt/);
});
