// What other packs may import from this one.

export { printedBy } from './normalise-output.js';
export { type Compared, compareOutputs, evidenceIn, type RunAgain } from './outputs.js';
export { unseenWorkIn } from './side-effects.js';
