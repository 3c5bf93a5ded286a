// Which proxy a request goes through, by the variables that curl, pip and the AWS tools read.

import { BlockList, isIP } from 'node:net';

const LOOPBACK = /^((.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|::1?|::ffff:7f[\da-f]{2}:[\da-f]+)$/;

/** Undefined for a direct connection. The address may hold a login. */
export function proxyFor({ protocol, hostname, port }: URL): string | undefined {
  const host = hostname.replace(/^\[|[\].]$/g, '');
  const isSecure = protocol === 'https:';
  const address = (isSecure && variable('https_proxy')) || variable('http_proxy');
  const isListed = (entry: string): boolean => matches(entry, host, port || (isSecure ? '443' : '80'));
  if (
    !address ||
    LOOPBACK.test(host) ||
    variable('no_proxy')
      .toLowerCase()
      .split(/[\s,]+/)
      .some(isListed)
  )
    return undefined;
  // As for curl and pip, the scheme may be left out.
  return address.includes('://') ? address : `http://${address}`;
}

function variable(name: string): string {
  return process.env[name] || process.env[name.toUpperCase()] || '';
}

/** An entry of NO_PROXY is `*`, a range of addresses, or a host with its subdomains and perhaps a port. */
function matches(entry: string, host: string, port: string): boolean {
  if (entry === '*' || entry === host) return true;
  const [, network = '', bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  const version = isIP(network);
  if (version) {
    if (version !== isIP(host) || Number(bits) > (version === 4 ? 32 : 128)) return false;
    const [range, family] = [new BlockList(), version === 4 ? 'ipv4' : 'ipv6'] as const;
    range.addSubnet(network, Number(bits), family);
    return range.check(host, family);
  }
  const [, name, onlyPort = port] = /^\*?\.?\[?(.+?)[\].]?(?::(\d+))?$/.exec(entry) ?? [];
  return onlyPort === port && name !== undefined && (host === name || host.endsWith(`.${name}`));
}
