// A notebook's cells and outputs, as blocks for the web view.

import type { Block, Viewed } from '../../../src/index.js';
import { isRecord, withoutOverwritten } from '../../../src/index.js';
import type { Json } from '../../lib/json.js';
import { joinLines } from '../../lib/loose-values.js';
import { code, prose } from '../../lib/views.js';
import { type Cell, type Notebook, readNotebook } from '../reading/document.js';

const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif'];
const LARGEST_OUTPUT = 4 * 1024 * 1024;
const MAX_OUTPUTS = 40;

export async function notebookIn(result: Viewed, path: string | undefined): Promise<Notebook | undefined> {
  const bytes = path === undefined ? undefined : await result.bytes(path);
  const reading = bytes && readNotebook(path ?? '', bytes);
  return reading && 'notebook' in reading ? reading.notebook : undefined;
}

export function cellAnchor(number: number): string {
  return `cell-${number}`;
}

/** A Markdown cell is shown as its source. */
export function markdownBlocks({ source }: Cell): Block[] {
  return source.trim() === '' ? [] : [prose(source.trim(), 'quiet')];
}

export function outputBlocks({ outputs = [] }: Cell): Block[] {
  const merged: Json[] = [];
  for (const output of outputs) {
    const last = merged.at(-1);
    const continuesStream =
      last?.output_type === 'stream' && output.output_type === 'stream' && last.name === output.name;
    merged.push(
      continuesStream ? { ...merged.pop(), text: joinLines(last.text) + joinLines(output.text) } : output,
    );
  }
  const more = merged.length - MAX_OUTPUTS;
  return [
    ...merged.slice(0, MAX_OUTPUTS).flatMap((output) => outputOf(output) ?? []),
    ...(more > 0 ? [prose(`${more} more outputs are left out.`, 'quiet')] : []),
  ];
}

function outputOf({ output_type: type, name, text, ename, evalue, data }: Json): Block | undefined {
  if (type === 'stream')
    return code(withoutOverwritten(joinLines(text)), name === 'stderr' ? 'quiet' : undefined);
  if (type === 'error') return code(`${joinLines(ename)}: ${joinLines(evalue)}`, 'bad');
  if (!isRecord(data)) return undefined;
  const as = (mime: string): string => {
    const content = joinLines(data[mime]);
    return content.length > LARGEST_OUTPUT ? '' : content;
  };
  const label = as('text/plain').slice(0, 200) || 'An output';
  const picture = IMAGE_TYPES.find(as);
  if (picture) return { kind: 'image', type: picture, base64: as(picture).replace(/[^\w+/=]/g, ''), label };
  if (as('image/svg+xml'))
    return {
      kind: 'image',
      type: 'image/svg+xml',
      base64: Buffer.from(as('image/svg+xml')).toString('base64'),
      label,
    };
  // Scripts do not run in the view, so HTML that needs one is shown as its plain text.
  const needsScript =
    /<script\b/i.test(as('text/html')) && !/<table\b/i.test(as('text/html')) && as('text/plain');
  if (as('text/html') && !needsScript) return { kind: 'html', html: as('text/html'), label };
  return as('text/plain')
    ? code(as('text/plain'))
    : prose(`An output of the type ${Object.keys(data).join(', ')}`, 'quiet');
}
