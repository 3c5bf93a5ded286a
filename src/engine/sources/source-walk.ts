// Lists the files in a source folder, or those that a glob matches. A match that cannot be used, such as a broken
// link, is always reported.

import { readlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import type fastGlob from 'fast-glob';
import type { Problem } from '../../errors.js';
import { isClutter, join, withPlainParentheses } from '../../pipeline/glob.js';
import type { Pipeline } from '../../pipeline/model.js';
import { hasExtension } from '../../pipeline/targets/copy-overlap.js';
import { isMisnamed } from '../../store/disk/files.js';
import { absolute, sourcePath } from '../../store/project.js';
import type { Sources } from '../../store/working-copy/sources.js';
import { bytewise } from '../../text/order.js';
import type { OwnFolders } from './own-folders.js';
import type { Listed, SourceView } from './source-view.js';

export interface WalkContext {
  readonly sources: Sources;
  readonly view: SourceView;
  readonly own: OwnFolders;
  readonly pipeline: Pipeline;
}

export class SourceWalk {
  /** Why each path that was wanted is not among the names. */
  readonly problems = new Map<string, Problem>();
  /** The folders that were listed, unless something in one was left out. */
  whole: string[] | undefined = [];
  /** The folders and links that the names depend on. */
  readonly lookedAt = new Set<string>();
  /** Paths that are a problem if they turn out to be wanted. */
  private readonly unusable = new Map<string, Problem>();
  /** Folders at or below outputs/ or cache/ that only a wildcard led to, each with that top folder. */
  private readonly reserved = new Map<string, string>();

  constructor(
    private readonly context: WalkContext,
    private readonly base: string,
    private readonly excluded: (path: string) => boolean,
  ) {}

  /** In bytewise order. Without a pattern, every file. With `folders`, a folder that matches is one name. */
  names(pattern: string | undefined, folders: boolean): string[] {
    const matches = pattern === undefined ? [] : this.matches(pattern);
    const files = matches.filter((name) => !name.endsWith('/'));
    const within = pattern?.endsWith('**')
      ? []
      : matches.filter((name) => name.endsWith('/')).map((name) => name.slice(0, -1));
    const names =
      pattern === undefined
        ? this.everything('')
        : [
            ...files,
            ...(folders
              ? within.filter((name) => !this.reserved.has(join(this.base, name)))
              : within.flatMap((name) => this.everything(name))),
          ];
    return [...new Set(names)].filter((name) => this.isUsable(join(this.base, name))).sort(bytewise);
  }

  private everything(folder: string): string[] {
    return this.entriesOf(join(this.base, folder)).flatMap((entry) =>
      entry.isDirectory() ? this.everything(join(folder, entry.name)) : join(folder, entry.name),
    );
  }

  /** Folders among the matches end in a slash. */
  private matches(pattern: string): string[] {
    // Each item may have a glob of its own in one large folder, as in `s1_*.fq`. Only names that start so are looked at.
    const start = /^[^*?[{\\/]*/.exec(pattern)?.[0] ?? '';
    // The commonest globs, as that one and `*.csv`, are matched sooner than the library can be loaded.
    const ending = /^\*([\w.-]*)$/.exec(pattern.slice(start.length))?.[1];
    if (ending !== undefined)
      return this.entriesOf(this.base, start)
        .filter(
          ({ name }) => name.slice(start.length).endsWith(ending) && (start !== '' || !name.startsWith('.')),
        )
        .map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name));

    const glob: typeof fastGlob = createRequire(import.meta.url)('fast-glob');
    const { project } = this.context.sources;
    const statOf = (full: string): Entry => {
      const path = sourcePath(project, full);
      this.lookedAt.add(path);
      const problem = this.excluded(path) ? undefined : problemWith(this.context, path);
      if (problem) this.problems.set(path, problem);
      const kind = this.context.view.kind(path);
      if (problem || kind === 'absent' || this.excluded(path) || this.context.view.laterWriter(path))
        throw Object.assign(new Error(path), { code: 'ENOENT' });
      return new Entry('', kind === 'folder');
    };
    // The library takes a folder whose only wildcard is `?` for a plain name.
    const forLibrary = withPlainParentheses(pattern).replace(/\\.|\[[^\]]*\]|\?(?=.*\/)/g, (found) =>
      found === '?' ? '[^\\0]' : found,
    );
    return glob.sync(forLibrary.replace(/^!/, '\\!'), {
      cwd: absolute(project, this.base),
      onlyFiles: false,
      markDirectories: true,
      // These stand in for the overloads of fs that the library calls, and no others.
      fs: {
        readdirSync: (path: string) => {
          const folder = sourcePath(project, path);
          return this.entriesOf(folder, folder === this.base ? start : '');
        },
        lstatSync: statOf,
        statSync: statOf,
      } as unknown as fastGlob.FileSystemAdapter,
    });
  }

  private isUsable(path: string): boolean {
    const problem = this.unusable.get(path);
    if (problem) this.problems.set(path, problem);
    return !problem;
  }

  /** The glob library sees the disk through this, so that each look is observed. */
  private entriesOf(folder: string, start = ''): Entry[] {
    const { sources, view, own } = this.context;
    this.lookedAt.add(folder);
    const problem =
      this.unusable.get(folder) ?? (this.excluded(folder) ? undefined : problemWith(this.context, folder));
    if (problem) this.problems.set(folder, problem);
    if (problem) return [];
    this.whole?.push(folder);
    const real = sources.realPath(folder);
    const top = this.reserved.get(folder);
    const entries = startingWith(view.list(folder), start).flatMap((listed) => {
      const path = join(folder, listed.name);
      const skipped = isClutter(listed.name) || own.isOwn(real, listed.name) || this.excluded(path);
      const entry = skipped ? undefined : this.entryFor(listed, path, real, top);
      if (!entry || listed.isSymbolicLink() || this.unusable.has(path) || view.copyAt(path))
        this.whole = undefined;
      return entry ?? [];
    });
    // A pattern that names outputs/ means the results too, whether or not they are built yet.
    const results = real === own.outputs && top === undefined ? [...own.targets().keys()] : [];
    return [
      ...entries,
      ...results
        .filter((name) => name.startsWith(start) && !this.excluded(join(folder, name)))
        .map((name) => {
          this.unusable.set(join(folder, name), isResult(join(folder, name), name));
          return new Entry(name, true);
        }),
    ];
  }

  private entryFor(listed: Listed, path: string, folder: string, top: string | undefined): Entry | undefined {
    const { sources, view, own } = this.context;
    const { name } = listed;
    const isLink = listed.isSymbolicLink();
    if (isLink) this.lookedAt.add(path);
    const problem = isLink || name.includes('\uFFFD') ? problemWith(this.context, path) : undefined;
    if (problem) {
      this.unusable.set(path, problem);
      const kind = view.kind(path);
      return new Entry(
        name,
        isLink && kind === 'absent' ? !hasExtension(name) : kind === 'folder' || listed.isDirectory(),
      );
    }
    const kind = isLink ? view.kind(path) : listed.isFile() ? 'file' : listed.isDirectory() && 'folder';
    if (kind === 'file') {
      if (top !== undefined) this.unusable.set(path, isReserved(path, top));
      return view.laterWriter(path) ? undefined : new Entry(name, false);
    }
    const real = isLink ? sources.realPath(path) : join(folder, name);
    if (kind !== 'folder' || (isLink && this.leadsBack(path, real))) return undefined;
    if (top !== undefined || real === own.outputs || real === own.cache) this.reserved.set(path, top ?? path);
    return new Entry(name, true);
  }

  /** Whether a link leads to a folder on the way here. */
  private leadsBack(link: string, destination: string): boolean {
    const { sources } = this.context;
    for (let above = dirname(absolute(sources.project, link)); above !== '/'; above = dirname(above))
      if (`${sources.realFolder(above)}/`.startsWith(`${destination}/`)) return true;
    return false;
  }
}

