// Finds the code blocks of a README, in Markdown, reStructuredText or plain text.

import MarkdownIt from 'markdown-it';

export interface CodeBlock {
  /** Empty if the block names none. */
  readonly language: string;
  /** `text` is trimmed, `indented` keeps the white space at its start, and `line` is counted from 1. */
  readonly lines: { readonly text: string; readonly indented: string; readonly line: number }[];
}

const MAX_LINE_LENGTH = 5000;
/** A line that is only inline code, perhaps as a list item. */
const ONLY_CODE = /^(?:(?:\d+\.|[-*]) +)?`+([^`]+)`+$/;

const OUTPUT_LANGUAGE = /^(|text|txt|none|console|output|sh|bash|shell)$/i;
const ANNOUNCES_OUTPUT = /\b(outputs?|results?|prints?|produces?|gives?|yields?|(should|will) (see|get))\b/i;

// Only the block structure is needed.
const markdown = new MarkdownIt().disable('inline');

/** A README that is not named .md is still read as Markdown if it has a code fence. */
export function codeBlocks(readme: string, path: string): CodeBlock[] {
  const lines = readme.split('\n');
  if (!/\.(md|markdown)$/i.test(path) && !/^```/m.test(readme)) return plainTextBlocks(lines, 1);
  return markdown.parse(readme, {}).flatMap(({ type, info, content, map }) => {
    const [start = 0, end = 0] = map ?? [];
    const from = (first: number): CodeBlock['lines'] =>
      content.split('\n').map((text, at) => lineOf(text, first + at));
    if (type === 'fence')
      return { language: /^\s*\{?\.?([\w-]*)/.exec(info)?.[1] ?? '', lines: from(start + 2) };
    if (type === 'code_block') return { language: '', lines: from(start + 1) };
    // Authors often indent a command by less than Markdown requires, above all within a list.
    return type === 'paragraph_open' ? plainTextBlocks(lines.slice(start, end), start + 1) : [];
  });
}

/** Indented lines, doctests, and lines of inline code. reStructuredText's `code-block` may name their language. */
function plainTextBlocks(lines: readonly string[], firstLine: number): CodeBlock[] {
  const blocks: CodeBlock[] = [];
  let current: CodeBlock | undefined;
  let language = '';
  let inDoctest = false;
  for (const [at, untrimmed] of lines.entries()) {
    const own = lineOf(untrimmed, firstLine + at);
    const { text, line } = own;
    inDoctest = untrimmed.startsWith('>>> ') || (inDoctest && text !== '');
    const code = ONLY_CODE.exec(text)?.[1];
    if (code !== undefined) blocks.push({ language: '', lines: [lineOf(code, line)] });
    else if (inDoctest || (/^(\t| {2})/.test(untrimmed) && !/^(\.\. |[-*] |\d+\. )/.test(text))) {
      if (!current) {
        current = { language, lines: [] };
        blocks.push(current);
      }
      current.lines.push(own);
    } else if (text !== '') {
      current = undefined;
      language = /^\.\. +(?:code|code-block|sourcecode):: *(\S*)/.exec(text)?.[1] ?? '';
    }
  }
  return blocks;
}

/** Whether the sentence before a block says that it shows what a program prints. `lines` are the document's. */
export function isShownOutput({ language, lines: [first] }: CodeBlock, lines: readonly string[]): boolean {
  const end = (first?.line ?? 1) - 1;
  const before = lines
    .slice(Math.max(0, end - 6), end)
    .findLast((line) => /[a-z]/i.test(line) && !/^\s*(```|~~~|\.\. )/.test(line));
  return OUTPUT_LANGUAGE.test(language) && ANNOUNCES_OUTPUT.test(before?.slice(-200) ?? '');
}

export function textOf({ lines }: CodeBlock): string {
  return lines
    .map(({ text }) => text)
    .join('\n')
    .trim();
}

/** A document may indent the lines of one example in both ways. */
export function withoutTabs(line: string): string {
  return line.replace(/^\s+/, (indent) => indent.replaceAll('\t', '    '));
}

function lineOf(untrimmed: string, line: number): CodeBlock['lines'][number] {
  const indented = withoutTabs(untrimmed.slice(0, MAX_LINE_LENGTH)).trimEnd();
  return { text: indented.trim(), indented, line };
}
