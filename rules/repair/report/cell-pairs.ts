// Each cell of a repaired notebook beside the cell that it came from, as blocks for the web view.

import type { Block, Datum, Viewed } from '../../../src/index.js';
import { diff } from '../../lib/diff-view.js';
import { anchored, code, plain, prose, section } from '../../lib/views.js';
import { type Cell, cellAnchor, markdownBlocks, notebookIn, outputBlocks } from '../../notebook/index.js';
import { isScript, type Repair } from './record.js';

export interface CellPair {
  /** Counted from 1. */
  readonly number: number;
  readonly now: Cell;
  readonly saved: Cell | undefined;
  readonly isMoved: boolean;
  /** The two runs that were compared, if there was a reference. */
  readonly compared: readonly [old: Cell | undefined, now: Cell | undefined] | undefined;
}

const OUTPUT_BADGES = {
  same: { text: 'same values', tone: 'good' },
  differs: { text: 'output differs', tone: 'warn' },
  unseeded: { text: 'varies from run to run', tone: 'quiet' },
  unchecked: { text: 'not fully checked', tone: 'quiet' },
} as const;

export async function readCellPairs(result: Viewed, repair: Repair): Promise<CellPair[]> {
  const [original, repaired, reference, seeded] = await Promise.all(
    [
      'original.ipynb',
      result.paths.find((path) => path.startsWith('notebook/')),
      'reference.ipynb',
      'seeded.ipynb',
    ].map((path) => notebookIn(result, path)),
  );
  // A script comes back as one cell, whatever was inserted.
  const origins = repaired?.cells.length === repair.origins.length ? repair.origins : [1];
  return (repaired?.cells ?? []).map((now, at): CellPair => {
    const origin = origins[at] ?? 0;
    const isMoved = origin > 0 && origins.slice(at + 1).some((later) => later !== null && later < origin);
    const [saved, old] = [original, reference].map((notebook) => notebook?.cells[origin - 1]);
    // Where the reference run raised and the author's did not, the saved outputs stand in.
    const compared =
      reference && (!raises(old) || raises(saved)) ? ([old, seeded?.cells[at]] as const) : undefined;
    return { number: at + 1, now, saved, isMoved, compared };
  });
}

function raises(cell: Cell | undefined): boolean {
  return !!cell?.outputs?.some(({ output_type }) => output_type === 'error');
}

/** Its reasons and its diff. Nothing if it was neither edited nor moved. */
export function editSection(pair: CellPair, repair: Repair): Block[] {
  const { now, saved } = pair;
  const reasons = reasonsOf(pair, repair);
  if (reasons.length === 0 && now.source === saved?.source) return [];
  return [
    section(
      titleOf(pair, repair),
      [...reasons, diff(saved?.source ?? '', now.source, 3)],
      ...editBadges(pair, repair),
    ),
  ];
}

/** The cell with all that is known of it. A link to the cell leads here. */
export function wholeCell(pair: CellPair, repair: Repair): Block[] {
  const { number, now, saved } = pair;
  if (now.cell_type !== 'code') return markdownBlocks(now);
  if (`${now.source}${saved?.source ?? ''}`.trim() === '') return [];
  const blocks = [
    ...reasonsOf(pair, repair),
    now.source === saved?.source ? code(now.source) : diff(saved?.source ?? '', now.source),
    ...outputsSideBySide(pair, repair),
  ];
  const stillRaises = repair.remaining.some(({ cell }) => cell === number);
  const badges = [
    ...editBadges(pair, repair),
    ...(stillRaises ? [{ text: 'raises', tone: 'bad' } as const] : []),
    ...outputBadges(pair, repair),
  ];
  return [anchored(cellAnchor(number), section(titleOf(pair, repair), blocks, ...badges))];
}

export function hasPlot({ now, saved, compared = [now, saved] }: CellPair): boolean {
  return compared.some((cell) => cell && outputBlocks(cell).some(({ kind }) => kind === 'image'));
}

export function outputsSideBySide(pair: CellPair, repair: Repair): Block[] {
  const { number, now, saved, compared } = pair;
  const isBySaved =
    !compared || repair.differences.some(({ cell, against }) => cell === number && against === 'saved');
  const sides = (isBySaved ? [saved, now] : compared).map((cell) => (cell ? outputBlocks(cell) : []));
  if (sides.flat().length === 0) return [];
  const titles = isBySaved ? ['As saved', 'Now'] : ['On its original libraries', 'Now, with the same seeds'];
  const blocks = sides.map((outputs, at) =>
    plain(titles[at] ?? '', outputs.length > 0 ? outputs : [prose('No output', 'quiet')]),
  );
  const agrees = repair.cells.some(({ cell, result }) => cell === number && result === 'same');
  const note = 'The plots show the same data. Their colours, fonts and layout are not compared.';
  return [{ kind: 'row', blocks }, ...(agrees && hasPlot(pair) ? [prose(note, 'quiet')] : [])];
}

export function outputBadges({ number }: CellPair, { cells }: Repair): Datum[] {
  return cells.flatMap(({ cell, result }) => (cell === number ? OUTPUT_BADGES[result] : []));
}

function reasonsOf({ number }: CellPair, { edits }: Repair): Block[] {
  return edits.flatMap(({ cell, by, reason }) =>
    cell === number ? prose(by === 'model' ? `The model: ${reason}` : reason) : [],
  );
}

function editBadges({ number, now, saved, isMoved }: CellPair, { edits }: Repair): Datum[] {
  const words = [
    now.source !== saved?.source && (saved ? 'edited' : 'new'),
    isMoved && edits.some(({ cell }) => cell === number) && 'moved',
  ];
  return words.flatMap((text) => (text ? { text, tone: 'busy' as const } : []));
}

export function titleOf({ number }: Pick<CellPair, 'number'>, repair: Repair): string {
  return isScript(repair) ? repair.notebook : `Cell ${number}`;
}
