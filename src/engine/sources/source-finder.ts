// Which of the user's files a path or glob names.

import type { Where } from '../../errors.js';
import { PipelineError, type Problem } from '../../errors.js';
import { gitIgnores } from '../../lock/git-files.js';
import { expandHome, join, matcher, splitGlob } from '../../pipeline/glob.js';
import type { Input, Target } from '../../pipeline/model.js';
import { sourcePath } from '../../store/project.js';
import { PLAN } from '../../store/working-copy/sources.js';
import { nearest } from '../../text/suggest.js';
import type { Build } from '../build-state.js';
import { readUpstream } from '../stored/upstream-files.js';
import { OwnFolders } from './own-folders.js';
import type { Copy, CopyLookup } from './source-view.js';
import { SourceView } from './source-view.js';
import { problemWith, SourceWalk, type WalkContext } from './source-walk.js';

export interface Found {
  readonly kind: 'file' | 'folder' | 'glob' | 'absent';
  /** The folder that `names` are below. Relative within the project, and absolute outside it. */
  readonly base: string;
  /** In bytewise order. */
  readonly names: readonly string[];
  /** Set when the names are all that the folder holds: the folders that were listed. */
  readonly whole?: readonly string[] | undefined;
}

interface Search {
  /** A glob gives the folders that it matches too. */
  readonly folders?: boolean;
  /** What a folder or glob cannot give is left out with a notice, and is no error. */
  readonly lenient?: boolean;
  /** Who depends on what is found: a target's name or `PLAN`. By default, everything. */
  readonly reader?: string;
  /** A single file becomes an input of the step that asks, so no more of the target depends on it. */
  readonly isInput?: boolean;
}

const PROBLEMS_SHOWN = 10;

/** A finder for each view of the project. Only targets that read or write copies have a view of their own. */
export class SourceFinders {
  private readonly finders = new Map<Target | undefined, SourceFinder>();
  private readonly ownFolders: OwnFolders;

  constructor(
    readonly build: Build,
    private readonly copies: CopyLookup,
  ) {
    this.ownFolders = new OwnFolders(build.sources, build.pipeline);
  }

  for(target: Target | undefined): SourceFinder {
    const reader = target?.after.length || target?.ownCopies.length ? target : undefined;
    const finder =
      this.finders.get(reader) ??
      new SourceFinder(this.build, this.ownFolders, new SourceView(this.build.sources, this.copies, reader));
    this.finders.set(reader, finder);
    return finder;
  }
}

export class SourceFinder {
  private readonly found = new Map<
    string,
    { found: Found; lookedAt: Set<string>; readers: Set<string | undefined> }
  >();
  private readonly context: WalkContext;

  constructor(
    private readonly build: Build,
    own: OwnFolders,
    view: SourceView,
  ) {
    this.context = { sources: build.sources, pipeline: build.pipeline, own, view };
  }

  find(pattern: string, without: readonly string[], where: Where, search: Search = {}): Found {
    const { view, sources, own } = this.context;
    const { fixed, rest } = this.split(pattern);
    const refuse = (problems: readonly Problem[]): never => {
      throw new PipelineError(
        problems.slice(0, PROBLEMS_SHOWN).map((problem) => ({ ...problem, place: where() })),
      );
    };
    const isExcluded = this.excluder(without);
    const problem = isExcluded(fixed) ? undefined : problemWith(this.context, fixed);
    if (problem) refuse([problem]);
    const kind = view.kind(fixed);
    if (
      rest === undefined &&
      (kind === 'file' || (kind !== 'folder' && sources.realPath(fixed) !== own.outputs))
    ) {
      const writer = view.laterWriter(fixed);
      if (writer !== undefined)
        refuse([
          {
            message: `${fixed} is where "${writer}" copies to, so this step would need its own result`,
            fix: 'Copy the result elsewhere.',
          },
        ]);
      if (!search.isInput || isExcluded(fixed)) sources.noteReader(fixed, search.reader);
      const slash = fixed.lastIndexOf('/');
      return {
        kind: kind === 'file' ? 'file' : 'absent',
        base: fixed.slice(0, Math.max(slash, fixed.startsWith('/') ? 1 : 0)),
        names: kind === 'file' && !isExcluded(fixed) ? [fixed.slice(slash + 1)] : [],
      };
    }
    const name = [search.folders, search.lenient, pattern, ...without].join('\0');
    let known = this.found.get(name);
    if (!known) {
      const walk = new SourceWalk(this.context, fixed, isExcluded);
      const names = walk.names(rest, search.folders ?? false);
      const [first, ...others] = walk.problems.values();
      if (first && !search.lenient) refuse([first, ...others]);
      if (first)
        this.build.notifyOnce(
          `${first.message}. It was left out${others.length > 0 ? `, with ${others.length} more` : ''}`,
        );
      const found: Found =
        rest === undefined
          ? { kind: 'folder', base: fixed, names, whole: walk.whole }
          : { kind: 'glob', base: fixed, names };
      known = { found, lookedAt: walk.lookedAt.add(fixed), readers: new Set() };
      this.found.set(name, known);
    }
    if (!known.readers.has(search.reader))
      for (const path of known.lookedAt) sources.noteReader(path, search.reader);
    known.readers.add(search.reader);
    return known.found;
  }

