// What running steps share for the length of one build: shells, the cluster, models and logs.

import { Models } from '../../llm/models.js';
import { Shells } from '../../runtime/shells.js';
import type { Cluster } from '../../runtime/slurm/cluster.js';
import { FolderRemover } from '../../store/disk/folder-remover.js';
import { readResult } from '../../store/results.js';
import type { Build } from '../build-state.js';
import { Credentials } from '../credentials/allowed-hosts.js';
import type { HostTools } from '../keys/host-tools.js';
import type { DataSets } from '../sources/data-sets.js';
import { ExternalLookups } from '../stored/external-lookups.js';
import { Logs } from '../stored/step-logs.js';
import type { StoredResults } from '../stored/stored-results.js';
import { BackgroundWork } from './background-work.js';
import { InputStager } from './inputs/stage-inputs.js';
import { UndeclaredFiles } from './undeclared-files.js';

export class Executor {
  readonly logs: Logs;
  readonly lookups: ExternalLookups;
  readonly credentials: Credentials;
  readonly models: Models;
  readonly undeclared: UndeclaredFiles;
  readonly inputs: InputStager;
  readonly background = new BackgroundWork();
  readonly shells = new Shells();
  readonly folderRemover = new FolderRemover();
  private slurm: Promise<Cluster> | undefined;

  constructor(
    readonly build: Build,
    readonly results: StoredResults,
    readonly dataSets: DataSets,
    readonly tools: HostTools,
  ) {
    const { project, pipeline, store, lockFile, options, signal } = build;
    this.logs = new Logs(project);
    this.lookups = new ExternalLookups(store, lockFile, options, signal);
    this.credentials = new Credentials(project, options.set);
    this.models = new Models({
      store,
      forbiddenBy: options.offline ? '--offline' : options.requireCache ? '--require-cache' : undefined,
      verifying: build.verifying,
      budget: pipeline.budget,
      credentials: this.credentials,
      notify: (message) => build.notify(message),
      notifyOnce: (message) => build.notifyOnce(message),
    });
    this.inputs = new InputStager(build);
    this.undeclared = new UndeclaredFiles(build);
  }

  cluster(): Promise<Cluster> {
    const { build } = this;
    this.slurm ??= import('../../runtime/slurm/cluster.js').then(
      ({ Cluster }) => new Cluster(build.project.work, build.signal, (message) => build.notifyOnce(message)),
    );
    return this.slurm;
  }

  async close(): Promise<void> {
    await this.background.stop();
    this.shells.close();
    (await this.slurm)?.removeFinishedJobs((key) =>
      Date.parse(readResult(this.build.store, key)?.finished ?? ''),
    );
    await this.folderRemover.idle();
  }
}
