// Whether two ways of writing a remote cache mean the same one.

import { posix, resolve } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { realPathOf } from '../store/project.js';
import type { RemoteSettings } from './remote.js';

type Address = Pick<RemoteSettings, 'url' | 'base'>;

/** It errs towards yes: a login, a query, and `http` or `https` make no difference. */
export function isSameCache(a: Address, b: Address): boolean {
  return normalised(a) === normalised(b);
}

function normalised({ url, base }: Address): string {
  if (!/^\w+:\/\//.test(url) || !URL.canParse(url)) return realPathOf(resolve(base, url));
  const { protocol, hostname, port, pathname } = new URL(url);
  const path = posix.resolve('/', percentDecoded(pathname));
  if (protocol === 'file:') return realPathOf(path);
  const host = hostname
    .toLowerCase()
    .replace(/\.$/, '')
    .replace(/^(127(\.\d+){3}|\[::1\]|0\.0\.0\.0)$/, 'localhost');
  return `${protocol === 's3:' ? 's3' : 'http'}://${host}:${port}${path}`;
}
