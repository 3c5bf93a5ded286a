// Edits the code to read a file that the project has only in an archive, or compressed.

import { calledName } from '../../python/index.js';
import type { Failure } from '../fixers/fixer.js';
import { isAtLeast } from '../packages/installed-packages.js';
import { type Code, replacing } from '../syntax/code.js';
import { PendingEdits } from '../syntax/pending-edits.js';
import type { Match } from './locate.js';
import { insertingBefore, withPath } from './path-edits.js';
import { pythonString } from './path-text.js';
import { type MissingPath, type PathUse, runsOnce } from './path-uses.js';

/** These take an open file, and decompress one that is given by its name. */
const TABLE_READER = /^read_(csv|table|json|fwf)$/;
const OPENERS: Readonly<Record<string, string>> = { gz: 'gzip.open', bz2: 'bz2.BZ2File', xz: 'lzma.open' };

export function readsAnyCompression(missing: MissingPath): boolean {
  return tableReaderOf(missing) !== undefined;
}

/** Where it can, the code reads the packed file itself, and so leaves no copy. `unpacked` is the path of that copy. */
export function fromPackedFile(
  { code, project, statements }: Failure,
  missing: MissingPath,
  unpacked: string,
  { file, member, isAlone, into }: NonNullable<Match['packed']>,
): Code | undefined {
  const { listing } = missing;
  const source = pythonString(listing.fromCwd(file));
  const isZip = /\.zip$/i.test(file);
  const reader = tableReaderOf(missing);
  if (reader && runsOnce(reader.node)) {
    const pending = new PendingEdits(code);
    const [opener, method] = isZip ? ['zipfile.ZipFile', 'open'] : ['tarfile.open', 'extractfile'];
    const text =
      member === undefined || (isZip && isAlone && /\.(csv|tsv|txt|json)\.zip$/i.test(file))
        ? source
        : `${pending.nameInCode(opener, reader)}(${source}).${method}(${pythonString(member)})`;
    pending.edits.push(replacing(reader, text));
    return pending.finish();
  }

  const statement = missing.uses.at(-1) ?? statements.at(-1);
  if (!statement) return undefined;
  const place = { cell: statement.cell, node: statement.node.ancestors.at(-2) ?? statement.node };
  const unpack = (pending: PendingEdits): void => {
    const name = (dotted: string): string => pending.nameInCode(dotted, place);
    if (member === undefined) {
      const opener = name(OPENERS[file.replace(/.*\./s, '').toLowerCase()] ?? '');
      const copy = pythonString(listing.fromCwd(into));
      pending.edits.push(
        insertingBefore(place, [
          `with ${opener}(${source}) as packed_file, open(${copy}, 'wb') as unpacked_file:`,
          `    ${name('shutil.copyfileobj')}(packed_file, unpacked_file)`,
        ]),
      );
      return;
    }
    const filter = !isZip && isAtLeast(project.installed, 'python', '3.12') ? ", filter='data'" : '';
    const opener = name(isZip ? 'zipfile.ZipFile' : 'tarfile.open');
    pending.edits.push(
      insertingBefore(place, [
        `${opener}(${source}).extractall(${pythonString(listing.fromCwd(into))}${filter})`,
      ]),
    );
  };
  if (listing.resolve(missing.path) !== unpacked)
    return withPath(code, project, missing, listing.fromCwd(unpacked), unpack);
  const pending = new PendingEdits(code);
  unpack(pending);
  return pending.finish();
}

function tableReaderOf({ path, uses }: MissingPath): PathUse | undefined {
  return uses.find(
    (use) =>
      use.path === path && TABLE_READER.test(calledName(use.call)) && !/compression/.test(use.call.text),
  );
}
