// The text of a Python file, whose coding line names its encoding (PEP 263).

import { decodeText } from '../../../src/index.js';

/** On the first line, or on the second after a blank line or a comment. */
const CODING_LINE = /^(?:[ \t\f]*(?:#.*)?(?:\r\n?|\n))??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)/;

/** Python's names that the Encoding Standard spells differently. */
const LABELS: Readonly<Record<string, string>> = {
  cp932: 'shift_jis',
  cp936: 'gbk',
  cp949: 'euc-kr',
  cp950: 'big5',
  'mac-roman': 'macintosh',
};

/** Throws an error that says why Python could not read it either, or that the encoding is not supported. */
export function decodePython(bytes: Uint8Array): string {
  const latin1 = Buffer.from(bytes).toString('latin1');
  const declared = CODING_LINE.exec(latin1.slice(0, 1000))?.[1];
  const name = declared?.toLowerCase().replaceAll('_', '-') ?? 'utf-8';
  if (/^(utf-?8|(us-)?ascii)(-|$)/.test(name) || !/[\x80-\xff]/.test(latin1)) return decodeText(bytes);
  // The Encoding Standard takes these names for Windows-1252.
  if (/^((iso-)?latin-?1|iso-?8859-1)(-|$)/.test(name)) return latin1;
  try {
    const decoder = new TextDecoder(LABELS[name] ?? name.replace(/^latin-/, 'latin'), { fatal: true });
    // Without `stream`, some Node releases read Windows-1252 as Latin-1.
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    throw new Error(`it cannot be read as ${declared}, which its coding line names. Save it as UTF-8`);
  }
}

/** Text to save as UTF-8, so that Python reads it as it is here whatever its coding line named. */
export function encodeModule(text: string): string {
  return text.replace(CODING_LINE, (line, name: string) => `${line.slice(0, -name.length)}utf-8`);
}
