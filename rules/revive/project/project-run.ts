// Runs a project's entries in the order that `runProject` chooses, and reads what each run leaves.

import { createHash } from 'node:crypto';
import { basename, dirname, join, resolve } from 'node:path';
import type { CommandCall } from '../../../src/index.js';
import { codeOf, type Run, readNotebook } from '../../notebook/index.js';
import type { ModuleEdit } from '../../repair/index.js';
import type { Builds } from '../builds.js';
import { mayRunOnOldPackages } from '../fallback.js';
import type { Options } from '../options.js';
import { isBroken, type Outcome } from '../report.js';
import { runnerFor } from '../tests/runner.js';
import { upgrade } from '../upgrade.js';
import { importedCode } from '../visible/imported-code.js';
import type { Projects } from '../visible/projects.js';
import { codeGivenTo, commonFolder, type EarlierFolder, type Entry } from './entry.js';
import { type FileNames, fileNamesIn, findProducers } from './file-flow.js';
import { type Attempt, type Request, ranWith, runProject, type Task, type Work } from './schedule.js';
import { type Modules, modulesSetting } from './shared-modules.js';

export interface RevivedProject {
  readonly outcomes: readonly Outcome[];
  readonly modules: Modules;
  /** The code that changed on disk while the entries ran. */
  readonly changed: ReadonlySet<string>;
}

interface EntryAttempt extends Attempt {
  readonly outcome: Outcome;
  /** The folder that its step's folder stood for. */
  readonly root: string;
  /** Absolute paths. */
  readonly written: readonly string[];
  readonly mayFallBack: boolean;
  /** Of what it hands on to other entries, once one needs that. */
  digest?: string;
}

interface EntryTask extends Task<EntryAttempt> {
  readonly entry: Entry;
  readonly names: FileNames;
  /** The code that it is known to import or run, which is a part of `code`. */
  readonly imported: ReadonlySet<string>;
}

const LARGEST_HASHED = 256 * 1024 * 1024;

export async function reviveProject(
  call: CommandCall,
  options: Options,
  builds: Builds,
  projects: Projects,
  entries: readonly Entry[],
): Promise<RevivedProject> {
  const tasks = entries.map((entry): EntryTask => {
    const { sources } = importedCode(projects, entry.absolute);
    const names = fileNamesIn([...sources.values()].join('\n'));
    return {
      entry,
      names,
      code: codeGivenTo(projects, entry),
      imported: new Set([...sources.keys()].slice(1)),
    };
  });
  const signatureOf = (path: string): string | undefined => call.host.stat(path)?.signature;
  const paths = new Set(tasks.flatMap(({ entry, code }) => [entry.absolute, ...code]));
  const signatures = [...paths].map((path) => [path, signatureOf(path)] as const);

  const work = new ProjectWork(call, options, builds, projects, tasks);
  const modules = await runProject(tasks, work);
  const producers = work.producers();
  const outcomes = tasks.flatMap((task): Outcome | [] => {
    const last = lastAttempt(task);
    if (!last) return [];
    const own = task.entry.runner ? undefined : modules.get(task.entry.absolute)?.text;
    return {
      ...last.outcome,
      other: (last === task.first ? task.fallback : task.first)?.outcome,
      after: (producers.get(task) ?? []).map(({ entry }) => entry.path),
      fitsPatch:
        ranWith(last, modules, task) && (own === undefined || own === work.repairedText(last.outcome)),
    };
  });
  const changed = signatures.flatMap(([path, signature]) => (signatureOf(path) === signature ? [] : path));
  return { outcomes, modules, changed: new Set(changed) };
}

function lastAttempt({ first, fallback }: EntryTask): EntryAttempt | undefined {
  return fallback?.isClean ? fallback : first;
}

function cleanAttempt(task: EntryTask): EntryAttempt | undefined {
  const last = lastAttempt(task);
  return last?.isClean ? last : undefined;
}

