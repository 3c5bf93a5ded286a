// Which result a key has for this build, and where a new one goes.

import { LOCK_NAME } from '../../lock/lock-file.js';
import {
  displacedName,
  holdsFiles,
  keepDisplaced,
  type Result,
  readResult,
  writeResult,
} from '../../store/results.js';
import type { Build } from '../build-state.js';
import { isExpensive, type Step } from '../step.js';
import { LockedResults } from './locked-results.js';

export class StoredResults {
  readonly locked: LockedResults;
  /** The steps whose results differ from the lock's, where no cache has the locked result. */
  readonly differingFromLock = new Set<string>();
  /** The paths of records that replace the lock's result. `cache pull` changes them without changing the index. */
  readonly superseding = new Set<string>();
  /** Results that `verify` or a dry run found or made, and does not store. */
  private readonly unstored = new Map<string, Result>();
  private readonly recovered = new Map<string, Promise<Result | undefined>>();

  constructor(private readonly build: Build) {
    this.locked = new LockedResults(build);
  }

  read(key: string): Result | undefined {
    return this.unstored.get(key) ?? readResult(this.build.store, key);
  }

  async local(key: string): Promise<Result | undefined> {
    return this.unstored.get(key) ?? this.preferLocked(key, this.read(key));
  }

  async remote(key: string): Promise<Result | undefined> {
    return this.preferLocked(key, await this.build.remoteSync.find(key));
  }

  /** Commits a result whose files are in the store. With `replaces`, the user wants it in place of any other. */
  put(prepared: { key: string; step: Step; profiles: object }, made: Result, replaces: boolean): Result {
    const { key } = prepared;
    const { locked } = this;
    const { store, verifying } = this.build;
    const differs = locked.differs(key, made.files);
    const result = {
      ...made,
      marks: { ...made.marks, supersedes: differs && replaces ? locked.contentFor(key) : undefined },
    };
    if (verifying) {
      this.unstored.set(key, result);
      // `verify` stores only a result that the lock names or that was expensive, and replaces nothing.
      const isWanted = isExpensive(prepared) || (locked.contentFor(key) !== undefined && !differs);
      if (isWanted && !replaces && !readResult(store, key)) writeResult(store, key, result);
      return result;
    }
    if (differs && !replaces) this.differingFromLock.add(made.step);
    const old = differs ? readResult(store, key) : undefined;
    if (old && !locked.differs(key, old.files)) keepDisplaced(store, key, old);
    if (result.marks.supersedes) this.superseding.add(store.pathOf('results', key));
    writeResult(store, key, result);
    return result;
  }

  /** Puts the lock's result back in place of one that the user had made. True if that changed anything. */
  async takeLocked(key: string): Promise<boolean> {
    const own = this.read(key);
    if (!own || !this.locked.differs(key, own.files)) return false;
    const other = { ...own, marks: { ...own.marks, supersedes: undefined } };
    return (await this.preferLocked(key, other)) !== other;
  }

  /** Updates a result's record. Its files stay the same. */
  amend(key: string, result: Result): void {
    const { store, writesOutputs } = this.build;
    if (writesOutputs && store.writable) store.writeRecord('results', key, result);
    else this.unstored.set(key, result);
  }

  private async preferLocked(key: string, other: Result | undefined): Promise<Result | undefined> {
    const { locked } = this;
    const { store, writesOutputs } = this.build;
    if (other?.marks.supersedes) this.superseding.add(store.pathOf('results', key));
    if (!other || !locked.overrules(key, other)) return other;
    const recovering =
      this.recovered.get(key) ??
      this.recover(key, other).then((result) => {
        if (result && writesOutputs && store.writable && !other.elsewhere) {
          const name = keepDisplaced(store, key, other);
          this.build.notify(
            `${other.step} gets the result that ${LOCK_NAME} names. To have the one that was made here, pass --accept --from ${name.slice(0, 10)}`,
          );
        }
        if (result) this.amend(key, result);
        return result;
      });
    this.recovered.set(key, recovering);
    const result = await recovering;
    if (!result) this.differingFromLock.add(other.step);
    return result ?? other;
  }

  private async recover(key: string, other: Result): Promise<Result | undefined> {
    const { locked } = this;
    const { store, remoteSync, options } = this.build;
    const kept = readResult(store, displacedName(key, locked.contentFor(key) ?? ''));
    if (kept && holdsFiles(store, kept)) return kept;
    const shared = await remoteSync.remote?.result(key);
    if (shared && !locked.differs(key, shared.files)) return shared;
    // Another result has taken its record's place, but its files may still be there.
    const rebuilt = locked.rebuild(key, other);
    if (!rebuilt || holdsFiles(store, rebuilt)) return rebuilt;
    return shared && (options.dryRun || (await remoteSync.fetch(rebuilt.files))) ? rebuilt : undefined;
  }
}
