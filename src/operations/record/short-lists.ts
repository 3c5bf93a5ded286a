// Naming many files by their folder or by a glob, where that means the same files.

import { dirname, extname } from 'node:path';
import { escapeGlob, foldersAbove, join } from '../../pipeline/glob.js';
import { filesBelow } from './used-files.js';

/** More files than this in one folder are named by the folder. */
const FEW = 8;
/** A name with a date or a time in it will be another in the next run. */
const DATED = /\d{4}\D?\d\d\D?\d\d[\d\W_T]*\d|\d{4}\D?\d\d\D?\d\d|\d{9,}/g;

export interface Named {
  /** As the pipeline file has it. */
  readonly pattern: string;
  /** The file or folder, unless it is a glob. */
  readonly path: string | undefined;
}

export function namedOutputs(root: string, paths: readonly string[]): Named[] {
  const whole = wholeFolders(root, paths);
  return distinct(
    paths.map((path) => {
      const isDated = path.search(DATED) >= 0;
      const folder = foldersAbove(path).find(
        (each) => (whole(each) ?? 0) > (isDated && each.search(DATED) < 0 ? 0 : FEW),
      );
      const named = folder ?? path;
      return named.search(DATED) < 0
        ? plain(named)
        : { pattern: escapeGlob(named).replace(DATED, '*'), path: undefined };
    }),
  );
}

/**
 * A command that lists a folder and reads all its files, or all of one kind, would read a new one too.
 * `hasCode` are the folders that were listed in order to import from them.
 */
export function namedInputs(
  root: string,
  paths: readonly string[],
  listed: ReadonlySet<string>,
  hasCode: ReadonlySet<string>,
): Named[] {
  const whole = wholeFolders(root, paths);
  const read = new Set(paths);
  const wasSearched = (folder: string): boolean => listed.has(folder) && !hasCode.has(folder);
  const kinds = new Map<string, Named | undefined>();
  const byKind = (path: string): Named | undefined => {
    const [folder, extension] = [foldersAbove(path).at(-1) ?? '', extname(path)];
    const pattern = join(escapeGlob(folder), `*${escapeGlob(extension)}`);
    if (!kinds.has(pattern)) {
      const isOfKind = (each: string): boolean =>
        extname(each) === extension && dirname(each) === dirname(path);
      const count = paths.filter(isOfKind).length;
      const isLikely =
        extension !== '' && (wasSearched(folder) || (listed.has(folder) && count > 2) || count > FEW);
      const isAll =
        isLikely &&
        filesBelow(root, folder, false)
          .filter(isOfKind)
          .every((each) => read.has(each));
      kinds.set(pattern, isAll ? { pattern, path: undefined } : undefined);
    }
    return kinds.get(pattern);
  };
  return distinct(
    paths.map((path) => {
      const folder = foldersAbove(path).find((each) => (whole(each) ?? 0) > (wasSearched(each) ? 0 : FEW));
      return folder === undefined ? (byKind(path) ?? plain(path)) : plain(folder);
    }),
  );
}

/** Gives the number of a folder's files, if all of them are among `paths`. */
function wholeFolders(root: string, paths: readonly string[]): (folder: string) => number | undefined {
  const [among, counts] = [new Set(paths), new Map<string, number | undefined>()];
  return (folder) => {
    if (!counts.has(folder)) {
      const files = filesBelow(root, folder);
      counts.set(folder, files.every((file) => among.has(file)) ? files.length : undefined);
    }
    return counts.get(folder);
  };
}

function plain(path: string): Named {
  return { pattern: escapeGlob(path).replace(/^[:~]/, './$&'), path };
}

function distinct(all: readonly Named[]): Named[] {
  return [...new Map(all.map((each) => [each.pattern, each])).values()];
}
