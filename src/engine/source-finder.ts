// Which of the user's files a path or glob names.

import { type Dirent, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { relative, resolve } from 'node:path';
import type fastGlob from 'fast-glob';
import { PipelineError } from '../errors.js';
import { isClutter, join, leavesFolder, matcher, splitGlob, withPlainParentheses } from '../pipeline/glob.js';
import type { Pipeline, Where } from '../pipeline/model.js';
import { absolute } from '../store/project.js';
import type { Sources } from '../store/sources.js';
import { bytewise } from '../text/order.js';
import { nearest } from '../text/suggest.js';

export interface Found {
  readonly kind: 'file' | 'folder' | 'glob' | 'absent';
  /** The folder that `names` are below. Relative within the project, and absolute outside it. */
  readonly base: string;
  /** In bytewise order. */
  readonly names: readonly string[];
  /** Set when the names are all that the folder holds: the folders that were listed. */
  readonly whole?: readonly string[] | undefined;
}

export class SourceFinder {
  private readonly found = new Map<string, Found>();
  /** cmbuild's own folders, which no glob enters. */
  private readonly reserved: ReadonlySet<string>;

  constructor(
    private readonly sources: Sources,
    private readonly pipeline: Pipeline,
  ) {
    this.reserved = new Set(['outputs', 'cache', this.normal(sources.project.store)]);
  }

  /** With `folders`, a glob gives the folders that it matches too. */
  find(pattern: string, without: readonly string[], where: Where, folders = false): Found {
    const { fixed, rest } = this.split(pattern);
    const built = /^outputs\/([^/]+)/.exec(fixed)?.[1];
    if (built !== undefined && this.pipeline.targets.has(built)) {
      throw new PipelineError([
        {
          message: `${fixed} is a copy of a result, which may be stale`,
          fix: `Write ":${built}" or ":${built}/FILE".`,
          place: where(),
        },
      ]);
    }
    const { kind } = this.sources.look(fixed);
    if (rest === undefined && kind !== 'folder') {
      const slash = fixed.lastIndexOf('/');
      const kept = kind === 'file' && !this.excluder(without)(fixed);
      return {
        kind: kind === 'file' ? 'file' : 'absent',
        base: fixed.slice(0, Math.max(slash, fixed.startsWith('/') ? 1 : 0)),
        names: kept ? [fixed.slice(slash + 1)] : [],
      };
    }
    const name = [folders, pattern, ...without].join('\0');
    const found = this.found.get(name) ?? this.walk(fixed, rest, without, folders);
    this.found.set(name, found);
    return found;
  }

  /** Whether the pattern names anything. A folder is not read to find out. */
  names(pattern: string, where: Where): boolean {
    const { fixed, rest } = this.split(pattern);
    if (rest === undefined && this.sources.look(fixed).kind === 'folder' && !fixed.startsWith('outputs/'))
      return true;
    return this.find(pattern, [], where).names.length > 0;
  }

  /** Drops what was found, after a folder turned out to have changed. */
  forget(): void {
    this.found.clear();
  }

  /** The error for a pattern that named nothing. */
  nothingAt(pattern: string, where: Where): PipelineError {
    const { fixed, rest } = this.split(pattern);
    let missing = fixed;
    const above = (path: string): string =>
      path.includes('/') ? path.slice(0, path.lastIndexOf('/') || 1) : '';
    while (this.sources.look(above(missing)).kind === 'absent') missing = above(missing);
    const { kind } = this.sources.look(missing);
    const siblings = this.sources.list(above(missing)).map((entry) => entry.name);
    const meant =
      kind === 'absent' ? nearest(missing.slice(missing.lastIndexOf('/') + 1), siblings) : undefined;
    const message =
      rest !== undefined
        ? `no file matches ${pattern}`
        : kind === 'special'
          ? `${fixed} is not a regular file`
          : `the input ${fixed} does not exist`;
    const fix = meant
      ? `Did you mean "${join(above(missing), meant)}"?`
      : 'Paths start from the folder of the pipeline file. A trailing ? makes one optional.';
    return new PipelineError([{ message, fix, place: where() }]);
  }

  private split(pattern: string): ReturnType<typeof splitGlob> {
    const expanded = pattern.startsWith('~/') ? homedir() + pattern.slice(1) : pattern;
    const { fixed, rest } = splitGlob(
      expanded,
      (path) => this.sources.look(this.normal(path)).kind !== 'absent',
    );
    return { fixed: this.normal(fixed), rest };
  }

  private normal(path: string): string {
    if (!leavesFolder(path)) return path;
    const full = resolve(this.sources.project.root, path);
    const within = relative(this.sources.project.root, full);
    return leavesFolder(within) ? full : within;
  }

  /** A pattern without a slash, or one that starts with `**`, leaves out files at any depth. */
  private excluder(without: readonly string[]): (path: string) => boolean {
    const tests = without.map((pattern) => {
      const { fixed, rest } = this.split(pattern);
      if (rest === undefined) return (path: string) => path === fixed || path.startsWith(`${fixed}/`);
      const matches = matcher(fixed === '' && !rest.includes('/') ? `**/${rest}` : rest, true);
      if (fixed === '') return (path: string) => matches(path.replace(/^\//, ''));
      return (path: string) => path.startsWith(`${fixed}/`) && matches(path.slice(fixed.length + 1));
    });
    return (path) => tests.some((test) => test(path));
  }

  private walk(
    base: string,
    pattern: string | undefined,
    without: readonly string[],
    folders: boolean,
  ): Found {
    const excluded = this.excluder(without);
    const listed: string[] = [];
    let whole = true;

    // The glob library sees the disk through this, so that each look is observed.
    const entriesOf = (folder: string): Entry[] => {
      listed.push(folder);
      return this.sources.list(folder).flatMap((entry): Entry | [] => {
        const path = join(folder, entry.name);
        const kind = this.kindOf(entry, folder, path);
        const kept = kind && !isClutter(entry.name) && !this.reserved.has(path) && !excluded(path);
        whole &&= !!kept && !entry.isSymbolicLink();
        return kept ? new Entry(entry.name, kind === 'folder') : [];
      });
    };
    const everything = (folder: string): string[] =>
      entriesOf(join(base, folder)).flatMap((entry) =>
        entry.isDirectory() ? everything(join(folder, entry.name)) : join(folder, entry.name),
      );
    if (pattern === undefined) {
      const names = everything('').sort(bytewise);
      return { kind: 'folder', base, names, whole: whole ? listed : undefined };
    }

    // The commonest glob, as in `*.csv`, is matched sooner than the library can be loaded.
    const ending = /^\*([\w.-]*)$/.exec(pattern)?.[1];
    const matches =
      ending === undefined
        ? this.glob(base, pattern, entriesOf, excluded)
        : entriesOf(base)
            .filter(({ name }) => name.endsWith(ending) && !name.startsWith('.'))
            .map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name));
    const files = matches.filter((name) => !name.endsWith('/'));
    const within = matches.filter((name) => name.endsWith('/')).map((name) => name.slice(0, -1));
    const names = folders
      ? [...files, ...(pattern.endsWith('**') ? [] : within)]
      : [...new Set([...files, ...(pattern.endsWith('**') ? [] : within.flatMap(everything))])];
    return { kind: 'glob', base, names: names.sort(bytewise) };
  }

  /** Folders among the matches end in a slash. */
  private glob(
    base: string,
    pattern: string,
    entriesOf: (folder: string) => Entry[],
    excluded: (path: string) => boolean,
  ): string[] {
    const glob: typeof fastGlob = createRequire(import.meta.url)('fast-glob');
    const root = absolute(this.sources.project, base);
    const statOf = (path: string): Entry => {
      const { kind } = this.sources.look(this.normal(path));
      if (kind === 'absent' || excluded(this.normal(path)))
        throw Object.assign(new Error(path), { code: 'ENOENT' });
      return new Entry('', kind === 'folder');
    };
    return glob.sync(withPlainParentheses(pattern).replace(/^!/, '\\!'), {
      cwd: root,
      onlyFiles: false,
      markDirectories: true,
      // These stand in for the overloads of fs that the library calls, and no others.
      fs: {
        readdirSync: (path: string) => entriesOf(this.normal(path)),
        lstatSync: statOf,
        statSync: statOf,
      } as unknown as fastGlob.FileSystemAdapter,
    });
  }

  /** Links are followed, except those that lead back to a folder on the way here. */
  private kindOf(entry: Dirent, folder: string, path: string): 'file' | 'folder' | undefined {
    if (!entry.isSymbolicLink()) return entry.isFile() ? 'file' : entry.isDirectory() ? 'folder' : undefined;
    const { kind } = this.sources.look(path);
    if (kind !== 'folder') return kind === 'file' ? kind : undefined;
    const { project } = this.sources;
    const destination = `${realpathSync(absolute(project, path))}/`;
    for (let above = resolve(absolute(project, folder)); above !== '/'; above = resolve(above, '..')) {
      if (`${realpathSync(above)}/`.startsWith(destination)) return undefined;
    }
    return kind;
  }
}

/** A folder's entry, with any link already followed. */
class Entry {
  constructor(
    readonly name: string,
    private readonly folder: boolean,
  ) {}

  isDirectory(): boolean {
    return this.folder;
  }

  isFile(): boolean {
    return !this.folder;
  }

  isSymbolicLink(): boolean {
    return false;
  }

  isBlockDevice = this.isSymbolicLink;
  isCharacterDevice = this.isSymbolicLink;
  isFIFO = this.isSymbolicLink;
  isSocket = this.isSymbolicLink;
}
