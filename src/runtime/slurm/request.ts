// What a step asks of Slurm, and running Slurm's programs.

import { Fault } from '../../errors.js';
import { matchingVariables, type Variables } from '../variables.js';

export interface Request {
  readonly cpus: number;
  readonly gpus: number;
  readonly memory: number | undefined;
  readonly seconds: number | undefined;
  /** The user's own, such as `partition`. They override the flags made from the other fields. */
  readonly options: Readonly<Record<string, string | true>>;
}

/** The job was pre-empted or lost, or its node failed. The step is not at fault, and is tried again. */
export class JobEvicted extends Fault {}

const TIMEOUT_MS = 120_000;

export function flagsFor({ cpus, gpus, memory, seconds, options }: Request): string[] {
  const lacks = (...names: string[]): boolean => !names.some((name) => name in options);
  // Slurm refuses two ways of asking for one resource, so the user's way replaces ours.
  const all: Request['options'] = {
    nodes: '1',
    ntasks: '1',
    ...(lacks('cpus-per-gpu') && { 'cpus-per-task': String(Math.max(1, cpus)) }),
    ...(gpus > 0 &&
      lacks('gpus', 'gpus-per-node', 'gpus-per-socket', 'gpus-per-task') && { gres: `gpu:${gpus}` }),
    ...(memory !== undefined &&
      lacks('mem-per-cpu', 'mem-per-gpu') && { mem: `${Math.ceil(memory / 2 ** 20)}M` }),
    // Slurm counts in minutes, so cmbuild enforces the exact limit, and this one is a little longer.
    ...(seconds !== undefined && seconds < 2 ** 31 && { time: String(Math.ceil(seconds / 60) + 1) }),
    ...options,
  };
  return Object.entries(all).map(([name, value]) => (value === true ? `--${name}` : `--${name}=${value}`));
}

/** How Slurm's programs find their cluster, and the user's defaults for them. */
export function slurmVariables(): Variables {
  return matchingVariables([
    'PATH',
    'HOME',
    'LD_LIBRARY_PATH',
    'SLURM_CONF*',
    'SLURM_CLUSTERS',
    'SLURM_JWT',
    'SBATCH_*',
  ]);
}

/** Runs one of Slurm's programs, and gives its output. */
export async function runSlurm(
  program: string,
  args: readonly string[],
  input = '',
  variables: Variables = {},
): Promise<string> {
  const { execa } = await import('execa');
  const {
    failed,
    code,
    stdout,
    stderr = '',
  } = await execa(program, args, {
    input,
    env: { ...slurmVariables(), ...variables },
    extendEnv: false,
    timeout: TIMEOUT_MS,
    maxBuffer: 2 ** 28,
    reject: false,
  });
  if (!failed) return stdout;
  if (code === 'ENOENT')
    throw new Fault(`there is no ${program} on PATH. Run cmbuild on the cluster, or use \`runtime: local\``);
  throw new Fault(stderr.trim().replace(/\s*\n/g, '; ').slice(-600) || `${program} did not answer`);
}
