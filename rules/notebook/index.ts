// What other packs may import from this one.

export { notebookIn, outputsOf, remarkOf } from './cells-view.js';
export {
  describeUnchecked,
  type Evidence,
  notCompared,
  type Results,
  resultsOf,
  type Unchecked,
  type UncheckedKind,
} from './comparing/evidence.js';
export { NEGLIGIBLE, withinTolerance } from './comparing/tolerance.js';
export { type Divergence, describeDivergence, evidenceInVariables } from './divergence.js';
export type { Pins } from './pins.js';
export {
  type Cell,
  codeOf,
  joined,
  LARGEST_NOTEBOOK,
  type Notebook,
  openNotebook,
  readNotebook,
  writeNotebook,
} from './reading/document.js';
export { findNeeds } from './reading/imports.js';
export { saysPython2 } from './reading/last-run.js';
export { maskMagics } from './reading/magics.js';
export { isCode, literally, withoutComments } from './reading/referenced-files.js';
export {
  type CellError,
  firstLineOf,
  type Listed,
  listNotebooks,
  type Metadata,
  type Run,
  type RunStatus,
  troubleWith,
} from './records.js';
export { type Checkpoints, Playground } from './running/checkpointed-kernel.js';
export type { CellEnd } from './running/kernel.js';
export { OUTPUT_DROPPED } from './running/kernel-messages.js';
export { Pass, wasSavedWith } from './running/run-cells.js';
export {
  type Execution,
  NO_LIMIT,
  type Room,
  RUNNING,
  Runner,
  type RunSettings,
  record,
  unreadable,
} from './running/runner.js';
export { kindOfError, uncheckedSection } from './view.js';
