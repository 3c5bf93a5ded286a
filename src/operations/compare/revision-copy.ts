// The project as it was at a git revision, in a temporary folder. Only the files that differ are written, and the rest
// are links to the working copy. So it is quick, and data that git ignores is there too.

import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { usageError } from '../../errors.js';
import { removeTree } from '../../store/disk/files.js';
import { type Project, pipelineName, realPathOf } from '../../store/project.js';

/** Inputs such as `../data` may lie this many folders above the repository. */
const LEVELS_ABOVE = 3;
const LINK_MODE = '120000';
const SUBMODULE_MODE = '160000';

export class Revision {
  readonly commit: string;
  /** The files and folders that git neither tracks nor ignores, by their absolute paths. */
  readonly untracked: readonly string[];
  private readonly root: string;
  private readonly top: string;
  /** From `top`: the files that differ, and those of them that the revision has. */
  private readonly differing: readonly string[];
  private readonly toWrite: readonly string[];

  constructor(
    private readonly project: Project,
    readonly name: string,
  ) {
    this.root = realPathOf(project.root);
    this.top = git(this.root, ['rev-parse', '--show-toplevel']).replace(/\n$/, '');
    this.commit = commitNamed(this.top, name);
    const entries = this.list('ls-tree', '-r', this.commit).map(entryIn);
    const tracked = new Set(entries.map(({ path }) => path));
    if (!tracked.has(relative(this.top, join(this.root, pipelineName(project)))))
      throw usageError(`${name} has no ${pipelineName(project)}`, 'Name a commit that has the pipeline.');
    const own = ['outputs', 'cache', '.env'].map((each) => join(this.root, each));
    const isUsers = (path: string): boolean =>
      ![...own, realPathOf(project.store)].some((each) =>
        `${resolve(this.top, path)}/`.startsWith(`${each}/`),
      );
    // In two halves, since `git diff` writes to the user's index when it looks at the working copy.
    const changed = [
      ...this.list(
        'diff',
        '--cached',
        '--name-only',
        '--no-renames',
        '--ignore-submodules=all',
        this.commit,
        '--',
      ),
      ...this.list('ls-files', '--modified', '--stage')
        .map(entryIn)
        .filter(({ mode }) => mode !== SUBMODULE_MODE)
        .map(({ path }) => path),
    ];
    // A link has to lead to the revision's version of its target.
    const links = entries.filter(({ mode }) => mode === LINK_MODE).map(({ path }) => path);
    this.differing = [...new Set([...changed, ...links])].filter(isUsers);
    this.toWrite = this.differing.filter((path) => tracked.has(path));
    this.untracked = this.list(
      'ls-files',
      '--others',
      '--exclude-standard',
      '--directory',
      '--no-empty-directory',
    )
      .filter(isUsers)
      .map((path) => resolve(this.top, path));
  }

  /** The copy shares the project's store and index, and is removed when `use` has ended. */
  async withCopy<T>(withUntracked: boolean, use: (copy: Project) => Promise<T>): Promise<T> {
    const temporary = realPathOf(mkdtempSync(join(tmpdir(), 'cmbuild-revision-')));
    try {
      const base = resolve(this.top, '../'.repeat(LEVELS_ABOVE));
      const inCopy = (path: string): string => join(temporary, 'files', relative(base, path));
      const differing = this.differing.map((path) => join(this.top, path));
      const skipped = new Set([...differing, ...(withUntracked ? [] : this.untracked), temporary]);
      const written = [this.root, ...this.toWrite.map((path) => dirname(join(this.top, path)))];
      // These are real folders, so that git never writes through a link.
      const folders = new Set<string>();
      for (const start of [
        ...written,
        ...[...differing, ...(withUntracked ? [] : this.untracked)].map(dirname),
      ])
        for (let folder = start; !folders.has(folder); folder = folder === base ? base : dirname(folder))
          folders.add(folder);
      for (const folder of folders) {
        const kept = namesIn(folder).filter(
          (name) => !skipped.has(join(folder, name)) && !folders.has(join(folder, name)),
        );
        if (kept.length > 0 || folder === this.root) mkdirSync(inCopy(folder), { recursive: true });
        for (const name of kept) symlinkSync(join(folder, name), join(inCopy(folder), name));
      }
      const env = { GIT_INDEX_FILE: join(temporary, 'index') };
      git(this.top, ['read-tree', this.commit], env);
      git(
        this.top,
        ['checkout-index', `--prefix=${inCopy(this.top)}/`, '-z', '--stdin'],
        env,
        this.toWrite.join('\0'),
      );
      const root = inCopy(this.root);
      return await use({
        ...this.project,
        root,
        pipeline: join(root, basename(this.project.pipeline)),
        copyOf: this.project.root,
      });
    } finally {
      removeTree(temporary);
    }
  }

  private list(command: string, ...rest: string[]): string[] {
    return git(this.top, [command, '-z', ...rest])
      .split('\0')
      .filter(Boolean);
  }
}

function entryIn(line: string): { mode: string; path: string } {
  return { mode: line.slice(0, line.indexOf(' ')), path: line.slice(line.indexOf('\t') + 1) };
}

function commitNamed(top: string, name: string): string {
  try {
    return git(top, ['rev-parse', '--verify', '--end-of-options', `${name}^{commit}`]).trim();
  } catch {
    throw usageError(
      `git has no revision "${name}"`,
      'Name a commit, branch or tag first, as in `cmbuild diff HEAD train`.',
    );
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    // It is gone since that revision, or is a folder above the repository that the user may not list.
    return [];
  }
}

function git(
  cwd: string,
  args: readonly string[],
  variables: Readonly<Record<string, string>> = {},
  input = '',
): string {
  const env = { ...process.env, GIT_OPTIONAL_LOCKS: '0', ...variables };
  try {
    return execFileSync('git', args, {
      cwd,
      env,
      input,
      encoding: 'utf8',
      stdio: 'pipe',
      maxBuffer: 2 ** 30,
    });
  } catch (error) {
    const said = error instanceof Error && 'stderr' in error && String(error.stderr ?? '').trim();
    throw usageError(
      said ? `git ${args[0]} failed: ${said}` : '`cmbuild diff` needs git, which could not be started',
    );
  }
}
