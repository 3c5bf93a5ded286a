// Runs the builds of one `cmbuild revive`, and reads what they leave in `outputs/`.

import { basename, dirname, join, resolve } from 'node:path';
import type { CommandCall, NamedStep } from '../../src/index.js';
import { LOCK_FILE } from '../python/index.js';
import type { NotebookPath } from './notebook-paths.js';
import type { Options } from './options.js';
import {
  declarePipeline,
  outputFolder,
  type ProjectFiles,
  type ReferenceChoice,
  type TargetName,
} from './pipeline.js';
import type { Entry } from './project/entry.js';
import { shareLocks } from './project/shared-locks.js';
import { readEntry } from './read-entry.js';
import type { Outcome } from './report.js';
import { type TestResults, testResultsIn } from './tests/runner.js';
import { isGeneralFolder, isWithin, Projects } from './visible/projects.js';
import { keepDownloads } from './visible/recorded-downloads.js';

type Report = Awaited<ReturnType<CommandCall['build']>>;
/** The first of a notebook's steps that did not finish. */
type FailedStepOf = (notebook: NotebookPath) => { readonly id: string; readonly reason: string } | undefined;

/** These are about one run, or about where it was started. */
const PASSING_FLAGS = [
  'json',
  'write',
  'force',
  'refresh',
  'retry',
  'dry-run',
  'offline',
  'directory',
  'jobs',
];

export class Builds {
  readonly reports: Report[] = [];

  constructor(
    private readonly call: CommandCall,
    private readonly options: Options,
  ) {}

  get interrupted(): boolean {
    return this.reports.some((report) => report.interrupted);
  }

  /** Writes the notebooks that run tests. A dry run cannot, so it leaves out the tests that have none yet. */
  async withRunners(entries: readonly Entry[]): Promise<Entry[]> {
    await this.build(
      entries.filter(({ runner }) => runner),
      'revive.tests',
    );
    const isWritten = (entry: Entry): boolean => !!this.call.host.stat(this.folderOf(entry, 'revive.tests'));
    return entries.filter((entry) => !entry.runner || !this.call.flags['dry-run'] || isWritten(entry));
  }

  /** Entries whose packages do not conflict get one environment, so that it is installed once. */
  async withSharedLocks(entries: readonly Entry[]): Promise<Entry[]> {
    if (entries.length < 2) return [...entries];
    const failedStepOf = await this.build(entries, 'revive.environment');
    const own = new Map<Entry, string>();
    for (const entry of entries) {
      const path = join(this.folderOf(entry, 'revive.environment'), LOCK_FILE);
      if (!failedStepOf(entry) && this.call.host.stat(path))
        own.set(entry, this.call.host.read(path).toString());
    }
    const shared = new Map(shareLocks(own).flatMap(({ lock, users }) => users.map((user) => [user, lock])));
    const isNeeded = [...own].some(([entry, lock]) => shared.get(entry) !== lock);
    return entries.map((entry) => ({ ...entry, lock: isNeeded ? shared.get(entry) : undefined }));
  }

  /** From now on, each path that was given stands for its last step, as in `cmbuild log PATH`. */
  async leaveProject(
    entries: readonly Entry[],
    outcomes: readonly Outcome[],
    project: ProjectFiles,
  ): Promise<void> {
    const { call } = this;
    const folders = call.words
      .map((word) => resolve(call.directory, word))
      .filter((path) => call.host.stat(path)?.kind === 'folder');
    const named = [
      ...outcomes.map((outcome) => this.named(outcome, outcome.target)),
      ...folders.map((path) => ({
        path,
        step: `revive.project:${project.id}`,
        folder: path,
        flags: lastingFlags(call),
        visible: [
          ...new Set(
            entries.flatMap((entry) => (isWithin(entry.absolute, path) ? this.visibleFrom(entry) : [])),
          ),
        ],
      })),
    ];
    const pipeline = await declarePipeline(
      call,
      this.options,
      entries.slice(0, 1),
      'revive.project',
      undefined,
      project,
    );
    const report = await call.build(pipeline, named);
    this.reports.push(report);
    if (!report.ok && !report.interrupted)
      throw new Error(`the patch could not be written: ${report.steps[0]?.reason}`);
  }

