// Which package on PyPI provides which module, from packages.yaml. These need no proof, unlike
// those that finding/package-finder.ts looks for.

import { parse } from 'yaml';
import { readPackFile } from '../../src/index.js';
import { canonicalName } from './package-name.js';

export const PACKAGES_FILE = new URL('./packages.yaml', import.meta.url);

interface KnownPackages {
  /** Module to package. */
  readonly packages: ReadonlyMap<string, string>;
  readonly standard: ReadonlySet<string>;
  readonly python2: ReadonlySet<string>;
  /** Modules that only a hosted platform has. */
  readonly platform: ReadonlySet<string>;
  /** Package to the packages that it needs and does not declare. */
  readonly needs: ReadonlyMap<string, string>;
  /** Text in a notebook which shows that a library will import a further package. */
  readonly implied: readonly (readonly [text: string, name: string])[];
  /** A name given to `pip install`, to the package that is installed in its place. */
  readonly replaced: ReadonlyMap<string, string>;
  /** Names that projects give to their own modules. */
  readonly generic: ReadonlySet<string>;
  /** A module that is gone, to the module of another package that took its place. */
  readonly moved: ReadonlyMap<string, string>;
  /** A module that has left the standard library, to the package that still has it. */
  readonly removed: ReadonlyMap<string, string>;
}

let known: KnownPackages | undefined;

export function knownPackages(): KnownPackages {
  if (!known) {
    const file: Record<'same' | 'standard' | 'python2' | 'platform' | 'generic', string> &
      Record<'renamed' | 'needs' | 'implied' | 'replaced' | 'moved' | 'removed', Record<string, string>> =
      parse(readPackFile(PACKAGES_FILE));
    const words = (text: string): string[] => text.trim().split(/\s+/);
    known = {
      packages: new Map([
        ...words(file.same).map((name) => [name, canonicalName(name)] as const),
        ...Object.entries(file.renamed),
      ]),
      standard: new Set([...words(file.standard), ...words(file.python2)]),
      python2: new Set(words(file.python2)),
      platform: new Set(words(file.platform)),
      needs: new Map(Object.entries(file.needs)),
      implied: Object.entries(file.implied),
      replaced: new Map(Object.entries(file.replaced)),
      generic: new Set(words(file.generic)),
      moved: new Map(Object.entries(file.moved)),
      removed: new Map(Object.entries(file.removed)),
    };
  }
  return known;
}

/** `a.b.c`, `a.b`, `a`. */
export function prefixesOf(module: string): string[] {
  const parts = module.split('.');
  return parts.map((_part, index) => parts.slice(0, parts.length - index).join('.'));
}
