// What the files of a release hold: which modules it provides, and whether its code has a name.

import type { Value, Workspace } from '../../../src/index.js';
import { type ArchiveContents, readArchive, UnreadableArchive } from '../releases/archive-contents.js';
import { type Archive, isWheel, type Release } from '../releases/archives.js';
import { findInIndex } from '../releases/dependencies.js';

const MODULE_FILE = /\.(py|pyx|so)$/;
/** Where source archives keep the code that is installed. */
const SOURCE_FOLDER = /^(src|lib|source|python[23]?|py[23]?(\.\d+)?)\//i;
const TOP_LEVEL_LIST = /^([^/]+\/){1,2}[^/]+\.egg-info\/top_level\.txt$/;

/** The file to read a release by: its smallest wheel, or else its source. */
export function archiveToRead({ archives }: Release): Archive | undefined {
  const readable = archives.filter(({ filename }) => !filename.endsWith('.bz2'));
  return readable.toSorted(
    (a, b) => Number(isWheel(b)) - Number(isWheel(a)) || (a.size ?? 0) - (b.size ?? 0),
  )[0];
}

/** The names that it can be imported by. None if its archive is damaged. */
export function modulesOf(name: string, archive: Archive, workspace: Workspace): Promise<string[]> {
  return fromArchive(name, archive, workspace, {
    question: { ask: 'the modules of a Python package' },
    wanted: (path) => TOP_LEVEL_LIST.test(path),
    answer: (contents) => topLevelModules(contents, isWheel(archive)),
  });
}

/** Whether a path of its code, or a line in that code, matches the regular expression. Its tests do not count. */
export function codeMatches(
  name: string,
  archive: Archive,
  pattern: string,
  workspace: Workspace,
): Promise<boolean> {
  const isCode = (path: string): boolean => /\.py[ix]?$/.test(path) && !/\/tests?\//.test(path);
  const expression = new RegExp(pattern, 'm');
  return fromArchive(name, archive, workspace, {
    question: { ask: 'whether the code of a Python package matches', pattern },
    wanted: isCode,
    answer: ({ paths, texts }) => [...paths, ...texts.values()].some((text) => expression.test(text)),
  });
}

export function topLevelModules({ paths, texts }: ArchiveContents, ofWheel: boolean): string[] {
  const installed = paths
    .filter((path) => MODULE_FILE.test(path))
    .flatMap((path) => {
      if (ofWheel) return path.replace(/^[^/]+\.data\/(pure|plat)lib\//, '');
      const inside = path.replace(/^(\.\/)?[^/]+\//, '');
      return [inside, inside.replace(SOURCE_FOLDER, '')];
    });
  const names = installed.flatMap((path) => /^(\w+)(\/|(\.[\w-]+)?\.(py|pyx|so)$)/.exec(path)?.[1] ?? []);
  // Only this list has the modules that are compiled from C.
  const listed = [...texts.values()].flatMap((text) => text.match(/^\w+(?=\r?$)/gm) ?? []);
  return [...new Set([...names, ...listed])].sort();
}

interface Reading<Answer> {
  readonly question: Readonly<Record<string, Value>>;
  wanted(path: string): boolean;
  answer(contents: ArchiveContents): Answer;
}

export function fromArchive<Answer extends Value>(
  name: string,
  archive: Archive,
  workspace: Workspace,
  { question, wanted, answer }: Reading<Answer>,
): Promise<Answer> {
  return workspace.ask(
    { ...question, filename: archive.filename },
    async () => {
      const file = await findInIndex(name, archive, workspace);
      const contents = await readArchive(file, wanted, workspace).catch((error) => {
        if (!(error instanceof UnreadableArchive)) throw error;
        workspace.log(error.message);
        return { paths: [], texts: new Map<string, string>() };
      });
      return answer(contents);
    },
    'bulk',
  );
}