class ProjectWork implements Work<EntryTask, EntryAttempt> {
  private readonly imported: ReadonlySet<string>;

  constructor(
    private readonly call: CommandCall,
    private readonly options: Options,
    private readonly builds: Builds,
    private readonly projects: Projects,
    private readonly tasks: readonly EntryTask[],
  ) {
    this.imported = new Set(tasks.flatMap((task) => [...task.imported]));
  }

  isInterrupted = (): boolean => this.builds.interrupted;
  wantsFallback = ({ first }: EntryTask): boolean => first?.mayFallBack ?? false;

  savedText = (path: string): string => {
    const reading = readNotebook(path, this.projects.read(path));
    return 'notebook' in reading ? codeOf(reading.notebook).join('') : '';
  };

  repairedText({ folder, absolute }: Outcome): string {
    return this.projects.read(join(folder, 'source', basename(absolute))).toString();
  }

  producers(): Map<EntryTask, EntryTask[]> {
    const users = this.tasks.map((task) => ({
      task,
      names: task.names,
      home: dirname(task.entry.absolute),
      // No other entry waits for what a test leaves behind.
      written: task.entry.runner ? [] : cleanAttempt(task)?.written,
    }));
    // Tests inside a package count as imported with it.
    const byPath = new Map(
      users.filter(({ task }) => !task.entry.runner).map((user) => [user.task.entry.absolute, user]),
    );
    const found = findProducers(
      users,
      (path) => this.call.host.stat(path) !== undefined,
      ({ task }) => [...task.imported].flatMap((path) => byPath.get(path) ?? []),
    );
    return new Map([...found].map(([{ task }, producers]) => [task, producers.map((each) => each.task)]));
  }

  earlierFrom(producers: readonly EntryTask[]): string {
    return producers
      .flatMap((task) => cleanAttempt(task) ?? [])
      .map((attempt) => {
        attempt.digest ??= this.digestOf([...this.foldersOf(attempt), ...this.referenceFoldersOf(attempt)]);
        return attempt.digest;
      })
      .join('');
  }

  async run(requests: readonly Request<EntryTask>[], kind: 'first' | 'fallback'): Promise<EntryAttempt[]> {
    const { call, options, builds } = this;
    const entries = requests.map(({ task: { entry }, modules, producers }): Entry => {
      const before = producers.flatMap((task) => cleanAttempt(task) ?? []);
      const root = commonFolder([entry.root, ...before.map((attempt) => attempt.root)]);
      return {
        ...entry,
        root,
        modules: modulesSetting(modules, root),
        earlier: before.flatMap((attempt) => this.foldersOf(attempt)),
        earlierInReference: before.flatMap((attempt) => this.referenceFoldersOf(attempt)),
      };
    });
    const isUpgrade = kind === 'first' && options.strategy !== 'downgrade';
    const outcomes = isUpgrade
      ? await upgrade(call, options, builds, entries)
      : await builds.repair(entries, 'revive.downgrade');

    const passing = await this.repairPassingTests(isUpgrade ? outcomes : []);

    const attempts: EntryAttempt[] = [];
    for (const [at, { modules, producers }] of requests.entries()) {
      const [outcome, entry] = [outcomes[at], entries[at]];
      if (!outcome || !entry) break;
      const { root } = entry;
      const verified = isBroken(outcome) ? passing.get(outcome) : outcome;
      attempts.push({
        outcome: { ...outcome, passing: passing.get(outcome) },
        root,
        isClean: !isBroken(outcome),
        started: modules,
        ended: new Map([...modules, ...(verified ? this.editedModules(verified) : [])]),
        offered: this.ownEdits(outcome),
        earlier: this.earlierFrom(producers),
        written: (this.readJson<Run>(outcome, 'run.json')?.files ?? []).map((path) => resolve(root, path)),
        mayFallBack: isUpgrade && (await mayRunOnOldPackages(call, options, outcome)),
      });
    }
    return attempts;
  }

