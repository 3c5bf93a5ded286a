// What every phase of a build may use: the request, the project's files, the store and the index.
// What only some phases need is in services.ts.

import { chmodSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Fault, isFault, messageOf } from '../errors.js';
import { LockFile } from '../lock/lock-file.js';
import type { Pipeline } from '../pipeline/model.js';
import type { Remote } from '../remote/remote.js';
import { limitConcurrency } from '../runtime/concurrency.js';
import { markIfMadeHere, noteKindOfBuild } from '../store/cache-origin.js';
import { makeFolder } from '../store/disk/files.js';
import { ProcessLocks } from '../store/disk/process-locks.js';
import type { Project } from '../store/project.js';
import { Store } from '../store/store.js';
import { OutputIndex } from '../store/working-copy/output-index.js';
import { Outputs } from '../store/working-copy/outputs.js';
import type { Sources } from '../store/working-copy/sources.js';
import type { BuildEvent, BuildOptions } from './options-and-events.js';
import type { Step } from './step.js';
import { RemoteSync } from './stored/remote-sync.js';

const LOCK = 'project';

export class Build {
  readonly project: Project;
  readonly signal: AbortSignal;
  readonly store: Store;
  readonly index: OutputIndex;
  readonly outputs: Outputs;
  /** False in a dry run and in `verify`, which leave outputs/, the index and the copies as they are. */
  readonly writesOutputs: boolean;
  readonly remoteSync: RemoteSync;
  readonly lockFile: LockFile;
  /** For hashing and restoring, which should not wait behind a step that runs for hours. */
  readonly disk = limitConcurrency(4);
  /** The sources that turned out not to be the version that this build has seen. */
  readonly changedSources = new Set<string>();
  /** The files of each step's result that were read in order to plan. */
  readonly readToPlan = new Map<Step, Set<string>>();
  private readonly notified = new Set<string>();
  private ownLocks: ProcessLocks | undefined;

  constructor(
    readonly pipeline: Pipeline,
    readonly sources: Sources,
    readonly options: BuildOptions,
    remote: Remote | undefined,
    /** This is `cmbuild verify`, which changes no result, output or copy. */
    readonly verifying: boolean,
  ) {
    this.project = sources.project;
    this.signal = options.signal ?? new AbortController().signal;
    if (!options.dryRun) {
      this.ownLocks = registerProcess(this.project);
      // The scratch folder holds copies of inputs, and logs that have not been redacted yet.
      chmodSync(this.ownLocks.scratch, 0o700);
    }
    this.store = new Store(this.project.store, !options.dryRun);
    this.index = new OutputIndex(this.project);
    this.outputs = new Outputs(this.project, (message) => this.notify(message), this.signal);
    this.writesOutputs = !options.dryRun && !verifying;
    this.lockFile = new LockFile(sources);
    this.remoteSync = new RemoteSync(remote, this.store, options.dryRun ?? false);
  }

  /** This build's locks and scratch folder in the project. The scratch folder is on the same disk as outputs/. */
  get locks(): ProcessLocks {
    if (!this.ownLocks) throw new Fault('a dry run writes nothing');
    return this.ownLocks;
  }

  /** One build at a time writes to a project's outputs and index. */
  async lock(): Promise<void> {
    await this.locks.acquire(LOCK, this.signal, (pid) =>
      this.notify(`waiting for another build in this project (process ${pid})`),
    );
    makeFolder(this.project.index);
    this.sources.record();
  }

  /** False once `cache/` has been deleted under this build. */
  isLocked(): boolean {
    return this.locks.holds(LOCK);
  }

  emit(event: BuildEvent): void {
    this.options.onEvent?.(event);
  }

  notify(message: string): void {
    this.emit({ type: 'notice', message });
  }

  notifyOnce(message: string): void {
    if (this.notified.size < this.notified.add(message).size) this.notify(message);
  }

  close(): void {
    this.store.close();
    this.ownLocks?.close();
  }
}

/** Makes the project's `cache/` if need be, and registers this process in a folder of it. */
export function registerProcess(project: Project, place = project.builds): ProcessLocks {
  try {
    const folder = dirname(project.index);
    if (makeFolder(folder)) writeFileSync(`${folder}/.gitignore`, '*\n');
    markIfMadeHere(project);
    if (place === project.builds) noteKindOfBuild(project);
    return new ProcessLocks(place);
  } catch (error) {
    if (!isFault(error)) throw error;
    throw new Fault(`cannot write to the project's folder ${place}: ${messageOf(error)}`, {
      cause: error,
    });
  }
}
