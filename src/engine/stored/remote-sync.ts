// A build's downloads from the remote cache, and its uploads.

import { LIMITS } from '../../limits.js';
import type { DownloadOptions, Remote } from '../../remote/remote.js';
import { type Copy, type FileEntry, isFolderEntry, SMALL_FILE } from '../../store/digest.js';
import { statIfAny } from '../../store/disk/signature.js';
import { contentOf, type Result, readResult } from '../../store/results.js';
import type { Store } from '../../store/store.js';

/** A file that has to be read now was left in the remote cache. Download it, and try again. */
export class NotDownloaded extends Error {
  constructor(readonly file: FileEntry) {
    super(`${file.path} has not been downloaded`);
  }
}

/** A needed file could not be downloaded, so the step that made it has to be decided again. */
export class DownloadFailed extends Error {}

/** Where a file that is being downloaded is to be written as well. That file is left only if the download succeeds. */
export type CopyOf = (file: FileEntry) => Copy | undefined;

export class RemoteSync {
  /** Set once a needed file could not be downloaded. */
  downloadFailed = false;
  /** What a dry run has downloaded, by digest. */
  readonly inMemory = new Map<string, Buffer>();
  /** Large blobs that this build has downloaded, and so has checked already. */
  readonly checked = new Set<string>();
  private readonly downloads = new Map<string, Promise<boolean>>();
  private readonly sending: Promise<boolean>[] = [];

  constructor(
    readonly remote: Remote | undefined,
    private readonly store: Store,
    private readonly dryRun: boolean,
  ) {}

  /** The remote's result for a key. Its record is kept, and its files are left where they are. */
  async find(key: string): Promise<Result | undefined> {
    if (!this.store.writable && !this.dryRun) return undefined;
    const result = await this.remote?.result(key);
    if (!result || this.dryRun) return result;
    // Another build may have made its own meanwhile.
    const own = readResult(this.store, key);
    if (!own) this.store.writeRecord('results', key, result);
    return own ?? result;
  }

  /** Downloads the files that the store lacks, or all of them with `again`. False if any download fails. */
  async fetch(files: readonly FileEntry[], again = false, copyOf?: CopyOf): Promise<boolean> {
    const lacking = files.filter(
      (file) =>
        !isFolderEntry(file) &&
        (again || statIfAny(this.store.pathOf('blobs', file.digest))?.size !== file.size),
    );
    const downloads = lacking.map((file) =>
      this.download(file.digest, file.size, { isExact: true }, () => copyOf?.(file)),
    );
    return !(await Promise.all(downloads)).includes(false);
  }

  async fetchWhole({ files, log }: Result, copyOf?: CopyOf): Promise<boolean> {
    if (log !== undefined && !statIfAny(this.store.pathOf('blobs', log)))
      await this.download(log, 2 * LIMITS.storedLogBytes);
    return this.fetch(files, false, copyOf);
  }

  /** True if it downloaded them. Whoever uploaded the result may have left them out. */
  async fetchReplies({ replies }: Result): Promise<boolean> {
    const { store, remote } = this;
    if (!replies || !remote || !store.writable || statIfAny(store.pathOf('blobs', replies.digest)))
      return false;
    return remote.download(store, replies.digest, replies.size, { mayBeAbsent: true });
  }

  /** For files that the build cannot go on without. */
  async need(files: readonly FileEntry[], again = false): Promise<void> {
    if (await this.fetch(files, again)) return;
    this.downloadFailed = true;
    throw new DownloadFailed('a file that it needs could not be downloaded');
  }

  /** Calls `read`, and again after downloading each file for which it throws `NotDownloaded`. */
  async withDownloads<T>(read: () => T | Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await read();
      } catch (error) {
        if (!(error instanceof NotDownloaded)) throw error;
        await this.need([error.file], true);
      }
    }
  }

  get uploads(): boolean {
    return !!this.remote && !this.remote.settings.readOnly;
  }

  /** Starts an upload, which runs alongside the build. */
  send(key: string, result: Result, withReplies = false): void {
    if (this.remote && this.uploads)
      this.sending.push(this.remote.upload(this.store, key, result, withReplies).catch(() => false));
  }

  /** Whether the remote has this very result. */
  async holds(key: string, { files }: Result): Promise<boolean> {
    const shared = await this.remote?.result(key);
    return !!shared && contentOf(shared.files) === contentOf(files);
  }

  /** Waits for the uploads. Undefined if there were none. */
  async finish(): Promise<{ uploaded: number; not_uploaded: number } | undefined> {
    const uploaded = (await Promise.all(this.sending)).filter(Boolean).length;
    return this.sending.length > 0 ? { uploaded, not_uploaded: this.sending.length - uploaded } : undefined;
  }

  private download(
    digest: string,
    size: number,
    options: DownloadOptions = {},
    copyOf?: () => Copy | undefined,
  ): Promise<boolean> {
    const get = async (): Promise<boolean> => {
      if (!this.dryRun) {
        const got =
          this.store.writable &&
          !!(await this.remote?.download(this.store, digest, size, { ...options, copy: copyOf?.() }));
        if (got && size > SMALL_FILE) this.checked.add(digest);
        return got;
      }
      const bytes = await this.remote?.read(digest, size);
      if (bytes) this.inMemory.set(digest, bytes);
      return bytes !== undefined;
    };
    const download = this.downloads.get(digest) ?? get().finally(() => this.downloads.delete(digest));
    this.downloads.set(digest, download);
    return download;
  }
}