  /** Whether the pattern names anything. A folder is not read to find out. */
  names(pattern: string, without: readonly string[], where: Where, search: Search): boolean {
    const { fixed, rest } = this.split(pattern);
    const { view, sources, own } = this.context;
    if (
      rest === undefined &&
      view.kind(fixed) === 'folder' &&
      !`${sources.realPath(fixed)}/`.startsWith(`${own.outputs}/`)
    )
      return true;
    const { kind, names } = this.find(pattern, without, where, { ...search, reader: PLAN });
    return kind === 'file' || kind === 'folder' || names.length > 0;
  }

  /** The result that `copy_to` puts at this path, if any. */
  copyAt(path: string): Copy | undefined {
    return this.context.view.copyAt(path);
  }

  /** The target whose copy this file is, if that is the reader itself or one that needs it. */
  laterWriter(path: string): string | undefined {
    return this.context.view.laterWriter(path);
  }

  sizeOf(path: string): number {
    return (this.copyAt(path)?.file ?? this.context.sources.look(path)).size;
  }

  /** Reads a file that planning depends on. */
  read(path: string, reader?: string): Buffer {
    const copy = this.copyAt(path);
    if (copy) return readUpstream(this.build, copy.step, copy.file);
    const bytes = this.context.sources.read(path, reader);
    this.context.sources.refusePointer(path);
    return bytes;
  }

  /** The error for a pattern that named nothing. */
  nothingAt(pattern: string, where: Where): PipelineError {
    const { view } = this.context;
    const { fixed, rest } = this.split(pattern);
    let missing = fixed;
    const above = (path: string): string =>
      path.includes('/') ? path.slice(0, path.lastIndexOf('/') || 1) : '';
    while (view.kind(above(missing)) === 'absent') missing = above(missing);
    const kind = view.kind(missing);
    const siblings = view.list(above(missing)).map((entry) => entry.name);
    const meant =
      kind === 'absent' ? nearest(missing.slice(missing.lastIndexOf('/') + 1), siblings) : undefined;
    const message =
      rest !== undefined
        ? `no file matches ${pattern}`
        : kind === 'special'
          ? `${fixed} is not a regular file`
          : `the input ${fixed} does not exist`;
    const typo = meant && `Did you mean "${join(above(missing), meant)}"?`;
    const fix =
      [typo, this.adviceForClone(pattern)].filter(Boolean).join(' ') ||
      'Paths start from the folder of the pipeline file. A trailing ? makes one optional.';
    return new PipelineError([{ message, fix, place: where() }]);
  }

  /** In a locked project, a missing input has most likely stayed on the author's machine. Making it optional would change the key. */
  private adviceForClone(pattern: string): string | undefined {
    const { project, lockFile } = this.build;
    if (!lockFile.exists()) return undefined;
    const { fixed, rest } = this.split(pattern);
    const cause = gitIgnores(project.root, join(fixed, rest ?? ''))
      ? 'Git ignores it, so a clone does not have it. Commit it, or'
      : 'If it is data that a clone does not get,';
    return `${cause} declare it as { path: ${JSON.stringify(pattern)}, version: 1 }, and run \`cmbuild lock\` where the data is.`;
  }

  private split(pattern: string): ReturnType<typeof splitGlob> {
    const { project } = this.build;
    const expanded = expandHome(pattern);
    const { fixed, rest } = splitGlob(
      expanded,
      (path) => this.context.view.kind(sourcePath(project, path)) !== 'absent',
    );
    return { fixed: sourcePath(project, fixed), rest };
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
}

/**
 * A rule that picks its own files is given a whole folder, often a stranger's, and most of that does not
 * matter to it. Nor does a file's content matter to a rule that takes only its name.
 */
export function isLenient({ recipe }: Target, { namesOnly }: Pick<Input, 'namesOnly'>): boolean {
  return namesOnly || (recipe.kind === 'rule' && !!recipe.loaded.rule.narrow);
}
