// A remote cache for one build. A failure gives one warning, and is then treated as a cache miss.

import { setMaxListeners } from 'node:events';
import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { errorCode, messageOf, usageError } from '../errors.js';
import { withRetries } from '../http/retry.js';
import { LIMITS } from '../limits.js';
import { limitConcurrency } from '../runtime/concurrency.js';
import { timerDelay } from '../runtime/supervise.js';
import { putStream, readBlob, writeBlob } from '../store/blobs.js';
import { type Copy, digestFile, digestOf, isFolderEntry, SMALL_FILE } from '../store/digest.js';
import { statIfAny } from '../store/disk/signature.js';
import type { Result } from '../store/results.js';
import type { Store } from '../store/store.js';
import { formatDuration } from '../text/units.js';
import { type Backend, CorruptEntry, PermanentError, readAll, TRANSFERS } from './backend.js';
import { LEAST_BYTES_IN_RANGES, RangeReader } from './ranges.js';
import { readRecordText, recordText } from './result-record.js';

export interface RemoteSettings {
  readonly url: string;
  /** The folder that a relative path starts from. */
  readonly base: string;
  readonly readOnly: boolean;
  /** How long a transfer may stall. */
  readonly seconds: number;
  readonly token?: string | undefined;
  /** Set if the user has not allowed their credential to go to this host: a message on how to allow it. */
  readonly withheld?: string | undefined;
}

export interface DownloadOptions {
  readonly mayBeAbsent?: boolean;
  /** The blob has just the size that is given. */
  readonly isExact?: boolean;
  /** A second file to write the bytes to. */
  readonly copy?: Copy | undefined;
}

/** Reports how many more bytes were transferred, which holds off the timeout. */
type Progress = (bytes: number) => void;

const RETRIES = 2;
/** How many bytes of a result's blobs may travel in its record, and how many such bytes are held in memory. */
const IN_RECORDS = { each: 4096, held: 32 * 1024 * 1024 };
/** A transfer slower than this counts as stalled. */
const LEAST_BYTES_PER_SECOND = 16 * 1024;

export class Remote {
  /** For messages: without credentials. */
  readonly name: string;
  /** Why it is no longer read, and why it is no longer written. */
  readonly failures: { reading?: string; writing?: string } = {};
  private readonly open: () => Promise<Backend>;
  private backend: Promise<Backend> | undefined;
  private readonly limits = {
    reading: limitConcurrency(TRANSFERS),
    writing: limitConcurrency(TRANSFERS / 2),
  };
  private readonly sent = new Map<string, Promise<boolean>>();
  /** The blobs that came with records, by digest, until they are stored. */
  private readonly carried = new Map<string, Buffer>();
  private carriedBytes = 0;
  private readonly ranges = new RangeReader();
  private readonly damaged = new Set<string>();
  private readonly warned = new Set<string>();

  constructor(
    readonly settings: RemoteSettings,
    private readonly notify: (message: string) => void,
    private readonly signal: AbortSignal,
  ) {
    setMaxListeners(0, signal);
    const { url, base, readOnly, token, withheld } = settings;
    const scheme = /^(\w[\w+]*):\/\//.exec(url)?.[1];
    this.name = url.replace(/\/\/.*@/, '//').replace(/\?.*/, '');
    if (scheme !== undefined && !(/^(file|https?|s3)$/.test(scheme) && URL.canParse(url)))
      throw usageError(
        `${this.name} is not a remote cache`,
        'Give a folder, an http:// or https:// address, or s3://BUCKET/PREFIX.',
      );
    this.open = async () => {
      if (scheme === 's3') {
        const { s3Backend } = await import('./s3.js');
        const backend = s3Backend(new URL(url), !withheld, (text) => withheld || this.warn('denied', text));
        return withheld ? this.withoutLogin(backend, withheld) : backend;
      }
      if (scheme?.startsWith('http')) {
        const backend = (await import('./http.js')).httpBackend(new URL(url), token);
        return withheld && !backend.logsIn ? this.withoutLogin(backend, withheld) : backend;
      }
      return (await import('./folder.js')).folderBackend(
        scheme ? fileURLToPath(url) : resolve(base, url),
        readOnly,
      );
    };
  }

  result(key: string): Promise<Result | undefined> {
    return this.transfer('reading', key, async (backend, signal) => {
      const text = await backend.getResult(key, signal);
      const result = text === undefined ? undefined : readRecordText(key, text, (bytes) => this.hold(bytes));
      if (text !== undefined && !result) throw new CorruptEntry();
      return result;
    });
  }

