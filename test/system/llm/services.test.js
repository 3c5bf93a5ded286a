// The ways in which real services differ. A scripted server gives the replies that their docs and trackers show.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Dialect } from '../../../dist/src/llm/dialect.js';
import { readProfile } from '../../../dist/src/llm/profile.js';
import { Project } from '../../rig.js';
import { calling, completion, modelServer, refusal, response } from '../../support/model-server.js';

/** Calls tools until a reply has no call, and writes how the last reply ended. */
const LOOP = `export default {
  llm: true,
  out: ['o'],
  async run(step) {
    const tools = [{ name: 'look', description: 'Looks.', parameters: { type: 'object' } }];
    const messages = [{ role: 'user', content: 'What is in the box?' }];
    for (;;) {
      const { text, calls, ending, contextTokens } = await step.chat(messages, { tools });
      if (!calls) return step.write('o', ending === 'done' ? text : ending + ' ' + contextTokens);
      messages.push({ role: 'assistant', content: text, calls });
      messages.push(...calls.map(({ id }) => ({ role: 'tool', callId: id, content: 'a key' })));
    }
  },
};`;

async function scene(t, script, profile = '') {
  const server = await modelServer(t, script);
  const project = new Project(t, {
    'rules/loop.js': LOOP,
    'pipeline.yaml': `llm: { default: { model: tiny, base_url: "${server.url}", ${profile} } }\ntargets: { a: { rule: loop } }`,
  });
  const failure = async (args = []) => (await project.build(args, { code: 1 })).reason('a');
  return { server, project, requests: server.requests, failure, output: () => project.read('outputs/a/o') };
}

const invalid = (message) => refusal(400, { message, type: 'invalid_request_error' });
const asGemini = (message) => ({ status: 400, body: [{ error: { code: 400, message } }] });
const USE_RESPONSES = invalid(
  "Function tools with reasoning_effort are not supported for tiny in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
);
const THOUGHT = { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'opaque' };
const CALL = { type: 'function_call', id: 'fc_1', call_id: 'c1', name: 'look', arguments: '{}' };

test('a server that asks for the Responses API gets it, with its reasoning, and the API is in no key', async (t) => {
  const script = ({ input }, _number, path) =>
    path !== '/responses' ? USE_RESPONSES : input.length === 1 ? response(THOUGHT, CALL) : response('a key');
  const { project, requests, output } = await scene(t, script, 'reasoning_effort: low, max_tokens: 90');
  assert.equal((await project.build()).usage.calls, 2);
  const { input, reasoning, max_output_tokens, store, include, tools } = requests[2];
  assert.deepEqual(input.slice(1), [
    THOUGHT,
    CALL,
    { type: 'function_call_output', call_id: 'c1', output: 'a key' },
  ]);
  assert.deepEqual(
    [reasoning, max_output_tokens, store, include, tools[0].name, tools[0].strict, output()],
    [{ effort: 'low' }, 90, false, ['reasoning.encrypted_content'], 'look', false, 'a key'],
  );
  const asChat = ['--set', 'llm.default.api=chat', '--offline'];
  assert.deepEqual((await project.build(asChat)).ran, []);
  assert.equal((await project.build([...asChat, '--force'])).usage.replayed, 2);
});

test('a gateway that lacks the Responses API leaves the first refusal to be shown', async (t) => {
  const { failure } = await scene(t, (_body, number) => (number ? refusal(404, {}) : USE_RESPONSES));
  assert.match(await failure(), /set reasoning_effort to 'none'/);
});

test('reasoning goes back with each call, also after the reply was replayed from the store', async (t) => {
  const signed = (n) => ({ google: { thought_signature: `signature ${n}` } });
  let isUp = false;
  const script = ({ messages }) => {
    if (messages.length > 3) return isUp ? 'a key' : invalid('not today');
    const reply = calling(['look']);
    const { message } = reply.body.choices[0];
    message.reasoning_content = `thought ${messages.length}`;
    message.tool_calls[0].extra_content = signed(messages.length);
    return reply;
  };
  const { project, requests, failure } = await scene(t, script);
  await failure();
  isUp = true;
  assert.equal((await project.build()).usage.replayed, 2);
  const own = requests.at(-1).messages.filter(({ role }) => role === 'assistant');
  assert.deepEqual(
    own.map((message) => [message.reasoning_content, message.tool_calls[0].extra_content]),
    [1, 3].map((n) => [`thought ${n}`, signed(n)]),
  );
  const records = Object.values(project.tree('cache/calls')).map((text) => JSON.parse(text).record);
  assert.doesNotMatch(JSON.stringify(records.map(({ request }) => request)), /thought/);
});

