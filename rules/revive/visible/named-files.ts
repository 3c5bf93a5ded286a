// The files of a project that code names by a path which does not lead to them, such as one on its author's
// machine. A repair can then correct the path.

import { basename, dirname, relative, resolve } from 'node:path';
import { withoutComments } from '../../lib/comments.js';
import { escapeRegExp } from '../../notebook/index.js';
import { isGeneralFolder, type Projects } from './projects.js';

export interface NamedFiles {
  readonly files: readonly string[];
  /** Sets of files that the code may choose among, such as a folder's. Each is of use only as a whole. */
  readonly groups: readonly (readonly string[])[];
}

/** Of the files with one name, this many are taken. A repair does not choose among those that fit equally. */
const MOST_NAMESAKES = 8;
/** The archives that are opened to see what they hold may be this large together. */
const ARCHIVE_BYTES = 256 * 1024 * 1024;
const COMPRESSED = /\.(zip|gz|bz2|xz|tgz|tar(\.\w+)?)$/;
/** Formats that keep one data set in several files, which differ only in their extension. */
const HAS_COMPANIONS = /\.(shp|hdr|img|mhd|vhdr|hea|bam|obj)$/i;
const PLACEHOLDER = /\*+|\{[^{}]*\}|%[\d.]*[sdif]/;
const DOCSTRING = /^[ \t]*[ru]?("""|''')[\s\S]*?\1/gm;
const HANDLES_PATHS = /dir|path|folder|glob|walk|root/i;

/** The code with `join('..', 'a')`, `Path('..') / 'a'` and `'..\\a'` all written as `'../a'`. */
export function withPlainPaths(code: string): string {
  return withoutComments(code)
    .replace(/\bos\.(path\.)?pardir\b/g, "'..'")
    .replace(/\\+(?=[\w.*{%])|\\\\/g, '/')
    .replace(/^.*\b(join|joinpath|Path)\(.*/gm, (line) =>
      line.replace(/['"](?:, ?|\)? ?\/ ?)[rf]?['"]/g, '/'),
    );
}

/** `sources` is the code to look in, by its path. */
export async function namedFiles(
  projects: Projects,
  notebook: string,
  sources: ReadonlyMap<string, string>,
): Promise<NamedFiles> {
  const root = projects.rootOf(notebook);
  const highest = projects.highestFolderOf(notebook);
  const all = projects.filesUnder(root);
  const byName = indexBy(all, (path) => [basename(path).toLowerCase()]);
  const byUnpackedName = indexBy(
    all.filter((path) => COMPRESSED.test(path.toLowerCase())),
    (path) => [basename(path).toLowerCase().replace(COMPRESSED, '')],
  );
  const byFolder = indexBy(all, (path) => [
    ...new Set(relative(root, dirname(path)).toLowerCase().split('/')),
  ]);
  const files = new Set<string>();
  const groups = new Map<string, readonly string[]>();
  const absent = new Set<string>();
  const sourceNames = new Set([...sources.keys()].map((path) => basename(path).toLowerCase()));

  for (const [source, code] of sources)
    for (const [written, mayBeFolder] of pathsIn(code.replace(DOCSTRING, ''))) {
      const parts = written.toLowerCase().split('/').filter(isName);
      const name = parts.at(-1);
      // A script's usage message names the script itself, and others of that name are of no use to it.
      if (name === undefined || sourceNames.has(name)) continue;
      const exact = [dirname(notebook), dirname(source)]
        .map((folder) => resolve(folder, written))
        .find((path) => projects.host.stat(path)?.kind === 'file' && projects.isAllowed(path, highest));
      const hasExtension = /\.\w+$/.test(name) && !/%\d*\.\d+[a-z]$/.test(name);
      const namesakes = exact ? [exact] : hasExtension || mayBeFolder ? (byName.get(name) ?? []) : [];
      for (const path of closest(namesakes, parts)) files.add(path);
      if (namesakes.length > 0 || !(hasExtension || mayBeFolder)) continue;

      const folder = hasExtension || PLACEHOLDER.test(name) ? parts.at(-2) : name;
      if (hasExtension && PLACEHOLDER.test(name)) {
        const pieces = name.split(PLACEHOLDER);
        const pattern = new RegExp(`^${pieces.slice(0, 4).map(escapeRegExp).join('.*')}`);
        const fits = (path: string): boolean =>
          pattern.test(basename(path).toLowerCase()) && path.toLowerCase().endsWith(pieces.at(-1) ?? '');
        const inFolder = byFolder.get(folder ?? '')?.filter(fits) ?? [];
        // A name such as `*.csv` says too little to search the whole project for.
        const isDistinctive = pieces.join('').replace(/\.\w+$/, '').length > 2;
        groups.set(written, inFolder.length > 0 || !isDistinctive ? inFolder : all.filter(fits));
        continue;
      }
      if (!hasExtension && folder !== undefined) groups.set(folder, byFolder.get(folder) ?? []);
      for (const each of [name, name.replace(/\.\w+$/, ''), folder ?? ''])
        for (const path of closest(byUnpackedName.get(each) ?? [], parts)) files.add(path);
      for (const path of closest(byName.get(name.replace(COMPRESSED, '')) ?? [], parts)) files.add(path);
      if (hasExtension) absent.add(name);
    }

  for (const path of [...files].filter((each) => HAS_COMPANIONS.test(each)))
    for (const other of all) if (other.startsWith(path.replace(/\w+$/, ''))) files.add(other);
  if (absent.size > 0 && !isGeneralFolder(root))
    for (const archive of await archivesHolding(projects, all, absent)) files.add(archive);
  return { files: [...files], groups: [...groups.values()] };
}

/** The strings and the words of shell commands in the code, each with whether it may name a folder. */
function pathsIn(code: string): Map<string, boolean> {
  const paths = new Map<string, boolean>();
  // A list of names within `join(…)` is read both as a path and as separate names.
  for (const line of new Set(`${withPlainPaths(code)}\n${withoutComments(code)}`.split('\n'))) {
    const isShell = /^\s*[!%]/.test(line);
    const strings = [...line.matchAll(/'([^']{1,300})'|"([^"]{1,300})"/g)].map(([, a, b]) => a ?? b ?? '');
    const handlesPaths = isShell || HANDLES_PATHS.test(line);
    for (const path of isShell ? [...strings, ...line.trim().split(/\s+/).slice(1)] : strings)
      if (!path.includes('\0')) paths.set(path, paths.get(path) || handlesPaths || path.includes('/'));
  }
  return paths;
}

function isName(part: string): boolean {
  return part !== '' && !part.startsWith('.');
}

/** Those whose folders agree most with the written ones. */
function closest(paths: readonly string[], written: readonly string[]): string[] {
  const shared = (path: string): number => {
    const parts = path.toLowerCase().split('/');
    return written.filter((part) => parts.includes(part)).length;
  };
  return [...paths].sort((a, b) => shared(b) - shared(a)).slice(0, MOST_NAMESAKES);
}

async function archivesHolding(
  projects: Projects,
  files: readonly string[],
  names: ReadonlySet<string>,
): Promise<string[]> {
  const archives = files
    .filter((path) => /\.(zip|tar|tar\.gz|tgz)$/i.test(path))
    .map((path) => ({ path, size: projects.sizeOf(path) }));
  const found: string[] = [];
  let left = ARCHIVE_BYTES;
  for (const { path, size } of archives.sort((a, b) => a.size - b.size)) {
    left -= size;
    if (left < 0) break;
    const members = await projects.membersOf(path);
    if (members.some((member) => names.has(basename(member).toLowerCase()))) found.push(path);
  }
  return found;
}

function indexBy(paths: readonly string[], keysOf: (path: string) => string[]): Map<string, string[]> {
  const index = new Map<string, string[]>();
  for (const path of paths)
    for (const key of keysOf(path)) if (key !== '' && !index.get(key)?.push(path)) index.set(key, [path]);
  return index;
}
