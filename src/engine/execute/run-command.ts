// Running a target's shell command, on whichever runtime.

import { writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { dirname } from 'node:path';
import type { Exit } from '../../api/rule.js';
import { DISK_FULL, Fault } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { leftoverFailure } from '../../runtime/background-processes.js';
import { requireSandbox, withoutNetwork } from '../../runtime/sandbox.js';
import { invocation } from '../../runtime/shells.js';
import { forNode, hostVariables, matchingVariables } from '../../runtime/variables.js';
import { isDiskFull } from '../../store/disk/files.js';
import type { Result } from '../../store/results.js';
import { quoteWord } from '../../text/shell-quote.js';
import { formatDuration, formatSize } from '../../text/units.js';
import type { Build } from '../build-state.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import { readTail } from '../stored/step-logs.js';
import { type CommandContext, readOnlyDataPrefix, slurmRequest, variablesFor } from './command-context.js';
import { pipeHint, readOnlyHint, undeclaredHint } from './commands/failure-hints.js';

type CommandExit = Pick<Result, 'seconds' | 'gpus'> & {
  readonly stopped: Exit['stopped'] | 'interrupted';
  readonly exitCode: number;
};

/** With `reattaching`, an earlier build has already submitted it to the cluster. */
export async function runCommand(
  prepared: PreparedStep,
  script: string,
  commandContext: CommandContext,
  reattaching: boolean,
): Promise<Pick<Result, 'marks' | 'seconds' | 'gpus'>> {
  const { build } = commandContext;
  const { runtime } = prepared.step.target;
  const isolated = commandContext.image !== undefined || isUntrusted(prepared, build);
  if (commandContext.image === undefined) commandContext.tools?.note(script);
  const running = isolated
    ? runIsolated(prepared, script, commandContext)
    : runtime === 'slurm'
      ? runOnCluster(prepared, script, commandContext, reattaching)
      : runHere(prepared, script, commandContext);
  const { stopped, exitCode, seconds, gpus } = await running;
  if (stopped === 'interrupted') throw build.signal.reason;
  // A command that meets a full disk cannot even log why it failed.
  if (exitCode !== 0 && isDiskFull(build.locks.scratch)) throw new Fault(DISK_FULL);
  const leftover =
    !stopped && exitCode === 1 && leftoverFailure(readTail(commandContext.log, 4096).toString());
  if (leftover) throw new Error(leftover);
  if (stopped || exitCode !== 0) {
    const log = readTail(commandContext.log, 4096).toString();
    throw new Error(
      describeExit({ stopped, exitCode }, prepared) +
        undeclaredHint(prepared, build, commandContext.folder, log) +
        pipeHint(script, exitCode, log) +
        readOnlyHint(commandContext.links.length > 0, log),
    );
  }
  return { marks: {}, seconds, gpus };
}

export function isUntrusted({ step }: PreparedStep, build: Build): boolean {
  return !build.options.unsandboxed && step.target.trusted === false;
}

async function runIsolated(
  prepared: PreparedStep,
  script: string,
  commandContext: CommandContext,
): Promise<CommandExit> {
  const { StepWorkspace } = await import('./workspace.js');
  const workspace = new StepWorkspace(commandContext, commandContext.build.signal, prepared);
  workspace.write('.cmbuild-command', `rm -- "$0"; exec >&2; ${script}`);
  const exit = await workspace
    .run({ argv: ['bash', '-eo', 'pipefail', '.cmbuild-command'] })
    .finally(() => workspace.close());
  return { ...exit, seconds: workspace.seconds, gpus: workspace.gpus };
}

async function runHere(
  prepared: PreparedStep,
  script: string,
  commandContext: CommandContext,
): Promise<CommandExit> {
  const { build, folder, log } = commandContext;
  const { timeout: seconds, memory } = prepared.step.target;
  const words = await setUp(prepared, script, commandContext);
  const began = performance.now();
  const variables = variablesFor(commandContext, false, folder);
  const ending = await commandContext.executor.shells.run({
    words,
    cwd: folder,
    variables,
    bounds: { signal: build.signal, seconds, memory, log },
  });
  return { ...ending, seconds: (performance.now() - began) / 1000 };
}

async function runOnCluster(
  prepared: PreparedStep,
  script: string,
  commandContext: CommandContext,
  reattaching: boolean,
): Promise<CommandExit> {
  const { build, folder, log, secrets } = commandContext;
  const { target } = prepared.step;
  const cluster = await commandContext.executor.cluster();
  if (reattaching) return cluster.run(target.name, dirname(folder), undefined);
  const words = await build.disk.run(() => setUp(prepared, script, commandContext));
  const unwritten = { ...forNode(hostVariables()), ...matchingVariables(target.passEnv), ...secrets };
  const variables = Object.entries(variablesFor(commandContext, false, folder)).filter(
    ([name, value]) => unwritten[name] !== value,
  );
  const request = slurmRequest(target, { memory: target.memory, seconds: target.timeout });
  return cluster.run(target.name, dirname(folder), {
    words,
    cwd: folder,
    log,
    variables: Object.fromEntries(variables),
    secrets: unwritten,
    request,
  });
}

/** Puts the inputs in the step's folder, and gives the command line that runs the script there. */
async function setUp(
  prepared: PreparedStep,
  script: string,
  commandContext: CommandContext,
): Promise<string> {
  const { build, executor, folder } = commandContext;
  const { network, trusted } = prepared.step.target;
  await executor.inputs.stage(prepared, folder, executor.folderRemover);
  const words = invocation(script, (text) => {
    writeFileSync(`${folder}.sh`, text);
    return `${folder}.sh`;
  });
  const isOffline = network === false && trusted !== true && !build.options.unsandboxed;
  if (isOffline) await requireSandbox();
  return [
    ...[...readOnlyDataPrefix(commandContext), ...(isOffline ? withoutNetwork() : [])].map(quoteWord),
    words,
  ].join(' ');
}

function describeExit({ stopped, exitCode }: Exit, { step: { target } }: PreparedStep): string {
  const { timeout, memory } = target;
  if (stopped === 'timeout')
    return timeout ? `timed out after ${formatDuration(timeout)}` : "timed out at Slurm's limit";
  if (stopped === 'memory')
    return memory
      ? `stopped at its memory limit of ${formatSize(memory)}`
      : "ran out of memory at Slurm's limit";
  if (stopped === 'output')
    return `stopped at the limit on output (${formatSize(LIMITS.logBytes)} of log). Send long output to a file under \`out\``;
  const signal = Object.entries(constants.signals).find(([, number]) => number === exitCode - 128)?.[0];
  return `exit status ${exitCode}${signal ? ` (${signal})` : ''}`;
}
