// The status of a project's targets and steps at one moment. It is plain data, so that a thread can send it
// and a report's key can include it.

import type { FileEntry } from '../store/digest.js';
import type { History } from '../store/working-copy/output-index.js';

/** `built` has a result that was not checked against the files as they are now. */
export type State =
  | 'fresh'
  | 'built'
  | 'stored'
  | 'running'
  | 'stale'
  | 'unbuilt'
  | 'failed'
  | 'invalid'
  | 'blocked'
  | 'omitted';

export interface Failure {
  readonly reason: string;
  readonly seconds: number;
  readonly at: number;
}

export interface StepEntry {
  readonly id: string;
  readonly item: string;
  readonly state: State;
  /** Why it is not fresh, and what changed in full. */
  readonly reason?: string | undefined;
  readonly details?: readonly string[] | undefined;
  /** The key of the result in outputs/, which is an earlier one unless the step is fresh or built. */
  readonly key?: string | undefined;
  /** For a step that is `stored`: the files that may hold numbers, of the result that a build would restore. */
  readonly storedFiles?: readonly FileEntry[] | undefined;
  readonly history?: History | undefined;
  readonly failure?: Failure | undefined;
}

export interface TargetEntry {
  readonly name: string;
  readonly description?: string | undefined;
  readonly rule: string | undefined;
  readonly dimensions: readonly string[];
  readonly needs: readonly { readonly name: string; readonly gather: boolean }[];
  /** The target that each input names. */
  readonly inputs: Readonly<Record<string, string>>;
  readonly secrets: readonly string[];
  readonly passEnv?: readonly string[];
  /** Its commands, logs, views and files are not to be shown. */
  readonly withheld?: true;
  /** It has steps that cannot be listed yet. */
  readonly open: boolean;
  readonly steps: readonly StepEntry[];
}

export interface ProjectStatus {
  /** The error that stops the pipeline from being planned. */
  readonly problem?: string | undefined;
  /** A build is running, even if no step is: it may be installing an environment or downloading. */
  readonly building?: boolean;
  /** In dependency order. */
  readonly targets: readonly TargetEntry[];
}
