// Compares a run with the results that a repository has committed: its notebooks' outputs, and its files.

import type { Files, InputFile } from '../../../src/index.js';
import {
  compareFiles,
  compareWithSaved,
  describeUnchecked,
  evidenceIn,
  fileOfBytes,
  notCompared,
  resultsOf,
  TOLERANCE_SCHEMA,
} from '../../compare/index.js';
import type { Cell, NotebookPass } from '../../notebook/index.js';
import type { StatedResult } from '../records.js';
import { readCommitted } from '../source-archive.js';

const NOT_A_RESULT = /\.(ipynb|py[cx]?|c|cpp|so|log|aux|lock)$|(^|\/)(\.|[^/]*\.egg-info\/)/;
const MAX_FILES = 50;
const QUOTED_LENGTH = 80;
const LARGEST_FILE = 64 * 1024 * 1024;

/** Empty for a notebook that was saved without outputs. */
export async function savedOutputResults(
  path: string,
  saved: readonly Cell[],
  pass: NotebookPass,
): Promise<StatedResult[]> {
  if (!saved.some(({ outputs = [] }) => outputs.length > 0)) return [];
  const { cells, errors, failedCommands } = pass;
  const now = { cells, errors, failedCommands, files: new Map(), outside: [] };
  const compared = await compareWithSaved(
    { cells: saved, files: new Map() },
    now,
    TOLERANCE_SCHEMA.default,
    'never',
  );
  const evidence = evidenceIn(compared);
  const [first] = compared.differences;
  const unchecked = describeUnchecked(compared.unchecked).map((line) => line.replace(/: .*/, ''));
  const detail = first
    ? `cell ${first.cell}, ${describeChange(first)}`
    : `${evidence.same} cells agree. Not compared: ${unchecked.join('; ')}`;
  const verdict = resultsOf(evidence);
  return [{ stated_in: `the saved outputs of ${path}`, verdict, detail: verdict === 'same' ? null : detail }];
}

/** `written` are paths below `folder`, which holds the repository. */
export async function committedFileResults(
  { fs, archive, folder }: { fs: Files; archive: InputFile; folder: string },
  written: readonly string[],
): Promise<StatedResult[]> {
  const paths = written.filter(
    (path) => !NOT_A_RESULT.test(path) && (fs.stat(`${folder}/${path}`)?.size ?? 0) <= LARGEST_FILE,
  );
  const results: StatedResult[] = [];
  for (const [path, old] of await readCommitted(archive, paths.slice(0, MAX_FILES))) {
    const now = fs.read(`${folder}/${path}`);
    const isAppendedTo = now.length > old.length && now.subarray(0, old.length).equals(old);
    if (isAppendedTo || old.includes('version https://git-lfs')) continue;
    const {
      changes: [change],
      skipped: [skip],
    } = await compareFiles(path, { old: fileOfBytes(old), now: fileOfBytes(now) }, TOLERANCE_SCHEMA.default);
    results.push({
      stated_in: path,
      verdict: change ? 'differs' : skip ? 'unknown' : 'same',
      detail: change
        ? describeChange(change)
        : skip
          ? `Not compared: ${notCompared(skip.kind, null).reason}`
          : null,
    });
  }
  return results;
}

/** Quotes both texts from just before where they part. */
function describeChange({ where, old, new: now }: { where: string; old: string; new: string }): string {
  const [before = '', after = ''] = [old, now].map((text) => text.replace(/\s+/g, ' ').trim());
  const parting = before.split('').findIndex((character, at) => character !== after[at]);
  const from = Math.max(0, (parting < 0 ? before.length : parting) - QUOTED_LENGTH / 2);
  const quoted = (text: string): string =>
    `"${from > 0 ? '...' : ''}${text.slice(from, from + QUOTED_LENGTH)}"`;
  return `${where}: it was ${quoted(before)}, and is now ${quoted(after)}`;
}
