#!/usr/bin/env node

// The command line: picks a command, runs it, and turns what it throws into an exit status.

import '../built-in-packs.js';
import { describeProblem, errorCode, messageOf, PipelineError } from '../errors.js';
import { packCommands, packServices } from '../operations/pack-commands.js';
import { buildOptions, firstWord, parseArguments } from './arguments.js';
import { COMMANDS, commandNamed } from './command-table.js';

async function main(argv: readonly string[]): Promise<number> {
  if (argv[0] === '--complete') return (await import('./completion.js')).complete(argv.slice(1));
  const name = firstWord(argv);
  const offered = (await packCommands()).get(name);
  if (offered) return (await import('./pack-command.js')).run(await offered.load(), argv);
  const added = (name === 'serve' ? await packServices() : []).flatMap(({ flags }) => Object.keys(flags));
  const args = await parseArguments(
    argv,
    Object.fromEntries(added.map((flag) => [flag, { type: 'string', multiple: true }])),
  );
  const [first = '', ...rest] = args.words;
  if (args.flags.help || args.flags.version) {
    const { helpFor, overview, version } = await import('./help.js');
    process.stdout.write(args.flags.help ? ((await helpFor(first)) ?? (await overview())) : `${version()}\n`);
    return 0;
  }
  const command = commandNamed(first);
  const names = command?.yields
    ? (await import('../operations/target-names.js')).targetNames(buildOptions(args))
    : [];
  const yields = args.words.every((word) => names.includes(word.split(':')[0] ?? ''));
  if (!command || yields) return (await COMMANDS.build.load()).run(args);
  return (await command.load()).run({ ...args, words: rest });
}

function report(error: unknown): number {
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

// A reader that stops reading, as `head` does, is no reason to abandon a build.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (errorCode(error) !== 'EPIPE' && errorCode(error) !== 'EIO') process.exitCode ||= 1;
  });
}
process.on('uncaughtException', (error) => process.exit(report(error)));

const status = await main(process.argv.slice(2)).catch(report);
process.exitCode ||= status;
// A rule that timed out may have left timers behind, which must not keep the process alive.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
