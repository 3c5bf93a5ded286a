// What other packs may import from this one.

export { METHODS, needsModel } from './methods.js';
export type { Repair } from './report/record.js';
export { describeNotCompared, findings, headline } from './report/text.js';
