// `cmbuild completion`: prints the script that makes a shell call `cmbuild --complete` at each Tab.

import { usageError } from '../../errors.js';
import type { Arguments } from '../arguments.js';

// Names come from files that may be untrusted, so the shell must never expand them. The scripts of the completion
// libraries do: @bomb.sh/tab passes names to `compgen -W`, and tabtab puts them on the command line unquoted.
export const SCRIPTS: Readonly<Record<string, string>> = {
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
