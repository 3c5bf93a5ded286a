// Finds the shell commands in a README's code blocks.

import { codeBlocks } from './readme-blocks.js';

export interface ReadmeCommand {
  readonly command: string;
  /** Counted from 1. */
  readonly line: number;
  /** The same for the commands of one block. */
  readonly block: number;
}

const SHELL = /^(|sh|bash|zsh|shell|console|shell-session|shellscript|terminal|commandline|cmd|text|none)$/i;
const PROMPT = /^(\([\w.-]+\) *)?(\$ ?(?=[a-z.])|\$ |> |% )/;

/**
 * Gives every line that may be a command, with continuation lines joined. The caller decides which to run.
 */
export function readmeCommands(readme: string, path: string): ReadmeCommand[] {
  const blocks = codeBlocks(readme, path).filter(({ language }) => SHELL.test(language));
  return blocks.flatMap(({ lines }, block) => {
    const hasPrompts = lines.some(({ text }) => /^(\([\w.-]+\) *)?\$( |(?=[a-z.]))/.test(text));
    const commands: { parts: string[]; line: number }[] = [];
    let inCommand = false;
    for (const { text, line } of lines) {
      const parts = commands.at(-1)?.parts ?? [];
      const last = parts.at(-1);
      if (last !== undefined && (last.endsWith('\\') || (inCommand && !hasPrompts && text.startsWith('--'))))
        parts.splice(-1, 1, last.replace(/\\$/, '').trimEnd(), text);
      else {
        inCommand = text !== '' && !text.startsWith('#') && (!hasPrompts || PROMPT.test(text));
        if (inCommand) commands.push({ parts: [text.replace(PROMPT, '')], line });
      }
    }
    return commands.map(({ parts, line }) => ({
      command: withoutComment(parts.filter(Boolean).join(' ')),
      line,
      block,
    }));
  });
}

/** Only a `#` after the last quote starts a comment, since an earlier one may be inside quotes. */
function withoutComment(command: string): string {
  const from = Math.max(command.lastIndexOf('"'), command.lastIndexOf("'")) + 1;
  return (command.slice(0, from) + command.slice(from).replace(/\s#\s.*/s, '')).trim();
}
