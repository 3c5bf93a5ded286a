// Parses one command's arguments and prints its help, with commander.

import { readFileSync } from 'node:fs';
import { CommanderError, Option, Command as Parser } from 'commander';
import type { Flag } from '../api/pack.js';
import { type PipelineError, usageError } from '../errors.js';
import type { Arguments } from './arguments.js';
import { allCommands, commandsUnder, type FoundCommand, flagsOf, type NamedCommand } from './find-command.js';

const HELP_WIDTH = 110;

/** Returns undefined if the arguments ask for help or the version, which goes to `print`. */
export async function parseArguments(
  found: FoundCommand,
  print: (text: string) => void,
  width = HELP_WIDTH,
): Promise<Arguments | undefined> {
  const parser = (await createParser(found)).configureOutput({
    writeOut: print,
    outputError: () => undefined,
    getOutHelpWidth: () => Math.min(width, HELP_WIDTH),
  });
  try {
    parser.parse(found.rest, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    throw await explain(error, found, parser.args);
  }
  const given = parser.options
    .map((option) => [option.name(), parser.getOptionValue(option.attributeName())])
    .filter(([, value]) => value !== undefined);
  return { words: parser.args, flags: Object.fromEntries(given) };
}

async function createParser(found: FoundCommand): Promise<Parser> {
  const { name, command, rest } = found;
  const { description, operands = [], subcommands, notes, example } = command;
  const listed = [...(await commandsUnder(found))];
  const { version } = JSON.parse(readFileSync(new URL('../../../package.json', import.meta.url), 'utf8'));
  const parser = new Parser(`cmbuild ${name}`.trim())
    .description(description)
    .usage([...(subcommands ? ['[command]'] : operands), '[flags]'].join(' '))
    .addHelpText('after', `\n${notes ? `${notes}\n\n` : ''}Example: ${example}`)
    .configureHelp({
      visibleCommands: () => listed.map(([word, summary]) => new Parser(word).summary(summary)),
      subcommandTerm: (each) => each.name(),
      styleTitle: (title) => title.replace('Options', 'Flags'),
    })
    .showSuggestionAfterError(false)
    .exitOverride();
  for (const operand of operands) parser.argument(operand);
  for (const [flag, spec] of Object.entries(flagsOf(command))) addFlag(parser, flag, spec, rest);
  return parser
    .version(version, '--version', 'print the version')
    .helpOption('-h, --help', 'print this text');
}

function addFlag(parser: Parser, name: string, flag: Flag, argv: readonly string[]): void {
  const spelling = `${flag.short ? `-${flag.short}, ` : ''}--${name}`;
  // commander would take `--no-x` for the opposite of a switch that is on by default.
  if (!flag.value)
    return void parser.addOption(Object.assign(new Option(spelling, flag.help), { negate: false }));
  parser.option(`${spelling} <${flag.value}>`, flag.help, (value, earlier?: string | string[]) => {
    // commander would take `--remote -n` for a remote named "-n", and a dry run would become a real one.
    if (/^-./.test(value) && argv.includes(value))
      throw usageError(
        `--${name} needs a value, and is followed by ${value}`,
        `If that is its value, write --${name}=${value}.`,
      );
    return flag.multiple ? [earlier ?? [], value].flat() : value;
  });
}

async function explain(
  { code, message }: CommanderError,
  found: NamedCommand,
  [word = '']: readonly string[],
): Promise<PipelineError> {
  const { name, command } = found;
  if (code === 'commander.unknownOption') return explainFlag(/'(.*)'$/s.exec(message)?.[1] ?? '', found);
  if (code === 'commander.excessArguments' && command.subcommands) {
    const { suggest } = await import('../text/suggest.js');
    return usageError(
      `there is no command "${name} ${word}"`,
      suggest(word, Object.keys(command.subcommands)),
    );
  }
  return usageError(message.replace(/^error: /, name && `${name}: `), `Example: ${command.example}`);
}

async function explainFlag(written: string, { name, command }: NamedCommand): Promise<PipelineError> {
  const [spelling = ''] = written.split('=');
  const nameIn = (each: NamedCommand['command']): string | undefined =>
    Object.entries(flagsOf(each)).find(
      ([flag, { short }]) => spelling === `--${flag}` || (short && spelling.startsWith(`-${short}`)),
    )?.[0];
  if (nameIn(command)) return usageError(`${spelling} takes no value`, `Write it as ${spelling}.`);

  const seeHelp = `See ${`cmbuild ${name}`.trim()} --help.`;
  const others = (await allCommands()).filter((other) => nameIn(other.command));
  if (others[0]) {
    const advice = command.advice?.[nameIn(others[0].command) ?? ''];
    return usageError(
      `${name || 'build'} does not take ${spelling}`,
      advice ?? `It is a flag of: ${others.map((other) => other.name).join(', ')}. ${seeHelp}`,
    );
  }
  const { nearest } = await import('../text/suggest.js');
  const known = [...Object.keys(flagsOf(command)), 'help', 'version'].map((flag) => `--${flag}`);
  const meant = nearest(spelling, known);
  return usageError(`there is no flag ${spelling}`, meant ? `Did you mean "${meant}"?` : seeHelp);
}

/** What `cmbuild NAME --help` prints. */
export async function helpFor(named: NamedCommand): Promise<string> {
  let help = '';
  await parseArguments({ ...named, rest: ['--help'] }, (text) => {
    help += text;
  });
  return help;
}
