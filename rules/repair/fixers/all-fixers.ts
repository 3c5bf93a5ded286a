// The fixers, in the order in which they are tried. Add a new one here.

import { codeInStrings } from './code-in-strings.js';
import { compatibilityShims } from './compatibility-shims.js';
import type { Fixer } from './fixer.js';
import { floatIndexes } from './float-indexes.js';
import { fromCatalogue } from './from-catalogue.js';
import { fromErrorMessage } from './from-error-message.js';
import { keywordOnlyArguments } from './keyword-only-arguments.js';
import { lateImports } from './late-imports.js';
import { lazyIterators } from './lazy-iterators.js';
import { movedNames } from './moved-names.js';
import { fromPylab } from './pylab.js';
import { fromPython2 } from './python2.js';
import { windowsPaths } from './windows-paths.js';

export const FIXERS: readonly Fixer[] = [
  fromPython2,
  movedNames,
  fromCatalogue,
  fromErrorMessage,
  fromPylab,
  lateImports,
  floatIndexes,
  lazyIterators,
  keywordOnlyArguments,
  codeInStrings,
  windowsPaths,
  compatibilityShims,
];

/** The oldest Python on which a fixer's edits work. */
export const MINIMUM_PYTHON: ReadonlyMap<Fixer, string> = new Map([
  [fromPython2, '3'],
  [lazyIterators, '3'],
  [compatibilityShims, '3.9'],
]);
