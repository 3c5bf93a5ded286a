// Which command a command line names: a built-in one, a pack's, or none. Flags may come before its name.

import { parseArgs } from 'node:util';
import { packCommands, packServices } from '../api/pack-registry.js';
import { COMMANDS, type Command, DEFAULT_COMMAND } from './command-table.js';
import { ALL_FLAGS, BUILD, COMMON, type FlagSet } from './flags.js';

export interface NamedCommand {
  /** The words after `cmbuild`, such as `cache gc`. Empty for a plain build. */
  readonly name: string;
  readonly command: Command;
}

export interface FoundCommand extends NamedCommand {
  /** The arguments, without the command's name. */
  readonly rest: readonly string[];
}

/** Tells operands from the values of flags, before it is known which flags the command takes. */
export function scanArguments(argv: readonly string[]) {
  const flags: FlagSet = ALL_FLAGS;
  const options = Object.fromEntries(
    Object.entries(flags).map(([name, { short, value }]) => [
      name,
      { type: value ? 'string' : 'boolean', ...(short && { short }) } as const,
    ]),
  );
  const { values, tokens } = parseArgs({ args: [...argv], options, strict: false, tokens: true });
  const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
  return {
    operands: tokens.filter((token) => token.kind === 'positional'),
    project: { directory: text(values.directory), file: text(values.file) },
  };
}

export async function findCommand(argv: readonly string[]): Promise<FoundCommand> {
  const { operands, project } = scanArguments(argv);
  const [first, second] = operands;
  const plainBuild = { name: '', command: DEFAULT_COMMAND, rest: argv };
  const command = first && (await commandNamed(first.value));
  if (!command) return plainBuild;
  if (command.yieldsToTarget) {
    const targets = (await import('../operations/target-names.js')).targetNames(project);
    if (operands.every(({ value }) => targets.includes(value.split(':')[0] ?? ''))) return plainBuild;
  }
  const subcommand = second && new Map(Object.entries(command.subcommands ?? {})).get(second.value);
  const words = subcommand ? [first, second] : [first];
  return {
    name: words.map(({ value }) => value).join(' '),
    command: subcommand ?? command,
    rest: argv.filter((_argument, at) => !words.some(({ index }) => index === at)),
  };
}

/** The name and summary of each command that may follow this one. It loads no pack's command. */
export async function commandsUnder({ name, command }: NamedCommand): Promise<Map<string, string>> {
  const entries =
    name === ''
      ? [...Object.entries(COMMANDS), ...(await packCommands())]
      : Object.entries(command.subcommands ?? {});
  return new Map(entries.map(([word, { summary }]) => [word, summary]));
}

/** Every command that has a name, each followed by its subcommands. */
export async function allCommands(): Promise<NamedCommand[]> {
  const all: NamedCommand[] = [];
  for (const name of [...Object.keys(COMMANDS), ...(await packCommands()).keys()]) {
    const command = await commandNamed(name);
    if (command) all.push({ name, command });
    for (const [word, subcommand] of Object.entries(command?.subcommands ?? {}))
      all.push({ name: `${name} ${word}`, command: subcommand });
  }
  return all;
}

export function flagsOf({ flags }: Command): FlagSet {
  return { ...flags, ...COMMON };
}

async function commandNamed(name: string): Promise<Command | undefined> {
  const fromPack = (await packCommands()).get(name);
  if (fromPack) {
    const loaded = await fromPack.load();
    return {
      ...loaded,
      summary: fromPack.summary,
      // The pack's flags are listed first, and its help for a build's flag replaces the usual one.
      flags: { ...loaded.flags, ...BUILD, ...loaded.flags },
      run: async (args) => (await import('./pack-command.js')).run(name, loaded, args),
    };
  }
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!command || name !== 'serve') return command;
  const serviceFlags = (await packServices())
    .flatMap(({ flags }) => Object.entries(flags))
    .map(([flag, spec]) => [flag, { ...spec, multiple: true }]);
  return { ...command, flags: { ...command.flags, ...Object.fromEntries(serviceFlags) } };
}
