// Recognising a file that differs from the lock's only in its line endings, which git changes under core.autocrlf.

import { digestOf } from '../store/digest.js';

export const LINE_ENDINGS_FIX =
  'Git converts line endings under core.autocrlf. Clone again with `git clone -c core.autocrlf=false`. To protect every ' +
  'clone, put `* -text` in .gitattributes where the lock was made, run `git add --renormalize .` there, and commit.';

/** Says how the line endings differ, if that is all. `locked` is a digest, or the start of one. */
export function lineEndingChange(bytes: Buffer, locked: string): string | undefined {
  const text = bytes.toString('latin1');
  const matches = (ending: string): boolean => {
    const other = text.replace(/\r?\n/g, ending);
    return other !== text && digestOf(Buffer.from(other, 'latin1')).startsWith(locked);
  };
  if (matches('\n')) return 'line endings (CRLF here, LF in the lock)';
  return matches('\r\n') ? 'line endings (LF here, CRLF in the lock)' : undefined;
}

export function hasCrlf(bytes: Buffer): boolean {
  return bytes.includes('\r\n') && !bytes.includes(0);
}