  /** Puts a blob in the store. `size` is the most that it may have. */
  async download(
    store: Store,
    digest: string,
    size: number,
    options: DownloadOptions = {},
  ): Promise<boolean> {
    const carried = this.carried.get(digest);
    if (carried) {
      this.carried.delete(digest);
      this.carriedBytes -= carried.length;
      writeBlob(store, digest, carried);
      return true;
    }
    const keep = (chunks: AsyncIterable<Buffer>): Promise<boolean> =>
      putStream(store, digest, size, chunks, options.copy);
    return (await this.receive(digest, keep, options.mayBeAbsent, options.isExact ? size : 0)) ?? false;
  }

  /** For a dry run, which writes nothing. */
  read(digest: string, size: number): Promise<Buffer | undefined> {
    return this.receive(digest, async (chunks) => {
      const bytes = await readAll(chunks, Math.min(size, LIMITS.tableBytes));
      return digestOf(bytes) === digest && bytes;
    });
  }

  /** The files go first, so that no reader finds a result without them. */
  async upload(store: Store, key: string, result: Result, withReplies = false): Promise<boolean> {
    const digests = result.files.flatMap((file) => (isFolderEntry(file) ? [] : file.digest));
    const others = [result.log ?? [], (withReplies && result.replies?.digest) || []]
      .flat()
      .filter((digest) => statIfAny(store.pathOf('blobs', digest)));
    const sent = await Promise.all([...digests, ...others].map((digest) => this.sendBlob(store, digest)));
    if (sent.includes(false)) return false;
    const put = async (backend: Backend, signal: AbortSignal): Promise<boolean> => {
      await backend.putResult(key, recordText(key, result, smallBlobsOf(store, result)), result, signal);
      return true;
    };
    return (await this.transfer('writing', key, put)) ?? false;
  }

  async close(): Promise<void> {
    (await this.backend?.catch(() => undefined))?.close?.();
  }

  /** The cache may be public, so it is still read. A host that is not trusted with the credential gets no uploads. */
  private withoutLogin(backend: Backend, withheld: string): Backend {
    this.warn('withheld', `is read without a login, and nothing is uploaded. ${withheld}`);
    const refuse = (): Promise<never> => Promise.reject(new PermanentError('its credential is withheld'));
    return { ...backend, hasBlob: refuse, putBlob: refuse, putResult: refuse };
  }

  private hold(bytes: Buffer): void {
    const digest = digestOf(bytes);
    if (this.carried.has(digest) || this.carriedBytes + bytes.length > IN_RECORDS.held) return;
    this.carried.set(digest, bytes);
    this.carriedBytes += bytes.length;
  }

  private receive<T>(
    digest: string,
    keep: (chunks: AsyncIterable<Buffer>) => Promise<T | false>,
    mayBeAbsent = false,
    size = 0,
  ): Promise<T | undefined> {
    return this.transfer('reading', digest, async (backend, signal, progress) => {
      if (backend.getRange && size >= LEAST_BYTES_IN_RANGES) {
        const kept = await keep(this.ranges.read(backend.getRange, digest, size, signal, progress));
        if (!kept) throw new CorruptEntry();
        return kept;
      }
      const stream = await backend.getBlob(digest, signal);
      if (!stream && mayBeAbsent) return undefined;
      signal.addEventListener('abort', () => stream?.destroy());
      const kept = stream && (await keep(withProgress(stream, progress)).finally(() => stream.destroy()));
      if (!kept) throw new CorruptEntry();
      return kept;
    });
  }

  private sendBlob(store: Store, digest: string): Promise<boolean> {
    const send = async (): Promise<boolean> => {
      const path = store.pathOf('blobs', digest);
      const size = statIfAny(path)?.size;
      if (size === undefined) return false;
      const has =
        !this.damaged.has(digest) &&
        (await this.transfer('writing', digest, (backend, signal) => backend.hasBlob(digest, size, signal)));
      if (has !== false) return has ?? false;
      // A file that is damaged in the local store must not be uploaded.
      if ((await digestFile(path, undefined, this.signal)).digest !== digest) return false;
      const done = await this.transfer(
        'writing',
        digest,
        async (backend, signal, progress) => {
          const small = size > SMALL_FILE ? undefined : readBlob(store, digest);
          const content =
            small ??
            Readable.from(withProgress(createReadStream(path, { signal }), progress), { objectMode: false });
          await backend.putBlob(digest, size, content, signal);
          return true;
        },
        size,
      );
      return done ?? false;
    };
    const sending = this.sent.get(digest) ?? send().catch(() => false);
    this.sent.set(digest, sending);
    return sending;
  }

