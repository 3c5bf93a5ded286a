// What the environment holds, and which of the catalogue's changes it has been through.

import { readFileSync } from 'node:fs';
import type { Workspace } from '../../src/index.js';
import { canonicalName, compareVersions } from '../python/index.js';
import { type Entry, readEntries } from './read-catalogue.js';

/** Versions by package, with `python` among them. */
export type Installed = ReadonlyMap<string, string>;

export const DOWNGRADES_FILE = new URL('./downgrades.yaml', import.meta.url);

const LIST = `import os, sys
print("python-%d.%d.dist-info" % sys.version_info[:2])
for folder in filter(os.path.isdir, sys.path): print("\\n".join(os.listdir(folder)))`;

export async function installedIn(step: Workspace): Promise<Installed> {
  const { stdout } = await step.run({ argv: ['python', '-c', LIST], sandbox: { folder: 'versions' } });
  const found = [...stdout.matchAll(/^([\w.]+)-(\d[\w.+]*?)(?:-py[\d.]+)?\.(?:dist|egg)-info$/gm)];
  // The first on the path is the one that is imported.
  return new Map(found.reverse().map(([, name = '', version = '']) => [canonicalName(name), version]));
}

/** Unknown counts as yes. */
export function hasReached(installed: Installed, library: string, version: string): boolean {
  const own = installed.get(canonicalName(library));
  return own === undefined || compareVersions(own, version) >= 0;
}

/** A change that the installed library has yet to make is undone, where it can be turned round. */
export function suiting(entries: readonly Entry[], installed: Installed): Entry[] {
  const changeOf = ({ reason }: Entry): string[] => /^([\w-]+) (\d[\d.]*): /.exec(reason)?.slice(1) ?? [];
  const isPast = (entry: Entry): boolean => {
    const [library = '', version = ''] = changeOf(entry);
    return hasReached(installed, library, version);
  };
  const downgrades = readEntries('downgrades.yaml', readFileSync(DOWNGRADES_FILE, 'utf8'));
  const turned = entries.flatMap((entry) => {
    if (isPast(entry)) return entry;
    const [library = '', version] = changeOf(entry);
    const unconditional = entry.when === undefined && entry.needs === undefined && entry.only.size === 0;
    const rewrites = (unconditional ? entry.rewrites : [])
      .filter(({ find, replace }) => replace.root && [...find.holes].every((hole) => replace.holes.has(hole)))
      .map(({ find, replace }) => ({ find: replace, replace: find }));
    if (entry.silent !== undefined || rewrites.length + entry.moves.size === 0) return [];
    return {
      ...entry,
      reason: `${library} ${installed.get(canonicalName(library))} has only the form from before ${version}`,
      moves: new Map([...entry.moves].reverse().map(([from, to]) => [to, from])),
      rewrites,
      strings: [],
      error: undefined,
      anywhere: false,
    };
  });
  return [...downgrades.filter((entry) => !isPast(entry)), ...turned];
}
