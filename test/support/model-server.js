// A scripted mock of an OpenAI-compatible server, on loopback. It tests control flow, and says
// nothing about how well any model repairs.

import { createServer } from 'node:http';

export const completion = (content, { finish = 'stop', prompt = 100, refusal } = {}) => ({
  body: {
    choices: [{ index: 0, finish_reason: finish, message: { role: 'assistant', content, refusal } }],
    usage: { prompt_tokens: prompt, completion_tokens: 10 },
  },
});

export const refusal = (status, error, headers) => ({ status, body: { error }, headers });

/** `script` gets each request's body, number and path. It gives text, a reply from this file, or a function that writes one. */
export async function modelServer(t, script) {
  const requests = [];
  const state = { requests, models: ['tiny', 'large'], open: 0, mostOpen: 0 };
  const server = createServer(async (request, response) => {
    if (request.method === 'GET') {
      const data = state.models.map((id) => ({ id }));
      return response.setHeader('content-type', 'application/json').end(JSON.stringify({ data }));
    }
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const path = request.url.replace('/v1', '');
    requests.push({ ...body, path, key: request.headers.authorization, at: performance.now() });
    state.mostOpen = Math.max(state.mostOpen, ++state.open);
    const given = await script(body, requests.length - 1, path);
    if (typeof given === 'function') return given(response);
    const { status = 200, body: reply, headers } = typeof given === 'string' ? completion(given) : given;
    state.open--;
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(reply));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  t.after(() => server.close().closeAllConnections());
  state.url = `http://127.0.0.1:${server.address().port}/v1`;
  return state;
}

/** A reply of native tool calls, each as `[name, arguments]`. */
export function calling(...calls) {
  const reply = completion(null);
  reply.body.choices[0].message.tool_calls = calls.map(([name, given = {}], index) => ({
    id: `call-${name}-${index}`,
    type: 'function',
    function: { name, arguments: typeof given === 'string' ? given : JSON.stringify(given) },
  }));
  return reply;
}

/** A reply of the Responses API. Text stands for a message. */
export const response = (...items) => ({
  body: {
    object: 'response',
    status: 'completed',
    output: items.map((text) =>
      typeof text === 'string' ? { type: 'message', content: [{ type: 'output_text', text }] } : text,
    ),
    usage: { input_tokens: 100, output_tokens: 10, total_tokens: 110 },
  },
});