const sortedListings = new WeakMap<readonly Listed[], readonly Listed[]>();

function startingWith(entries: readonly Listed[], start: string): readonly Listed[] {
  if (start === '') return entries;
  const sorted = sortedListings.get(entries) ?? entries.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  sortedListings.set(entries, sorted);
  let first = 0;
  for (let last = sorted.length; first < last; ) {
    const middle = (first + last) >> 1;
    if ((sorted[middle]?.name ?? '') < start) first = middle + 1;
    else last = middle;
  }
  let end = first;
  while (sorted[end]?.name.startsWith(start)) end++;
  return sorted.slice(first, end);
}

/** Why a path cannot be an input, if it cannot. */
export function problemWith(context: WalkContext, path: string): Problem | undefined {
  const { sources, view, own } = context;
  if (view.copyAt(path)) return undefined;
  const target = own.targetAt(sources.realPath(path));
  // A pack's command builds several times, and may give one build what an earlier one left.
  const isHandedOn = context.pipeline.isTemporary && path.startsWith('outputs/');
  if (target !== undefined && !isHandedOn) return isResult(path, target);
  if (view.kind(path) !== 'absent') return undefined;
  const full = absolute(sources.project, path);
  if (sources.look(path).isLink)
    return {
      message: `${path} is a link to ${readlinkSync(full)}, which does not exist`,
      fix: `Put that in place, remove the link, or leave it out with "!${path}".`,
    };
  if (isMisnamed(full))
    return { message: `the name of ${path} is not UTF-8`, fix: 'Rename it, as with convmv.' };
  const above = path.slice(0, Math.max(0, path.lastIndexOf('/')));
  return above === '' ? undefined : problemWith(context, above);
}

function isResult(path: string, target: string): Problem {
  return {
    message: `${path} is a copy of a result, which may be stale`,
    fix: `Write ":${target}" or ":${target}/FILE".`,
  };
}

function isReserved(path: string, top: string): Problem {
  return {
    message: `${path} is not cmbuild's, but lies in its folder ${top}/, which no wildcard enters`,
    fix: `Move it, or add "!${top}" to this list. An input that starts with "${top}/" can still read it.`,
  };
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