for (const [field, refused] of [
  ['thought_signature', asGemini('Function call is missing a thought_signature in functionCall parts.')],
  [
    'reasoning_content',
    invalid('The `reasoning_content` in the thinking mode must be passed back to the API.'),
  ],
])
  test(`a loop goes on from a reply that was recorded without its ${field}`, async (t) => {
    const script = ({ messages: [, own] }) =>
      !own ? calling(['look']) : JSON.stringify(own).includes(field) ? 'a key' : refused;
    const { project, output } = await scene(t, script);
    await project.build();
    assert.equal(output(), 'a key');
  });

test("an error's text is shown whatever the shape of its body", async (t) => {
  const replies = [
    asGemini('it is bad'),
    { status: 400, body: { object: 'error', message: 'it is bad' } },
    { status: 422, body: { detail: 'it is bad' } },
    { body: { error: { code: 400, message: 'it is bad' } } },
  ];
  const { failure } = await scene(t, (_body, number) => replies[number]);
  for (const _reply of replies) assert.match(await failure(), /4\d\d .*it is bad/);
});

test('thinking is counted once, whether it is in the output or apart', async (t) => {
  const details = { completion_tokens_details: { reasoning_tokens: 60 } };
  const usages = [
    { completion_tokens: 70, total_tokens: 90, ...details },
    { completion_tokens: 10, total_tokens: 90 },
    { completion_tokens: 10, ...details },
  ];
  const script = (_body, number) => ({
    body: { ...completion('x').body, usage: { prompt_tokens: 20, ...usages[number] } },
  });
  const { project } = await scene(t, script);
  for (const n of usages.keys())
    assert.equal((await project.build(['--set', `llm.default.seed=${n}`])).usage.output_tokens, 70);
});

test('each wording of a refused parameter is understood', async (t) => {
  const wordings = {
    top_p: invalid('`temperature` and `top_p` cannot both be specified for this model. Please use only one.'),
    temperature: invalid('`temperature` is deprecated for this model.'),
    seed: asGemini('Invalid JSON payload received. Unknown name "seed": Cannot find field.'),
    tool_choice: invalid('Thinking may not be enabled when tool_choice forces tool use.'),
  };
  const script = (body) => Object.entries(wordings).find(([name]) => name in body)?.[1] ?? 'fine';
  const { stderr } = await (await scene(t, script, 'top_p: 1, temperature: 0, seed: 1')).project.build();
  assert.deepEqual(stderr.match(/(?<=support setting )\w+/g), Object.keys(wordings));
});

test('a 400 for reaching the output limit is asked again with more tokens, and is counted', async (t) => {
  const full = invalid('Could not finish the message because max_tokens or model output limit was reached.');
  const { project, requests } = await scene(t, (_body, number) => (number ? 'x' : full), 'max_tokens: 50');
  const { usage } = await project.build();
  assert.deepEqual([requests[1].max_tokens, usage.output_tokens, usage.unanswered], [100, 60, 1]);
});

test("Claude's and Gemini's errors for a long prompt give the window", async (t) => {
  for (const reply of [
    invalid('prompt is too long: 9000 tokens > 8000 maximum'),
    asGemini('The input token count (9000) exceeds the maximum number of tokens allowed (8000).'),
  ]) {
    const { project, output } = await scene(t, () => reply);
    await project.build();
    assert.equal(output(), 'too_long 8000');
  }
});

test('a request that times out, before or after its headers, is tried once more and counts against the budget', async (t) => {
  const script = (_body, number) => (reply) =>
    number % 2 && reply.writeHead(200, { 'content-type': 'application/json' }).write(' ');
  const { project } = await scene(t, script, 'timeout: 1s, max_tokens: 500');
  const { usage, reason } = await project.build([], { code: 1 });
  assert.match(reason('a'), /no reply came in 1 s\. Raise llm\.default\.timeout/);
  assert.deepEqual([usage.calls, usage.unanswered, usage.output_tokens], [2, 2, 1000]);
  const limited = await project.build(['--set', 'budget.tokens=400'], { code: 1 });
  assert.deepEqual([limited.blocked, limited.usage.calls], [['a'], 1]);
});

test('a dropped connection or a server error is counted, and a refusal for load is not', async (t) => {
  const replies = [(reply) => reply.destroy(), refusal(500, {}), refusal(503, {}), 'x'];
  const { usage } = await (await scene(t, (_body, number) => replies[number])).project.build();
  assert.deepEqual([usage.calls, usage.unanswered], [3, 2]);
});

