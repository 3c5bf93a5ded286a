// Showing a rule's inputs to the commands that it runs.

import { lstatSync, writeFileSync } from 'node:fs';
import type { SandboxRequest } from '../../api/rule.js';
import { join } from '../../pipeline/glob.js';
import type { Bind } from '../../runtime/sandbox.js';
import { inFolder, makeFolder } from '../../store/disk/files.js';
import { statIfAny, UNSURE } from '../../store/disk/signature.js';
import { absolute } from '../../store/project.js';
import { SourceChanged } from '../../store/working-copy/sources.js';
import type { StepInput, StepInputFile } from '../keys/inputs.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import type { DataFiles, DataPart } from '../sources/data-files.js';
import { type DataPlace, foldersAbove } from '../sources/data-scan.js';
import type { CommandContext } from './command-context.js';
import { stageFiles } from './inputs/copy-inputs.js';
import { inputsToStage } from './inputs/stage-inputs.js';
import { copyData, dataAbsent, linkData, pathsToMount } from './rules/data-inputs.js';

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
    const { build, executor, folder } = this.commandContext;
    const readOnly = [...(request.readOnly ?? [])];
    for (const path of readOnly) makeFolder(`${view}/${path}`);
    if (!request.folder && this.prepared) {
      this.staging ??= executor.inputs.stage(this.prepared, folder);
      const files = await this.staging;
      const paths = new Set(files.map((file) => (file.path.startsWith('in/') ? 'in' : file.path)));
      if (paths.size <= MOST_BINDS) readOnly.push(...paths);
    }
    const binds = readOnly.map((path) => ({ from: `${view}/${path}`, to: `${root}/${path}` }));

    for (const { input, to } of request.mounts ?? []) {
      const given = this.prepared?.inputs[input];
      if (!given) continue;
      if (given.linked) {
        if (!given.namesOnly)
          binds.push(...(await this.mountData(given.linked, given.data, request, to, view, root)));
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

  /** The paths of `{ path, version }` data that the links under `in/` lead to. A sandbox sees no more of it. */
  linkedData(request: SandboxRequest, sandboxed: boolean): readonly string[] {
    if (!sandboxed) return this.commandContext.links;
    return Object.values(request.folder ? {} : (this.prepared?.inputs ?? {})).flatMap(
      ({ linked, data, namesOnly }) => {
        if (!linked || namesOnly) return [];
        return data ? (pathsToMount(data) ?? []) : linked.path;
      },
    );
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

  private async mountData(
    linked: DataPlace,
    data: DataFiles | undefined,
    { mounts = [] }: SandboxRequest,
    to: string,
    view: string,
    root: string | undefined,
  ): Promise<Bind[]> {
    if (!data) throw dataAbsent(linked.path);
    makeFolder(`${view}/${to}`);
    const place = ({ name }: DataPart): string => `${view}/${to}/${name}`;
    // The folder may hold other things too, and nothing can be mounted inside a read-only mount.
    const inner = mounts.flatMap((other) =>
      other.to.startsWith(`${to}/`) ? foldersAbove(`${other.to.slice(to.length + 1)}/`) : [],
    );
    const parts = data.parts(['', ...inner]);
    if (root !== undefined && parts.length <= MOST_BINDS) {
      for (const part of parts) {
        if (part.isFolder) makeFolder(place(part));
        // Never through a link, which an earlier command may have left there.
        else if (!statIfAny(place(part), lstatSync))
          inFolder(place(part), () => writeFileSync(place(part), ''));
      }
      return parts.map(({ name, from }) => ({ from, to: `${root}/${to}/${name}` }));
    }
    const paths = root === undefined ? [] : pathsToMount(data);
    if (paths) linkData(parts, place);
    else await copyData(data, place);
    return (paths ?? []).map((path) => ({ from: path, to: path }));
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
