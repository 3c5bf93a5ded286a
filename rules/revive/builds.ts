// Runs the builds of one `cmbuild revive`, and reads what they leave in `outputs/`.

import { dirname, join } from 'node:path';
import type { CommandCall } from '../../src/index.js';
import type { NotebookPath } from './notebook-paths.js';
import type { Options } from './options.js';
import { declarePipeline, type TargetName } from './pipeline.js';
import type { Outcome } from './report.js';

type Report = Awaited<ReturnType<CommandCall['build']>>;
/** Why a notebook's steps did not finish. Undefined if they did. */
type FailureOf = (notebook: NotebookPath) => string | undefined;

export class Builds {
  readonly reports: Report[] = [];

  constructor(
    private readonly call: CommandCall,
    private readonly options: Options,
  ) {}

  get interrupted(): boolean {
    return this.reports.some((report) => report.interrupted);
  }

  async repair(notebooks: readonly NotebookPath[], goal: 'revive' | 'revive.downgrade'): Promise<Outcome[]> {
    const failureOf = await this.build(notebooks, goal);
    return notebooks.map(({ path, absolute, id }) => {
      const notebook = { path, absolute, id };
      const failure = failureOf(notebook);
      const read = (target: TargetName, name: string) =>
        failure === undefined ? this.readJson(notebook, target, name) : undefined;
      return {
        ...notebook,
        folder: this.folderOf(notebook, goal),
        repair: read(goal, 'repair.json'),
        pins: goal === 'revive' ? undefined : read('revive.pins', 'pins.json'),
        failure,
      };
    });
  }

  /** For --compare: adds the first cell after which each notebook's variables differ on old and new packages. */
  async addDivergence(outcomes: readonly Outcome[]): Promise<Outcome[]> {
    const failureOf = await this.build(outcomes.filter(isReadable), 'revive.divergence');
    return outcomes.map((outcome) => {
      const failure = isReadable(outcome) ? failureOf(outcome) : 'it cannot be read';
      return {
        ...outcome,
        divergence: failure ?? this.readJson(outcome, 'revive.divergence', 'divergence.json'),
      };
    });
  }

  /** The use of models, summed over the builds. An amount is null if any build does not know it. */
  usage(): Record<string, number | null> | undefined {
    const sums: Record<string, number | null> = {};
    for (const [name, amount] of this.reports.flatMap(({ usage = {} }) => Object.entries(usage)))
      sums[name] = typeof amount === 'number' && sums[name] !== null ? (sums[name] ?? 0) + amount : null;
    return Object.keys(sums).length > 0 ? sums : undefined;
  }

  private async build(notebooks: readonly NotebookPath[], goal: TargetName): Promise<FailureOf> {
    if (notebooks.length === 0 || this.interrupted) return () => 'the build was interrupted';
    const report = await this.call.build(await declarePipeline(this.call, this.options, notebooks, goal));
    this.reports.push(report);
    return (notebook) =>
      report.steps.find(
        ({ id, status }) => id.slice(id.indexOf(':') + 1) === notebook.id && /failed|blocked/.test(status),
      )?.reason;
  }

  private readJson(notebook: NotebookPath, target: TargetName, name: string) {
    const path = join(this.folderOf(notebook, target), name);
    const { host } = this.call;
    return host.stat(path) ? JSON.parse(host.read(path).toString()) : undefined;
  }

  private folderOf({ id }: NotebookPath, target: TargetName): string {
    return join(dirname(this.call.pipelineFile), 'outputs', target, id);
  }
}

export function isReadable({ repair }: Outcome): boolean {
  return repair?.cause?.kind !== 'unreadable';
}
