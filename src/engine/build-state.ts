// What the parts of one build share.

import { chmodSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Fault, isFault, messageOf } from '../errors.js';
import { Models } from '../llm/models.js';
import { LockFile } from '../lock/lock-file.js';
import type { Pipeline, Target } from '../pipeline/model.js';
import type { Remote } from '../remote/remote.js';
import { limitConcurrency } from '../runtime/concurrency.js';
import { Shells } from '../runtime/shells.js';
import type { Cluster } from '../runtime/slurm/cluster.js';
import { markIfMadeHere, noteKindOfBuild } from '../store/cache-origin.js';
import { makeFolder } from '../store/disk/files.js';
import { FolderRemover } from '../store/disk/folder-remover.js';
import { ProcessLocks } from '../store/disk/process-locks.js';
import type { Project } from '../store/project.js';
import { readResult } from '../store/results.js';
import { Store } from '../store/store.js';
import { OutputIndex } from '../store/working-copy/output-index.js';
import { Outputs } from '../store/working-copy/outputs.js';
import type { Sources } from '../store/working-copy/sources.js';
import { Credentials } from './credentials/allowed-hosts.js';
import { UndeclaredFiles } from './execute/undeclared-files.js';
import { SourceDependents } from './fast-path/source-dependents.js';
import type { UnchangedSteps } from './fast-path/unchanged-steps.js';
import { HostTools } from './keys/host-tools.js';
import type { BuildEvent, BuildOptions } from './options-and-events.js';
import { Copies } from './results/copy-to.js';
import { ResourceQueue } from './schedule/resource-queue.js';
import { DataSets } from './sources/data-sets.js';
import { OwnFolders } from './sources/own-folders.js';
import { SourceFinder } from './sources/source-finder.js';
import type { Step } from './step.js';
import { ExternalLookups } from './stored/external-lookups.js';
import { LockedResults } from './stored/locked-results.js';
import { RemoteSync } from './stored/remote-sync.js';
import { Logs } from './stored/step-logs.js';
import { StoredResults } from './stored/stored-results.js';

const LOCK = 'project';

export class Build {
  readonly project: Project;
  readonly signal: AbortSignal;
  readonly store: Store;
  readonly index: OutputIndex;
  readonly outputs: Outputs;
  readonly copies: Copies;
  readonly ownFolders: OwnFolders;
  readonly locked: LockedResults;
  readonly results: StoredResults;
  readonly dataSets: DataSets;
  readonly tools: HostTools;
  /** False in a dry run and in a check, which leave outputs/, the index and the copies as they are. */
  readonly writesOutputs: boolean;
  readonly lookups: ExternalLookups;
  readonly credentials: Credentials;
  readonly models: Models;
  readonly logs: Logs;
  readonly shells = new Shells();
  readonly folderRemover = new FolderRemover();
  readonly queue: ResourceQueue;
  readonly remoteSync: RemoteSync;
  readonly lockFile: LockFile;
  /** For hashing and restoring, which should not wait behind a step that runs for hours. */
  readonly disk = limitConcurrency(4);
  /** The sources that turned out not to be the version that this build has seen. */
  readonly changedSources = new Set<string>();
  /** The files of each step's result that were read in order to plan. */
  readonly readToPlan = new Map<Step, Set<string>>();
  readonly undeclared = new UndeclaredFiles(this);
  readonly dependents = new SourceDependents();
  precedent: UnchangedSteps | undefined;
  private readonly finders = new Map<Target | undefined, SourceFinder>();
  private readonly notified = new Set<string>();
  private slurm: Promise<Cluster> | undefined;
  private ownLocks: ProcessLocks | undefined;

  constructor(
    readonly pipeline: Pipeline,
    readonly sources: Sources,
    readonly options: BuildOptions,
    remote: Remote | undefined,
    /** It is a check, and changes no result, output or copy. */
    readonly verifying: boolean,
  ) {
    this.project = sources.project;
    this.signal = options.signal ?? new AbortController().signal;
    if (!options.dryRun) {
      this.ownLocks = registerProcess(this.project);
      // It holds copies of inputs, and logs with their secrets still in them.
      chmodSync(this.ownLocks.scratch, 0o700);
    }
    this.store = new Store(this.project.store, !options.dryRun);
    this.index = new OutputIndex(this.project);
    this.outputs = new Outputs(this.project, (message) => this.notify(message), this.signal);
    this.writesOutputs = !options.dryRun && !verifying;
    this.copies = new Copies(this);
    this.ownFolders = new OwnFolders(this.project, pipeline);
    this.lockFile = new LockFile(sources);
    this.locked = new LockedResults(this);
    this.results = new StoredResults(this);
    this.dataSets = new DataSets(this);
    this.tools = new HostTools(this);
    this.remoteSync = new RemoteSync(remote, this.store, options.dryRun ?? false);
    this.lookups = new ExternalLookups(this.store, this.lockFile, options, this.signal);
    this.credentials = new Credentials(this.project, options.set);
    this.models = new Models({
      store: this.store,
      offline: options.offline ?? false,
      budget: pipeline.budget,
      credentials: this.credentials,
      notify: (message) => this.notify(message),
    });
    this.logs = new Logs(this.project);
    this.queue = new ResourceQueue(pipeline, this.project, options.jobs);
  }

  /** This build's place in the project. Its scratch folder is on the same disk as outputs/. */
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

  /** Targets that read no copies all see the same files. */
  finderFor(target: Target | undefined): SourceFinder {
    const reader = target?.after.length || target?.ownCopies.length ? target : undefined;
    const finder = this.finders.get(reader) ?? new SourceFinder(this, reader);
    this.finders.set(reader, finder);
    return finder;
  }

  cluster(): Promise<Cluster> {
    this.slurm ??= import('../runtime/slurm/cluster.js').then(
      ({ Cluster }) => new Cluster(this.project.work, this.signal, (message) => this.notify(message)),
    );
    return this.slurm;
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

  async close(): Promise<void> {
    this.shells.close();
    this.copies.close();
    this.dataSets.close();
    (await this.slurm)?.removeFinishedJobs((key) => Date.parse(readResult(this.store, key)?.finished ?? ''));
    await this.folderRemover.idle();
    this.store.close();
    this.ownLocks?.close();
  }
}

/** Makes the project's `cache/` if need be, and takes a place in a folder of it. */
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
