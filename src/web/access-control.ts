// Checks each request's token, Host and Origin. Even a server on loopback needs this, since a page from
// another website can reach it through the user's browser.

import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { BlockList, isIP } from 'node:net';
import { hostname } from 'node:os';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { usageError } from '../errors.js';
import { contentSecurityPolicy } from '../pages/assets.js';
import { HttpError } from './http-errors.js';

export interface Access {
  /** The address that the server listens on. */
  readonly address: string;
  /** More host names to accept, such as a proxy's. */
  readonly names: readonly string[];
  readonly token: string;
}

const SHORTEST_TOKEN = 16;
const HEADERS = {
  'content-security-policy': `${contentSecurityPolicy("'self'")}; frame-ancestors 'none'`,
  'x-content-type-options': 'nosniff',
  'cross-origin-resource-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-store',
};

/** Validates the user's token, or makes a random one if there is none. */
export function tokenFrom(chosen: string | undefined): string {
  if (chosen === undefined) return randomBytes(24).toString('hex');
  if (new RegExp(`^[!-~]{${SHORTEST_TOKEN},}$`).test(chosen)) return chosen;
  throw usageError(
    `CMBUILD_TOKEN needs ${SHORTEST_TOKEN} or more ASCII characters, and no space`,
    'Unset it, and the server makes one.',
  );
}

export function addAccessControl(app: FastifyInstance, access: Access): void {
  app.addHook('onRequest', async (request, reply) => {
    reply.headers(HEADERS);
    checkHostAndOrigin(request, access);
    const { token } = access;
    // Cookies are shared between the ports of a host.
    const cookie = `cmbuild-${request.socket.localPort}`;
    const offered = request.url.startsWith('/?')
      ? new URLSearchParams(request.url.slice(2)).get('token')
      : null;
    if (offered !== null && safeEqual(offered.replaceAll(' ', '+'), token)) {
      reply.header('set-cookie', `${cookie}=${sha256(token)}; HttpOnly; SameSite=Lax`);
      // This takes the token out of the address before any page is loaded, so no Referer has it.
      return reply.redirect('./');
    }
    const { authorization = '', cookie: cookies = '' } = request.headers;
    const hasCookie = cookies.split(';').some((each) => safeEqual(each.trim(), `${cookie}=${sha256(token)}`));
    if (hasCookie || safeEqual(/^Bearer +(\S+)$/i.exec(authorization)?.[1] ?? '', token)) return;
    reply.header('www-authenticate', 'Bearer');
    throw new HttpError(
      401,
      'this server needs its token',
      'Open the address that `cmbuild serve` printed, or send `Authorization: Bearer TOKEN`.',
    );
  });
}

function checkHostAndOrigin({ headers }: FastifyRequest, { address, names }: Access): void {
  const { host = '', origin } = headers;
  const name = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?$/i.exec(host)?.slice(1).join('').toLowerCase() ?? '';
  const isNamed = (each: string): boolean => names.some((allowed) => allowed.toLowerCase() === each);
  // DNS rebinding can point an attacker's host name at this server. It does not work for an IP address.
  const isOwn =
    name === 'localhost' ||
    isLoopback(name) ||
    (!isLoopback(address) && (isIP(name) !== 0 || name === hostname().toLowerCase()));
  if (!isOwn && !isNamed(name))
    throw new HttpError(
      403,
      'this server does not accept the host name in the request',
      'Add a name with --allow-host.',
    );
  const from = origin !== undefined && URL.canParse(origin) ? new URL(origin) : undefined;
  const isSameOrigin =
    origin === undefined || (from && (from.host === host.toLowerCase() || isNamed(from.hostname)));
  const isEmbedded =
    /-site$/.test(String(headers['sec-fetch-site'])) && headers['sec-fetch-dest'] !== 'document';
  if (!isSameOrigin || isEmbedded)
    throw new HttpError(403, 'the request comes from a page of another origin');
}

export function isLoopback(address: string): boolean {
  const loopback = new BlockList();
  loopback.addSubnet('127.0.0.0', 8);
  loopback.addAddress('::1', 'ipv6');
  return isIP(address) !== 0 && loopback.check(address, isIP(address) === 6 ? 'ipv6' : 'ipv4');
}

function sha256(text: string): string {
  return createHash('sha256').update(`cmbuild ${text}`).digest('hex');
}

function safeEqual(a: string, b: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(a)), Buffer.from(sha256(b)));
}
