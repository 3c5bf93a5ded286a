// The contents of repair.json and effort.json.

import type { Compared } from '../../compare/index.js';
import type { Checkpoints, Results } from '../../notebook/index.js';
import type { SilentChange } from '../fixers/silent-changes.js';
import type { Cause } from '../search/classify-failure.js';

export interface Repair extends Compared {
  readonly notebook: string;
  /** Whether its environment has today's packages, or its original ones. */
  readonly strategy: 'upgrade' | 'downgrade';
  readonly verdict: 'runs' | 'repaired' | 'broken';
  readonly results: Results;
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
  /** Code that runs, but was seen to do something other than it used to. */
  readonly drift: readonly SilentChange[];
  /** For each cell, its number in the original. Null for a new one. */
  readonly origins: readonly (number | null)[];
  readonly model: {
    readonly name: string;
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

export interface RecordedEdit {
  /** Counted from 1, over all cells of the repaired notebook. */
  readonly cell: number;
  readonly by: 'catalogue' | 'model';
  readonly reason: string;
}

/** Time and cost vary between runs of the same repair, so they are kept out of repair.json. */
export interface Effort {
  readonly seconds: number;
  readonly dollars: number | null;
}
