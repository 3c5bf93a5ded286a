// A remote cache for one build. Whatever goes wrong with it gives one warning, and then it is as if
// the remote lacked what was asked for.

import { setMaxListeners } from 'node:events';
import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { errorCode, messageOf, usageError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { limitConcurrency } from '../runtime/concurrency.js';
import { timerDelay } from '../runtime/supervise.js';
import { putStream, readBlob } from '../store/blobs.js';
import { digestFile, digestOf, isFolderEntry, SMALL_FILE } from '../store/digest.js';
import { statIfAny } from '../store/disk/signature.js';
import type { Result } from '../store/results.js';
import type { Store } from '../store/store.js';
import { formatDuration } from '../text/units.js';
import { type Backend, Corrupt, Refusal, readAll, TRANSFERS } from './backend.js';
import { readRecordText, recordText } from './result-record.js';

export interface RemoteSettings {
  readonly url: string;
  /** The folder that a path starts from. */
  readonly base: string;
  readonly readOnly: boolean;
  /** How long it may stay silent. */
  readonly seconds: number;
  readonly token?: string | undefined;
  /** Set if the user's credential for it is not meant for its host. It says how to allow that. */
  readonly withheld?: string | undefined;
}

/** Tells the clock that so many more bytes have passed. */
type Progress = (bytes: number) => void;

const TRIES = 3;
/** A transfer slower than this has stalled, though it is never quite silent. */
const LEAST_BYTES_PER_SECOND = 16 * 1024;

export class Remote {
  /** For messages: without credentials. */
  readonly name: string;
  /** Why it is no longer read, and why it is no longer written. */
  readonly failures: { reading?: string; writing?: string } = {};
  private readonly open: () => Promise<Backend>;
  private backend: Promise<Backend> | undefined;
  private readonly slots = { reading: limitConcurrency(TRANSFERS), writing: limitConcurrency(TRANSFERS / 2) };
  private readonly sent = new Map<string, Promise<boolean>>();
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
    return this.attempt('reading', key, async (backend, signal) => {
      const text = await backend.getResult(key, signal);
      const result = text === undefined ? undefined : readRecordText(key, text);
      if (text !== undefined && !result) throw new Corrupt();
      return result;
    });
  }

  /** Puts a blob in the store. `size` is the most that it may have. */
  async download(store: Store, digest: string, size: number): Promise<boolean> {
    return (await this.receive(digest, (chunks) => putStream(store, digest, size, chunks))) ?? false;
  }

  /** For a dry run, which writes nothing. */
  read(digest: string, size: number): Promise<Buffer | undefined> {
    return this.receive(digest, async (chunks) => {
      const bytes = await readAll(chunks, Math.min(size, LIMITS.tableBytes));
      return digestOf(bytes) === digest && bytes;
    });
  }

  /** The files go first, so that no reader finds a result without them. */
  async upload(store: Store, key: string, result: Result): Promise<boolean> {
    const digests = result.files.flatMap((file) => (isFolderEntry(file) ? [] : file.digest));
    const log = result.log && statIfAny(store.pathOf('blobs', result.log)) ? [result.log] : [];
    const sent = await Promise.all([...digests, ...log].map((digest) => this.sendBlob(store, digest)));
    if (sent.includes(false)) return false;
    const put = (backend: Backend, signal: AbortSignal): Promise<boolean> =>
      backend.putResult(key, recordText(key, result), result, signal).then(() => true);
    return (await this.attempt('writing', key, put)) ?? false;
  }

  async close(): Promise<void> {
    (await this.backend?.catch(() => undefined))?.close?.();
  }

  /** It may be open to all. A host that is not trusted with the credential gets no results either. */
  private withoutLogin(backend: Backend, withheld: string): Backend {
    this.warn('withheld', `is read without a login, and nothing is uploaded. ${withheld}`);
    const refuse = (): Promise<never> => Promise.reject(new Refusal('its credential is withheld'));
    return { ...backend, hasBlob: refuse, putBlob: refuse, putResult: refuse };
  }

  private receive<T>(
    digest: string,
    keep: (chunks: AsyncIterable<Buffer>) => Promise<T | false>,
  ): Promise<T | undefined> {
    return this.attempt('reading', digest, async (backend, signal, progress) => {
      const stream = await backend.getBlob(digest, signal);
      signal.addEventListener('abort', () => stream?.destroy());
      const kept = stream && (await keep(counted(stream, progress)).finally(() => stream.destroy()));
      if (!kept) throw new Corrupt();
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
        (await this.attempt('writing', digest, (backend, signal) => backend.hasBlob(digest, size, signal)));
      if (has !== false) return has ?? false;
      // What is damaged here must not spread.
      if ((await digestFile(path, undefined, this.signal)).digest !== digest) return false;
      const done = await this.attempt(
        'writing',
        digest,
        async (backend, signal, progress) => {
          const small = size > SMALL_FILE ? undefined : readBlob(store, digest);
          const content =
            small ??
            Readable.from(counted(createReadStream(path, { signal }), progress), { objectMode: false });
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

  /** `buffered` is how many bytes may be on their way unseen, for which it is given more time. */
  private attempt<T>(
    way: 'reading' | 'writing',
    name: string,
    work: (backend: Backend, signal: AbortSignal, progress: Progress) => Promise<T>,
    buffered = 0,
  ): Promise<T | undefined> {
    return this.slots[way].run(async () => {
      for (let tries = 1; !this.failures.reading && !this.failures[way]; tries++) {
        try {
          this.signal.throwIfAborted();
          this.backend ??= this.open();
          const backend = await this.backend;
          return await this.timed((signal, progress) => work(backend, signal, progress), buffered);
        } catch (error) {
          this.signal.throwIfAborted();
          if (way === 'reading' && /^(ENOSPC|EDQUOT)$/.test(errorCode(error) ?? '')) throw error;
          if (error instanceof Corrupt) {
            this.damaged.add(name);
            this.warn(
              'corrupt',
              'holds a result that is damaged or has lost a file. Such results are built here',
            );
            return undefined;
          }
          if (tries < TRIES && !(error instanceof Refusal))
            await sleep(200 * tries, undefined, { signal: this.signal });
          else this.giveUp(way, messageOf(error) || String(errorCode(error)));
        }
      }
      return undefined;
    });
  }

  private async timed<T>(
    work: (signal: AbortSignal, progress: Progress) => Promise<T>,
    buffered: number,
  ): Promise<T> {
    const seconds =
      this.settings.seconds + Math.min(buffered, 64 * SMALL_FILE) / (8 * LEAST_BYTES_PER_SECOND);
    const ending = new AbortController();
    const interrupt = (): void => ending.abort(this.signal.reason);
    const stall = (): void =>
      ending.abort(new Refusal(`it was silent or too slow for ${formatDuration(Math.ceil(seconds))}`));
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
        ending.signal.addEventListener('abort', () => reject(ending.signal.reason));
        work(ending.signal, progress).then(resolve, reject);
      });
    } finally {
      clearTimeout(timer);
      this.signal.removeEventListener('abort', interrupt);
    }
  }

  private giveUp(way: 'reading' | 'writing', why: string): void {
    this.failures[way] ??= why;
    const consequence = way === 'reading' ? 'This build goes on without it' : 'This build uploads no more';
    if (!this.warned.has('reading'))
      this.warn(
        way,
        `cannot be ${way === 'reading' ? 'used' : 'written'}: ${why}. ${consequence}, and \`cmbuild cache push\` uploads its results later`,
      );
  }

  private warn(kind: string, text: string): void {
    if (this.warned.size < this.warned.add(kind).size)
      this.notify(`warning: the remote cache ${this.name} ${text}`);
  }
}

async function* counted(chunks: AsyncIterable<Buffer>, progress: Progress): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) {
    progress(chunk.length);
    yield chunk;
  }
}
