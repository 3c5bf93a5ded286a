// Which user is at the other end of a connection on loopback.

import { existsSync, readFileSync } from 'node:fs';
import type { Socket } from 'node:net';

const TABLES = ['/proc/net/tcp', '/proc/net/tcp6'];
const ESTABLISHED = '01';
/** The kernel can skip a line while other connections come and go. */
const READINGS = 3;

/**
 * The gateway's address can be read from a process's arguments, so on Linux the user is checked too. Root is let in,
 * as a Docker build runs as root. Other systems do not say who it is.
 */
export function isOwnUser({ remotePort = 0, localPort = 0 }: Socket): boolean {
  const tables = TABLES.filter((path) => existsSync(path));
  if (tables.length === 0) return process.platform !== 'linux';
  const end = (port: number): string => `\\w*0100007F:${port.toString(16).toUpperCase().padStart(4, '0')}`;
  const line = new RegExp(`: ${end(remotePort)} ${end(localPort)} ${ESTABLISHED} \\S+ \\S+ \\S+ +(\\d+) `);
  for (let reading = 0; reading < READINGS; reading++) {
    for (const path of tables) {
      const user = line.exec(readFileSync(path, 'latin1'))?.[1];
      if (user !== undefined) return Number(user) === process.getuid?.() || user === '0';
    }
  }
  return false;
}
