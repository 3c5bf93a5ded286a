// Converts a post's HTML to Markdown. Its code is kept character for character.

import TurndownService from 'turndown';
import { elementsOf } from '../../lib/html.js';
import { fenced } from '../../lib/llm-text.js';

/** The part of turndown's DOM that is used here. Node has no types for the DOM. */
interface CodeElement {
  readonly textContent: string;
  querySelectorAll(selector: string): ArrayLike<{ replaceWith(text: string): void }>;
}

/** Text that is not HTML is returned unchanged, apart from its line endings. Throws if it is nested too deep. */
export function htmlToMarkdown(text: string): string {
  const plain = text.replace(/\r\n?/g, '\n');
  if (!isHtml(plain)) return plain;
  // turndown has no limit on nesting, and takes minutes on what this refuses.
  elementsOf(plain);

  // turndown would indent or quote each line of a block within a list or a quotation, so it gets placeholders
  // in place of the code. An HTML parser lets no NUL through, so nothing in the post can look like one.
  const code: string[] = [];
  const placeholder = (markdown: string): string => `\0${code.push(markdown) - 1}\0`;
  const converted = proseConverter()
    .addRule('inline code', {
      filter: 'code',
      replacement: (_content, element: CodeElement) => placeholder(`\`${element.textContent}\``),
    })
    .addRule('code block', {
      filter: 'pre',
      replacement(_content, element: CodeElement) {
        for (const lineBreak of Array.from(element.querySelectorAll('br'))) lineBreak.replaceWith('\n');
        return `\n\n${placeholder(fenced(element.textContent.replace(/\n$/, ''), ''))}\n\n`;
      },
    })
    .turndown(plain);
  return converted.replace(/\0(\d+)\0/g, (all, index: string, at: number) => {
    const markdown = code[Number(index)] ?? '';
    if (!markdown.startsWith('```')) return markdown;
    // A fence needs a line of its own.
    const breakAt = (offset: number): string => ((converted[offset] ?? '\n') === '\n' ? '' : '\n');
    return breakAt(at - 1) + markdown + breakAt(at + all.length);
  });
}

/** Markdown may start with a tag too, so a code fence outside any <pre> marks the text as Markdown. */
function isHtml(text: string): boolean {
  return (
    /^\s*<(p|pre|h\d|div|blockquote|ul|ol)[\s>]/i.test(text) &&
    !/^```/m.test(text.replace(/<pre.*?(<\/pre>|$)/gs, ''))
  );
}

function proseConverter(): TurndownService {
  const turndown = new TurndownService({
    headingStyle: 'atx',
    bulletListMarker: '-',
    emDelimiter: '*',
    br: '',
    preformattedCode: true,
  });
  // Models read the text and nothing renders it, so a name such as `my_list[0]` must not gain backslashes.
  turndown.escape = (text) => text;
  return (
    turndown
      .remove(['script', 'style'])
      // A model cannot open an image, and one given as a data: URL would fill its context window.
      .addRule('image', { filter: 'img', replacement: () => '[an image]' })
      .addRule('table row', { filter: 'tr', replacement: (content) => `\n${content}|\n` })
      .addRule('table cell', { filter: ['td', 'th'], replacement: (content) => `| ${content} ` })
  );
}