test('a reply is not used if Ollama dropped a message, and is if it kept them all', async (t) => {
  for (const [dropped, wanted] of [
    [1, 'too_long undefined'],
    [0, 'a key'],
  ]) {
    const script = ({ messages, _debug_render_only }) => {
      const { body } = messages.length === 1 ? calling(['look']) : completion('a key');
      const rendered_template = messages
        .slice(dropped)
        .map(({ content }) => content)
        .join('\n');
      const debug = _debug_render_only && { _debug_info: { rendered_template } };
      return { body: { ...body, system_fingerprint: 'fp_ollama', ...debug } };
    };
    const { project, output } = await scene(t, script);
    const { stderr } = await project.build();
    assert.deepEqual([output(), stderr.includes('OLLAMA_CONTEXT_LENGTH')], [wanted, dropped > 0]);
  }
});

test('a model that is absent or not named gives what to set, and what the server has', async (t) => {
  const replies = [
    refusal(404, { code: 'model_not_found', message: 'The model `tiny` has been deprecated' }),
    refusal(404, { message: "model 'tiny' not found" }),
    invalid('tiny is not a valid model ID'),
  ];
  const { server, project, failure } = await scene(t, (_body, number) => replies[number]);
  server.models = ['new', 'newer'];
  for (const _reply of replies)
    assert.match(await failure(), /has no model "tiny".*Set llm\.default\.model.*has: new, newer/);
  project.edit('pipeline.yaml', 'model: tiny', 'model: null');
  assert.match(await failure(), /names no model.*has: new, newer/);
});

const capable = ({ messages, tools, response_format }) => {
  if (tools)
    return calling(messages.length === 1 ? ['look_up'] : ['report', { code: messages.at(-1).content }]);
  return response_format ? '{"sum": 5}' : 'ready';
};

test('doctor --llm says what works and what it cost, and records nothing', async (t) => {
  const { project } = await scene(t, capable, 'price: { input: 10, output: 100 }');
  const { code, stdout } = await project.run(['doctor', '--llm']);
  assert.match(
    stdout,
    /^ok +plain .*\nok +structured .*\nok +tools .*\nCost: 4 calls \(400 tokens in, 40 out, \$0.008\)/,
  );
  assert.deepEqual([code, project.has('cache')], [0, false]);
});

test('doctor --llm needs no pipeline, lists the models, and says what fails', async (t) => {
  const script = (body) => (body.tools || body.response_format ? invalid('not here') : '{"sum": 5}');
  const server = await modelServer(t, script);
  const options = { code: 1, env: { OPENAI_BASE_URL: server.url } };
  const project = new Project(t);
  assert.match((await project.build(['doctor', '--llm'], options)).checks[0].detail, /has: tiny, large/);
  const { checks } = await project.build(['doctor', '--llm', 'large'], options);
  assert.deepEqual([...checks.map(({ ok }) => ok), server.requests[0].model], [true, true, false, 'large']);
  assert.match(checks[2].detail, /not here.*--calling text/);
});

test("doctor --llm sends no key of the user's to a server that only the pipeline names", async (t) => {
  const { project, requests } = await scene(t, capable);
  await project.build(['doctor', '--llm'], { env: { OPENAI_API_KEY: 'sk-secret' } });
  assert.deepEqual([...new Set(requests.map(({ key }) => key))], ['Bearer none']);
});

test('OpenAI gets the Responses API, unless the profile has a parameter that it lacks', () => {
  const apiFor = (fields, isOpenAI) =>
    new Dialect(
      readProfile('default', { model: 'm', ...fields }, () => ({})),
      isOpenAI,
      assert.fail,
    ).api;
  assert.deepEqual(
    [apiFor({}, true), apiFor({ seed: 1 }, true), apiFor({}, false), apiFor({ api: 'responses' }, false)],
    ['responses', 'chat', 'chat', 'responses'],
  );
});

test('calls and their step have the keys that the first release gave them', async (t) => {
  const script = ({ input }) =>
    input.length === 1 ? response(THOUGHT, { ...CALL, call_id: 'call-look-0' }) : response('a key');
  const { project } = await scene(t, script, 'revision: r, seed: 1, api: responses');
  await project.build();
  const names = [...project.files('cache/calls'), ...project.files('cache/results')];
  assert.deepEqual(
    names.map((name) => name.slice(3, 19)),
    ['bfffb2ee499aac9e', 'f485ec698d58e0b3', '51d8374c1e3e0e59'],
  );
});
