// A server on loopback that keeps all that it is sent.

import { once } from 'node:events';
import { createServer } from 'node:http';

/** `answer` gives `[status, body, headers]`. By default it is an empty cache that takes any upload. */
export async function recordingServer(t, answer = ({ method }) => [method === 'PUT' ? 200 : 404]) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, headers, body: Buffer.concat(await request.toArray()).toString() });
    const [status, body, more] = answer(requests.at(-1));
    response.writeHead(status, { 'content-type': 'application/json', ...more }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    /** All that it was sent since the last call, as text. */
    take: () => JSON.stringify(requests.splice(0)),
  };
}
