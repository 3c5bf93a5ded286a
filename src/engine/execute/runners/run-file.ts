// Running a runner's command as that of a `run` step, and writing the runner's outputs after it.

import { relative } from 'node:path';
import { messageOf } from '../../../errors.js';
import { hiddenInLogs } from '../../credentials/redaction.js';
import { writtenInput } from '../../keys/inputs.js';
import type { PreparedStep } from '../../keys/prepared-step.js';
import type { RunnerWork } from '../../keys/runners/prepare-runner.js';
import { idOf } from '../../step.js';
import { readTail, redact } from '../../stored/step-logs.js';
import type { CommandContext } from '../command-context.js';
import type { RunDetails } from '../commit-result.js';
import { runCommand } from '../run-command.js';
import { StepFiles } from '../step-files.js';

export async function runFile(
  prepared: PreparedStep,
  { input, runner, runnable, params }: RunnerWork,
  commandContext: CommandContext,
  reattaching: boolean,
): Promise<RunDetails> {
  const { build, executor, folder, image, log, tools } = commandContext;
  const { target } = prepared.step;
  const { files, warnings } = await runnable.prepare(params);
  for (const warning of warnings) build.notifyOnce(`${target.name}: ${warning}`);
  // The file stays out of the step's folder, so that the result cannot depend on its prose.
  const inputs = Object.fromEntries([
    ...Object.entries(prepared.inputs).filter(([name]) => name !== input),
    ...Object.entries(files).map(([path, text]) => [`runner ${path}`, writtenInput(path, text)]),
  ]);
  if (image === undefined) tools?.noteScript(runnable.source);

  const finish = async () => {
    const fs = new StepFiles(folder);
    const hidden = hiddenInLogs(build.project, target, {});
    const ending = await runnable.finish(params, {
      fs,
      hasEnvironment: prepared.lock !== undefined,
      log: readTail(log, 4096).toString(),
      redact: (text) => redact(Buffer.from(text), hidden).toString(),
    });
    for (const path of Object.keys(files)) fs.remove(`in/${path}`);
    if (fs.stat('in')?.kind === 'folder' && fs.list('in').length === 0) fs.remove('in');
    for (const [path, text] of Object.entries(ending.outputs)) fs.write(path, text);
    return ending;
  };
  const details = await runCommand({ ...prepared, inputs }, runner.script, commandContext, reattaching).catch(
    async (error: unknown) => {
      // Any other kind of error is about the machine or the build, and the engine tells them apart by their classes.
      if (build.signal.aborted || !(error instanceof Error) || error.constructor !== Error) throw error;
      const { outputs, failure, place } = await finish();
      const [status = '', ...hints] = messageOf(error).split('\n');
      const kept = relative(process.cwd(), executor.logs.failureFolder(idOf(prepared.step)));
      const isOwnExit = status.startsWith('exit status');
      const lines = [
        (isOwnExit && failure) || (place ? `${status}, in ${place}` : status),
        ...hints,
        ...(runner.executed in outputs ? [`What ran is kept in ${kept}/work/${runner.executed}`] : []),
      ];
      throw new Error(lines.join('\n'), { cause: error });
    },
  );
  const { failure } = await finish();
  if (failure) throw new Error(failure);
  return details;
}
