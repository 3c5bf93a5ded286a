// The change to one file, as `git apply` takes it.

import { structuredPatch } from 'diff';

/** Git compares bytes, so the lines are in the file's own encoding. Empty if the two are the same. */
export function unifiedDiff(path: string, before: Buffer, after: Buffer): Buffer {
  const [old, fresh] = [before.toString('latin1'), after.toString('latin1')];
  const { hunks } = structuredPatch('', '', old, fresh, '', '', { context: 3 });
  if (hunks.length === 0) return Buffer.alloc(0);
  const [a, b] = [quoted(`a/${path}`), quoted(`b/${path}`)];
  const nameEnd = path.includes(' ') ? '\t' : '';
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  const lines = [
    `diff --git ${a} ${b}`,
    `--- ${a}${nameEnd}`,
    `+++ ${b}${nameEnd}`,
    ...hunks.flatMap((hunk) => [
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
      ...hunk.lines,
    ]),
  ];
  return Buffer.from(`${lines.join('\n')}\n`, 'latin1');
}

/** As git writes a name that has unusual characters. */
function quoted(path: string): string {
  const escaped = Buffer.from(path)
    .toString('latin1')
    .replace(/[^ -~]|["\\]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`);
  return escaped === path ? path : `"${escaped}"`;
}
