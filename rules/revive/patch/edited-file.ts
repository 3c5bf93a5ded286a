// The bytes of a repaired file, in the encoding and the layout of its original.

import { decodeText } from '../../../src/index.js';
import { type Notebook, readNotebook } from '../../notebook/index.js';
import { decodePython } from '../../python/index.js';
import { withEndingsOf } from './line-endings.js';
import { editNotebook, type NotebookEdit } from './notebook-json.js';

/** A Python file's whole new text with LF line endings, or a notebook's cells. */
export type FileEdit = { readonly text: string } | NotebookEdit;

const UTF8_MARK = Buffer.from([0xef, 0xbb, 0xbf]);

/** Throws an error that says why, if the file cannot hold the edit. */
export function editedFile(original: Buffer, edit: FileEdit): Buffer {
  if ('text' in edit) return encodePython(withEndingsOf(decodePython(original), edit.text), original);
  const bytes = encodeUnicode(editNotebook(decodeText(original), edit), original);
  const [before, after] = [original, bytes].map(cellsIn);
  const wanted = edit.cells.map(({ from, source }) => source ?? before?.[from ?? -1]?.source);
  if (after?.length !== wanted.length || after.some(({ source }, at) => source !== wanted[at]))
    throw new Error('its JSON has a form in which the cells cannot be replaced');
  return bytes;
}

function cellsIn(bytes: Buffer): Notebook['cells'] | undefined {
  const reading = readNotebook('a.ipynb', bytes);
  return 'notebook' in reading ? reading.notebook.cells : undefined;
}

/** With the byte order mark of the original, which also says whether it is UTF-16. */
function encodeUnicode(text: string, original: Buffer): Buffer {
  const mark = original.subarray(0, 2).toString('hex');
  if (mark === 'fffe') return Buffer.from(`\ufeff${text}`, 'utf16le');
  if (mark === 'feff') return Buffer.from(`\ufeff${text}`, 'utf16le').swap16();
  return Buffer.from(original.subarray(0, 3).equals(UTF8_MARK) ? `\ufeff${text}` : text);
}

/** In the encoding that its coding line names, which is the one in which it reads back as the same text. */
function encodePython(text: string, original: Buffer): Buffer {
  const unicode = encodeUnicode(text, original);
  if (decodedOrNothing(unicode) === text) return unicode;
  const header = Buffer.from(`${/^.*(\r\n?|\n)?.*/.exec(text)?.[0].replace(/\P{ASCII}/gu, '')}\n`);
  const spellings = spellingsUnder(header, new Set(text.match(/\P{ASCII}/gu)), original);
  const bytes = text.replace(/\P{ASCII}/gu, (letter) => {
    const spelling = spellings.get(letter);
    if (spelling === undefined) throw new Error(`its encoding has no "${letter}", which the repair needs`);
    return spelling.toString('latin1');
  });
  return Buffer.from(bytes, 'latin1');
}

/** Node can decode such encodings but not encode them, so this decodes every sequence of one or two bytes. */
function spellingsUnder(header: Buffer, letters: ReadonlySet<string>, original: Buffer): Map<string, Buffer> {
  const found = new Map<string, Buffer>();
  const attempt = (...values: number[]): void => {
    const bytes = Buffer.from(values);
    const letter = decodedOrNothing(Buffer.concat([header, bytes]))?.slice(header.length) ?? '';
    // Some encodings have two spellings of a letter.
    if (letters.has(letter) && (!found.has(letter) || original.includes(bytes))) found.set(letter, bytes);
  };
  for (let first = 0x80; first <= 0xff; first++) attempt(first);
  const areAllSingle = found.size === letters.size;
  for (let first = 0x81; first <= 0xfe && !areAllSingle; first++)
    for (let second = 0x40; second <= 0xfe; second++) attempt(first, second);
  return found;
}

function decodedOrNothing(bytes: Buffer): string | undefined {
  try {
    return decodePython(bytes);
  } catch {
    return undefined;
  }
}