  /** Undefined if it fails. `buffered` bytes may be sent without a report of progress, so they add to the timeout. */
  private transfer<T>(
    direction: 'reading' | 'writing',
    name: string,
    work: (backend: Backend, signal: AbortSignal, progress: Progress) => Promise<T>,
    buffered = 0,
  ): Promise<T | undefined> {
    const once = async (): Promise<T | undefined> => {
      if (this.failures.reading || this.failures[direction]) return undefined;
      this.backend ??= this.open();
      const backend = await this.backend;
      return this.withStallTimeout((signal, progress) => work(backend, signal, progress), buffered);
    };
    const isDiskFull = (error: unknown): boolean =>
      direction === 'reading' && /^(ENOSPC|EDQUOT)$/.test(errorCode(error) ?? '');
    const shouldRetry = (error: Error): boolean =>
      !(error instanceof PermanentError || error instanceof CorruptEntry || isDiskFull(error));
    return this.limits[direction].run(async () => {
      try {
        return await withRetries(once, { retries: RETRIES, signal: this.signal, shouldRetry });
      } catch (error) {
        this.signal.throwIfAborted();
        if (isDiskFull(error)) throw error;
        if (error instanceof CorruptEntry) {
          this.damaged.add(name);
          this.warn(
            'corrupt',
            'holds a result that is damaged or has lost a file. Such results are built here',
          );
        } else this.giveUp(direction, messageOf(error) || String(errorCode(error)));
        return undefined;
      }
    });
  }

  private async withStallTimeout<T>(
    work: (signal: AbortSignal, progress: Progress) => Promise<T>,
    buffered: number,
  ): Promise<T> {
    const seconds =
      this.settings.seconds + Math.min(buffered, 64 * SMALL_FILE) / (8 * LEAST_BYTES_PER_SECOND);
    const aborter = new AbortController();
    const interrupt = (): void => aborter.abort(this.signal.reason);
    const stall = (): void =>
      aborter.abort(
        new PermanentError(`it was silent or too slow for ${formatDuration(Math.ceil(seconds))}`),
      );
    const timer = setTimeout(stall, timerDelay(seconds));
    let passed = 0;
    const progress: Progress = (bytes) => {
      passed += bytes;
      if (passed < seconds * LEAST_BYTES_PER_SECOND) return;
      passed = 0;
      timer.refresh();
    };
    this.signal.addEventListener('abort', interrupt);
    try {
      return await new Promise<T>((resolve, reject) => {
        aborter.signal.addEventListener('abort', () => reject(aborter.signal.reason));
        work(aborter.signal, progress).then(resolve, reject);
      });
    } finally {
      clearTimeout(timer);
      this.signal.removeEventListener('abort', interrupt);
    }
  }

  private giveUp(direction: 'reading' | 'writing', why: string): void {
    this.failures[direction] ??= why;
    const consequence =
      direction === 'reading' ? 'This build goes on without it' : 'This build uploads no more';
    if (!this.warned.has('reading'))
      this.warn(
        direction,
        `cannot be ${direction === 'reading' ? 'used' : 'written'}: ${why}. ${consequence}, and \`cmbuild cache push\` uploads its results later`,
      );
  }

  private warn(kind: string, text: string): void {
    if (this.warned.has(kind)) return;
    this.warned.add(kind);
    this.notify(`warning: the remote cache ${this.name} ${text}`);
  }
}

/** Its files and log, if together they are small enough to travel in its record. */
function smallBlobsOf(store: Store, { files, log }: Result): Buffer[] {
  const logBytes = log === undefined ? 0 : (statIfAny(store.pathOf('blobs', log))?.size ?? 0);
  if (files.reduce((sum, { size }) => sum + size, logBytes) > IN_RECORDS.each) return [];
  const digests = new Set([...files.map(({ digest }) => digest), log ?? '']);
  return [...digests].flatMap((digest) => (digest && readBlob(store, digest)) || []);
}

async function* withProgress(chunks: AsyncIterable<Buffer>, progress: Progress): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) {
    progress(chunk.length);
    yield chunk;
  }
}
