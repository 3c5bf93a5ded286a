// What other packs may import from this one.

export type { ComparedFile, FailedCommand, RunResults } from './cells.js';
export { compareTraces, type Divergence, describeDivergence } from './data/traces.js';
export { type CellRecord, readVariables, type Trace } from './data/variables.js';
export {
  describeUnchecked,
  notCompared,
  type Results,
  resultsOf,
  type Summary,
  summaryOf,
  type Unchecked,
} from './evidence.js';
export { compareFiles, fileOfBytes } from './files/compare-files.js';
export { type Compared, type Difference, evidenceIn, isAgreement } from './findings.js';
export { withoutDescriptions } from './outputs/observed-outputs.js';
export { compareSavedCell } from './outputs/saved-cell.js';
export { namesOutsidePath } from './side-effects.js';
export { normaliseOutputs } from './text/normalise-output.js';
export { TOLERANCE_SCHEMA } from './tolerance.js';
export { compareWithReference, type ReferenceRuns } from './with-reference.js';
export { compareWithSaved, type RunAgain, type Saved, savedOutputsMaySuffice } from './with-saved.js';
