// A service's jobs: builds that wait in a queue on disk, at cache/jobs/SERVICE/ID/, and so survive a restart.

import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Service } from '../api/view.js';
import { registerProcess } from '../engine/build-state.js';
import type { BuildEvent, BuildOptions, BuildReport } from '../engine/options-and-events.js';
import { Logs, readTail } from '../engine/stored/step-logs.js';
import { isFault, messageOf } from '../errors.js';
import { buildPackPipeline, folderOf } from '../operations/packs/pack-commands.js';
import { fieldOf, textOf } from '../pipeline/expressions/template.js';
import { locateUntrusted } from '../store/cache-origin.js';
import { flush, namesIn, readIfAny, removeTree, writeAtomically } from '../store/disk/files.js';
import type { ProcessLocks } from '../store/disk/process-locks.js';
import { locateProject, type Project } from '../store/project.js';
import { canonicalJson } from '../text/order.js';
import { formatDuration } from '../text/units.js';
import { HttpError } from './http-errors.js';

export interface Job {
  readonly format: 1;
  readonly id: string;
  readonly kind: string;
  readonly request: Readonly<Record<string, string>>;
  readonly created: string;
  status: 'queued' | 'running' | 'done' | 'failed';
  /** How often a server died while it ran. */
  crashes: number;
  finished: string | null;
  error: string | null;
  /** `phase` says in words what it is doing. */
  progress: { done: number; total: number; step: string | null; phase?: string | undefined };
}

const MOST_CRASHES = 3;
const CANCELLED = 'it was cancelled';
const LOG_BYTES = 20_000;

export class JobQueue {
  /** Oldest first. */
  private readonly jobs = new Map<string, Job>();
  /** By kind of job: settles when the last one in the queue has ended. */
  private readonly lastOfKind = new Map<string, Promise<void>>();
  /** By the id of an unfinished job: settles when it has had its turn. */
  private readonly ends = new Map<string, Promise<void>>();
  private readonly shutdown = new AbortController();
  /** By the id of a running job: ends it early, for the reason given. */
  private readonly stoppers = new Map<string, AbortController>();
  private readonly folder: string;
  private readonly project: Project;
  private locks: ProcessLocks | undefined;
  /** Why this server takes no jobs, if it has no lock on the queue. */
  private unavailableReason = 'another `cmbuild serve` in this project has the queue';

  /** `limit` is the most jobs that may be waiting or running. `seconds` replaces each kind's own time limit. */
  constructor(
    readonly service: Service,
    private readonly options: BuildOptions,
    readonly limit: number,
    private readonly seconds: number | undefined,
  ) {
    this.project = locateUntrusted(options);
    this.folder = `${dirname(this.project.index)}/jobs/${service.name}`;
  }

  /** Reads the queue from disk and, if no other server has locked it, resumes its jobs. */
  start(): void {
    const read = namesIn(this.folder).flatMap((id) => this.read(id) ?? []);
    for (const job of read.sort((a, b) => a.created.localeCompare(b.created))) this.jobs.set(job.id, job);
    try {
      const locks = registerProcess(this.project, this.folder);
      if (locks.claim('queue')) this.locks = locks;
      else locks.close();
    } catch (error) {
      if (!isFault(error)) throw error;
      this.unavailableReason = messageOf(error);
    }
    for (const job of this.locks ? this.unfinished() : []) {
      if (job.status === 'running') job.crashes++;
      job.status = 'queued';
      if (job.crashes < MOST_CRASHES) this.enqueue(job);
      else this.finish(job, `the server died ${job.crashes} times while it ran`);
    }
  }

  /** A request that equals an unfinished job's gets that job. */
  submit(kind: string, request: Job['request']): Job {
    this.requireQueue();
    const unfinished = this.unfinished();
    const duplicate = unfinished.find(
      (job) => job.kind === kind && canonicalJson(job.request) === canonicalJson(request),
    );
    if (duplicate) return duplicate;
    if (unfinished.length >= this.limit)
      throw new HttpError(429, `the queue is full, at ${this.limit}`, 'Try again later, or raise --queue.');
    const job: Job = {
      format: 1,
      id: randomBytes(8).toString('hex'),
      kind,
      request,
      created: new Date().toISOString(),
      status: 'queued',
      crashes: 0,
      finished: null,
      error: null,
      progress: { done: 0, total: 0, step: null },
    };
    this.save(job);
    this.jobs.set(job.id, job);
    this.enqueue(job);
    return job;
  }

  /** It ends as failed. A job that has ended is left as it is. */
  async cancel(id: string): Promise<Job | undefined> {
    this.requireQueue();
    const job = this.jobs.get(id);
    if (job?.status === 'queued') this.finish(job, CANCELLED);
    if (job?.status !== 'running') return job;
    this.stoppers.get(id)?.abort(new Error(CANCELLED));
    await this.ends.get(id);
    return job;
  }

  /** Cancels it, and removes it with its result. */
  async delete(id: string): Promise<Job | undefined> {
    const job = await this.cancel(id);
    if (job && this.jobs.delete(id)) removeTree(`${this.folder}/${id}`);
    return job;
  }

  get(id: string): Job | undefined {
    return (!this.locks && /^\w+$/.test(id) && this.read(id)) || this.jobs.get(id);
  }

  /** Newest first. */
  all(): Job[] {
    return [...this.jobs.values()].reverse();
  }

  unfinished(): Job[] {
    return [...this.jobs.values()].filter(({ finished }) => finished === null);
  }

  /** How many jobs have to end before it starts. */
  aheadOf(job: Job): number {
    return Math.max(
      0,
      this.unfinished()
        .filter(({ kind }) => kind === job.kind)
        .indexOf(job),
    );
  }

