// The shell commands that a README shows, in Markdown or reStructuredText.

export interface ReadmeCommand {
  readonly command: string;
  /** Counted from 1. */
  readonly line: number;
  /** The same for the commands of one block. */
  readonly block: number;
}

type Line = { readonly text: string; readonly line: number };

const SHELL = /^(|sh|bash|zsh|shell|console|shell-session|shellscript|terminal|commandline|cmd|text|none)$/i;
const PROMPT = /^(\([\w.-]+\) *)?(\$ ?(?=[a-z.])|\$ |> |% )/;

/** Whether a line is a command at all is for the caller to judge. */
export function readmeCommands(readme: string): ReadmeCommand[] {
  return blocksOf(readme).flatMap((lines, block) => {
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

/** A `#` with a quote after it may be within quotes. */
function withoutComment(command: string): string {
  const from = Math.max(command.lastIndexOf('"'), command.lastIndexOf("'")) + 1;
  return (command.slice(0, from) + command.slice(from).replace(/\s#\s.*/s, '')).trim();
}

function blocksOf(readme: string): Line[][] {
  const blocks: Line[][] = [];
  let fence: { mark: string; lines: Line[] } | undefined;
  let indented: Line[] | undefined;
  let language = '';
  for (const [index, whole] of readme.split('\n').entries()) {
    const [text, line] = [whole.slice(0, 5000).trim(), index + 1];
    const [, mark, named = ''] = /^(`{3,}|~{3})(?=[^`~]*$)\s*\{?\.?([\w-]*)/.exec(text) ?? [];
    if (fence) {
      if (mark?.startsWith(fence.mark)) fence = undefined;
      else fence.lines.push({ text, line });
    } else if (mark) {
      fence = { mark, lines: [] };
      if (SHELL.test(named)) blocks.push(fence.lines);
    } else if (/^(?:(?:\d+\.|[-*]) +)?`+[^`]+`+$/.test(text))
      blocks.push([{ text: text.replace(/^[^`]*`+|`+/g, ''), line }]);
    else if (/^(\t| {2})/.test(whole) && !/^(\.\. |[-*] |\d+\. )/.test(text)) {
      if (!indented) {
        indented = [];
        if (SHELL.test(language)) blocks.push(indented);
      }
      indented.push({ text, line });
    } else if (text !== '') {
      indented = undefined;
      language = /^\.\. +(?:code|code-block|sourcecode):: *(\S*)/.exec(text)?.[1] ?? '';
    }
  }
  return blocks;
}
