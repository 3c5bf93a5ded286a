// `cmbuild completion`, and `cmbuild --complete WORD…`, which its scripts call at each Tab.

import { parseArgs } from 'node:util';
import { usageError } from '../errors.js';
import { packCommands } from '../operations/pack-commands.js';
import { builtItems, targetNames } from '../operations/target-names.js';
import { type Arguments, FLAGS } from './arguments.js';
import { BUILD_FLAGS, COMMANDS } from './command-table.js';
import { helpFor } from './help.js';

// Names come from a file that may be a stranger's, so no script lets the shell expand them.
const SCRIPTS: Readonly<Record<string, string>> = {
  bash: `_cmbuild() {
  local words name line=\${COMP_LINE:0:COMP_POINT}
  read -a words <<< "$line"
  [[ $line == *[^\\\\][[:space:]] ]] && words+=('')
  # Bash replaces only what follows the last : or = of a word.
  local kept=\${words[\${#words[@]}-1]}
  kept=\${kept%"\${kept##*[:=]}"}
  COMPREPLY=()
  while IFS= read -r name; do
    printf -v name %q "\${name#"$kept"}"
    COMPREPLY+=("\${name//\\\\,/,}")
  done < <(command cmbuild --complete "\${words[@]:1}" 2> /dev/null)
}
complete -o default -F _cmbuild cmbuild
`,
  zsh: `_cmbuild() {
  local -a names
  names=(\${(f)"$(command cmbuild --complete "\${(@Q)words[2,CURRENT]}" 2> /dev/null)"})
  if (( $#names )); then compadd -a names; else _files; fi
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }
compdef _cmbuild cmbuild
`,
  fish: `function __cmbuild
  set -l current (commandline -ct | string unescape)
  command cmbuild --complete (commandline -opc)[2..] "$current" 2> /dev/null
  or __fish_complete_path "$current"
end
complete -c cmbuild -f -a '(__cmbuild)'
`,
};

/** The words that a command takes first, in place of targets. */
const CHOICES: Readonly<Record<string, readonly string[]>> = {
  cache: ['stats', 'check', 'gc', 'push', 'pull', 'export', 'import'],
  completion: Object.keys(SCRIPTS),
  init: [],
  doctor: [],
};

export async function run({ words }: Arguments): Promise<number> {
  const script = Object.entries(SCRIPTS).find(([shell]) => shell === words.join(' '))?.[1];
  if (!script)
    throw usageError(
      'completion needs the name of a shell',
      `Choose from: ${Object.keys(SCRIPTS).join(', ')}.`,
    );
  process.stdout.write(script);
  return 0;
}

/** Prints what the last word may become. It fails if there is nothing, and the shell offers files. */
export async function complete(words: readonly string[]): Promise<number> {
  const current = words.at(-1) ?? '';
  const names = (await candidates(words.slice(0, -1), current)).filter(
    (name) => name.startsWith(current) && !/\p{Cc}/u.test(name),
  );
  process.stdout.write([...new Set(names)].map((name) => `${name}\n`).join(''));
  return names.length > 0 ? 0 : 1;
}

async function candidates(before: string[], current: string): Promise<string[]> {
  const { positionals, values, tokens } = parseArgs({
    args: before,
    options: FLAGS,
    strict: false,
    tokens: true,
  });
  const [command, action] = positionals;
  const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
  const project = { directory: text(values.directory), file: text(values.file) };
  const targets = (): string[] => {
    const names = targetNames(project);
    const named = names.find((name) => current.startsWith(`${name}:`));
    return named === undefined ? names : builtItems(project, named).map((item) => `${named}:${item}`);
  };

  const last = tokens.at(-1);
  const awaitsValue = last?.kind === 'option' && last.value === undefined;
  if (
    awaitsValue &&
    Object.entries(FLAGS).some(([name, { type }]) => name === last.name && type === 'string')
  )
    return last.name === 'rerun' ? targets() : last.name === 'format' ? ['dot', 'mermaid', 'json'] : [];
  if (current.startsWith('-'))
    return `${BUILD_FLAGS}${await helpFor(command ?? '')}`.match(/--[a-z][a-z-]*/g) ?? [];
  const offered = [...(await packCommands()).keys()];
  if (command === undefined) return [...targets(), ...Object.keys(COMMANDS), ...offered];
  if (offered.includes(command)) return [];
  if (!Object.hasOwn(CHOICES, command) || action === 'push' || action === 'pull') return targets();
  return action === undefined ? [...(CHOICES[command] ?? [])] : [];
}
