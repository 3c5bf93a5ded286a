// The view of this machine that packs get.

import {
  accessSync,
  constants,
  type Dirent,
  readdirSync,
  readFileSync,
  realpathSync,
  type Stats,
  statSync,
} from 'node:fs';
import { delimiter } from 'node:path';
import type { FileInfo } from '../api/files.js';
import type { CommandHost, Host } from '../api/host.js';
import { bytewise } from '../text/order.js';

const CERTIFICATE_VARIABLES = ['SSL_CERT_FILE', 'PIP_CERT', 'REQUESTS_CA_BUNDLE'];

export const host: Host = {
  variable: (name) => process.env[name],
  which: (program) =>
    (process.env.PATH ?? '')
      .split(delimiter)
      .filter((folder) => folder.startsWith('/'))
      .map((folder) => `${folder}/${program}`)
      .find(isProgram),
  certificateFiles: () =>
    [...new Set(CERTIFICATE_VARIABLES.flatMap((name) => process.env[name] || []))].filter(stat),
  stat,
  list: (folder, kind) =>
    readdirSync(folder, { withFileTypes: true })
      .filter((entry) => kind === undefined || kindOf(entry) === kind)
      .map(({ name }) => name)
      .sort(bytewise),
  read: (path) => readFileSync(path),
  realPath: (path) => realpathSync(path),
};

export const commandHost: CommandHost = {
  ...host,
  async output([program, ...args], { cwd, env, timeout } = {}) {
    const { execa } = await import('execa');
    const { failed, stdout } = await execa(program, args, {
      cwd,
      env,
      timeout: timeout && timeout * 1000,
      stdin: 'ignore',
      reject: false,
    });
    return failed ? undefined : stdout;
  },
};

export function fileInfo(stats: Stats): FileInfo {
  return {
    kind: kindOf(stats),
    size: stats.size,
    executable: (stats.mode & 0o100) !== 0,
    signature: `${stats.ino} ${stats.size} ${stats.mtimeMs}`,
  };
}

function kindOf(entry: Stats | Dirent): FileInfo['kind'] {
  if (entry.isFile()) return 'file';
  if (entry.isDirectory()) return 'folder';
  return entry.isSymbolicLink() ? 'link' : 'special';
}

function stat(path: string): FileInfo | undefined {
  try {
    return fileInfo(statSync(path));
  } catch {
    return undefined;
  }
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