  async repair(
    notebooks: readonly Entry[],
    goal: 'revive' | 'revive.downgrade' | 'revive.session',
    reference?: ReferenceChoice,
  ): Promise<Outcome[]> {
    const failedStepOf = await this.build(notebooks, goal, reference);
    return notebooks.map((notebook) => {
      const failed = failedStepOf(notebook);
      const failure = failed?.reason;
      const read = (target: TargetName, name: string) =>
        failure === undefined ? this.readJson(notebook, target, name) : undefined;
      return {
        ...notebook,
        target: goal,
        folder: this.folderOf(notebook, goal),
        repair: read(goal, 'repair.json'),
        pins: goal !== 'revive.downgrade' ? undefined : read('revive.pins', 'pins.json'),
        tests: failure === undefined ? this.testResultsOf(notebook, goal) : undefined,
        failure,
        lacksReference: /^revive\.(pins|reference):/.test(failed?.id ?? ''),
      };
    });
  }

  /** For a dry run, whose builds are of different notebooks. */
  joinedReport(): object {
    const counts: Record<string, number> = {};
    for (const [name, count] of this.reports.flatMap((report) => Object.entries(report.counts)))
      counts[name] = (counts[name] ?? 0) + count;
    return { ...this.reports[0], counts, steps: this.reports.flatMap(({ steps }) => steps) };
  }

  /** The use of models, summed over the builds. An amount is null if any build does not know it. */
  usage(): Record<string, number | null> | undefined {
    const sums: Record<string, number | null> = {};
    for (const [name, amount] of this.reports.flatMap(({ usage = {} }) => Object.entries(usage)))
      sums[name] = typeof amount === 'number' && sums[name] !== null ? (sums[name] ?? 0) + amount : null;
    return Object.keys(sums).length > 0 ? sums : undefined;
  }

  folderOf({ id }: Pick<NotebookPath, 'id'>, target: TargetName): string {
    return outputFolder(this.call, target, id);
  }

  private async build(
    notebooks: readonly Entry[],
    goal: TargetName,
    reference?: ReferenceChoice,
  ): Promise<FailedStepOf> {
    if (notebooks.length === 0 || this.interrupted)
      return () => ({ id: '', reason: 'the build was interrupted' });
    const report = await this.call.build(
      await declarePipeline(this.call, this.options, notebooks, goal, reference),
      goal === 'revive' || goal === 'revive.downgrade'
        ? notebooks.map((entry) => this.named(entry, goal))
        : [],
    );
    this.reports.push(report);
    for (const notebook of notebooks) {
      const targets = reference === true ? (['revive.reference', goal] as const) : [goal];
      keepDownloads(
        this.call,
        notebook.absolute,
        targets.map((target) => this.folderOf(notebook, target)),
      );
    }
    return (notebook) => {
      const own = report.steps.filter(({ id }) => id.slice(id.indexOf(':') + 1) === notebook.id);
      return own.find(({ status }) => status === 'failed') ?? own.find(({ status }) => status === 'blocked');
    };
  }

  private testResultsOf(entry: Entry, target: TargetName): TestResults | undefined {
    const name = entry.runner && basename(entry.runner.absolute);
    const notebook = name && readEntry(this.call, join(this.folderOf(entry, target), 'notebook', name));
    return notebook ? testResultsIn(notebook) : undefined;
  }

  private readJson(notebook: NotebookPath, target: TargetName, name: string) {
    const path = join(this.folderOf(notebook, target), name);
    const { host } = this.call;
    return host.stat(path) ? JSON.parse(host.read(path).toString()) : undefined;
  }

  private named(entry: Entry, target: TargetName): NamedStep {
    const { absolute, id } = entry;
    return {
      path: absolute,
      step: `${target}:${id}`,
      folder: dirname(absolute),
      visible: this.visibleFrom(entry),
      flags: lastingFlags(this.call),
    };
  }

  /** For a shell: the whole project, unless that is a folder such as Downloads. */
  private visibleFrom({ absolute, files }: Entry): string[] {
    const root = Projects.of(this.call).rootOf(absolute);
    return isGeneralFolder(root)
      ? [absolute, ...files]
      : [root, ...files.filter((path) => !isWithin(path, root))];
  }
}

function lastingFlags({ flags }: CommandCall): string[] {
  return Object.entries(flags).flatMap(([name, given]) =>
    [(!PASSING_FLAGS.includes(name) && given) || []]
      .flat()
      .flatMap((value) => (value === true ? `--${name}` : [`--${name}`, String(value)])),
  );
}
