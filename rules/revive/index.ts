// What other packs may import from this one.

export { bisectionView } from './bisect/report-rule.js';
export { ENTRIES_FILE, PATCH_FILE, type PatchEntries } from './patch/rules.js';
