// Compares a cell's outputs in two observed runs, which had the same seeds and the same clock.

import type { Cell } from '../cells.js';
import { AGREES, combined, type Finding, NO_FINDING, skipped } from '../findings.js';
import { runsCommands } from '../side-effects.js';
import { textsAgree, tokensOf } from '../text/agreement.js';
import { compareTexts } from '../text/compare-texts.js';
import { explainsChange, showsOnlyMachine } from '../text/machine-output.js';
import { warningText } from '../text/warnings.js';
import { compareInOrder, comparePictures } from './charts-and-pictures.js';
import { type ObservedOutputs, splitObserved, withoutDescriptions } from './observed-outputs.js';
import { type ReadableOutputs, readOutputs } from './readable-outputs.js';
import type { CellOptions } from './saved-cell.js';

export interface ObservedCells {
  readonly old: Cell;
  readonly now: Cell;
  /** The old cell in a second run with the same seeds. What differs there is noise. */
  readonly twin?: Cell | undefined;
  /** The old cell in a run with other seeds. */
  readonly reseeded?: Cell | undefined;
}

type Side = ObservedOutputs & ReadableOutputs;

export async function compareObservedCell(
  cells: ObservedCells,
  { code, tolerance }: CellOptions,
): Promise<Finding> {
  const { source } = cells.old;
  if (showsOnlyMachine(source)) return NO_FINDING;
  const split = { old: splitObserved(cells.old), now: splitObserved(cells.now) };
  // If only one run could describe a value, as when a Python 2 module prints it, both are compared as printed.
  const byValue = split.old.values.length === split.now.values.length;
  const sideOf = (cell: Cell, observed = splitObserved(cell)): Side => ({
    ...observed,
    ...readOutputs(byValue ? observed.rest : textOutputsOf(cell), code, source),
  });
  const [old, now, twin] = [
    sideOf(cells.old, split.old),
    sideOf(cells.now, split.now),
    cells.twin && sideOf(cells.twin),
  ];
  const unread = [...old.skipped, ...now.skipped].map(({ kind, name }) => skipped(kind, name));
  if (unread.some((each) => each.skipped[0]?.kind === 'output_limit')) return combined(unread);
  const lists = <T>(of: (side: Side) => readonly T[]) => ({
    old: of(old),
    now: of(now),
    twin: twin && of(twin),
  });
  const texts = (of: (side: Side) => string): Finding =>
    compareTexts(of(old), of(now), twin && of(twin), tolerance, code);

  let shown = combined([
    byValue
      ? compareInOrder(
          lists(({ values }) => values),
          'value',
          'value',
          tolerance,
        )
      : NO_FINDING,
    texts(({ text }) => text),
  ]);
  if (shown.changes.length > 0 && unread.length === 0 && isOrderedByChance(cells, code))
    shown = { ...AGREES, hasNoise: true };
  else if (shown.changes.length > 0 && explainsChange(source, ...plainTexts(cells, code)))
    shown = skipped('machine');
  const direct = texts((side) => side.direct);
  return combined([
    shown,
    compareInOrder(
      lists(({ figures }) => figures.map(({ drawn }) => drawn)),
      'figure',
      'figure',
      tolerance,
    ),
    compareInOrder(
      lists(({ charts }) => charts),
      'figure',
      'chart',
      tolerance,
    ),
    await comparePictures(
      lists(({ pictures }) => pictures),
      true,
    ),
    runsCommands(code) ? direct : onlyIfReworded(direct, old.direct, now.direct),
    onlyIfReworded(texts(stderrOf), stderrOf(old), stderrOf(now)),
    ...unread,
  ]);
}

/** The text that a plain run would show, without the figures. */
function textOutputsOf(cell: Cell): NonNullable<Cell['outputs']> {
  const { outputs = [] } = withoutDescriptions(cell);
  return outputs.filter(({ data }) => !JSON.stringify(data ?? '').includes('"<Figure>"'));
}

function plainTexts({ old, now }: ObservedCells, code: string): [string, string] {
  const [before = '', after = ''] = [old, now].map(
    (cell) => readOutputs(textOutputsOf(cell), code, old.source).text,
  );
  return [before, after];
}

/** Libraries' warnings come and go with their versions. */
function stderrOf({ stderr, warnings }: Side): string {
  return [stderr, ...warnings.filter(({ isOwn }) => isOwn).map(warningText)].join('\n');
}

/** A library's log may be worded anew. The same words with other numbers are a difference. */
function onlyIfReworded(finding: Finding, old: string, now: string): Finding {
  const wordsOf = (text: string): string => text.replace(/[-+]?[\d.]+(e[-+]?\d+)?/g, '0');
  return finding.changes.length === 0 || textsAgree(wordsOf(old), wordsOf(now), 0)
    ? finding
    : skipped('stderr');
}

/** Whether only the order has changed, as it does with the hash seed, which Pythons use in different ways. */
function isOrderedByChance({ old, now, reseeded }: ObservedCells, code: string): boolean {
  if (!reseeded) return false;
  const sides = [old, now, reseeded].map((cell) => readOutputs(textOutputsOf(cell), code, old.source));
  const [before = [], after = [], other = []] = sides.map(({ text }) => tokensOf(text));
  const sorted = (tokens: string[]): string => tokens.toSorted().join(' ');
  return (
    sides.every((side) => side.skipped.length === 0) &&
    before.join(' ') !== other.join(' ') &&
    before.join(' ') !== after.join(' ') &&
    sorted(before) === sorted(other) &&
    sorted(before) === sorted(after)
  );
}
