// A server on loopback that gives whatever answer the test last chose.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { after } from 'node:test';

/** Set `answer` to a function from a request's path to a content type and a body, or to nothing for a 404. */
export async function serveAnything() {
  const served = { answer: () => undefined };
  const server = createServer((request, reply) => {
    const [type, body] = served.answer(request.resume().url) ?? [];
    if (type === undefined) reply.writeHead(404).end();
    else reply.setHeader('content-type', type).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  after(() => server.close().closeAllConnections());
  return Object.assign(served, { url: `http://127.0.0.1:${server.address().port}` });
}
