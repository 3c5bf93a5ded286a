// What other packs may import from this one.

export { METHODS, needsModel } from './methods.js';
export { describePackageChange } from './packages/package-changes.js';
export type { ModuleEdit } from './report/module-edits.js';
export { completeRecord, type Repair } from './report/record.js';
export { repairDetails, repairDownloads } from './report/repair-view.js';
export {
  describeComparison,
  describeEdited,
  describeNotCompared,
  findings,
  headline,
} from './report/text.js';
