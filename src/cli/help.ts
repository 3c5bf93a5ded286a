// `--help` and `--version`.

import { readFileSync } from 'node:fs';
import { packCommands, packServices } from '../operations/pack-commands.js';
import { BUILD_FLAGS, COMMANDS, commandNamed } from './command-table.js';

const WIDTH = 17;

export async function overview(): Promise<string> {
  const own = Object.entries(COMMANDS).map(([name, { words, summary }]) => line(`${name} ${words}`, summary));
  const offered = [...(await packCommands())].map(([name, { summary }]) => line(name, summary));
  return `cmbuild builds the targets in pipeline.yaml, and reruns only what has changed.

Usage: cmbuild [target[:item]…] [flags]

Commands:
${[...own, ...offered].join('')}
Flags:
${BUILD_FLAGS}
Exit status: 0 built, 1 a step failed, 2 bad usage or a bad pipeline, 130 interrupted.

Example: cmbuild figures --set vars.tolerance=0.1 -k
`;
}

/** Undefined if there is no such command. */
export async function helpFor(name: string): Promise<string | undefined> {
  const offered = (await packCommands()).get(name);
  if (offered) return (await offered.load()).help;
  const added = (name === 'serve' ? await packServices() : []).flatMap(({ flags }) =>
    Object.entries(flags).map(([flag, { value, help }]) => line(`--${flag} ${value}`, help)),
  );
  return commandNamed(name)?.help.replace('\nExample:', `${added.join('')}\nExample:`);
}

export function version(): string {
  return JSON.parse(readFileSync(new URL('../../../package.json', import.meta.url), 'utf8')).version;
}

function line(term: string, meaning: string): string {
  return `  ${term.padEnd(WIDTH)} ${meaning}\n`;
}
