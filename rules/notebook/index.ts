// What other packs may import from this one.

export { markdownBlocks, notebookIn, outputBlocks } from './cells-view.js';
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
  joinLines,
  LARGEST_NOTEBOOK,
  type Notebook,
  openNotebook,
  readNotebook,
  writeNotebook,
} from './reading/document.js';
export { findNeeds } from './reading/imports.js';
export { declaresPython2 } from './reading/last-run.js';
export { maskMagics } from './reading/magics.js';
export { escapeRegExp, isCode, withoutComments } from './reading/referenced-files.js';
export {
  type CellError,
  describeFailure,
  errorLine,
  type ListedNotebook,
  listNotebooks,
  type Metadata,
  type Run,
  type RunStatus,
} from './records.js';
export { CheckpointedKernel, type Checkpoints } from './running/checkpointed-kernel.js';
export type { CellEnd } from './running/kernel.js';
export { OUTPUT_DROPPED } from './running/kernel-messages.js';
export { NotebookPass, wasSavedWith } from './running/run-cells.js';
export {
  type Execution,
  NO_LIMIT,
  NotebookRunner,
  type OpenKernel,
  RUN_RULE_FIELDS,
  type RunSettings,
  unreadableExecution,
  writeRunOutputs,
} from './running/runner.js';
export { kindOfError, uncheckedSection } from './view.js';
