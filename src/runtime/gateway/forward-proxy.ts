// Passing a command's requests on to the user's HTTP proxy, with its login.

import { type ClientRequest, request as http, type IncomingMessage, type ServerResponse } from 'node:http';
import { request as https } from 'node:https';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream';
import type { Route } from './relay.js';

export function forward(proxy: Route, request: IncomingMessage, reply: ServerResponse): void {
  // The answer to TRACE is the request itself.
  if (request.method === 'TRACE') return void reply.writeHead(403).end();
  const onward = open(proxy, request, reply);
  onward?.on('response', (response) => {
    const { statusCode = 502, headers } = response;
    // A proxy's own error pages may quote the request or name the user.
    if (statusCode === 407 || headers['x-squid-error']) reply.writeHead(statusCode).end();
    else pipeline(response, reply.writeHead(statusCode, headers), () => undefined);
  });
  if (onward) request.pipe(onward);
}

export function tunnel(proxy: Route, request: IncomingMessage, socket: Socket, head: Buffer): void {
  open(proxy, request, socket)
    ?.on('connect', ({ statusCode }, onward, early) => {
      if (statusCode !== 200) {
        onward.destroy();
        return void socket.end(`HTTP/1.1 ${statusCode} Refused by the proxy\r\n\r\n`);
      }
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.write(early);
      onward.write(head);
      pipeline(socket, onward, socket, () => undefined);
    })
    .end();
}

function open(
  { origin, authorization }: Route,
  { method, url, headers }: IncomingMessage,
  client: Socket | ServerResponse,
): ClientRequest | undefined {
  try {
    const onward = (origin.startsWith('https:') ? https : http)(origin, {
      method,
      path: url,
      headers: { ...headers, 'proxy-authorization': authorization },
      // Node would take the name for TLS from the header `host`, which is not the proxy's.
      servername: new URL(origin).hostname.replace(/^[\d.]+$|^\[.*/, ''),
      agent: false,
    });
    client.on('close', () => onward.destroy());
    return onward.on('error', () => client.destroy());
  } catch {
    // Node refuses to send some requests that it accepts.
    return void client.destroy();
  }
}
