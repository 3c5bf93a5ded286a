// Starting a command of a rule or a sandbox on a cluster: as a batch job where that can be done, and else by srun.

import type { Target } from '../../../pipeline/model.js';
import { FOR_CONTAINER } from '../../../runtime/apptainer/command.js';
import type { Launch, Running } from '../../../runtime/process.js';
import { startWithSrun } from '../../../runtime/slurm/srun-command.js';
import { forNode } from '../../../runtime/variables.js';
import { quoteWord } from '../../../text/shell-quote.js';
import { hiddenInLogs } from '../../credentials/redaction.js';
import { type CommandContext, slurmRequest } from '../command-context.js';
import type { RecordedCommand } from './recorded-command.js';

export interface ClusterLaunch extends Launch {
  readonly sandboxed: boolean;
  readonly interactive: boolean;
  /** It reads through the gateway, which ends with the build. */
  readonly relayed: boolean;
}

export async function startOnCluster(
  { build, secretsRead }: CommandContext,
  target: Target,
  launch: ClusterLaunch,
  recorded: RecordedCommand | undefined,
): Promise<{ running: Running; queued?: number }> {
  const { bounds, cwd } = launch;
  const request = slurmRequest(target, bounds);
  const variables = forNode(launch.variables);
  // A job inherits the variables of Slurm's own programs, and this one is the user's login.
  const argv = launch.sandboxed ? ['env', '-u', 'SLURM_JWT', ...launch.argv] : launch.argv;
  const hidden = hiddenInLogs(build.project, target, secretsRead).filter(Boolean);
  const holdsSecret = (text: string): boolean => hidden.some((secret) => text.includes(secret));

  // A batch job's words are written to a file, where no secret may be.
  if (!recorded || launch.relayed || argv.some(holdsSecret)) {
    recorded?.runsAttached();
    const began = performance.now();
    const running = await startWithSrun(
      { argv, cwd, variables, bounds },
      request,
      target.name,
      launch.interactive,
      (message) => build.notifyOnce(message),
    );
    return { running, queued: performance.now() - began };
  }

  const all = Object.entries(variables);
  const unwritten = all.filter(
    ([name, value]) => process.env[name.replace(FOR_CONTAINER, '')] === value || holdsSecret(value),
  );
  const written = all
    .filter((entry) => !unwritten.includes(entry))
    .map(([name, value]) => `${name}=${value}`);
  // As under srun, it leads a process group, by which it knows the processes that it has left running.
  const words = ['setsid', 'env', ...written, '/bin/sh', '-c', 'exec "$@"', 'cmbuild', ...argv]
    .map(quoteWord)
    .join(' ');
  const secrets = Object.fromEntries(unwritten);
  return {
    running: recorded.send(
      { words, cwd, log: bounds.log, variables: {}, secrets, request, isRuleCommand: true },
      bounds,
    ),
  };
}
