#!/usr/bin/env node
// The command line: picks a command, runs it, and turns what it throws into an exit status.

import { packCommands } from '../engine/commands.js';
import { describeProblem, errorCode, messageOf, PipelineError } from '../errors.js';
import { type Arguments, firstWord, parseArguments } from './arguments.js';

type Command = () => Promise<{ run(args: Arguments): Promise<number> }>;

const build: Command = () => import('./build.js');
const COMMANDS: Readonly<Record<string, Command>> = {
  build,
  init: () => import('./init.js'),
  list: () => import('./list.js'),
  why: () => import('./why.js'),
  graph: () => import('./graph.js'),
  log: () => import('./log.js'),
  watch: () => import('./watch.js'),
  adopt: () => import('./adopt.js'),
  lock: () => import('./lock.js'),
  verify: () => import('./verify.js'),
  cache: () => import('./cache.js'),
  doctor: () => import('./doctor.js'),
};

async function main(argv: readonly string[]): Promise<number> {
  const offered = (await packCommands()).get(firstWord(argv));
  if (offered) return (await import('./pack-command.js')).run(await offered.load(), argv);
  const args = await parseArguments(argv);
  const [first = '', ...rest] = args.words;
  const command = Object.hasOwn(COMMANDS, first) ? COMMANDS[first] : undefined;
  if (args.flags.help || args.flags.version) {
    const { helpFor, version } = await import('./help.js');
    process.stdout.write(args.flags.help ? await helpFor(command ? first : undefined) : `${version()}\n`);
    return 0;
  }
  return (await (command ?? build)()).run(command ? { ...args, words: rest } : args);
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
