// A rule's file operations on a cluster, each of which goes through the step's journal.

import { createReadStream, readFileSync, statSync } from 'node:fs';
import { type Readable, Writable } from 'node:stream';
import type { FileInfo, Files } from '../../../api/files.js';
import { fileInfo } from '../../../runtime/host.js';
import { digestOf } from '../../../store/digest.js';
import { statIfAny } from '../../../store/disk/signature.js';
import type { ActionJournal } from './action-journal.js';

/** The journal holds the content of a file up to this size. A larger one has to be unchanged when it is read again. */
const RECORDED_BYTES = 1024 * 1024;

export class RecordedFiles implements Files {
  constructor(
    private readonly files: Files,
    private readonly journal: ActionJournal,
  ) {}

  stat(path: string): FileInfo | undefined {
    return this.journal.read(['stat', path], () => this.files.stat(path));
  }

  list(folder: string): string[] {
    return this.journal.read(['list', folder], () => this.files.list(folder));
  }

  read(path: string): Buffer {
    const small = this.journal.read(['read', path], () => {
      const real = this.files.realPath(path);
      return statSync(real).size <= RECORDED_BYTES ? readFileSync(real) : undefined;
    });
    return small ?? readFileSync(this.realPath(path));
  }

  readStream(path: string): Readable {
    return createReadStream(this.realPath(path));
  }

  realPath(path: string): string {
    const signatureOf = (real: string): string | undefined => {
      const stats = statIfAny(real);
      return stats && fileInfo(stats).signature;
    };
    const { isReplaying } = this.journal;
    const { real, signature } = this.journal.read(['realPath', path], () => {
      const real = this.files.realPath(path);
      return { real, signature: signatureOf(real) };
    });
    return isReplaying && signatureOf(real) !== signature ? this.journal.diverge() : real;
  }

  readLink(path: string): string {
    return this.journal.read(['readLink', path], () => this.files.readLink(path));
  }

  write(path: string, data: string | Uint8Array, options?: { readonly executable?: boolean }): void {
    this.journal.change(['write', path, digestOf(data), options], () =>
      this.files.write(path, data, options),
    );
  }

  writeStream(path: string): Writable {
    const action = this.journal.begin(['writeStream', path]);
    if (action?.isReplayed) return new Writable({ write: (_bytes, _encoding, done) => done() });
    const stream = this.files.writeStream(path);
    return action ? stream.once('finish', () => this.journal.end(action, undefined)) : stream;
  }

  makeFolder(path: string): void {
    this.journal.change(['makeFolder', path], () => this.files.makeFolder(path));
  }

  move(from: string, to: string): void {
    this.journal.change(['move', from, to], () => this.files.move(from, to));
  }

  copy(from: string, to: string): void {
    this.journal.change(['copy', from, to], () => this.files.copy(from, to));
  }

  link(from: string, to: string): void {
    this.journal.change(['link', from, to], () => this.files.link(from, to));
  }

  symlink(target: string, path: string): void {
    this.journal.change(['symlink', target, path], () => this.files.symlink(target, path));
  }

  remove(path: string): void {
    this.journal.change(['remove', path], () => this.files.remove(path));
  }
}