  outcomeOf({ id, status }: Job): object | undefined {
    const text = status === 'done' ? readIfAny(`${this.folder}/${id}/result.json`) : undefined;
    return text && JSON.parse(text.toString());
  }

  /** The end of the log of the job's running step. */
  logOf({ id, progress: { step } }: Job): string {
    const path = step && new Logs(locateProject({ directory: this.workFolderOf(id) })).findLive(step);
    return path ? readTail(path, LOG_BYTES).toString() : '';
  }

  /** Stops the jobs that are running. The next server resumes them at the steps that they had reached. */
  async close(): Promise<void> {
    this.shutdown.abort(new Error('interrupted'));
    await Promise.all(this.lastOfKind.values());
    this.locks?.close();
  }

  private requireQueue(): void {
    if (!this.locks) this.start();
    if (!this.locks) throw new HttpError(503, `this server takes no jobs: ${this.unavailableReason}`);
  }

  private enqueue(job: Job): void {
    const ended = (this.lastOfKind.get(job.kind) ?? Promise.resolve())
      .then(() => this.runWithinLimit(job))
      .catch((error) => {
        if (job.finished === null && !this.shutdown.signal.aborted) this.finish(job, messageOf(error));
      })
      // With a full disk the failure cannot be saved, and the next job must still run.
      .catch(() => undefined)
      .finally(() => this.ends.delete(job.id));
    this.ends.set(job.id, ended);
    this.lastOfKind.set(job.kind, ended);
  }

  private async runWithinLimit(job: Job): Promise<void> {
    if (this.shutdown.signal.aborted || job.finished !== null) return;
    const stopper = new AbortController();
    const seconds = this.seconds ?? this.service.kinds[job.kind]?.seconds ?? 0;
    const stopLate = (): void =>
      stopper.abort(
        new Error(
          `it reached the time limit of ${formatDuration(seconds)}, in the phase "${job.progress.phase}". The server's --job-timeout sets that limit`,
        ),
      );
    const timer = setTimeout(stopLate, Math.min(1000 * seconds, 2 ** 31 - 1));
    this.stoppers.set(job.id, stopper);
    try {
      await this.run(job, stopper.signal);
    } finally {
      clearTimeout(timer);
      this.stoppers.delete(job.id);
    }
  }

  private async run(job: Job, stopped: AbortSignal): Promise<void> {
    const signal = AbortSignal.any([this.shutdown.signal, stopped]);
    const pipeline = this.service.pipeline(job.kind, job.request, folderOf(this.options));
    const declared = fieldOf(pipeline, 'targets') ?? {};
    const targets = Object.keys(declared);
    const progress: Job['progress'] = { done: 0, total: targets.length, step: null, phase: 'starting' };
    this.save(Object.assign(job, { status: 'running', progress }));
    /** The steps that are running, the latest last, each with its phase. */
    const running = new Map<string, string>();
    const onEvent = (event: BuildEvent): void => {
      if (event.type === 'started')
        running.set(
          event.id,
          textOf(fieldOf(fieldOf(declared, event.target), 'description') ?? event.target),
        );
      if (event.type === 'progress') running.set(event.id || (progress.step ?? ''), event.activity);
      if (event.type === 'finished') {
        running.delete(event.step.id);
        progress.done = Math.min(progress.total, progress.done + 1);
      }
      const latest = [...running].at(-1);
      if (latest) [progress.step, progress.phase] = latest;
    };
    // The job has its own store, so that it looks up the latest commit, and leaves the project's lookups as they are.
    const work = this.workFolderOf(job.id);
    const { directory, file, trustFolder, offline, unsandboxed } = this.options;
    const options = { directory, file, trustFolder, offline, unsandboxed, remote: 'none', signal, onEvent };
    const report = await buildPackPipeline('serve', pipeline, options, { ownFolder: work });
    stopped.throwIfAborted();
    if (signal.aborted) return this.save(Object.assign(job, { status: 'queued' }));
    if (!report.ok) return this.finish(job, describeFailure(report));
    const folder = `${work}/outputs/${targets.at(-1)}`;
    const outcome = await this.service.outcome(job.request, {
      paths: readdirSync(folder, { recursive: true, encoding: 'utf8' }),
      bytes: async (path) => readIfAny(`${folder}/${path}`),
    });
    this.write(`${this.folder}/${job.id}/result.json`, outcome);
    this.finish(job, null);
  }

  private finish(job: Job, error: string | null): void {
    const finished = new Date().toISOString();
    Object.assign(job.progress, { step: null, phase: undefined });
    this.save(Object.assign(job, { status: error === null ? 'done' : 'failed', finished, error }));
    removeTree(this.workFolderOf(job.id));
  }

  private workFolderOf(id: string): string {
    return `${this.folder}/${id}/work`;
  }

  private save(job: Job): void {
    this.write(`${this.folder}/${job.id}/job.json`, job);
  }

  private write(path: string, value: object): void {
    writeAtomically(path, `${JSON.stringify(value)}\n`, `${path}.draft`);
    flush(path);
  }

  /** Undefined if the file is damaged or of a later format. Such a file is left alone. */
  private read(id: string): Job | undefined {
    try {
      const job: Job = JSON.parse(String(readIfAny(`${this.folder}/${id}/job.json`)));
      return job.format === 1 && job.id === id && job.request && job.created && job.progress
        ? job
        : undefined;
    } catch {
      return undefined;
    }
  }
}

function describeFailure({ steps }: BuildReport): string {
  const step =
    steps.find(({ status }) => status === 'failed') ?? steps.find(({ status }) => status === 'blocked');
  return `the step ${step?.id} failed: ${step?.reason}`;
}
