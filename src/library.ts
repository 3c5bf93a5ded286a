// What `import … from 'cmbuild'` gives: the API for rules, and `build` with the built-in packs.

import './built-in-packs.js';

export { build } from './engine/build.js';
export * from './index.js';
