// Which entries read the files that others write. What an entry writes is known once it has run, and guessed
// from its code until then. What it reads is told from the paths that its code names.

import { basename, dirname, extname, relative, resolve } from 'node:path';
import { withoutComments } from '../../lib/comments.js';
import { escapeRegExp } from '../../notebook/index.js';

export interface FileUser {
  /** The folder that it runs in. */
  readonly home: string;
  readonly names: FileNames;
  /** The absolute paths of what it wrote. Undefined if it has not run. */
  readonly written: readonly string[] | undefined;
}

export interface FileNames {
  /** The strings in statements that write a file. */
  readonly written: readonly string[];
  /** Those in statements that read one. */
  readonly read: readonly string[];
  /** The rest, such as the values of variables. */
  readonly other: readonly string[];
  /** It lists folders, so it may read a file that it does not name. */
  readonly listsFolders: boolean;
}

const WRITES =
  /\b(to_[a-z]+|save\w*|dump|write\w*|imsave|imwrite|tofile|ExcelWriter|makedirs|mkdir)\s*\(|open\(.*['"][wax][bt]?['"]|^\s*%%writefile/;
const READS = /\b(read\w*|load\w*|open|genfromtxt|fromfile|from_\w+|imread|i?glob|listdir)\s*\(/;
const LISTS_FOLDERS = /\b(listdir|scandir|iterdir|walk|[ir]?glob)\s*\(/;
/** Where the code fills in a part of a name. */
const HOLE = /\*+|\{[^{}]*\}|%[\d.]*[sdif]/;
/** NumPy adds these to a name that lacks them. */
const ADDED_EXTENSION = /\.np[yz]$/;

export function fileNamesIn(code: string): FileNames {
  const names = { written: new Set<string>(), read: new Set<string>(), other: new Set<string>() };
  const statements = withoutComments(code).replace(/([(,\\])[ \t]*\n\s*/g, '$1');
  for (const line of statements.split('\n').filter(({ length }) => length < 2000)) {
    let kind: keyof typeof names = 'other';
    // In `read_csv('a').to_csv('b')`, each string belongs to the call before it.
    for (const part of line.split(/(?=\b\w+\s*\()/)) {
      kind = WRITES.test(part) ? 'written' : READS.test(part) ? 'read' : kind;
      if (/^open\b/.test(part) && WRITES.test(line.slice(line.indexOf(part)))) kind = 'written';
      for (const [, , text = ''] of part.matchAll(/(['"])((?:(?!\1).){1,200})\1/g))
        names[kind].add(text.replace(/\\+/g, '/'));
    }
    if (/^\s*[!%]/.test(line)) for (const word of line.split(/[\s=<>]+/)) names.other.add(word);
  }
  return {
    written: [...names.written],
    read: [...names.read],
    other: [...names.other],
    listsFolders: LISTS_FOLDERS.test(code),
  };
}

/**
 * For each entry, the others whose files it needs, directly or not, in the order in which they run. The entries
 * come in the order of their paths, which decides between two that write one file, or that read each other's.
 * `runs` gives the entries that one runs as a part of itself.
 */
export function findProducers<Entry extends FileUser>(
  entries: readonly Entry[],
  exists: (path: string) => boolean,
  runs: (entry: Entry) => readonly Entry[] = () => [],
): Map<Entry, Entry[]> {
  const writers = new Map<string, Entry[]>();
  for (const entry of entries)
    for (const path of writtenBy(entry)) writers.set(path, [...(writers.get(path) ?? []), entry]);

  const links = entries.flatMap((reader, position) => {
    const own = new Set(writtenBy(reader));
    const isEarlier = (entry: Entry): boolean => entries.indexOf(entry) < position;
    const [surely, perhaps] = [reader.names.read, [...reader.names.read, ...reader.names.other]].map(
      (names) => matcherFor(reader, names, exists),
    );
    const found = [...writers].flatMap(([path, all]) => {
      const others = all.filter((entry) => entry !== reader);
      // A file that it writes itself may be one that it changes, but not if a later entry wrote it.
      const writer = others.findLast(isEarlier) ?? (own.has(path) ? undefined : others[0]);
      return writer && (own.has(path) ? surely : perhaps)?.(path) ? writer : [];
    });
    return [...new Set([...runs(reader), ...found])].map((writer) => ({
      reader,
      writer,
      isForward: isEarlier(writer),
    }));
  });

  const direct = new Map<Entry, Entry[]>();
  const before = (entry: Entry, found = new Set<Entry>()): Set<Entry> => {
    for (const writer of direct.get(entry) ?? []) if (!found.has(writer)) before(writer, found).add(writer);
    return found;
  };
  for (const { reader, writer } of links.sort((a, b) => Number(b.isForward) - Number(a.isForward)))
    if (!before(writer).has(reader)) direct.set(reader, [...(direct.get(reader) ?? []), writer]);
  return new Map(entries.map((entry) => [entry, [...before(entry)]]));
}

function writtenBy({ written, names, home }: FileUser): readonly string[] {
  return written ?? names.written.filter((name) => extname(name) !== '').map((name) => resolve(home, name));
}

/** Whether one of the names may mean the file. */
function matcherFor(
  { home, names: all }: FileUser,
  names: readonly string[],
  exists: (path: string) => boolean,
): (path: string) => boolean {
  const anyOf = (patterns: readonly string[]): RegExp =>
    new RegExp(
      `^(${[...new Set(patterns)].map((each) => each.split(HOLE).map(escapeRegExp).join('[^/]*')).join('|')})$`,
    );
  const whole = new Set(names.map((name) => resolve(home, name)));
  const files = names.filter((name) => /\.[A-Za-z]\w{0,7}$/.test(name));
  const pattern = anyOf(files.filter((name) => HOLE.test(name)).map((name) => resolve(home, name)));
  const starts = names.filter((name) => /\w[_-]$/.test(name)).map((name) => resolve(home, name));

  // The code may put a path together from the names of its folders and of the file.
  const folders = new Set([...all.read, ...all.other].flatMap((name) => name.split('/')).concat('..', ''));
  const end = anyOf(
    files
      .filter((name) => !/^[\w.].*\//.test(name) && !exists(resolve(home, name)))
      .map((name) => basename(name))
      .filter((name) => /\w.*\./.test(name.split(HOLE).join(''))),
  );
  const isPutTogether = (path: string): boolean =>
    (end.test(basename(path)) || all.read.includes(basename(path, extname(path)))) &&
    relative(home, dirname(path))
      .split('/')
      .every((folder) => folders.has(folder));

  return (path) =>
    whole.has(path) ||
    whole.has(path.replace(ADDED_EXTENSION, '')) ||
    pattern.test(path) ||
    (all.listsFolders && dirname(path) !== home && whole.has(dirname(path))) ||
    starts.some((start) => path.startsWith(start)) ||
    isPutTogether(path);
}
