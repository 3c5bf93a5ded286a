// The command line: picks a command, runs it, and turns what it throws into an exit status.

import '../built-in-packs.js';
import { describeProblem, errorCode, messageOf, PipelineError } from '../errors.js';
import { findCommand } from './find-command.js';
import { parseArguments } from './parse-arguments.js';

export async function runProgram(): Promise<void> {
  // A reader that stops reading, as `head` does, is no reason to abandon a build.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error) => {
      if (errorCode(error) !== 'EPIPE' && errorCode(error) !== 'EIO') process.exitCode ||= 1;
    });
  }
  process.on('uncaughtException', (error) => process.exit(reportError(error)));

  const status = await main(process.argv.slice(2)).catch(reportError);
  process.exitCode ||= status;
  // A rule that timed out may have left timers behind, which must not keep the process alive.
  process.stdout.write('', () => process.stderr.write('', () => process.exit()));
}

/** Returns the exit status. */
export async function main(argv: readonly string[]): Promise<number> {
  if (argv[0] === '--complete') return (await import('./completion.js')).complete(argv.slice(1));
  const found = await findCommand(argv);
  const args = await parseArguments(
    found,
    (text) => process.stdout.write(text),
    process.stdout.columns || undefined,
  );
  return args ? found.command.run(args) : 0;
}

/** Prints the error, and returns the exit status. */
function reportError(error: unknown): number {
  const problems = error instanceof PipelineError ? error.problems : [{ message: messageOf(error) }];
  const shown = problems.map((problem) => (problem.place ? '' : 'cmbuild: ') + describeProblem(problem));
  process.stderr.write(`${shown.join('\n\n')}\n`);
  if (process.env.CMBUILD_DEBUG && error instanceof Error) process.stderr.write(`${error.stack}\n`);
  if (process.argv.includes('--json')) {
    const errors = problems.map(({ message, fix, place }) => ({
      message,
      fix,
      file: place?.file,
      line: place?.line,
      column: place?.column,
    }));
    process.stdout.write(`${JSON.stringify({ ok: false, errors })}\n`);
  }
  return error instanceof PipelineError ? 2 : 1;
}
