// Runs the builds of one `cmbuild bisect`, and reads what they leave in `outputs/`.

import { createHash } from 'node:crypto';
import { dirname, join } from 'node:path';
import type { CommandCall, PipelineDeclaration } from '../../../src/index.js';
import { refuseSource } from '../../lib/pipelines/template-values.js';
import { type Reference, readReference } from '../../notebook/index.js';
import { LOCK_FILE } from '../../python/index.js';
import type { NotebookPath } from '../notebook-paths.js';
import type { Imports } from './imports-rule.js';
import type { Solved } from './lock-rule.js';
import { declareBisect, type PipelineOptions, type Probe, type TargetName } from './pipeline.js';
import { differencesBetween, troubleIn } from './recorded-runs.js';
import type { SearchSpace } from './releases-rule.js';
import type { Request } from './timeline.js';
import type { Difference, Run, Runner } from './verdict.js';
import { versionsIn } from './versions.js';

export class Interrupted extends Error {}

export class Builds {
  private readonly content: Buffer;

  constructor(
    private readonly call: CommandCall,
    readonly notebook: NotebookPath,
  ) {
    this.content = call.host.read(notebook.absolute);
  }

  /** Gives the reason if a step failed. */
  async build(pipeline: PipelineDeclaration): Promise<string | undefined> {
    const { interrupted, steps } = await this.call.build(pipeline);
    if (interrupted) throw new Interrupted();
    if (!this.content.equals(this.call.host.read(this.notebook.absolute)))
      refuseSource(`${this.notebook.path} changed during the search`, 'Run the command again.');
    return (
      steps.find(({ status }) => status === 'failed') ?? steps.find(({ status }) => status === 'blocked')
    )?.reason;
  }

  private folder(target: string, item: string): string {
    return join(dirname(this.call.pipelineFile), 'outputs', target, item);
  }

  read(target: string, name: string, item = this.notebook.id): string {
    return this.call.host.read(join(this.folder(target, item), name)).toString();
  }

  /** The files of a result, by their paths in it. */
  files(target: string, item: string, below = ''): { name: string; bytes(): Promise<Buffer> }[] {
    const { host } = this.call;
    const folder = join(this.folder(target, item), below);
    return [
      ...host.list(folder, 'folder').flatMap((name) => this.files(target, item, join(below, name))),
      ...host
        .list(folder, 'file')
        .map((name) => ({ name: join(below, name), bytes: async () => host.read(join(folder, name)) })),
    ];
  }
}

/** Runs the notebook in the environments that the search asks for. */
export class BuildRunner implements Runner<Reference> {
  /** Requests that the solver gave the same versions are one run. */
  private readonly made = new Set<string>();

  constructor(
    private readonly builds: Builds,
    private readonly options: PipelineOptions,
    private readonly space: SearchSpace,
  ) {}

  /** How many runs were asked for, cached or not. */
  get runs(): number {
    return this.made.size;
  }

  /** On the reference environment, or on today's. */
  runAtEnd(place: 'old' | 'new'): Promise<Run<Reference>> {
    const { date, whole } = this.space;
    const request = { versions: whole[place], date: place === 'old' ? date : this.space.last_date };
    return this.runAt(`bisect.${place}`, `bisect.${place}-imports`, request);
  }

  run(packages: readonly string[], request: Request, control = false): Promise<Run<Reference>> {
    const { versions, date } = request;
    const hash = createHash('sha256').update(JSON.stringify([packages, versions, date]));
    const id = `${this.builds.notebook.id}/${date}-${hash.digest('hex').slice(0, 6)}`;
    return this.runAt(control ? 'bisect.control' : 'bisect.run', 'bisect.imports', request, {
      id,
      packages,
      versions,
      date,
    });
  }

  compare(earlier: Reference, later: Reference): Promise<readonly Difference[]> {
    return differencesBetween(earlier, later, this.space.tolerance);
  }

  private async runAt(
    target: TargetName,
    importsTarget: TargetName,
    request: Request,
    probe?: Probe,
  ): Promise<Run<Reference>> {
    const { builds } = this;
    const item = probe?.id ?? builds.notebook.id;
    const failure = (await this.build(target, probe)) ?? (probe && this.conflictIn(item));
    let imported: Promise<readonly string[]> | undefined;
    const imports = () => (imported ??= this.importsAt(importsTarget, item, probe));
    if (failure !== undefined)
      return { request, versions: request.versions, result: undefined, failure, errors: new Map(), imports };

    const versions = probe ? versionsIn(builds.read('bisect.lock', LOCK_FILE, item)) : request.versions;
    this.made.add(JSON.stringify([target, versions]));
    const result = await readReference(builds.files(target, item));
    return { request, versions, result, ...troubleIn(result), imports };
  }

  private conflictIn(item: string): string | undefined {
    const { conflict }: Solved = JSON.parse(this.builds.read('bisect.lock', 'lock.json', item));
    return conflict ?? undefined;
  }

  private build(goal: TargetName, probe: Probe | undefined): Promise<string | undefined> {
    return this.builds.build(declareBisect({ ...this.options, clock: this.space.date }, goal, probe));
  }

  private async importsAt(
    target: TargetName,
    item: string,
    probe: Probe | undefined,
  ): Promise<readonly string[]> {
    if ((await this.build(target, probe)) !== undefined) return [];
    const { imported }: Imports = JSON.parse(this.builds.read(target, 'imports.json', item));
    return imported;
  }
}
