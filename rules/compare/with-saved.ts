// Compares a run of a notebook with the outputs that it was saved with, and its files with the copies beside it.
// Every output and every written file ends up as the same, as different, or as unchecked.

import { posix } from 'node:path';
import { type Cell, type ComparedFile, codeOfCells, type RunResults } from './cells.js';
import { compareFiles } from './files/compare-files.js';
import { type Compared, combined, type Finding, isAgreement, skipped } from './findings.js';
import { readOutputs } from './outputs/readable-outputs.js';
import { compareSavedCell } from './outputs/saved-cell.js';
import { namesOutsidePath, runsCommands, writesFiles } from './side-effects.js';
import { Tally } from './tally.js';
import { isBlank } from './text/agreement.js';
import { showsOnlyMachine } from './text/machine-output.js';
import { warningText, wrongValueMeant } from './text/warnings.js';

export interface Saved {
  readonly cells: readonly Cell[];
  /** The files that were in the notebook's folder before it ran, by path. */
  readonly files: ReadonlyMap<string, ComparedFile>;
}

/** Runs the notebook a second time. Undefined if that run did not reach the end. */
export type RunAgain = () => Promise<RunResults | undefined>;

const READS_OR_APPENDS =
  /\b(read_\w+|load\w*|genfromtxt)\(|(\bopen\([^,]*, *|\bmode *= *)['"][ar]|\bopen\([^,]*\)|>>/;
const MAY_BE_RANDOM =
  /random|\b(rand\w*|sample|shuffle|rvs|fit\w*|train\w*|cross_val\w+|now|today|time|uuid\d|set|empty)\(|\b(torch|keras|tensorflow|pymc\d?)\b/;

/** `again` is called only if something differs. With `never`, code that may be random proves no difference. */
export async function compareWithSaved(
  saved: Saved,
  now: RunResults,
  tolerance: number,
  again?: RunAgain | 'never',
): Promise<Compared> {
  const options = { code: codeOfCells(saved.cells), tolerance };
  const tally = new Tally();
  let second: Promise<RunResults | undefined> | undefined;
  const secondRun = (): typeof second => (second ??= again === 'never' ? undefined : again?.());
  const mayBeRandom = (found: Finding, cells: readonly Cell[]): boolean =>
    again === 'never' && found.changes.length > 0 && MAY_BE_RANDOM.test(codeOfCells(cells));
  const asNoise = ({ skipped: others }: Finding): Finding =>
    combined([skipped('unseeded'), ...others.map(({ kind, name }) => skipped(kind, name))]);

  for (const [index, old] of saved.cells.entries()) {
    if (old.cell_type !== 'code') continue;
    const fresh = now.cells[index] ?? { ...old, outputs: [] };
    let found = await compareSavedCell(old, fresh, options);
    const other = found.changes.length > 0 ? (await secondRun())?.cells[index] : undefined;
    const varies = other && (await compareSavedCell(fresh, other, options)).changes.length > 0;
    if (varies || mayBeRandom(found, saved.cells.slice(0, index + 1))) found = asNoise(found);
    const fails = now.failedCommands.some(({ cell }) => cell === index + 1) && !showsOnlyMachine(old.source);
    const unseen = [
      ...(fails ? [skipped('shell_command')] : []),
      ...(now.outside === undefined && namesOutsidePath(old.source) ? [skipped('outside_file')] : []),
      ...(wasCleared(old, saved.cells) && isAgreement(found) ? [skipped('not_saved')] : []),
    ];
    tally.addCell(index + 1, combined([found, ...unseen]), 'saved');
  }

  for (const [name, file] of now.files) {
    let found = await compareWithCommitted(name, file, saved, tolerance);
    const other = found.changes.length > 0 ? (await secondRun())?.files.get(name) : undefined;
    const varies =
      file && other && !isAgreement(await compareFiles(name, { old: file, now: other }, tolerance));
    if (varies || mayBeRandom(found, saved.cells)) found = asNoise(found);
    tally.addFile(name, cellNaming(name, saved.cells), found, 'committed');
  }
  for (const name of now.outside ?? []) tally.addFile(name, null, skipped('file'), 'committed');
  return tally.finish(warningsIn(now.cells), new Set(warningsIn(saved.cells).map(({ meaning }) => meaning)));
}

/** A file that the notebook also reads or appends to may be meant to change. */
export async function compareWithCommitted(
  name: string,
  file: ComparedFile | undefined,
  saved: Saved,
  tolerance: number,
): Promise<Finding> {
  const old = saved.files.get(name);
  if (!old || !file || (old.size < 200 && (await old.bytes()).includes('version https://git-lfs')))
    return skipped('file');
  const found = await compareFiles(name, { old, now: file }, tolerance);
  const firstUse = codeOfCells(saved.cells)
    .split('\n')
    .find((line) => line.includes(posix.basename(name)));
  const isUpdated = READS_OR_APPENDS.test(firstUse ?? '');
  return found.changes.length > 0 && isUpdated ? skipped('file') : found;
}

/** The last cell whose code has the file's name. */
export function cellNaming(name: string, cells: readonly Cell[]): number | null {
  const { base, name: stem } = posix.parse(name);
  const has = (text: string) =>
    cells.findLastIndex(
      ({ cell_type, source }) => cell_type === 'code' && source.includes(text) && writesFiles(source),
    ) + 1;
  return has(base) || has(stem) || null;
}

/** Those that mean a wrong value, each once for a cell. */
export function warningsIn(cells: readonly Cell[]): { cell: number; text: string; meaning: string }[] {
  return cells.flatMap(({ outputs = [] }, index) => {
    const { warnings } = readOutputs(
      outputs.filter(({ name }) => name === 'stderr'),
      '',
      '',
    );
    const found = warnings.flatMap((warning) => {
      const meaning = wrongValueMeant(warning);
      return meaning
        ? [
            [
              meaning,
              { cell: index + 1, text: warningText(warning).split('\n', 1)[0] ?? '', meaning },
            ] as const,
          ]
        : [];
    });
    return [...new Map(found).values()];
  });
}

/** False if the saved outputs plainly cannot stand for all that the notebook shows and writes. */
export function savedOutputsMaySuffice(cells: readonly Cell[]): boolean {
  const code = codeOfCells(cells);
  const all = cells.map(({ outputs = [], source }) => readOutputs(outputs, code, source));
  return (
    all.some(({ text, charts }) => !isBlank(text) || charts.length > 0) &&
    all.every(({ pictures, raises, skipped }) => pictures.length + skipped.length === 0 && !raises) &&
    !cells.some((cell) => wasCleared(cell, cells)) &&
    !writesFiles(code) &&
    !runsCommands(code)
  );
}

/** Whether the cell looks as if it prints, but was saved with no output and, unlike others, with no execution count. */
function wasCleared(
  { cell_type, source, execution_count, outputs = [] }: Cell,
  all: readonly Cell[],
): boolean {
  return (
    cell_type === 'code' &&
    !execution_count &&
    outputs.length === 0 &&
    /\b(p?print|display|show)\b/.test(source) &&
    all.some((cell) => cell.execution_count)
  );
}
