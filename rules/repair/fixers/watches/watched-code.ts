// The interface of a watch: a piece of code that may have changed silently, and is checked in a trial run.

import type { CellNode, Edit } from '../../syntax/code.js';
import type { PendingEdits } from '../../syntax/pending-edits.js';

export interface WatchedCode extends CellNode {
  readonly reason: string;
  /** The notebook is certainly from before the change. */
  readonly isCertain: boolean;
  /** It is fixed even where its values showed no change, so that the notebook has one form throughout. */
  readonly fixesHarmless?: boolean;
  /** Edits that wrap its values in calls to the probe, in pairs: the opening text, then the closing text. */
  instrument(id: number): Edit[];
  /** The edit that turns its operator into part of that call. */
  replaceOperator?(id: number): Edit;
  /** `seen` is all that the probe noted there. */
  fix(pending: PendingEdits, seen: ReadonlySet<string>): void;
}
