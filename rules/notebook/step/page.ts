// An executed notebook as one HTML file, with its pictures in it. Like nbconvert's, it loads MathJax for formulas.

import { stripVTControlCharacters } from 'node:util';
import MarkdownIt from 'markdown-it';
import { isRecord, readPackFile } from '../../../src/index.js';
import type { Json } from '../../lib/json.js';
import { joinLines } from '../../lib/loose-values.js';
import type { Cell, Notebook } from '../reading/document.js';

const IMAGES = ['image/svg+xml', 'image/png', 'image/jpeg', 'image/gif', 'image/webp'];

const MATHJAX = 'https://cdn.jsdelivr.net/npm/mathjax@3.2.2/es5/tex-mml-chtml.js';
const FORMULA = /\$\$([^$]+)\$\$|(\\begin\{([a-zA-Z*]+)\}.*?\\end\{\3\})|\$(?!\s)((?:[^$\\]|\\.)+)\$(?!\d)/sy;

const markdown = new MarkdownIt({ html: true, linkify: true });
const { escapeHtml } = markdown.utils;

// Markdown would take the `*`, `_` and `\` of a formula for its own.
markdown.inline.ruler.before('escape', 'formula', (state, silent) => {
  FORMULA.lastIndex = state.pos;
  const [whole, display, environment, , inline] = FORMULA.exec(state.src) ?? [];
  if (whole === undefined || state.pos + whole.length > state.posMax) return false;
  const tex = inline === undefined ? `\\[${display ?? environment}\\]` : `\\(${inline}\\)`;
  if (!silent) state.push('html_inline', '', 0).content = `<span class="formula">${escapeHtml(tex)}</span>`;
  state.pos += whole.length;
  return true;
});

export function notebookPage(title: string, { cells }: Notebook): string {
  const body = cells.map(cellHtml).join('');
  const script = body.includes('<span class="formula">') ? `<script async src="${MATHJAX}"></script>\n` : '';
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(title)}</title>
<style>
${readPackFile(new URL('./page.css', import.meta.url))}</style>
${script}<main>
${body}</main>
</html>
`;
}

function cellHtml({ cell_type, source, attachments, execution_count, outputs = [] }: Cell): string {
  if (source.trim() === '') return '';
  if (cell_type === 'markdown') {
    const html = markdown.render(source).replace(/(?<=src=")attachment:([^"]*)/g, (address, name: string) => {
      const files = Object.entries(isRecord(attachments) ? attachments : {});
      const data = files.find(([file]) => file === name || encodeURI(file) === name)?.[1];
      return (isRecord(data) && imageAddress(data)) || address;
    });
    return `<section class="prose">\n${html}</section>\n`;
  }
  if (cell_type !== 'code') return `<section>${preformatted(source, 'raw')}</section>\n`;
  const count = `<span class="count">[${execution_count ?? ' '}]</span>`;
  return `<section>${count}${preformatted(source, 'code')}\n${outputs.map(outputHtml).join('\n')}</section>\n`;
}

function outputHtml({ output_type: type, name, text, traceback, data, metadata }: Json): string {
  if (type === 'stream')
    return preformatted(asOnTerminal(joinLines(text)), name === 'stderr' ? 'stderr' : 'text');
  if (type === 'error') return preformatted(asOnTerminal([traceback].flat().join('\n')), 'error');
  if (!isRecord(data)) return '';
  const as = (mime: string): string => joinLines(data[mime]);
  if (as('text/html')) return `<div class="output">${as('text/html')}</div>`;
  if (as('text/markdown')) return `<div class="output">${markdown.render(as('text/markdown'))}</div>`;
  const image = imageAddress(data);
  if (!image && as('text/latex'))
    return `<div class="output">${markdown.renderInline(as('text/latex'))}</div>`;
  if (!image) return preformatted(asOnTerminal(as('text/plain')), 'text');
  const sizes = IMAGES.map((mime) => (isRecord(metadata) ? metadata[mime] : undefined)).find(isRecord);
  const width = typeof sizes?.width === 'number' ? ` width="${sizes.width}"` : '';
  return `<div class="output"><img src="${image}" alt="${escapeHtml(as('text/plain'))}"${width}></div>`;
}

function imageAddress(data: Json): string | undefined {
  const type = IMAGES.find((mime) => data[mime]);
  if (!type) return undefined;
  const content = joinLines(data[type]);
  const base64 = /^\s*</.test(content)
    ? Buffer.from(content).toString('base64')
    : content.replace(/[^\w+/=]/g, '');
  return `data:${type};base64,${base64}`;
}

function preformatted(text: string, kind: string): string {
  return text === '' ? '' : `<pre class="${kind}">\n${escapeHtml(text)}</pre>`;
}

/** A progress bar writes its line again and again, and only the last is kept. */
function asOnTerminal(text: string): string {
  const lines = stripVTControlCharacters(text).split('\n');
  return lines.map((line) => line.split('\r').findLast((part) => part !== '') ?? '').join('\n');
}
