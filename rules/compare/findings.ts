// What a comparison finds, and its counts.

import type { Evidence, Unchecked, UncheckedKind } from './evidence.js';

/** One changed value. */
export interface Change {
  readonly kind: 'text' | 'value' | 'figure' | 'image' | 'file' | 'error' | 'command' | 'variable';
  /** Where in the cell's output, in words, or the file's path and the place in it. */
  readonly where: string;
  readonly old: string;
  readonly new: string;
}

export interface Difference extends Change {
  /** Counted from 1, over all cells. Null for a file that no one cell is known to write. */
  readonly cell: number | null;
  /** Where `old` is from: the run on the original packages, the saved outputs, or a copy of a file beside the notebook. */
  readonly against: 'reference' | 'saved' | 'committed';
  /** Its likely cause. */
  readonly cause?: string;
}

export interface Skipped {
  readonly kind: UncheckedKind;
  readonly name?: string;
}

/** What comparing one cell, one file or one part of them gave. */
export interface Finding {
  /** There was something to compare. */
  readonly hasContent: boolean;
  readonly changes: readonly Change[];
  readonly skipped: readonly Skipped[];
  /** A part of it varies between two runs of the reference, and was left out. */
  readonly hasNoise: boolean;
}

/** `unseeded`: it differs, but two runs on the same packages do too. `unchecked`: not all of it was compared. */
export type Result = 'same' | 'differs' | 'unseeded' | 'unchecked';

export interface Compared {
  /** Leaves out the cells that have no output in either version. `saved` and `now` quote a cell's first difference. */
  readonly cells: readonly {
    readonly cell: number;
    readonly result: Result;
    readonly saved?: string;
    readonly now?: string;
  }[];
  readonly files: readonly { readonly name: string; readonly result: Result }[];
  readonly differences: readonly Difference[];
  readonly unchecked: readonly Unchecked[];
  /** Warnings that mean a wrong value. */
  readonly warnings: readonly { readonly cell: number; readonly text: string }[];
  /** The cells and files in which something was left out, since it varies between two runs of the reference. */
  readonly noise: readonly (number | string)[];
}

export const NO_FINDING: Finding = { hasContent: false, changes: [], skipped: [], hasNoise: false };
export const AGREES: Finding = { ...NO_FINDING, hasContent: true };

export function changed(change: Change): Finding {
  return { ...AGREES, changes: [change] };
}

export function skipped(kind: UncheckedKind, name?: string): Finding {
  return { ...AGREES, skipped: [{ kind, ...(name !== undefined && { name }) }] };
}

export function combined(findings: readonly Finding[]): Finding {
  return {
    hasContent: findings.some(({ hasContent }) => hasContent),
    changes: findings.flatMap(({ changes }) => changes),
    skipped: findings.flatMap((finding) => finding.skipped),
    hasNoise: findings.some(({ hasNoise }) => hasNoise),
  };
}

export function isAgreement({ changes, skipped }: Finding): boolean {
  return changes.length + skipped.length === 0;
}

export function evidenceIn({ cells, files, differences, unchecked }: Compared): Evidence {
  const same = [...cells, ...files].filter(({ result }) => result === 'same').length;
  return { same, differs: differences.length, unchecked };
}
