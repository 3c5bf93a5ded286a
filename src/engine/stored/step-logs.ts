// Where steps' logs are while they run, and what is kept of a step that failed.

import {
  chmodSync,
  closeSync,
  existsSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { LIMITS } from '../../limits.js';
import type { Failure } from '../../pages/status-model.js';
import { digestOf } from '../../store/digest.js';
import { isReadable, makeFolder, namesIn, removeTree } from '../../store/disk/files.js';
import { processesIn } from '../../store/disk/process-locks.js';
import { statIfAny } from '../../store/disk/signature.js';
import type { Project } from '../../store/project.js';
import { type Address, addressText, holdsCredential, replaceAddresses } from '../../text/logins.js';
import { formatSize } from '../../text/units.js';

export class Logs {
  private failures: Set<string> | undefined;

  constructor(private readonly project: Project) {}

  /** Where a build writes the log of a step, in its scratch folder. */
  livePath(scratch: string, id: string): string {
    return `${scratch}/${liveName(id)}`;
  }

  /** The log of a step that a build is running now, or was when it was killed. */
  findLive(id: string): string | undefined {
    const running = `${this.project.builds}/running`;
    return namesIn(running)
      .map((owner) => this.livePath(`${running}/${owner}`, id))
      .find((path) => existsSync(path));
  }

  /** Holds `log`, and in `work` the files that the step had written. */
  failureFolder(id: string): string {
    return `${this.project.index}/failed/${nameFor(id)}`;
  }

  /** Gives the path of the kept log. */
  keepFailure(id: string, failure: Failure, log: Uint8Array, work: string): string {
    const folder = this.failureFolder(id);
    removeTree(folder);
    makeFolder(folder);
    this.kept().add(nameFor(id));
    if (existsSync(work)) {
      chmodSync(work, 0o700);
      renameSync(work, `${folder}/work`);
    }
    writeFileSync(`${folder}/log`, log);
    writeFileSync(`${folder}/failure.json`, JSON.stringify(failure));
    return `${folder}/log`;
  }

  /** How a step's last attempt failed, if it did. */
  failureOf(id: string): Failure | undefined {
    if (this.kept().size === 0 || !this.kept().has(nameFor(id))) return undefined;
    try {
      return JSON.parse(readFileSync(`${this.failureFolder(id)}/failure.json`, 'utf8'));
    } catch {
      // A build is writing it or removing it at this moment.
      return undefined;
    }
  }

  /** The file names of the logs that living builds are writing. */
  liveNames(): Set<string> {
    const { builds } = this.project;
    const names = processesIn(builds)
      .map((owner) => `${builds}/running/${owner}`)
      .filter(isReadable)
      .flatMap(namesIn);
    return new Set(names.filter((name) => name.endsWith('.log')));
  }

  /** `id` is asked for only if some step has a failure on record. */
  clearFailure(id: () => string): void {
    if (this.kept().size > 0 && this.kept().delete(nameFor(id()))) removeTree(this.failureFolder(id()));
  }

  private kept(): Set<string> {
    this.failures ??= new Set(namesIn(`${this.project.index}/failed`));
    return this.failures;
  }
}

export function liveName(id: string): string {
  return `${nameFor(id)}.log`;
}

function nameFor(id: string): string {
  return `${id.replace(/[^\w.=-]+/g, '_').slice(0, 60)}-${digestOf(id).slice(0, 10)}`;
}

/** The bytes of a file from `start`, and of those at most the last `most`. */
export function readTail(path: string, most: number, start = 0): Buffer {
  const size = statIfAny(path)?.size ?? 0;
  return readRange(path, Math.max(start, size - most), size);
}

/** A log as it is stored: without secrets, and without its middle if it is very long. */
export function readLog(path: string, hidden: () => readonly string[]): Buffer {
  const size = statIfAny(path)?.size ?? 0;
  const secrets = size > 0 ? hidden() : [];
  const half = LIMITS.storedLogBytes / 2;
  if (size <= 2 * half) return redact(readRange(path, 0, size), secrets);
  const head = readRange(path, 0, half);
  const tail = readRange(path, size - half, size);
  const gap = Buffer.from(`\n[${formatSize(size - 2 * half)} of this log left out]\n`);
  // Cutting at line breaks never leaves half of a secret unredacted.
  const ends = [head.subarray(0, head.lastIndexOf(10) + 1 || half), gap, tail.subarray(tail.indexOf(10) + 1)];
  return redact(Buffer.concat(ends), secrets);
}

export function redact(logged: Buffer, secrets: readonly string[]): Buffer {
  const hideLogin = (address: Address): string | undefined =>
    holdsCredential(address) ? addressText({ ...address, login: '***' }) : undefined;
  const bytes = logged.includes('://')
    ? Buffer.from(replaceAddresses(logged.toString('latin1'), hideLogin), 'latin1')
    : logged;
  const present = secrets
    .filter((secret) => secret !== '' && bytes.includes(secret))
    .sort((a, b) => b.length - a.length);
  if (present.length === 0) return bytes;
  const hide = (text: string, secret: string): string =>
    text.replaceAll(Buffer.from(secret).toString('latin1'), '***');
  return Buffer.from(present.reduce(hide, bytes.toString('latin1')), 'latin1');
}

function readRange(path: string, start: number, end: number): Buffer {
  if (end <= start) return Buffer.alloc(0);
  const bytes = Buffer.alloc(end - start);
  const fd = openSync(path, 'r');
  try {
    return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, start));
  } finally {
    closeSync(fd);
  }
}
