// Who may talk to the server. A page on another site can reach loopback through the user's own browser.

import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { BlockList, isIP } from 'node:net';
import { hostname } from 'node:os';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { usageError } from '../errors.js';
import { policyFor } from '../pages/assets.js';
import { Refusal } from './http-errors.js';

export interface Access {
  /** The address that the server listens on. */
  readonly address: string;
  /** Further names by which it is reached, as through a proxy. */
  readonly names: readonly string[];
  readonly token: string;
}

const SHORTEST_TOKEN = 16;
const HEADERS = {
  'content-security-policy': `${policyFor("'self'")}; frame-ancestors 'none'`,
  'x-content-type-options': 'nosniff',
  'cross-origin-resource-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-store',
};

/** The user's own, once it is checked, or else a new one. */
export function tokenFrom(chosen: string | undefined): string {
  if (chosen === undefined) return randomBytes(24).toString('hex');
  if (new RegExp(`^[!-~]{${SHORTEST_TOKEN},}$`).test(chosen)) return chosen;
  throw usageError(
    `CMBUILD_TOKEN needs ${SHORTEST_TOKEN} or more ASCII characters, and no space`,
    'Unset it, and the server makes one.',
  );
}

export function guard(app: FastifyInstance, access: Access): void {
  app.addHook('onRequest', async (request, reply) => {
    reply.headers(HEADERS);
    checkSource(request, access);
    const { token } = access;
    // Cookies are shared between the ports of a host.
    const cookie = `cmbuild-${request.socket.localPort}`;
    const offered = request.url.startsWith('/?')
      ? new URLSearchParams(request.url.slice(2)).get('token')
      : null;
    if (offered !== null && isSame(offered.replaceAll(' ', '+'), token)) {
      reply.header('set-cookie', `${cookie}=${sealed(token)}; HttpOnly; SameSite=Lax`);
      // This takes the token out of the address before any page is loaded, so no Referer has it.
      return reply.redirect('./');
    }
    const { authorization = '', cookie: cookies = '' } = request.headers;
    const hasCookie = cookies.split(';').some((each) => isSame(each.trim(), `${cookie}=${sealed(token)}`));
    if (hasCookie || isSame(/^Bearer +(\S+)$/i.exec(authorization)?.[1] ?? '', token)) return;
    reply.header('www-authenticate', 'Bearer');
    throw new Refusal(
      401,
      'this server needs its token',
      'Open the address that `cmbuild serve` printed, or send `Authorization: Bearer TOKEN`.',
    );
  });
}

function checkSource({ headers }: FastifyRequest, { address, names }: Access): void {
  const { host = '', origin } = headers;
  const name = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?$/i.exec(host)?.slice(1).join('').toLowerCase() ?? '';
  const isNamed = (each: string): boolean => names.some((allowed) => allowed.toLowerCase() === each);
  // Someone else's name can be made to point here. An address cannot.
  const isOwn =
    name === 'localhost' ||
    isLoopback(name) ||
    (!isLoopback(address) && (isIP(name) !== 0 || name === hostname().toLowerCase()));
  if (!isOwn && !isNamed(name))
    throw new Refusal(403, 'the Host header is no name of this server', 'Add a name with --allow-host.');
  const from = origin !== undefined && URL.canParse(origin) ? new URL(origin) : undefined;
  const isSameOrigin =
    origin === undefined || (from && (from.host === host.toLowerCase() || isNamed(from.hostname)));
  const isEmbedded =
    /-site$/.test(String(headers['sec-fetch-site'])) && headers['sec-fetch-dest'] !== 'document';
  if (!isSameOrigin || isEmbedded) throw new Refusal(403, 'the request comes from a page of another origin');
}

export function isLoopback(address: string): boolean {
  const loopback = new BlockList();
  loopback.addSubnet('127.0.0.0', 8);
  loopback.addAddress('::1', 'ipv6');
  return isIP(address) !== 0 && loopback.check(address, isIP(address) === 6 ? 'ipv6' : 'ipv4');
}

function sealed(text: string): string {
  return createHash('sha256').update(`cmbuild ${text}`).digest('hex');
}

function isSame(a: string, b: string): boolean {
  return timingSafeEqual(Buffer.from(sealed(a)), Buffer.from(sealed(b)));
}
