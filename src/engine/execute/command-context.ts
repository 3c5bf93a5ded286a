// The folder, environment and secrets of one attempt at a step, and the variables that its commands get.

import { dirname } from 'node:path';
import type { Activation } from '../../api/pack.js';
import type { Target } from '../../pipeline/model.js';
import { BUS_ORDER, type Gpu } from '../../runtime/gpus.js';
import { SANDBOX_PATH, withReadOnly } from '../../runtime/sandbox.js';
import type { Request } from '../../runtime/slurm/request.js';
import type { Bounds } from '../../runtime/supervise.js';
import { matchingVariables, type Variables } from '../../runtime/variables.js';
import { realPathOf } from '../../store/project.js';
import type { Build } from '../build-state.js';
import type { ToolUse } from '../keys/tool-use.js';
import type { Executor } from './executor.js';
import type { ActionJournal } from './resume/action-journal.js';

export interface CommandContext {
  readonly build: Build;
  readonly executor: Executor;
  /** Undefined for work that belongs to no step, such as installing an environment. */
  readonly target: Target | undefined;
  readonly folder: string;
  readonly log: string;
  /** `search` names folders in the step's folder that are put on a search path such as PYTHONPATH. */
  readonly activation:
    | (Activation & { readonly search?: { readonly variable: string; readonly folders: readonly string[] } })
    | undefined;
  /** The image that its commands run in: its id under Docker, and its absolute path under Apptainer. */
  readonly image: string | undefined;
  readonly env: Variables;
  readonly secrets: Variables;
  /** The secrets that the rule has read so far. */
  readonly secretsRead: Record<string, string>;
  /** The GPUs that are reserved for this attempt. */
  readonly gpus: readonly Gpu[];
  /** The paths of inputs that are given as `{ path, version }`. */
  readonly links: readonly string[];
  /** Records each command that runs with the machine's own programs. */
  readonly tools: ToolUse | undefined;
  /** On a cluster, it lets a later build pick up the commands of a rule or a sandbox. */
  readonly journal?: ActionJournal | undefined;
}

export type ActivatedEnvironment = Pick<CommandContext, 'activation' | 'image'>;

/** What is added to the fixed variables. A sandbox never gets a secret, whatever `pass_env` says. */
export function variablesFor(
  {
    build,
    target,
    activation,
    env,
    secrets,
    gpus,
    image,
    tools,
    folder,
  }: Omit<CommandContext, 'executor' | 'log' | 'secretsRead' | 'links'>,
  sandboxed: boolean,
  root: string,
): Variables {
  const passed = { ...matchingVariables([...(target?.passEnv ?? []), ...(activation?.passEnv ?? [])]) };
  if (sandboxed) {
    const names = [...build.pipeline.targets.values()].flatMap((each) => each.secrets);
    for (const name of Object.keys(matchingVariables(names))) delete passed[name];
  }
  const variables: Record<string, string> = {
    ...passed,
    ...activation?.env,
    ...(sandboxed ? {} : secrets),
    ...env,
  };
  // Slurm and Docker show a step its devices themselves.
  if (
    build.pipeline.usesGpus &&
    target?.runtime !== 'slurm' &&
    (image === undefined || target?.runtime === 'apptainer')
  ) {
    variables.CUDA_VISIBLE_DEVICES = gpus.map(({ id }) => id).join(',');
    const order = process.env.CUDA_VISIBLE_DEVICES === undefined ? BUS_ORDER : process.env.CUDA_DEVICE_ORDER;
    if (order) variables.CUDA_DEVICE_ORDER = order;
  }
  const { variable, folders = [] } = activation?.search ?? {};
  if (variable && folders.length > 0)
    variables[variable] = [...folders.map((folder) => `${root}/${folder}`), variables[variable] ?? []]
      .flat()
      .join(':');
  if (!sandboxed && image === undefined)
    Object.assign(variables, tools?.reportingVariables(variables, folder));
  if (activation && image === undefined) {
    const usual = variables.PATH ?? (sandboxed ? SANDBOX_PATH : process.env.PATH);
    variables.PATH = [...activation.path, usual].join(':');
  }
  return variables;
}

/** The command prefix that makes `{ path, version }` data read-only. Empty if the user has turned the sandbox off. */
export function readOnlyDataPrefix({ build, target, links }: CommandContext): string[] {
  if (links.length === 0 || target?.trusted === true || build.options.unsandboxed) return [];
  return withReadOnly(links.map(realPathOf), realPathOf(dirname(build.project.index)));
}

export function slurmRequest(
  { cpus, gpus, slurm }: Target,
  { memory, seconds }: Pick<Bounds, 'memory' | 'seconds'>,
): Request {
  return { cpus, gpus, memory, seconds, options: slurm };
}
