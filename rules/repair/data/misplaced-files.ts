// Fixers: correct a path that the code reads, where the project has that file or folder somewhere else.

import { posix } from 'node:path';
import picomatch from 'picomatch';
import { calledName } from '../../python/index.js';
import type { Failure, Fix } from '../fixers/fixer.js';
import { NOTEBOOK_GLOBALS } from '../probe.js';
import { type Code, replacing } from '../syntax/code.js';
import { Listing } from './listing.js';
import { COMPRESSED, describeMatch, folderHolding, locate, type Match } from './locate.js';
import { fromPackedFile, readsAnyCompression } from './packed-files.js';
import { withPath } from './path-edits.js';
import { piecesOf } from './path-strings.js';
import { hasExtension, isAbsolute } from './path-text.js';
import { isWritten, type MissingPath, missingPathOf, pathUses } from './path-uses.js';
import { fromProjectRoot, projectFolderFor } from './working-folder.js';

/** These give nothing, and raise nothing, for a path that is not there. */
const SILENT_READER = /^(i?glob|rglob|walk|imread)$/;

export async function* misplacedFiles(failure: Failure): AsyncIterable<Fix> {
  const missing = await missingPathOf(failure);
  if (!missing || isWritten(missing, failure.message)) return;
  const moved = fromProjectRoot(failure, missing);
  if (moved === 'in the notebook') return;
  if (moved) yield moved;
  const match = await findMatch(failure, missing);
  const code = match && withMatch(failure, missing, match);
  if (match && code) yield fixFor(code, missing, match);
}

