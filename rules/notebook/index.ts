// What other packs may import from this one.

export { DOWNLOAD_FILES, DOWNLOAD_INPUTS, DOWNLOAD_SETTINGS, type Download } from './downloads/downloads.js';
export { OBSERVING_FILES, type ObservedRun, observeRun } from './observing/observed-run.js';
export {
  compareReferences,
  type Reference,
  type ReferenceRecord,
  readReference,
} from './observing/reference-record.js';
export type { Pins } from './pins.js';
export {
  type Cell,
  codeOf,
  LARGEST_NOTEBOOK,
  type Notebook,
  openNotebook,
  readNotebook,
  writeNotebook,
} from './reading/document.js';
export { findNeeds, isInProject } from './reading/imports.js';
export {
  DATE_SOURCES,
  declaresPython2,
  guessDay,
  lastRunDay,
  savedPython,
  suggestsDate,
} from './reading/last-run.js';
export { maskMagics } from './reading/magics.js';
export { searchPackages } from './reading/package-search.js';
export { escapeRegExp, isCode, projectPathOf, withoutUnusedCode } from './reading/referenced-files.js';
export {
  type CellError,
  describeFailure,
  errorLine,
  type ListedNotebook,
  listNotebooks,
  type Metadata,
  type PackageSearch,
  type Run,
  type RunStatus,
} from './records.js';
export { CheckpointedKernel, type Checkpoints } from './running/checkpointed-kernel.js';
export type { CellEnd } from './running/kernel.js';
export { endingOf, NotebookPass, runToFirstError, wasSavedWith } from './running/run-cells.js';
export { resultsOfRun, savedWith } from './running/run-results.js';
export {
  type Execution,
  NO_LIMIT,
  NotebookRunner,
  type OpenKernel,
  type Overlay,
  RUN_RULE_FIELDS,
  type RunSettings,
  unreadableExecution,
  writeRunOutputs,
} from './running/runner.js';
export { RUN_SEED_SCHEMA } from './running/seeding.js';
export { cellAnchor, markdownBlocks, notebookIn, outputBlocks } from './views/cells.js';
export { divergenceBlocks } from './views/divergence-view.js';
export {
  type ComparedCounts,
  differencesTable,
  failureSection,
  RESULTS_TERM,
  resultsBadge,
  uncheckedSection,
} from './views/results.js';
export { runView, statusOfRun, stillRuns } from './views/run-view.js';
export {
  kindOfError,
  notebookStepFinder,
  notebooksGatheredBy,
  type SummaryRow,
} from './views/summary-view.js';
