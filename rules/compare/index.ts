// What other packs may import from this one.

export { normaliseOutputs } from './normalise-output.js';
export { type Compared, compareOutputs, evidenceIn, type RunAgain } from './outputs.js';
export { findSideEffects } from './side-effects.js';
