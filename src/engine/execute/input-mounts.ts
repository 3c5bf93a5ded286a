// Showing a rule's inputs to the commands that it runs.

import { symlinkSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { SandboxRequest } from '../../api/rule.js';
import { join } from '../../pipeline/glob.js';
import type { Bind } from '../../runtime/sandbox.js';
import { makeFolder, namesIn } from '../../store/disk/files.js';
import { statIfAny, UNSURE } from '../../store/disk/signature.js';
import { absolute } from '../../store/project.js';
import { SourceChanged } from '../../store/working-copy/sources.js';
import type { StepInput, StepInputFile } from '../keys/inputs.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import type { CommandContext } from './command-context.js';
import { inputsToStage, stageAllInputs, stageFiles } from './stage-inputs.js';

/** A smaller folder is copied and not mounted, since a copy is safe from edits during the run. */
const WORTH_BINDING = 64 * 1024 * 1024;
const MOST_BINDS = 200;

export class Mounts {
  private staging: Promise<StepInputFile[]> | undefined;
  private readonly bound = new Set<StepInput>();

  constructor(
    private readonly commandContext: CommandContext,
    private readonly prepared: PreparedStep | undefined,
  ) {}

  /** Puts the inputs in the folder `view`. For a sandbox that mounts it at `root`, gives the mounts that go inside it. */
  async prepare(request: SandboxRequest, view: string, root: string | undefined): Promise<Bind[]> {
    const { build, folder } = this.commandContext;
    const readOnly = [...(request.readOnly ?? [])];
    for (const path of readOnly) makeFolder(`${view}/${path}`);
    if (!request.folder && this.prepared) {
      this.staging ??= stageAllInputs(build, this.prepared, folder);
      const files = await this.staging;
      const paths = new Set(files.map((file) => (file.path.startsWith('in/') ? 'in' : file.path)));
      if (paths.size <= MOST_BINDS) readOnly.push(...paths);
    }
    const binds = readOnly.map((path) => ({ from: `${view}/${path}`, to: `${root}/${path}` }));

    for (const { input, to } of request.mounts ?? []) {
      const given = this.prepared?.inputs[input];
      if (!given) continue;
      if (given.linked !== undefined) {
        makeFolder(`${view}/${to}`);
        // One by one, since the folder may hold other things too.
        const whole = statIfAny(given.linked)?.isDirectory();
        for (const name of whole ? namesIn(given.linked) : [basename(given.linked)]) {
          const from = whole ? `${given.linked}/${name}` : given.linked;
          if (!statIfAny(`${view}/${to}/${name}`)) symlinkSync(from, `${view}/${to}/${name}`);
        }
        binds.push({ from: given.linked, to: given.linked });
        continue;
      }
      const names = root === undefined ? undefined : this.bindable(given);
      makeFolder(`${view}/${to}`);
      // Nothing can be mounted inside a folder that is itself mounted read-only.
      const holdsMount = request.mounts?.some((other) =>
        names?.some((name) => `${other.to}/`.startsWith(`${to}/${name}/`)),
      );
      if (!names || !given.whole || holdsMount) {
        await stageFiles(build, given.files, `${view}/${to}`, (file) => file.name);
        continue;
      }
      this.bound.add(given);
      for (const name of names) {
        const from = absolute(build.project, join(given.whole.base, name));
        if (statIfAny(from)?.isDirectory()) makeFolder(`${view}/${to}/${name}`);
        else writeFileSync(`${view}/${to}/${name}`, '');
        binds.push({ from, to: `${root}/${to}/${name}` });
      }
    }
    await this.verify();
    return binds;
  }

  /** For a command whose inputs an earlier build has put in place. */
  assumePrepared(request: SandboxRequest, sandboxed: boolean): void {
    if (!this.prepared) return;
    if (!request.folder) this.staging ??= Promise.resolve(inputsToStage(this.prepared));
    for (const { input } of sandboxed ? (request.mounts ?? []) : []) {
      const given = this.prepared.inputs[input];
      if (given && given.linked === undefined && this.bindable(given)) this.bound.add(given);
    }
  }

  /** Throws if a folder that is shown in place is not what went into the key. */
  async verify(): Promise<void> {
    const { build } = this.commandContext;
    for (const { files, whole } of this.bound) {
      for (const folder of whole?.folders ?? [])
        if (build.sources.mayHaveChanged(folder)) throw new SourceChanged(folder);
      for (const { origin } of files)
        if (typeof origin === 'string' && (await build.sources.contentChanged(origin)))
          throw new SourceChanged(origin);
    }
  }

  /** The entries of a large source folder that can be mounted and need not be copied. */
  private bindable({ files, whole }: StepInput): string[] | undefined {
    const { sources } = this.commandContext.build;
    if (!whole || whole.folders.some((folder) => sources.look(folder).signature === UNSURE)) return undefined;
    if (files.reduce((sum, file) => sum + (file.entry?.size ?? 0), 0) < WORTH_BINDING) return undefined;
    const names = new Set(files.map((file) => file.name.split('/', 1)[0] ?? ''));
    return names.size <= MOST_BINDS ? [...names] : undefined;
  }
}
