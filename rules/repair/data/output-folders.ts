// Fixer: gives the code a folder to write in, where the one that it names is not there.

import { posix } from 'node:path';
import type { Failure, Fix } from '../fixers/fixer.js';
import { isAtLeast } from '../packages/installed-packages.js';
import { type Code, isBefore } from '../syntax/code.js';
import { PendingEdits } from '../syntax/pending-edits.js';
import { locate } from './locate.js';
import { insertingBefore, withPath } from './path-edits.js';
import { isAbsolute, namesIn, pythonString } from './path-text.js';
import { isWritten, type MissingPath, missingPathOf, runsOnce } from './path-uses.js';

/** Folders that say where the author worked, and nothing about the files. */
const PLACES = /^(desktop|documents|downloads|content|working|my ?drive|colab notebooks|[a-z]:|~)$/i;
const NEW_FOLDER = 'output';

export async function* outputFolders(failure: Failure): AsyncIterable<Fix> {
  const missing = await missingPathOf(failure);
  if (!missing || !isWritten(missing, failure.message)) return;
  const { path, listing, uses } = missing;
  // pandas names the folder, and no expression may have given the file's name.
  const isFolder = /non-existent directory/.test(failure.message) && !uses.some((use) => use.path === path);
  const [folder, name] = isFolder ? [path, ''] : [posix.dirname(path), posix.basename(path)];
  const other = await folderInProject(failure, missing, folder, name);
  if (other === undefined) {
    if (listing.has(folder)) return;
    const pending = new PendingEdits(failure.code);
    makeFolder(failure, missing, pending, undefined, folder);
    const reason = `the folder ${listing.shown(folder)} has to exist before a file is written in it`;
    if (pending.edits.length > 0) yield { code: pending.finish(), reason, skipsGuards: true };
    return;
  }
  const [to, toFolder] = [listing.fromCwd(posix.join(other, name)), listing.fromCwd(other)];
  const code = withPath(failure.code, failure.project, missing, to, (pending) => {
    if (!listing.folders.has(other)) makeFolder(failure, missing, pending, toFolder, folder);
  });
  const reason = `there is no folder ${listing.shown(folder)}, so it writes to ${other === '.' ? "the project's root" : other}`;
  if (code) yield { code, reason, skipsGuards: true };
}

/** Undefined if the folder can be made where the code has it. */
async function folderInProject(
  { code, project }: Failure,
  missing: MissingPath,
  folder: string,
  name: string,
): Promise<string | undefined> {
  const { listing } = missing;
  const own = listing.resolve(folder);
  if (own !== undefined)
    return [...listing.folders].find((each) => each !== own && each.toLowerCase() === own.toLowerCase());
  if (folder.startsWith('/tmp/')) return undefined;
  const { matches, isCertain } = await locate(folder, listing, project);
  const [match] = matches;
  const last = namesIn(folder).at(-1) ?? '';
  const isHome = /^(\/home|(\w:)?\/Users)\/[^/]+$/i.test(folder);
  const usual = last === '' || isHome || (isAbsolute(folder) && PLACES.test(last)) ? '.' : last;
  const chosen = isCertain && match?.isFolder && !match.packed ? match.path : posix.join(listing.cwd, usual);
  const overwrites = listing.files.has(posix.join(chosen, name)) && isNamedEarlier(code, missing, name);
  return overwrites ? posix.join(listing.cwd, NEW_FOLDER) : chosen;
}

/** A file that the code has named before may be its input. */
function isNamedEarlier(code: Code, { uses }: MissingPath, name: string): boolean {
  const [use] = uses;
  return code
    .all('string')
    .some(
      (place) => (!use || isBefore(place, use)) && place.node.text.toLowerCase().includes(name.toLowerCase()),
    );
}

/** `moved` is the folder if the path is being changed, and `written` is the one that the code gives. */
function makeFolder(
  { statements, project }: Failure,
  { path, uses, listing }: MissingPath,
  pending: PendingEdits,
  moved: string | undefined,
  written: string,
): void {
  const use = uses.find((each) => each.path === path);
  const place = use ?? statements[0];
  if (!place) return;
  const os = (name: string): string => pending.nameInCode(`os.${name}`, place);
  // Where the folder changes from one file to the next, each of them has to be made.
  const varies =
    use !== undefined &&
    moved === undefined &&
    !runsOnce(use.node) &&
    !use.node.text.replace(/^\w*['"]/, '').startsWith(`${written}/`) &&
    !use.node.ancestors.some(({ type }) => /^lambda$|_comprehension$|^generator_expression$/.test(type));
  const folder = varies
    ? `${os('path.dirname')}(${use.node.text}) or '.'`
    : pythonString(moved ?? listing.shown(written));
  const lines = isAtLeast(project.installed, 'python', '3')
    ? [`${os('makedirs')}(${folder}, exist_ok=True)`]
    : [`if not ${os('path.isdir')}(${folder}):`, `    ${os('makedirs')}(${folder})`];
  pending.edits.push(insertingBefore(place, lines));
}
