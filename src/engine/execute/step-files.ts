// A rule's file operations, which stay inside the step's folder whatever links a command has left there.

import {
  copyFileSync,
  createReadStream,
  createWriteStream,
  existsSync,
  linkSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import type { FileInfo, Files } from '../../api/files.js';
import { fileInfo } from '../../runtime/host.js';
import { makeFolder, removeFile, removeTree } from '../../store/disk/files.js';
import { statIfAny } from '../../store/disk/signature.js';
import { bytewise } from '../../text/order.js';

export class StepFiles implements Files {
  private readonly allowed: Set<string>;

  constructor(private readonly folder: string) {
    this.allowed = new Set([resolve(folder)]);
  }

  /** Lets the body also use a folder that cmbuild has made for it. */
  allow(folder: string): void {
    this.allowed.add(resolve(folder));
  }

  stat(path: string): FileInfo | undefined {
    const stats = statIfAny(this.locate(path), lstatSync);
    return stats && fileInfo(stats);
  }

  list(folder: string): string[] {
    return readdirSync(this.locate(folder, 'follow')).sort(bytewise);
  }

  read(path: string): Buffer {
    return readFileSync(this.realPath(path));
  }

  readStream(path: string): Readable {
    return createReadStream(this.realPath(path));
  }

  realPath(path: string): string {
    const real = realpathSync.native(this.locate(path, 'follow'));
    // Reading a pipe would wait for ever.
    if (!lstatSync(real).isFile()) throw new Error(`${path} is not a regular file`);
    return real;
  }

  readLink(path: string): string {
    return readlinkSync(this.locate(path));
  }

  write(path: string, data: string | Uint8Array, { executable = false } = {}): void {
    writeFileSync(this.freePath(path), data, { mode: executable ? 0o777 : 0o666 });
  }

  writeStream(path: string): Writable {
    const full = this.freePath(path);
    return createWriteStream(full, { fd: openSync(full, 'wx') });
  }

  makeFolder(path: string): void {
    makeFolder(this.locate(path, 'follow'));
  }

  move(from: string, to: string): void {
    const [source, target] = [this.locate(from), this.locate(to)];
    makeFolder(dirname(target));
    renameSync(source, target);
  }

  copy(from: string, to: string): void {
    const source = this.realPath(from);
    copyFileSync(source, this.freePath(to, source));
  }

  link(from: string, to: string): void {
    const source = this.realPath(from);
    const target = this.freePath(to, source);
    try {
      linkSync(source, target);
    } catch {
      copyFileSync(source, target);
    }
  }

  symlink(target: string, path: string): void {
    symlinkSync(target, this.freePath(path));
  }

  remove(path: string): void {
    const full = this.locate(path);
    if (statIfAny(full, lstatSync)?.isDirectory()) removeTree(full);
    else removeFile(full);
  }

  /** The absolute path, with its folder made and nothing at it. `source` is a file that must not be removed. */
  freePath(path: string, source?: string): string {
    const full = this.locate(path);
    if (!existsSync(dirname(full))) makeFolder(dirname(full));
    if (source !== undefined && existsSync(full) && realpathSync.native(full) === source)
      throw new Error(`cannot copy ${path} onto itself`);
    removeFile(full);
    return full;
  }

  /** The absolute path. With `follow`, a link at the path itself must also lead to an allowed place. */
  private locate(path: string, follow?: 'follow'): string {
    const full = resolve(this.folder, path);
    const root = [...this.allowed].find((each) => isWithin(full, each));
    if (root !== undefined) {
      let existing = follow || full === root ? full : dirname(full);
      while (existing !== root && !existsSync(existing)) existing = dirname(existing);
      if (existing === root || isWithin(realpathSync.native(existing), realpathSync.native(root)))
        return full;
    }
    throw new Error(`the path ${path} leaves the step's folder`);
  }
}

function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}
