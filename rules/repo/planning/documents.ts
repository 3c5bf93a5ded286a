// Chooses the documents in which a plan looks for commands and examples.

import type { SourceFiles } from '../source-archive.js';

export interface Document {
  readonly path: string;
  readonly text: string;
}

/** Other people's code, and copies. */
const NOT_ITS_OWN =
  /(^|\/)(node_modules|site-packages|third[_-]?party|vendor|external|extern|_?build|\.(?!binder\/|github\/)[^/]+)\/|-checkpoint\.ipynb$/i;
const FOR_MAINTAINERS =
  /(^|\/)[^/]*(contribut|change|history|releas|conduct|licen[cs]e|authors|todo|develop)[^/]*$/i;
const MAX_DOCUMENTS = 200;

export function isOwnFile(path: string): boolean {
  return !NOT_ITS_OWN.test(path);
}

/** The main README, and then those of the folders, the shallowest first. */
export function readmesOf(source: SourceFiles): Document[] {
  const others = documentsMatching(source, /\/readme(\.(md|markdown|rst|txt))?$/i);
  return [...(source.readme ? [source.readme] : []), ...others];
}

/** The other documents for users. */
export function guidesOf(source: SourceFiles): Document[] {
  return documentsMatching(source, /\.(md|rst)$/i).filter(
    ({ path }) => !/(^|\/)readme[^/]*$/i.test(path) && !FOR_MAINTAINERS.test(path),
  );
}

function documentsMatching({ paths, texts, readme }: SourceFiles, pattern: RegExp): Document[] {
  return paths
    .filter((path) => pattern.test(path) && isOwnFile(path) && path !== readme?.path)
    .slice(0, MAX_DOCUMENTS)
    .map((path) => ({ path, text: texts.get(path) ?? '' }));
}
