// Finds the code blocks of a README, in Markdown, reStructuredText or plain text.

import MarkdownIt from 'markdown-it';

export interface CodeBlock {
  /** Empty if the block names none. */
  readonly language: string;
  /** `text` is trimmed, and `line` is counted from 1. */
  readonly lines: { readonly text: string; readonly line: number }[];
}

const MAX_LINE_LENGTH = 5000;
/** A line that is only inline code, perhaps as a list item. */
const ONLY_CODE = /^(?:(?:\d+\.|[-*]) +)?`+([^`]+)`+$/;

// Only the block structure is needed.
const markdown = new MarkdownIt().disable('inline');

/** A README that is not named .md is still read as Markdown if it has a code fence. */
export function codeBlocks(readme: string, path: string): CodeBlock[] {
  const lines = readme.split('\n');
  if (!/\.(md|markdown)$/i.test(path) && !/^```/m.test(readme)) return plainTextBlocks(lines, 1);
  return markdown.parse(readme, {}).flatMap(({ type, info, content, map }) => {
    const [start = 0, end = 0] = map ?? [];
    const from = (first: number): CodeBlock['lines'] =>
      content.split('\n').map((text, at) => ({ text: tidy(text), line: first + at }));
    if (type === 'fence')
      return { language: /^\s*\{?\.?([\w-]*)/.exec(info)?.[1] ?? '', lines: from(start + 2) };
    if (type === 'code_block') return { language: '', lines: from(start + 1) };
    // Authors often indent a command by less than Markdown requires, above all within a list.
    return type === 'paragraph_open' ? plainTextBlocks(lines.slice(start, end), start + 1) : [];
  });
}

/** Indented lines, and lines of inline code. reStructuredText's `code-block` may name their language. */
function plainTextBlocks(lines: readonly string[], firstLine: number): CodeBlock[] {
  const blocks: CodeBlock[] = [];
  let current: CodeBlock | undefined;
  let language = '';
  for (const [at, untrimmed] of lines.entries()) {
    const [text, line] = [tidy(untrimmed), firstLine + at];
    const code = ONLY_CODE.exec(text)?.[1];
    if (code !== undefined) blocks.push({ language: '', lines: [{ text: code, line }] });
    else if (/^(\t| {2})/.test(untrimmed) && !/^(\.\. |[-*] |\d+\. )/.test(text)) {
      if (!current) {
        current = { language, lines: [] };
        blocks.push(current);
      }
      current.lines.push({ text, line });
    } else if (text !== '') {
      current = undefined;
      language = /^\.\. +(?:code|code-block|sourcecode):: *(\S*)/.exec(text)?.[1] ?? '';
    }
  }
  return blocks;
}

function tidy(line: string): string {
  return line.slice(0, MAX_LINE_LENGTH).trim();
}
