// Recognising a file that differs from the lock's only in its line endings, which git changes under core.autocrlf.

import { digestOf } from '../store/digest.js';

export const LINE_ENDINGS_FIX =
  'Git changes line endings under core.autocrlf. Commit a .gitattributes with the line `* -text` from where the ' +
  'lock was made, after `git add --renormalize .` there. For a clone with the bytes that were committed, use ' +
  '`git clone -c core.autocrlf=false`.';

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
