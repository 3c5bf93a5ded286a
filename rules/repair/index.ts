// What other packs may import from this one.

export { METHODS, needsModel } from './methods.js';
export { findings, headline, type Repair, uncheckedIn } from './report/text.js';
