// How `cmbuild verify` compares notebooks, and files that are not text: by the code that `revive` uses.

import type { FileComparison, Mismatch } from '../../src/index.js';
import { compareFiles, compareSavedCell, fileOfBytes, isAgreement } from '../compare/index.js';
import { codeOf, readNotebook } from './reading/document.js';
import { notebookFields } from './reading/verified-fields.js';

export const comparison: FileComparison = async (file) => {
  const { path, locked, now, tolerance, found } = file;
  if (found) return /\.ipynb$/i.test(path) ? notebookMismatches(file, found) : undefined;
  const versions = { old: fileOfBytes(locked), now: fileOfBytes(now) };
  const finding = await compareFiles(path, versions, tolerance.relative, tolerance.absolute);
  const byValue = finding.changes.filter(({ where }) => !where.endsWith('its bytes'));
  if (byValue.length === 0 && !isAgreement(finding)) return undefined;
  return byValue.map((change) => ({
    field: change.where.slice(path.length).replace(/^, /, '') || 'its value',
    locked: change.old,
    now: change.new,
  }));
};

/** A notebook's fields are its lines of plain text. They miss rich outputs, and count a change of format. */
async function notebookMismatches(
  { path, locked, now, tolerance }: Parameters<FileComparison>[0],
  found: readonly Mismatch[],
): Promise<Mismatch[] | undefined> {
  const [old, fresh] = [readNotebook(path, locked), readNotebook(path, now)];
  if ('unreadable' in old || 'unreadable' in fresh) return undefined;
  const fields = [locked, now].map((bytes) => Object.entries(notebookFields(bytes)));
  const options = { code: codeOf(old.notebook).join('\n'), tolerance: tolerance.relative };
  let mismatches = [...found];
  for (const [index, cell] of old.notebook.cells.entries()) {
    const other = fresh.notebook.cells[index];
    if (!other) break;
    const isOwn = (field: string): boolean => field.startsWith(`cell ${index + 1}, output`);
    const finding = await compareSavedCell(cell, other, options);
    const [before, after] = fields.map((all) => JSON.stringify(all.filter(([field]) => isOwn(field))));
    if (isAgreement(finding)) mismatches = mismatches.filter(({ field }) => !isOwn(field));
    else if (before === after)
      for (const change of finding.changes)
        mismatches.push({ field: `cell ${index + 1}, output`, locked: change.old, now: change.new });
  }
  return mismatches;
}
