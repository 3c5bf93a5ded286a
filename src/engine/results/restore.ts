// Putting a result that exists in outputs/ and the index, or leaving it in the remote cache.

import { copyFromStore, copyUnchecked } from '../../store/blobs.js';
import { canClone, type FileEntry, modeOf, SMALL_FILE } from '../../store/digest.js';
import { removeFile } from '../../store/disk/files.js';
import { statIfAny, UNSURE } from '../../store/disk/signature.js';
import { holdsFiles, holdsIntact, type Result } from '../../store/results.js';
import type { IndexRow, PlacedFile } from '../../store/working-copy/output-index.js';
import type { Supplier } from '../../store/working-copy/outputs.js';
import type { Build } from '../build-state.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import type { ResourceQueue } from '../schedule/resource-queue.js';
import type { Outcome } from '../step.js';
import type { CopyOf } from '../stored/remote-sync.js';
import type { OutputClashes } from './output-clashes.js';

/** In place of a store's id, for a row whose files were not downloaded. */
const ELSEWHERE = 'elsewhere';

export class Restorer {
  readonly savings = { steps: 0, seconds: 0 };
  private clones: boolean | undefined;

  /** `mayLeaveInRemote` says whether downloading a step's files can wait until something reads them. */
  constructor(
    private readonly build: Build,
    private readonly queue: ResourceQueue,
    private readonly clashes: OutputClashes,
    private readonly mayLeaveInRemote: (prepared: PreparedStep) => boolean,
  ) {}

  /** Undefined if its files are neither in the store nor in the remote cache. */
  async restore(
    prepared: PreparedStep,
    row: IndexRow | undefined,
    result: Result,
    reason: string,
  ): Promise<Outcome | undefined> {
    const { remoteSync, disk } = this.build;
    if (this.staysInRemote(prepared, row, result)) return this.leaveInRemote(prepared, row, result, reason);
    /** Large files that were written for outputs/ as they were downloaded. */
    const copies = new Map<FileEntry, string>();
    const copyOf: CopyOf = (file) => {
      if (this.build.verifying || file.size <= SMALL_FILE || this.canClone()) return undefined;
      const to = this.build.locks.temporaryPath();
      copies.set(file, to);
      return { to, mode: modeOf(file) };
    };
    const supply: Supplier = async (file) => {
      const copy = copies.get(file);
      return copy && statIfAny(copy) ? copy : undefined;
    };
    const install = (): Promise<Outcome | undefined> =>
      disk.run(() => this.install(prepared, row, result, 'restored', reason, supply));
    try {
      const tried = result.elsewhere && !(await remoteSync.fetchWhole(result, copyOf));
      if (tried) copies.clear();
      // If the store's copy is damaged, download it again.
      return (
        (await install()) ??
        (!tried && remoteSync.remote && (await remoteSync.fetch(result.files, true))
          ? await install()
          : undefined)
      );
    } finally {
      for (const copy of copies.values()) removeFile(copy);
    }
  }

  /** What a dry run says of a result that may be used. Undefined if its files are nowhere. */
  predict(
    prepared: PreparedStep,
    row: IndexRow | undefined,
    result: Result,
    reason: string,
  ): Outcome | undefined {
    const { store, remoteSync } = this.build;
    const files = unplaced(result);
    if (this.staysInRemote(prepared, row, result) && isLeftInRemote(prepared, row))
      return { status: 'fresh', reason: '', key: prepared.key, files, notDownloaded: true };
    const onDisk = result.files.filter(({ digest }) => !remoteSync.inMemory.has(digest));
    const notDownloaded = !holdsFiles(store, result.elsewhere ? result : { ...result, files: onDisk });
    const reachable =
      result.elsewhere &&
      (this.mayLeaveInRemote(prepared) || (!!remoteSync.remote && !remoteSync.remote.failures.reading));
    return notDownloaded && !reachable
      ? undefined
      : { status: 'restored', reason, key: prepared.key, files, ...(notDownloaded && { notDownloaded }) };
  }