/** An empty list of files, or an image that is None, makes a later statement fail. */
export async function* silentlyMissingFiles(failure: Failure): AsyncIterable<Fix> {
  const calls = failure.code
    .all('call')
    .filter(({ cell, node }) => cell <= failure.cell && SILENT_READER.test(calledName(node)))
    .map((place) => {
      const running = failure.statements.find(
        ({ cell, node }) => cell === place.cell && node.holds(place.node),
      );
      return { ...place, depth: running?.depth ?? NOTEBOOK_GLOBALS };
    });
  const uses = (await pathUses(failure, calls)).filter(({ exists }) => !exists);
  const listing = uses.length > 0 ? await Listing.ofKernel(failure) : undefined;
  if (!listing) return;
  for (const use of uses) {
    const missing = { path: use.path, uses: [use], listing };
    const [, folder = '', pattern] = /^((?:[^*?[]*\/)?)([^/]*[*?[].*)$/s.exec(use.path) ?? [];
    // The pattern of `Path.glob` starts from that path.
    if (pattern !== undefined && !/^(\w*glob\w*\.)?i?glob$/.test(use.call.child('function')?.text ?? ''))
      continue;
    const match =
      pattern === undefined
        ? await findMatch(failure, missing)
        : await folderFor(failure, listing, folder, pattern);
    const target = match && { ...match, path: posix.join(match.path, pattern ?? '') };
    const code = target && withMatch(failure, missing, target);
    if (target && code) yield fixFor(code, missing, target);
  }
}

/** Python 2 let `'C:\Users'` pass. In Python 3 it is a syntax error. */
export async function* windowsEscapes({ code, cell, message }: Failure): AsyncIterable<Fix> {
  if (!/^SyntaxError: .*unicodeescape/.test(message)) return;
  const edits = code
    .tree(cell)
    .all('string')
    .filter(({ text }) => /^(['"])([A-Za-z]:|\.{1,2})\\.*\1$/.test(text))
    .map((node) => replacing({ cell, node }, node.text.replace(/\\+/g, '/')));
  if (edits.length > 0)
    yield { code: code.edited(edits), reason: 'a backslash in a Windows path starts an escape in Python 3' };
}

function fixFor(code: Code, { path, listing }: MissingPath, match: Match): Fix {
  const reason =
    listing.resolve(path) === match.path
      ? 'only Windows takes a backslash between folders'
      : `${listing.shown(path)} is not there, and was found in the project as ${describeMatch(match)}`;
  return { code, reason, skipsGuards: true };
}

function withMatch(failure: Failure, missing: MissingPath, match: Match): Code | undefined {
  return match.packed
    ? fromPackedFile(failure, missing, match.path, match.packed)
    : withPath(failure.code, failure.project, missing, missing.listing.fromCwd(match.path));
}

async function findMatch({ code, project }: Failure, missing: MissingPath): Promise<Match | undefined> {
  const { path, listing, uses } = missing;
  const written = code.all('string').flatMap((place) => piecesOf(place).map((piece) => piece.path));
  if (uses.some(({ call }) => calledName(call) === 'chdir')) {
    const folder = projectFolderFor(path, written, listing);
    if (folder !== undefined) return { path: folder, isFolder: true };
  }
  const { matches, isCertain } = await locate(path, listing, project);
  const [match] = matches;
  if (match) {
    // Code that also reads the match by its own path means another file here.
    const isAnother = (other: string): boolean =>
      !isAbsolute(path) &&
      other.includes('/') &&
      !listing.written.has(match.path) &&
      other.toLowerCase() !== path.toLowerCase() &&
      listing.resolve(other) === match.path &&
      listing.has(posix.dirname(path)) &&
      path.includes('/');
    return isCertain && (match.isFolder || !written.some(isAnother)) ? match : undefined;
  }
  const plain = path.replace(COMPRESSED, '').replace(/(?<=\.\w+)\.zip$/i, '');
  if (plain !== path && readsAnyCompression(missing)) {
    const unpacked = await locate(plain, listing, project);
    return unpacked.isCertain ? unpacked.matches[0] : undefined;
  }
  if (hasExtension(path)) return undefined;
  // A folder of another name, such as Kaggle's `../input`, is known by the files that the code reads from it.
  const prefix = path.replace(/\/?$/, '/');
  const within = written.flatMap((other) => (other.startsWith(prefix) ? other.slice(prefix.length) : []));
  const folder =
    folderHolding(within, listing) ??
    folderHolding(
      within.map((other) => posix.basename(other)),
      listing,
    ) ??
    (isForeign(path, listing)
      ? folderHolding(
          written.map((other) => posix.basename(other)),
          listing,
        )
      : undefined);
  return folder === undefined ? undefined : { path: folder, isFolder: true };
}

function isForeign(path: string, listing: Listing): boolean {
  return listing.resolve(path) === undefined || /^(\.\.\/)+input\b/.test(path);
}

/** The one folder in which the pattern matches something, if it matches nothing where the code looks. */
async function folderFor(
  { project }: Failure,
  listing: Listing,
  written: string,
  pattern: string,
): Promise<Match | undefined> {
  const fits = picomatch(pattern, { nobrace: true, noextglob: true, nonegate: true });
  const paths = [...listing.files, ...listing.folders];
  const hasMatch = (folder: string): boolean =>
    paths.some((path) =>
      folder === '.' ? fits(path) : path.startsWith(`${folder}/`) && fits(path.slice(folder.length + 1)),
    );
  const own = listing.resolve(written);
  if (own !== undefined && hasMatch(own)) return { path: own, isFolder: true };
  const { matches, isCertain } = await locate(written, listing, project);
  const [named] = matches;
  if (named) return isCertain && named.isFolder && (named.packed || hasMatch(named.path)) ? named : undefined;
  // `*.csv` alone says too little about which files were meant.
  if (!/[\p{L}\p{N}]{2}/u.test(pattern.replace(/\.\w+$/, ''))) return undefined;
  const [only, other] = new Set(
    paths.flatMap((path) => (fits(posix.basename(path)) ? posix.dirname(path) : [])),
  );
  return only !== undefined && other === undefined ? { path: only, isFolder: true } : undefined;
}
