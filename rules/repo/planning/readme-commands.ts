// Finds the shell commands in a README's code blocks.

import { codeBlocks } from './readme-blocks.js';

export interface ReadmeCommand {
  readonly command: string;
  /** Counted from 1. */
  readonly line: number;
  /** The same for the commands of one block. */
  readonly block: number;
  /** The lines that follow it, in a block that marks its commands with a prompt. */
  readonly output: string;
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
    const commands: { parts: string[]; line: number; output: string[] }[] = [];
    let inCommand = false;
    for (const { text, line } of lines) {
      const parts = commands.at(-1)?.parts ?? [];
      const last = parts.at(-1);
      if (last !== undefined && (last.endsWith('\\') || (inCommand && !hasPrompts && text.startsWith('--'))))
        parts.splice(-1, 1, last.replace(/\\$/, '').trimEnd(), text);
      else {
        inCommand = text !== '' && !text.startsWith('#') && (!hasPrompts || PROMPT.test(text));
        if (inCommand) commands.push({ parts: [text.replace(PROMPT, '')], line, output: [] });
        else if (hasPrompts && !text.startsWith('#')) commands.at(-1)?.output.push(text);
      }
    }
    return commands.map(({ parts, line, output }) => ({
      command: withoutComment(parts.filter(Boolean).join(' ')),
      line,
      block,
      output: output.join('\n').trim(),
    }));
  });
}

/** The commands that run a Python script and stand in a sentence. Each is a block of its own, with a negative number. */
export function commandsInProse(readme: string): ReadmeCommand[] {
  return readme
    .split('\n')
    .flatMap((text, at) =>
      [
        ...text
          .slice(0, 5000)
          .matchAll(/(?:`|<code>)\$? ?(python[\d.]* +[\w./-]+\.py\b[^`<]*)(?:`|<\/code>)/g),
      ].map(([, command = '']) => ({ command: command.trim(), line: at + 1, block: -1 - at, output: '' })),
    );
}

/** Only a `#` after the last quote starts a comment, since an earlier one may be inside quotes. */
function withoutComment(command: string): string {
  const from = Math.max(command.lastIndexOf('"'), command.lastIndexOf("'")) + 1;
  return (command.slice(0, from) + command.slice(from).replace(/\s#\s.*/s, '')).trim();
}
