// The contents of repair.json and effort.json.

import type { ModelUsage } from '../../../src/index.js';
import type { Compared, Divergence, Summary } from '../../compare/index.js';
import type { Checkpoints, Download, Pins } from '../../notebook/index.js';
import type { SilentChange } from '../fixers/silent-changes.js';
import type { Loss } from '../guards/edit-losses.js';
import type { PackageChange } from '../packages/package-changes.js';
import type { Cause } from '../search/classify-failure.js';

export interface Repair extends Compared, Summary {
  readonly notebook: string;
  /** Whether its environment has today's packages, or its original ones. */
  readonly strategy: 'upgrade' | 'downgrade';
  readonly verdict: 'runs' | 'repaired' | 'broken';
  /** It raised nothing before any edit, so that its edits are for silent changes. Earlier results lack it. */
  readonly ran_unedited?: boolean;
  readonly reference: ReferenceUse;
  /** If the reference recorded variables. */
  readonly divergence?: Divergence | { readonly result: 'unknown'; readonly failure: string };
  /** Each level implies the one before it. */
  readonly success: {
    readonly no_error: boolean;
    readonly guards_passed: boolean;
    readonly same_results: boolean;
  };
  /** What keeps a broken notebook from running. */
  readonly cause: Cause | null;
  /** The errors that are left, without those that the author saved. */
  readonly remaining: readonly { readonly cell: number; readonly error: string }[];
  readonly saved_errors: readonly number[];
  readonly edits: readonly RecordedEdit[];
  /** The edits to the project's modules. Results of the first release lack it. */
  readonly module_edits?: readonly { readonly file: string; readonly reason: string }[];
  /** The packages that were added, held back, or could not be installed. Earlier results lack it. */
  readonly packages?: readonly PackageChange[];
  /** What the edits drop or change of the notebook's work. */
  readonly losses: readonly Loss[];
  /** The recordings that answered its downloads. */
  readonly downloads?: readonly Download[];
  /** Code that runs, but was seen to do something other than it used to. */
  readonly drift: readonly SilentChange[];
  /** For each cell, its number in the original. Null for a new one. */
  readonly origins: readonly (number | null)[];
  readonly model: {
    readonly name: string;
    /** An outside agent made the edits, through `cmbuild mcp`. `name` is what its program calls itself. */
    readonly outside?: true;
    readonly rounds: number;
    readonly tokens: number;
    readonly refusals: readonly string[];
    /** Under `guards: report`, why the guards would have refused the repair. */
    readonly objection: string | null;
    readonly stopped_by: string | null;
  } | null;
  /** How earlier states of the kernel were restored. Null if that was not needed. */
  readonly checkpoints: Checkpoints | null;
}

export interface ReferenceUse {
  /** The results were compared with a run of the original on its old packages. */
  readonly used: boolean;
  /** Why they were not, or how that run failed. */
  readonly reason: string | null;
  readonly date?: string;
  readonly date_source?: Pins['date_source'] | undefined;
  readonly python?: string | undefined;
}

export interface RecordedEdit {
  /** Counted from 1, over all cells of the repaired notebook. */
  readonly cell: number;
  readonly by: 'catalogue' | 'model';
  readonly reason: string;
}

/** Time and cost vary between runs of the same repair, so they are kept out of repair.json. */
export interface Effort {
  readonly seconds: number;
  /** The part of `seconds` that went on finding and installing other packages. Earlier results lack it. */
  readonly install_seconds?: number;
  /** Of the final run alone, with starting its kernel. Absent if the notebook needed no other. */
  readonly run_seconds?: number | undefined;
  /** At the price of the time. Tables compute it again from `usage`. */
  readonly dollars: number | null;
  /** By role. Results of the first release lack it. */
  readonly usage?: Readonly<Record<string, ModelUsage>>;
}

/** A result that the first release stored lacks some fields. */
export function completeRecord(stored: Repair): Repair {
  const absent: Partial<Repair> = {
    differences: [],
    warnings: [],
    losses: [],
    files: [],
    reference: { used: false, reason: null },
    evidence: { same: 0, differs: 0, unchecked: 0 },
  };
  return { ...absent, ...stored };
}

export function fileOrCell({ file, cell }: { readonly file?: string; readonly cell: number }): string {
  return file ?? `cell ${cell}`;
}

export function isScript({ notebook }: Repair): boolean {
  return /\.py$/i.test(notebook);
}
