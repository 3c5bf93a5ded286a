// The status of a project's targets and steps at one moment. It is plain data, so that a thread can send it
// and a report's key can include it.

import type { State } from '../api/view.js';
import type { FileEntry } from '../store/digest.js';
import type { History } from '../store/working-copy/output-index.js';

export interface Failure {
  readonly reason: string;
  readonly seconds: number;
  readonly at: number;
  /** Of the attempt, and its command if it had one. A failure that an earlier release kept lacks both. */
  readonly key?: string;
  readonly command?: string | undefined;
}

export interface StepEntry {
  readonly id: string;
  readonly item: string;
  /** Its item in each dimension, if there are several. */
  readonly dimensions?: Readonly<Record<string, string>> | undefined;
  readonly subject?: string | undefined;
  readonly state: State;
  /** The failed step that blocks it. */
  readonly cause?: string | undefined;
  /** For a step of a pack's command that the user named: the command line that builds it. */
  readonly command?: string | undefined;
  /** Those of the result in outputs/. */
  readonly labels?: readonly string[] | undefined;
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
  /** It is not in the pipeline file. */
  readonly isOutside?: true;
  /** It has steps that cannot be listed yet. */
  readonly open: boolean;
  readonly steps: readonly StepEntry[];
}

export interface ProjectStatus {
  /** The error that stops the pipeline from being planned. */
  readonly problem?: string | undefined;
  /** A build is running, even if no step is: it may be installing an environment or downloading. */
  readonly building?: boolean;
  /** The words that start a command line which builds its steps. A report has none. */
  readonly command?: string;
  /** In dependency order. */
  readonly targets: readonly TargetEntry[];
}