  /** Where only some tests of a file pass, they are repaired again without the others, whose edits nothing verifies. */
  private async repairPassingTests(outcomes: readonly Outcome[]): Promise<Map<Outcome, Outcome>> {
    const partial = outcomes.filter(
      (outcome) =>
        !!outcome.tests?.passed &&
        outcome.tests.failed.length > 0 &&
        modulesSetting(this.editedModules(outcome), outcome.root) !== outcome.modules,
    );
    const entries: Entry[] = [];
    for (const outcome of partial) {
      const { id, absolute, tests } = outcome;
      const failing = tests?.failed.map(({ name }) => name);
      const runner = await runnerFor(absolute, this.projects.rootOf(absolute), failing);
      entries.push({ ...outcome, id: `${id}-passing`, runner });
    }
    const again = await upgrade(this.call, this.options, this.builds, await this.builds.withRunners(entries));
    return new Map(
      partial.flatMap((outcome, at) => (again[at] && !isBroken(again[at]) ? [[outcome, again[at]]] : [])),
    );
  }

  private editedModules(outcome: Outcome): Modules {
    const edits = Object.entries(this.readJson<Record<string, ModuleEdit>>(outcome, 'modules.json') ?? {});
    return new Map(
      edits.map(([path, { text, reasons, losses = [] }]) => [
        resolve(outcome.root, path),
        { text, reasons, losses },
      ]),
    );
  }

  /** A script that other entries import is a module to them. */
  private ownEdits(outcome: Outcome): Modules | undefined {
    const { absolute, repair, runner } = outcome;
    if (runner || !absolute.endsWith('.py') || !this.imported.has(absolute)) return undefined;
    const reasons = [...new Set(repair?.edits.map(({ reason }) => reason))];
    if (reasons.length === 0) return undefined;
    const losses = (repair?.losses ?? []).flatMap(({ file, reason, loses }) =>
      file ? [] : { reason, loses },
    );
    return new Map([[absolute, { text: this.repairedText(outcome), reasons, losses }]]);
  }

  /** What it wrote, and the repaired notebook itself if other entries run that. */
  private foldersOf({ outcome: { folder, absolute, repair }, root, written }: EntryAttempt): EarlierFolder[] {
    const isRun = this.imported.has(absolute) && absolute.endsWith('.ipynb') && !!repair?.edits.length;
    return [
      ...(written.length > 0 ? [{ folder: join(folder, 'files'), place: root }] : []),
      ...(isRun ? [{ folder: join(folder, 'source'), place: dirname(absolute) }] : []),
    ];
  }

  /** What its own reference run wrote, if it had one that got to the end. */
  private referenceFoldersOf({ outcome, root, written }: EntryAttempt): EarlierFolder[] {
    const { used, reason } = outcome.repair?.reference ?? {};
    const own = join(this.builds.folderOf(outcome, 'revive.reference'), 'files/first');
    const folder = used && !reason && this.call.host.stat(own) ? own : join(outcome.folder, 'files');
    return written.length > 0 ? [{ folder, place: root }] : [];
  }

  private digestOf(folders: readonly EarlierFolder[]): string {
    const { host } = this.call;
    const hash = createHash('sha256');
    const add = (path: string): void => {
      const stats = host.stat(path);
      hash.update(`${path} ${stats?.size}\n`);
      if (stats?.kind === 'folder') for (const name of host.list(path)) add(join(path, name));
      else if (stats) hash.update(stats.size > LARGEST_HASHED ? stats.signature : host.read(path));
    };
    for (const { folder } of folders) add(folder);
    return folders.length > 0 ? hash.digest('hex') : '';
  }

  private readJson<T>({ folder, repair }: Outcome, name: string): T | undefined {
    const path = join(folder, name);
    return repair && this.call.host.stat(path) ? JSON.parse(this.call.host.read(path).toString()) : undefined;
  }
}
