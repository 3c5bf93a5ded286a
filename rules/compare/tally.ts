// Collects the findings about a run's cells and files.

import { notCompared, type Unchecked } from './evidence.js';
import type { Compared, Difference, Finding, Result } from './findings.js';

const MAX_CHANGES_OF_A_CELL = 5;

export class Tally {
  private readonly cells: Compared['cells'][number][] = [];
  private readonly files: Compared['files'][number][] = [];
  private readonly differences: Difference[] = [];
  private readonly unchecked: Unchecked[] = [];
  private readonly noise: (number | string)[] = [];

  addCell(cell: number, finding: Finding, against: Difference['against'], cause?: string): void {
    const [first] = finding.changes;
    if (finding.hasContent)
      this.cells.push({
        cell,
        result: resultOf(finding),
        ...(first && { saved: first.old, now: first.new }),
      });
    if (finding.hasNoise) this.noise.push(cell);
    this.addChanges(cell, finding, against, cause);
    const distinct = new Map(finding.skipped.map((each) => [`${each.kind} ${each.name}`, each]));
    for (const { kind, name } of distinct.values()) this.unchecked.push(notCompared(kind, cell, name));
  }

  /** `cell` is the one that names the file, if there is one. */
  addFile(
    name: string,
    cell: number | null,
    finding: Finding,
    against: Difference['against'],
    cause?: string,
  ): void {
    this.files.push({ name, result: resultOf(finding) });
    if (finding.hasNoise) this.noise.push(name);
    this.addChanges(cell, finding, against, cause);
    for (const kind of new Set(finding.skipped.map((each) => each.kind)))
      this.unchecked.push(notCompared(kind, null, name));
  }

  /** Takes one cell's or one file's entries from another comparison. */
  copy(from: Compared, place: number | string): void {
    const isFile = typeof place === 'string';
    this.cells.push(...from.cells.filter(({ cell }) => cell === place));
    this.files.push(...from.files.filter(({ name }) => name === place));
    this.differences.push(
      ...from.differences.filter(({ cell, kind, where }) =>
        kind === 'file' ? isFile && `${where},`.startsWith(`${place},`) : cell === place,
      ),
    );
    this.unchecked.push(
      ...from.unchecked.filter(({ cell, name, kind }) => kind !== 'warning' && (cell ?? name) === place),
    );
  }

  /** A warning that is not among `known` rules out `same`, since the wrong value may be one that is never shown. */
  finish(
    warnings: readonly { cell: number; text: string; meaning: string }[],
    known: ReadonlySet<string>,
  ): Compared {
    const { cells, files, differences, noise } = this;
    const fresh = warnings.filter(({ meaning }) => !known.has(meaning));
    return {
      cells,
      files,
      differences,
      unchecked: [
        ...this.unchecked,
        ...fresh.map(({ cell, meaning }) => notCompared('warning', cell, meaning)),
      ],
      warnings: warnings.map(({ cell, text }) => ({ cell, text })),
      noise,
    };
  }

  private addChanges(
    cell: number | null,
    { changes }: Finding,
    against: Difference['against'],
    cause?: string,
  ): void {
    for (const change of changes.slice(0, MAX_CHANGES_OF_A_CELL))
      this.differences.push({ cell, ...change, against, ...(cause && { cause }) });
  }
}

function resultOf({ changes, skipped }: Finding): Result {
  if (changes.length > 0) return 'differs';
  return skipped.some(({ kind }) => kind === 'unseeded')
    ? 'unseeded'
    : skipped.length > 0
      ? 'unchecked'
      : 'same';
}
