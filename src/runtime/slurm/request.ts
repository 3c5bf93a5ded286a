// What a step asks of Slurm, and how to tell from Slurm's words what became of it.

import { execFile } from 'node:child_process';
import { errorCode, Fault } from '../../errors.js';
import type { Stop } from '../supervise.js';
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
export class Displaced extends Fault {}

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

/** From a job's state, or from what slurmstepd wrote to it, which outlasts the state. */
export function fateIn(words: string): Extract<Stop, 'memory' | 'timeout'> | Error | undefined {
  if (/^OUT_OF_MEMORY|oom[-_]kill event|[Ee]xceeded (job |step )?memory limit|: Out Of Memory/m.test(words))
    return 'memory';
  if (/^(TIMEOUT|DEADLINE)|DUE TO TIME LIMIT/m.test(words)) return 'timeout';
  if (/^PREEMPTED|DUE TO (PREEMPTION|JOB REQUEUE)/m.test(words))
    return new Displaced('its job was pre-empted');
  if (/^(NODE|BOOT)_FAIL|DUE TO NODE FAILURE|Node failure on/m.test(words))
    return new Displaced("its job's node failed");
  if (/^CANCELLED|\*\*\* (JOB|STEP) .* CANCELLED AT/m.test(words)) return new Fault('its job was cancelled');
  return undefined;
}
