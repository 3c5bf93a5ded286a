// Runs the builds of one `cmbuild revive`, and reads what they leave in `outputs/`.

import { dirname, join } from 'node:path';
import type { CommandCall } from '../../src/index.js';
import type { NotebookPath } from './notebook-paths.js';
import type { Options } from './options.js';
import { declarePipeline, type ReferenceChoice, type TargetName } from './pipeline.js';
import type { Outcome } from './report.js';
import { keepDownloads } from './visible/recorded-downloads.js';

type Report = Awaited<ReturnType<CommandCall['build']>>;
/** The first of a notebook's steps that did not finish. */
type FailedStepOf = (notebook: NotebookPath) => { readonly id: string; readonly reason: string } | undefined;

export class Builds {
  readonly reports: Report[] = [];

  constructor(
    private readonly call: CommandCall,
    private readonly options: Options,
  ) {}

  get interrupted(): boolean {
    return this.reports.some((report) => report.interrupted);
  }

  async repair(
    notebooks: readonly NotebookPath[],
    goal: 'revive' | 'revive.downgrade' | 'revive.session',
    reference?: ReferenceChoice,
  ): Promise<Outcome[]> {
    const failedStepOf = await this.build(notebooks, goal, reference);
    return notebooks.map(({ path, absolute, id }) => {
      const notebook = { path, absolute, id };
      const failed = failedStepOf(notebook);
      const failure = failed?.reason;
      const read = (target: TargetName, name: string) =>
        failure === undefined ? this.readJson(notebook, target, name) : undefined;
      return {
        ...notebook,
        folder: this.folderOf(notebook, goal),
        repair: read(goal, 'repair.json'),
        pins: goal !== 'revive.downgrade' ? undefined : read('revive.pins', 'pins.json'),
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

  private async build(
    notebooks: readonly NotebookPath[],
    goal: TargetName,
    reference?: ReferenceChoice,
  ): Promise<FailedStepOf> {
    if (notebooks.length === 0 || this.interrupted)
      return () => ({ id: '', reason: 'the build was interrupted' });
    const report = await this.call.build(
      await declarePipeline(this.call, this.options, notebooks, goal, reference),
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
