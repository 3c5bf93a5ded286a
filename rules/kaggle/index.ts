// What other packs may import from this one.

export { type ScoredNotebook, scoreBadge, scoreTerm } from './view.js';
