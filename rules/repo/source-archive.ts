// Writes a repository's files as one tar archive whose bytes depend only on the files, and reads it back.

import { Readable, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { extract, pack } from 'tar-stream';
import { decodeLossy, type InputFile, type RuleContext } from '../../src/index.js';
import { readRecord } from '../lib/json.js';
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
  /** The text of READMEs, tests and the configuration files in the root. */
  readonly texts: ReadonlyMap<string, string>;
  readonly readme: { readonly path: string; readonly text: string } | undefined;
}

/** Not 1970, because a wheel cannot hold a file dated before 1980. */
const FIXED_MTIME = new Date('2000-01-01T00:00:00Z');
const FILES_TO_READ =
  /(^|\/)(readme[^/]*|[^/]*test[^/]*\.py)$|^[^/]*(\.(txt|toml|cfg|ini|ya?ml)|setup\.py|\.python-version)$/i;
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

export async function readSourceFiles(file: InputFile): Promise<SourceFiles> {
  const [sizes, texts, links] = [
    new Map<string, number>(),
    new Map<string, string>(),
    new Map<string, string>(),
  ];
  const archive = extract();
  const read = async (): Promise<void> => {
    for await (const entry of archive) {
      const { name, size = 0, linkname } = entry.header;
      const wanted = FILES_TO_READ.test(name) && size <= MAX_TEXT_BYTES;
      const chunks: Buffer[] = [];
      for await (const chunk of entry) if (wanted && Buffer.isBuffer(chunk)) chunks.push(chunk);
      sizes.set(name, linkname ? -1 : size);
      if (linkname) links.set(name, linkname.replace(/^\.\//, ''));
      else if (wanted) texts.set(name, decodeLossy(Buffer.concat(chunks)).replace(/\r\n?/g, '\n'));
    }
  };
  await Promise.all([read(), pipeline(Readable.from(file.chunks()), archive)]);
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
