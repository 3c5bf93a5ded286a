// What a notebook needs installed: its imports, sorted into packages, local modules and unknowns.

import { posix } from 'node:path';
import type { InputFile } from '../../../src/index.js';
import { canonicalName, knownPackages, prefixesOf, readCode } from '../../python/index.js';
import { codeOf, openNotebook } from './document.js';
import { splitMagics } from './magics.js';
import { escapeRegExp, projectPathOf } from './referenced-files.js';

export interface Needs {
  /** The major version that the code is written in. */
  readonly python: 2 | 3;
  /** Top-level modules, outside the standard library. */
  readonly imports: readonly string[];
  /** Names on PyPI. */
  readonly packages: readonly string[];
  readonly local_modules: readonly string[];
  /** Imports with no trusted mapping. Nothing is installed for them. */
  readonly unmapped: readonly string[];
  /** Modules of a hosted platform, and whatever `pip install` took from a path, a URL or a file. */
  readonly unavailable: readonly string[];
}

interface ProjectFiles {
  /** The notebook's folder among `files`. */
  readonly home: string;
  /** The code that the notebook names. */
  readonly files: readonly Pick<InputFile, 'path' | 'name' | 'size' | 'bytes'>[];
  /** The user's own additions to the mapping. */
  readonly mapping: Readonly<Record<string, string>>;
}

export async function findNeeds(
  cells: readonly string[],
  { home, files, mapping }: ProjectFiles,
): Promise<Needs> {
  const known = knownPackages();
  const found = {
    imports: new Set<string>(),
    packages: new Set<string>(),
    local: new Set<string>(),
    unmapped: new Set<string>(),
    unavailable: new Set<string>(),
  };
  const modules = new Set<string>();
  const written: string[] = [];
  const sources = [...cells];
  let python2 = false;

  const importsItself = new Set<string>();
  for (const file of files.filter(({ name }) => posix.basename(name) !== 'setup.py')) {
    const reading = await openNotebook(file);
    const own = 'notebook' in reading ? codeOf(reading.notebook) : [];
    sources.push(...own);
    const stem = escapeRegExp(posix.parse(file.name).name);
    if (new RegExp(`^[ \\t]*(from|import) +${stem}\\b`, 'm').test(own.join('\n')))
      importsItself.add(projectPathOf(file));
  }
  for (const [index, source] of sources.entries()) {
    const { python, modules: loaded, installs, writes } = splitMagics(source);
    const facts = await readCode(python);
    for (const module of [...facts.imports, ...loaded]) modules.add(module);
    python2 ||= facts.python2 && index < cells.length;
    written.push(...writes.map((path) => posix.join(home, path)));
    for (const [text, name] of known.implied) if (python.includes(text)) found.packages.add(name);
    if (installs.length > 0 || /['"]pip3?(['"],\s*['"]| )install\b/.test(python)) found.packages.add('pip');
    for (const install of installs) {
      // The author named this package, so it is not a guess. Its version is outdated, and is dropped.
      const name = /\.(whl|zip|gz|txt)$/.test(install)
        ? undefined
        : /^([A-Za-z0-9][\w.-]*)(\[[\w,-]+\])?\s*([<>=!~].*)?$/.exec(install)?.[1];
      if (name === undefined) found.unavailable.add(install);
      else if (!known.standard.has(name))
        found.packages.add(
          known.replaced.get(canonicalName(name)) ?? known.packages.get(name) ?? canonicalName(name),
        );
    }
  }

  const paths = [...files.map(projectPathOf), ...written];
  const packageOf = (module: string): string | undefined =>
    Object.hasOwn(mapping, module) ? mapping[module] : known.packages.get(module);
  // Many a folder or script is named after a well-known library, so only a module that a folder above holds hides one.
  const isAbove = (top: string): boolean =>
    paths.some((path) => {
      const [, folder = '', own] =
        new RegExp(`^(.*/)??(?:src/)?(${escapeRegExp(top)})(?:/__init__)?\\.py$`).exec(path) ?? [];
      const isPackage = path.endsWith('/__init__.py');
      const within = (above: string): boolean => `${home}/`.startsWith(above);
      return (
        !!own && within(folder) && (isPackage ? !within(`${posix.dirname(path)}/`) : !importsItself.has(path))
      );
    });
  for (const module of modules) {
    const prefixes = prefixesOf(module);
    const top = prefixes.at(-1) ?? module;
    const name = prefixes.map(packageOf).find((each) => each !== undefined);
    const platform = prefixes.find((prefix) => known.platform.has(prefix));
    const beside = paths.some((path) =>
      [`${top}.py`, `${top}/__init__.py`].includes(posix.relative(home, path)),
    );
    if (known.standard.has(top) && !(beside && known.python2.has(top))) {
      python2 ||=
        known.python2.has(top) && !/^[ \t]*except\b.*(Import|ModuleNotFound)Error/m.test(cells.join('\n'));
      continue;
    }
    found.imports.add(top);
    if (beside || (name === undefined ? isInProject(top, modules, paths) : isAbove(top)))
      found.local.add(top);
    else if (platform) found.unavailable.add(platform);
    else if (name !== undefined) found.packages.add(name);
    else if (
      !found.packages.has(canonicalName(top)) &&
      !isNamespace(module, modules, (each) => !!packageOf(each) || known.platform.has(each))
    )
      found.unmapped.add(top);
  }
  for (const name of found.packages) {
    const needed = known.needs.get(name);
    if (needed) found.packages.add(needed);
  }

  const sorted = (names: ReadonlySet<string>): string[] => [...names].sort();
  return {
    python: python2 ? 2 : 3,
    imports: sorted(found.imports),
    packages: sorted(found.packages),
    local_modules: sorted(found.local),
    unmapped: sorted(found.unmapped),
    unavailable: sorted(found.unavailable),
  };
}

/**
 * Whether the project has a top-level module, in any folder. A folder without `__init__.py` counts only if it holds
 * one of the `imported` names.
 */
export function isInProject(top: string, imported: Iterable<string>, paths: readonly string[]): boolean {
  const below = [...imported].flatMap((name) =>
    name.startsWith(`${top}.`) ? (name.split('.')[1] ?? []) : [],
  );
  return paths.some((path) => {
    if (!/\.(py|pyx|ipynb)$/.test(path)) return false;
    const parts = path.replace(/\.\w+$/, '').split('/');
    return parts.some(
      (part, at) => part === top && [undefined, '__init__', ...below].includes(parts[at + 1]),
    );
  });
}

/** `google.cloud` in `from google.cloud import storage`, where only the longer name is known. */
function isNamespace(
  module: string,
  all: ReadonlySet<string>,
  isKnown: (module: string) => boolean,
): boolean {
  return [...all].some((other) => other.startsWith(`${module}.`) && isKnown(other));
}
