// A server on loopback that hides the user's logins from untrusted code. Such code is given addresses
// of the gateway, which adds a login to each request as it passes it on.

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { Socket } from 'node:net';
import { unescape as percentDecoded } from 'node:querystring';
import { type Address, addressText } from '../../text/logins.js';
import { forward, tunnel } from './forward-proxy.js';
import { isOwnUser } from './peer-user.js';
import { Relay, type Route } from './relay.js';

/** All that another machine needs to serve the same addresses. It holds the logins. */
export interface GatewayState {
  readonly port: number;
  readonly routes: readonly (readonly [string, Route])[];
  readonly proxies: readonly (readonly [string, Route])[];
}

const GATEWAY_HOST = '127.0.0.1';

export class Gateway {
  /** Keyed by a random name, which a request has to give. */
  private readonly routes: Map<string, Route>;
  private readonly proxies: Map<string, Route>;
  private readonly sockets = new Set<Socket>();
  private readonly relay: Relay;
  private readonly server: Server;
  private port: number;

  constructor(log: (text: string) => void, state?: GatewayState) {
    this.routes = new Map(state?.routes);
    this.proxies = new Map(state?.proxies);
    this.port = state?.port ?? 0;
    this.relay = new Relay(log, (route) => this.baseOf(route));
    this.server = createServer({ requestTimeout: 0 }, (request, reply) => {
      const [, name = '', path = '/'] = /^\/(\w+)(\/.*)?$/s.exec(request.url ?? '') ?? [];
      const [route, proxy] = [this.routes.get(name), this.proxyFor(request)];
      if (route) void this.relay.pass(route, path, request, reply);
      else if (request.url?.startsWith('/')) reply.writeHead(403).end();
      else if (proxy) forward(proxy, request, reply);
      else reply.writeHead(407, { 'proxy-authenticate': 'Basic' }).end();
    });
    this.server.on('connect', (request: IncomingMessage, socket: Socket, head: Buffer) => {
      const proxy = this.proxyFor(request);
      if (proxy) tunnel(proxy, request, socket, head);
      else
        socket.end('HTTP/1.1 407 Login Required\r\nProxy-Authenticate: Basic\r\nConnection: close\r\n\r\n');
    });
    this.server.on('connection', (socket) => {
      this.sockets.add(socket);
      socket.on('close', () => this.sockets.delete(socket)).on('error', () => undefined);
      if (!isOwnUser(socket)) socket.destroy();
    });
  }

  async listen(): Promise<this> {
    await once(this.server.listen(this.port, GATEWAY_HOST), 'listening');
    const bound = this.server.address();
    if (typeof bound === 'object' && bound) this.port = bound.port;
    return this;
  }

  /** The gateway's address for this one and all below it. Undefined unless it is HTTP or HTTPS. */
  addressFor(address: Address): string | undefined {
    const url = urlOf(address);
    if (!url) return undefined;
    const route = routeFor(url, address.login, url.pathname);
    return `${address.tool}${this.baseOf(route)}${url.pathname}${url.search}`;
  }

  /** The gateway's address as a proxy that forwards to this one. Undefined unless it is HTTP or HTTPS. */
  proxyAddressFor(address: Address): string | undefined {
    const url = urlOf(address);
    return url && this.proxyBase(nameIn(this.proxies, routeFor(url, address.login, '/')));
  }

  /** Replaces the gateway's addresses in a command's output with the real ones, without their logins. */
  withRealAddresses(text: string): string {
    const pairs = [
      ...[...this.routes.values()].map((route) => [this.baseOf(route), route.origin] as const),
      ...[...this.proxies].map(([name, { origin }]) => [this.proxyBase(name), origin] as const),
    ];
    return pairs.reduce((result, [ours, real]) => result.replaceAll(ours, real), text);
  }

  state(): GatewayState {
    return { port: this.port, routes: [...this.routes], proxies: [...this.proxies] };
  }

  close(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
    this.relay.close();
  }

  private baseOf(route: Route): string {
    return `http://${GATEWAY_HOST}:${this.port}/${nameIn(this.routes, route)}`;
  }

  private proxyBase(name: string): string {
    return `http://gateway:${name}@${GATEWAY_HOST}:${this.port}`;
  }

  private proxyFor({ headers }: IncomingMessage): Route | undefined {
    const login = Buffer.from(headers['proxy-authorization']?.split(' ')[1] ?? '', 'base64').toString();
    return this.proxies.get(login.replace('gateway:', ''));
  }
}

function urlOf(address: Address): URL | undefined {
  const text = addressText({ ...address, tool: '', login: '' });
  return /^https?:/i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
}

function routeFor({ origin }: URL, login: string, path: string): Route {
  const pair = percentDecoded(login.includes(':') ? login : `${login}:`);
  return { origin, path, authorization: `Basic ${Buffer.from(pair).toString('base64')}` };
}

/** One route keeps one name, since commands hand their variables on to later ones. */
function nameIn(routes: Map<string, Route>, route: Route): string {
  for (const [name, { origin, path, authorization }] of routes)
    if (origin === route.origin && path === route.path && authorization === route.authorization) return name;
  const name = randomBytes(16).toString('hex');
  routes.set(name, route);
  return name;
}
