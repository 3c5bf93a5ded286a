// What other packs may import from this one.

export {
  corporaStep,
  dockerfileFor,
  fillDockerTemplate,
  IMAGE_SCHEMA,
  type PackageList,
  parsePackageList,
  quoteForDockerfile,
  shortDigest,
  TEMPLATE_FILES,
} from './environments/dockerfile.js';
export { failedBuildsIn } from './environments/failed-builds.js';
export { defaultPythonVersion, isOldPython } from './environments/interpreter.js';
export { findUv, sandboxIndexVariables, uvErrorMessage } from './environments/uv.js';
export {
  ASSUMED_DAY,
  type Candidate as NamedPackage,
  type Evidence,
  type FoundPackage,
  PackageFinder,
} from './finding/package-finder.js';
export { archiveToRead, codeMatches } from './finding/release-files.js';
export {
  fullVersion,
  HISTORY_FILE,
  history,
  lastReleasedPython,
  minorOf,
  OLDEST_PYTHON_3,
  pythonsReleasedBy,
  releaseDay,
} from './history.js';
export { DATES_SCHEMA, dateSourceOf } from './lock-rule.js';
export { changeLock, versionsIn } from './locking/changed-lock.js';
export { NoSolution, resolveDated } from './locking/dated-lock.js';
export { type DeclaredPin, dayOfPins, declaredPins } from './locking/declared-pins.js';
export { lockFor } from './locking/lock.js';
export {
  isLock,
  LOCK_FILE,
  lockText,
  parseLock,
  requirementLines,
  VERSION_SCHEMA,
} from './locking/lock-file.js';
export { PINS_FILE, pinListText } from './locking/pin-list.js';
export { pinAsPublished } from './locking/published-pins.js';
export { markerApplies, parseRequirement } from './locking/requirement.js';
export { compareVersions, DAY_SCHEMA, exactVersion, isPreRelease } from './locking/versions.js';
export { canonicalName } from './package-name.js';
export { knownPackages, PACKAGES_FILE, prefixesOf } from './packages.js';
export { referencesInScript } from './project/code-references.js';
export { isNotebookExport, isScript, isTestFile, isToolFile, needsArguments } from './project/file-kinds.js';
export {
  type DeclaredPackage,
  declaredPackages,
  declaresPackages,
} from './project-files/declared-packages.js';
export { archiveFor, buildableArchiveFor, isWheel, type Release } from './releases/archives.js';
export { type Sources, sourcesOf } from './releases/release-sources.js';
export { Releases, type SOURCES } from './releases/releases.js';
export { readCode } from './source/imports.js';
export { portableSource } from './source/portable-source.js';
export { decodePython, encodeModule } from './source/source-encoding.js';
export {
  argumentsOf,
  argumentValue,
  calledName,
  dottedParts,
  isBinding,
  isVariable,
  keyOf,
  parsePython,
  pythonParser,
  Syntax,
  stringValue,
} from './source/syntax-tree.js';
