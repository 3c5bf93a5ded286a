// `cmbuild --complete WORD…`: the candidates for the last word, which a shell asks for at each Tab.

import { builtItems, targetNames } from '../operations/target-names.js';
import { SCRIPTS } from './commands/completion.js';
import { commandsUnder, findCommand, flagsOf, scanArguments } from './find-command.js';

/** Prints what the last word may become. If there is nothing it returns 1, and the shell offers files. */
export async function complete(words: readonly string[]): Promise<number> {
  const current = words.at(-1) ?? '';
  const names = (await candidates(words.slice(0, -1), current)).filter(
    (name) => name.startsWith(current) && !/\p{Cc}/u.test(name),
  );
  process.stdout.write([...new Set(names)].map((name) => `${name}\n`).join(''));
  return names.length > 0 ? 0 : 1;
}

async function candidates(before: readonly string[], current: string): Promise<string[]> {
  const found = await findCommand(before);
  const { operands, project } = scanArguments(found.rest);
  const targets = (): string[] => {
    const names = targetNames(project);
    const named = names.find((name) => current.startsWith(`${name}:`));
    return named === undefined ? names : builtItems(project, named).map((item) => `${named}:${item}`);
  };

  const flags = Object.entries(flagsOf(found.command));
  const last = before.at(-1) ?? '';
  const [awaitingValue] =
    flags.find(
      ([name, { short, value }]) =>
        value && (last === `--${name}` || (short && /^-[a-z]*$/i.test(last) && last.endsWith(short))),
    ) ?? [];
  if (awaitingValue === 'rerun') return targets();
  if (awaitingValue === 'format') return ['dot', 'mermaid', 'json'];
  if (awaitingValue) return [];
  if (current.startsWith('-')) return [...flags.map(([name]) => `--${name}`), '--help', '--version'];

  if (found.name === 'completion') return operands.length === 0 ? Object.keys(SCRIPTS) : [];
  const expected = found.command.operands ?? [];
  const operand = expected[Math.min(operands.length, expected.length - 1)];
  const commands = operands.length === 0 ? (await commandsUnder(found)).keys() : [];
  return [...(operand?.includes('target') ? targets() : []), ...commands];
}
