// Reading the state of a job, and the reason for its failure, from Slurm's output.

import { Fault } from '../../errors.js';
import type { Stop } from '../supervise.js';
import { JobEvicted } from './request.js';

/** From squeue's lines of name, array index and one more field, such as the state: that field, by `NAME INDEX`. */
export function statesIn(listing: string): Map<string, string> {
  const rows = [...listing.matchAll(/^(\S+) (\S+) (\S+)$/gm)];
  return new Map(rows.map(([, batch, index, state = '']) => [`${batch} ${Number(index) || 0}`, state]));
}

/** Only lines of Slurm's own, so that a command's output is not taken for them. */
export function noticesIn(log: string): string {
  return (log.match(/^(srun|slurmstepd\S*|\[\S+\] error): .*|^.*srun: not found/gm) ?? []).join('\n');
}

/** Why Slurm ended a job, from its state or from slurmstepd's messages, which remain when the state is gone. */
export function failureIn(words: string): Extract<Stop, 'memory' | 'timeout'> | Error | undefined {
  if (/^OUT_OF_MEMORY|oom[-_]kill event|[Ee]xceeded (job |step )?memory limit|: Out Of Memory/m.test(words))
    return 'memory';
  if (/^(TIMEOUT|DEADLINE)|DUE TO TIME LIMIT/m.test(words)) return 'timeout';
  if (/^PREEMPTED|DUE TO (PREEMPTION|JOB REQUEUE)/m.test(words))
    return new JobEvicted('its job was pre-empted');
  if (/^(NODE|BOOT)_FAIL|DUE TO NODE FAILURE|Node failure on/m.test(words))
    return new JobEvicted("its job's node failed");
  if (/^CANCELLED|\*\*\* (JOB|STEP) .{1,300} CANCELLED AT/m.test(words))
    return new Fault('its job was cancelled');
  return undefined;
}
