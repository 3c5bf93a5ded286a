// The fixers, in the order in which they are tried. Add a new one here.

import { withoutColab } from '../data/colab.js';
import { libraryData } from '../data/library-data.js';
import { misplacedFiles, silentlyMissingFiles, windowsEscapes } from '../data/misplaced-files.js';
import { outputFolders } from '../data/output-folders.js';
import { fromMinedEntries } from '../derived/from-mined-entries.js';
import { fromReleases } from '../derived/from-releases.js';
import { heldBackPackages } from '../packages/held-back.js';
import { keras2 } from '../packages/keras-2.js';
import { missingPackages } from '../packages/missing-packages.js';
import { movedModules } from '../packages/moved-modules.js';
import { codeInStrings } from './code-in-strings.js';
import { compatibilityShims } from './compatibility-shims.js';
import { ffmpeg } from './figures/ffmpeg.js';
import { keywordAliases } from './figures/keyword-aliases.js';
import { newFigures } from './figures/new-figures.js';
import { own3dPatches } from './figures/own-3d-patches.js';
import { plotlyProperties } from './figures/plotly-properties.js';
import { propertyNames } from './figures/property-names.js';
import { withoutLatex } from './figures/without-latex.js';
import type { Fixer } from './fixer.js';
import { fromCatalogue } from './from-catalogue.js';
import { fromErrorMessage } from './from-error-message.js';
import { lateImports } from './imports/late-imports.js';
import { modulesElsewhere, relativeImports } from './imports/project-imports.js';
import { starImports } from './imports/star-imports.js';
import { keywordOnlyArguments } from './keyword-only-arguments.js';
import { magics } from './magics.js';
import { movedNames } from './moved-names.js';
import { noseTests } from './nose-tests.js';
import { ownEstimators } from './own-estimators.js';
import { fromPylab } from './pylab.js';
import { endedGenerators } from './python2/ended-generators.js';
import { lazyIterators } from './python2/lazy-iterators.js';
import { fromPython2 } from './python2/syntax.js';
import { python2Modules } from './python2/whole-modules.js';
import { arrayTypes } from './values/array-types.js';
import { floatIndexes, wholeFloats } from './values/float-indexes.js';
import { oneElementArrays } from './values/one-element-arrays.js';
import { parameterTypes } from './values/parameter-types.js';
import { textAsObjects } from './values/text-as-objects.js';

export const FIXERS: readonly Fixer[] = [
  magics,
  python2Modules,
  fromPython2,
  relativeImports,
  modulesElsewhere,
  noseTests,
  windowsEscapes,
  withoutColab,
  outputFolders,
  misplacedFiles,
  libraryData,
  movedModules,
  movedNames,
  fromCatalogue,
  fromErrorMessage,
  fromPylab,
  lateImports,
  starImports,
  floatIndexes,
  parameterTypes,
  ownEstimators,
  oneElementArrays,
  arrayTypes,
  keywordAliases,
  propertyNames,
  newFigures,
  own3dPatches,
  withoutLatex,
  ffmpeg,
  lazyIterators,
  endedGenerators,
  fromMinedEntries,
  fromReleases,
  keywordOnlyArguments,
  wholeFloats,
  codeInStrings,
  silentlyMissingFiles,
  compatibilityShims,
  missingPackages,
  textAsObjects,
  plotlyProperties,
  keras2,
  heldBackPackages,
];

/** These go by a library's wording, or by what is likely. */
export const GUESSING: ReadonlySet<Fixer> = new Set([
  fromErrorMessage,
  fromMinedEntries,
  fromReleases,
  fromPylab,
  wholeFloats,
]);

/** The oldest Python on which a fixer's edits work. */
export const MINIMUM_PYTHON: ReadonlyMap<Fixer, string> = new Map([
  [python2Modules, '3'],
  [fromPython2, '3'],
  [lazyIterators, '3'],
  [fromReleases, '3.8'],
  [compatibilityShims, '3.9'],
]);
