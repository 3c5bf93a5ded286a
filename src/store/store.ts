// The store: plain files named by content or by key, which any number of builds may share.
// docs/architecture.md describes its layout.

import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { errorCode, Fault, isFault, messageOf } from '../errors.js';
import { digestOf } from './digest.js';
import { inFolder, makeFolder, namesIn, readIfAny, removeFile, writeAtomically } from './disk/files.js';
import { ProcessLocks } from './disk/process-locks.js';

export const STORE_FORMAT = 1;

export type Section = 'blobs' | 'results' | 'answers' | 'calls';

export class Store {
  /** Tells this store from another, or from one that was deleted and begun again. */
  readonly id: string;
  readonly markerPath: string;
  private ownLocks: ProcessLocks | undefined;
  private refusal: string | undefined = 'this command only reads it';

  /** With `write`, makes the store if need be. One that cannot be written can still be read. */
  constructor(
    readonly folder: string,
    write: boolean,
  ) {
    this.markerPath = `${folder}/store.json`;
    let id = this.readMarker();
    try {
      if (write) {
        if (makeFolder(folder)) writeFileSync(`${folder}/.gitignore`, '*\n');
        this.ownLocks = new ProcessLocks(folder);
        id ??= this.writeMarker();
        this.refusal = undefined;
      }
    } catch (error) {
      if (!isFault(error)) throw error;
      this.refusal = messageOf(error);
    }
    this.id = id ?? 'none';
  }

  get writable(): boolean {
    return this.refusal === undefined;
  }

  /** This process's locks and scratch folder in the store. Throws if the store cannot be written. */
  get locks(): ProcessLocks {
    if (this.ownLocks && this.writable) return this.ownLocks;
    throw new Fault(`cannot write to the store at ${this.folder}: ${this.refusal}`);
  }

  pathOf(section: Section, name: string): string {
    return `${this.folder}/${section}/${name.slice(0, 2)}/${name}${section === 'blobs' ? '' : '.json'}`;
  }

  *names(section: Section): Iterable<string> {
    for (const prefix of namesIn(`${this.folder}/${section}`)) {
      for (const file of namesIn(`${this.folder}/${section}/${prefix}`)) {
        const name = /^([0-9a-f]{64})(\.json)?$/.exec(file)?.[1];
        if (name) yield name;
      }
    }
  }

  /** A record as it was written, or undefined if it is absent or damaged. */
  readRecord(section: Section, name: string): unknown {
    const path = this.pathOf(section, name);
    return existsSync(path) ? readRecordFile(path, name) : undefined;
  }

  writeRecord(section: Section, name: string, record: unknown): void {
    writeRecordFile(this.pathOf(section, name), name, record, this.locks.temporaryPath());
  }

  /** Marks a path as used now, which keeps it from `cache gc`. False if it is not there. */
  touch(path: string): boolean {
    try {
      const now = new Date();
      utimesSync(path, now, now);
      return true;
    } catch (error) {
      return errorCode(error) !== 'ENOENT' && existsSync(path);
    }
  }

  close(): void {
    this.ownLocks?.close();
  }

  private readMarker(): string | undefined {
    const text = readIfAny(this.markerPath)?.toString() ?? '';
    const format = Number(/"format": ?(\d+)/.exec(text)?.[1] ?? STORE_FORMAT);
    if (format > STORE_FORMAT) {
      throw new Fault(
        `the store at ${this.folder} has format ${format}, and this cmbuild reads format ` +
          `${STORE_FORMAT}. Upgrade cmbuild, or choose another store with --cache-dir`,
      );
    }
    return /"id": ?"([0-9a-f]{8})"/.exec(text)?.[1];
  }

  private writeMarker(): string {
    const id = randomBytes(4).toString('hex');
    const temporary = this.ownLocks?.temporaryPath() ?? '';
    writeFileSync(temporary, `${JSON.stringify({ format: STORE_FORMAT, id })}\n`);
    try {
      linkSync(temporary, this.markerPath);
    } catch {
      // Another build may have just begun the store; otherwise the marker is damaged.
      const theirs = this.readMarker();
      if (theirs !== undefined) return theirs;
      inFolder(this.markerPath, () => renameSync(temporary, this.markerPath));
    }
    removeFile(temporary);
    return id;
  }
}

export function writeRecordFile(path: string, name: string, record: unknown, temporary: string): void {
  writeAtomically(path, withChecksum(name, JSON.stringify(record)), temporary);
}

/** Undefined if the file is absent or damaged, or was written under another name. */
export function readRecordFile(path: string, name: string): unknown {
  const text = readIfAny(path)?.toString();
  return text === undefined ? undefined : readChecksummed(name, text);
}

/** Valid JSON whose checksum covers the record's name too, so a misplaced file is not believed. */
export function withChecksum(name: string, body: string): string {
  return `{"format":${STORE_FORMAT},"checksum":"${digestOf(name + body)}","record":${body}}\n`;
}

/** The record in a text that `withChecksum` made, or undefined if it is damaged. */
export function readChecksummed(name: string, text: string): unknown {
  const body = text.slice(withChecksum(name, '').length - 2, -2);
  return text === withChecksum(name, body) ? JSON.parse(body) : undefined;
}
