// A release's dependencies, read from its metadata without running any of its code.

import { Fault, type Workspace } from '../../../src/index.js';
import { history } from '../history.js';
import { parseRequirement, type Requirement } from '../locking/requirement.js';
import { satisfies } from '../locking/versions.js';
import { readArchive } from './archive-contents.js';
import { type Archive, isWheel } from './archives.js';
import { type IndexFile, listFiles, metadataOf } from './package-index.js';

export interface Dependencies {
  readonly requirements: readonly Requirement[];
  /** Old indexes do not list this, though the file has it. */
  readonly requiresPython: string;
}

const METADATA_FILE =
  /^[^/]+\.dist-info\/METADATA$|^[^/]+\/PKG-INFO$|^([^/]+\/){1,2}[^/]+\.egg-info\/requires\.txt$/;
const LISTING_MS = 60_000;

const recentListings = new Map<string, Promise<IndexFile[] | undefined>>();

export async function dependenciesOfRelease(
  name: string,
  version: string,
  archive: Archive,
  workspace: Workspace,
): Promise<Dependencies> {
  const { filename } = archive;
  const { lines, python } = await workspace.ask(
    { ask: 'what a Python package needs', filename },
    async () => {
      const file = await findInIndex(name, archive, workspace);
      const separate = isWheel(archive) ? await metadataOf(file, workspace) : undefined;
      if (separate !== undefined) return declaredIn(new Map([['METADATA', separate]]));
      return declaredIn((await readArchive(file, (path) => METADATA_FILE.test(path), workspace)).texts);
    },
    'bulk',
  );
  const { undeclared, backports } = history();
  const added = undeclared.flatMap(([releases, needs]) =>
    releases.name === name && satisfies(version, releases.specifier) ? needs : [],
  );
  const requirements = [...lines, ...added]
    .flatMap((line) => parseRequirement(line) ?? [])
    .map((each) =>
      backports.has(each.name) && !isWheel(archive)
        ? { ...each, marker: `python_version < "3"${each.marker && ` and (${each.marker})`}` }
        : each,
    );
  return { requirements, requiresPython: python };
}

/** Cached answers hold no URLs, so a file is looked up again when it has to be downloaded. */
export async function findInIndex(
  name: string,
  { filename }: Archive,
  workspace: Workspace,
): Promise<IndexFile> {
  if (workspace.offline) throw new Fault(`--offline, and ${filename} has to be fetched`);
  let listing = recentListings.get(name);
  if (!listing) {
    listing = listFiles(name, workspace);
    recentListings.set(name, listing);
    listing.then(
      () => setTimeout(() => recentListings.delete(name), LISTING_MS).unref(),
      () => recentListings.delete(name),
    );
  }
  const file = (await listing)?.find((each) => each.filename === filename);
  if (file) return file;
  throw new Fault(`the package index no longer lists ${filename}. Pass --refresh`);
}

function declaredIn(files: ReadonlyMap<string, string>): { lines: string[]; python: string } {
  const ending = (suffix: RegExp): string =>
    (
      [...files].sort(([a], [b]) => a.length - b.length).find(([name]) => suffix.test(name))?.[1] ?? ''
    ).replace(/\r\n?/g, '\n');
  const [header = ''] = ending(/(METADATA|PKG-INFO)$/).split('\n\n', 1);
  const field = (name: string): string[] =>
    [...header.matchAll(new RegExp(`^${name}: *(.*)`, 'gim'))].map(([, value = '']) => value.trim());
  const lines = field('Requires-Dist');
  return {
    lines: lines.length > 0 ? lines : fromEggInfo(ending(/requires\.txt$/)),
    python: field('Requires-Python')[0] ?? '',
  };
}

/** Reads setuptools' requires.txt, in which a heading `[extra:marker]` applies to the lines below it. */
function fromEggInfo(text: string): string[] {
  let condition = '';
  return text.split('\n').flatMap((line) => {
    const [heading, extra, marker] = /^\[([^:\]]*)(?::(.*))?\]$/.exec(line.trimEnd()) ?? [];
    if (heading === undefined) return line.trim() === '' ? [] : line.trim() + (condition && `; ${condition}`);
    condition = [extra && `extra == "${extra}"`, marker && `(${marker})`].filter(Boolean).join(' and ');
    return [];
  });
}
