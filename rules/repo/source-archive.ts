// Writes a repository's files as one tar archive whose bytes depend only on the files, and reads it back.

import { Readable, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { extract, type Header, pack } from 'tar-stream';
import { decodeLossy, type InputFile, type RuleContext } from '../../src/index.js';
import { readRecord } from '../lib/json.js';
import { LARGEST_NOTEBOOK, readNotebook, writeNotebook } from '../notebook/index.js';
import type { Repository } from './records.js';

export const ARCHIVE = 'source.tar';

export type ArchiveEntry = { readonly name: string } & (
  | { readonly link: string }
  | { readonly size: number; readonly executable: boolean; chunks(): AsyncIterable<Buffer> }
);

export interface SourceFiles {
  /** Sorted by depth, the root's files first. */
  readonly paths: readonly string[];
  /** -1 for a link. */
  readonly sizes: ReadonlyMap<string, number>;
  /** The text of READMEs, and perhaps of the code, the documents and the configuration files. */
  readonly texts: ReadonlyMap<string, string>;
  readonly readme: { readonly path: string; readonly text: string } | undefined;
}

/** Not 1970, because a wheel cannot hold a file dated before 1980. */
const FIXED_MTIME = new Date('2000-01-01T00:00:00Z');
const README_FILE = /(^|\/)readme[^/]*$|^[^/]*\.(md|rst|txt)$/i;
const CODE_FILE =
  /\.(py|ipynb|md|rst|toml|cfg|ya?ml)$|(^|\/)([^/]*requirements[^/]*\.(txt|in)|runtime\.txt|Makefile|Pipfile|\.python-version)$/i;
const MAX_TEXT_BYTES = 1024 * 1024;

export function readRepository(step: RuleContext<unknown>): Promise<Repository> {
  return readRecord<Repository>(step.files('repository'), 'repository.json', 'unavailable');
}

export async function writeArchive(output: Writable, members: readonly ArchiveEntry[]): Promise<void> {
  const archive = pack();
  const add = async (): Promise<void> => {
    for (const member of members.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      const { name } = member;
      if ('link' in member)
        archive.entry({ name, mtime: FIXED_MTIME, type: 'symlink', linkname: member.link });
      else
        await pipeline(
          member.chunks(),
          archive.entry({
            name,
            mtime: FIXED_MTIME,
            size: member.size,
            mode: member.executable ? 0o755 : 0o644,
          }),
        );
    }
    archive.finalize();
  };
  await Promise.all([add(), pipeline(archive, output)]);
}

/** With `withCode`, `texts` also has the Python files, and the notebooks without their outputs. */
export async function readSourceFiles(file: InputFile, withCode = false): Promise<SourceFiles> {
  const [sizes, texts, links] = [
    new Map<string, number>(),
    new Map<string, string>(),
    new Map<string, string>(),
  ];
  const isNotebook = (name: string): boolean => name.endsWith('.ipynb');
  await readMembers(
    file,
    ({ name, size = 0, linkname }) => {
      sizes.set(name, linkname ? -1 : size);
      if (linkname) links.set(name, linkname.replace(/^\.\//, ''));
      const isWanted = README_FILE.test(name) || (withCode && CODE_FILE.test(name));
      return !linkname && isWanted && size <= (isNotebook(name) ? LARGEST_NOTEBOOK : MAX_TEXT_BYTES);
    },
    (name, bytes) => {
      const text = isNotebook(name)
        ? withoutOutputs(name, bytes)
        : decodeLossy(bytes).replace(/\r\n?/g, '\n');
      if (text !== undefined) texts.set(name, text);
    },
  );
  const paths = [...sizes.keys()].sort((a, b) => a.split('/').length - b.split('/').length);
  const path = [/^readme\.(md|rst)$/i, /^(\.github\/|docs\/)?readme(\.\w+)?$/i].flatMap((pattern) =>
    paths.filter((each) => pattern.test(each)),
  )[0];
  const text = path === undefined ? undefined : texts.get(links.get(path) ?? path);
  return {
    paths,
    sizes,
    texts,
    readme: path === undefined || text === undefined ? undefined : { path, text },
  };
}

/** The committed content of those of these files that exist. */
export async function readCommitted(file: InputFile, paths: readonly string[]): Promise<Map<string, Buffer>> {
  const [wanted, found] = [new Set(paths), new Map<string, Buffer>()];
  if (wanted.size > 0)
    await readMembers(
      file,
      ({ name, linkname }) => !linkname && wanted.has(name),
      (name, bytes) => found.set(name, bytes),
    );
  return found;
}

async function readMembers(
  file: InputFile,
  isWanted: (header: Header) => boolean,
  take: (name: string, bytes: Buffer) => void,
): Promise<void> {
  const archive = extract();
  const read = async (): Promise<void> => {
    for await (const entry of archive) {
      const wanted = isWanted(entry.header);
      const chunks: Buffer[] = [];
      for await (const chunk of entry) if (wanted && Buffer.isBuffer(chunk)) chunks.push(chunk);
      if (wanted) take(entry.header.name, Buffer.concat(chunks));
    }
  };
  await Promise.all([read(), pipeline(Readable.from(file.chunks()), archive)]);
}

/** Undefined if it is not a Python notebook. */
function withoutOutputs(name: string, bytes: Buffer): string | undefined {
  const reading = readNotebook(name, bytes);
  if ('unreadable' in reading) return undefined;
  const cells = reading.notebook.cells.flatMap((cell) =>
    cell.cell_type === 'code' ? { ...cell, outputs: [] } : [],
  );
  return writeNotebook({ ...reading.notebook, cells });
}