  /** Undefined if the store lacks one of its files. */
  async install(
    prepared: PreparedStep,
    row: IndexRow | undefined,
    result: Result,
    status: 'ran' | 'restored',
    reason: string,
    supply?: Supplier,
  ): Promise<Outcome | undefined> {
    const { store, index, outputs, locks, signal, remoteSync } = this.build;
    const { step, key } = prepared;
    const { target, item } = step;
    signal.throwIfAborted();
    if (this.build.verifying) {
      if (status === 'ran') return { status, reason, files: unplaced(result), key, seconds: result.seconds };
      return (await holdsIntact(store, result, signal))
        ? { status, reason, files: unplaced(result), key }
        : undefined;
    }
    const fromStore: Supplier = async (file) => {
      const temporary = locks.temporaryPath();
      const blob = store.pathOf('blobs', file.digest);
      const copied = remoteSync.checked.has(file.digest)
        ? await copyUnchecked(blob, temporary, file)
        : await copyFromStore(store, file, temporary, status === 'ran' ? undefined : signal);
      return copied ? temporary : undefined;
    };
    const files = await this.clashes.withRoomFor(step, result.files, async (isNested) => {
      // A nested item's step may have removed some of the row's files since it was read.
      const old = ((row && isNested && index.get(target.name, item)) || row)?.files ?? [];
      const placed = await outputs.place(
        outputs.folderOf(target.name, item),
        result.files,
        old,
        async (file) => (await supply?.(file)) ?? fromStore(file),
        // Should this build be killed halfway, the next one knows both sets of files as cmbuild's.
        () => {
          this.clashes.check(step, result.files);
          index.set(
            target.name,
            item,
            { key: row?.key ?? key, store: '', files: [...old, ...unplaced(result)], marks: {} },
            undefined,
          );
        },
      );
      const history = { status, reason, at: Date.now(), previous: row?.key };
      if (placed)
        index.set(target.name, item, { key, store: store.id, files: placed, marks: result.marks }, history);
      return placed;
    });
    if (!files) return undefined;
    this.queue.note(target, result.seconds);
    if (status === 'ran') return { status, reason, files, key, seconds: result.seconds };
    this.count(key, result);
    return { status, reason, files, key };
  }

  /** Whether a copy from the store shares its blocks, and so costs nothing. */
  private canClone(): boolean {
    const { store, locks } = this.build;
    this.clones ??= canClone(store.markerPath, locks.temporaryPath());
    return this.clones;
  }

  private staysInRemote(prepared: PreparedStep, row: IndexRow | undefined, result: Result): boolean {
    return (
      !!result.elsewhere &&
      this.mayLeaveInRemote(prepared) &&
      (isLeftInRemote(prepared, row) || !holdsFiles(this.build.store, result))
    );
  }

  private async leaveInRemote(
    prepared: PreparedStep,
    row: IndexRow | undefined,
    result: Result,
    why: string,
  ): Promise<Outcome> {
    const { index, outputs } = this.build;
    const { target, item } = prepared.step;
    const left = { key: prepared.key, files: unplaced(result), notDownloaded: true } as const;
    if (isLeftInRemote(prepared, row)) return { ...left, status: 'fresh', reason: '' };
    const reason = `${why}; not downloaded`;
    if (this.build.verifying) return { ...left, status: 'restored', reason };
    await outputs.remove(outputs.folderOf(target.name, item), row?.files ?? []);
    const history = { status: 'restored', reason, at: Date.now(), previous: row?.key } as const;
    index.set(
      target.name,
      item,
      { key: prepared.key, store: ELSEWHERE, files: [], marks: result.marks },
      history,
    );
    this.queue.note(target, result.seconds);
    this.count(prepared.key, result);
    return { ...left, status: 'restored', reason };
  }

  private count(key: string, { seconds }: Result): void {
    const { store } = this.build;
    store.touch(store.pathOf('results', key));
    this.savings.steps++;
    this.savings.seconds += seconds;
  }
}

export function isLeftInRemote({ key }: PreparedStep, row: IndexRow | undefined): boolean {
  return row?.key === key && row.store === ELSEWHERE;
}

function unplaced({ files }: Result): PlacedFile[] {
  return files.map((file) => ({ ...file, signature: UNSURE }));
}
