// What a step asks of Slurm, and running Slurm's programs.

import { execFile } from 'node:child_process';
import { errorCode, Fault } from '../../errors.js';
import { matchingVariables, type Variables } from '../variables.js';

export interface Request {
  readonly cpus: number;
  readonly gpus: number;
  readonly memory: number | undefined;
  readonly seconds: number | undefined;
  /** The user's own, such as `partition`. They win over the rest. */
  readonly options: Readonly<Record<string, string | true>>;
}

/** The cluster took the job away, through no fault of the step's. It is worth trying again. */
export class JobEvicted extends Fault {}

const ANSWER_MS = 120_000;

export function flagsFor({ cpus, gpus, memory, seconds, options }: Request): string[] {
  const all: Request['options'] = {
    nodes: '1',
    ntasks: '1',
    'cpus-per-task': String(Math.max(1, cpus)),
    ...(gpus > 0 && { gres: `gpu:${gpus}` }),
    ...(memory !== undefined && { mem: `${Math.ceil(memory / 2 ** 20)}M` }),
    // Slurm counts in minutes, so the exact limit is kept by cmbuild, and this one lies beyond it.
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

export function askSlurm(
  program: string,
  args: readonly string[],
  input = '',
  variables: Variables = {},
): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { env: { ...slurmVariables(), ...variables }, timeout: ANSWER_MS, maxBuffer: 2 ** 28 };
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else if (errorCode(error) === 'ENOENT')
        reject(
          new Fault(`there is no ${program} on PATH. Run cmbuild on the cluster, or use \`runtime: local\``),
        );
      else
        reject(new Fault(stderr.trim().replace(/\s*\n/g, '; ').slice(-600) || `${program} did not answer`));
    });
    child.stdin?.on('error', () => undefined).end(input);
  });
}
