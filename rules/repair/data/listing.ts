// The files around a notebook, as its kernel sees them or as its project has them.

import { posix } from 'node:path';
import { isRecord, type Value } from '../../../src/index.js';
import type { Failure } from '../fixers/fixer.js';
import type { Project } from '../project.js';
import { isAbsolute, namesIn } from './path-text.js';

/** Its paths start from the top of the notebook's files, unless they are said to be as the code writes them. */
export class Listing {
  readonly folders: ReadonlySet<string>;

  constructor(
    readonly files: ReadonlySet<string>,
    /** The working folder. */
    readonly cwd: string,
    /** The files that this run has made or changed. */
    readonly written: ReadonlySet<string> = new Set(),
    emptyFolders: readonly string[] = [],
    /** Where the kernel sees the top. */
    private readonly root = '/cmbuild-step',
  ) {
    const folders = new Set(['.', ...emptyFolders]);
    for (const file of files)
      for (let folder = posix.dirname(file); !folders.has(folder); folder = posix.dirname(folder))
        folders.add(folder);
    this.folders = folders;
  }

  static ofProject({ files, home }: Pick<Project, 'files' | 'home'>): Listing {
    return new Listing(new Set(files.keys()), home);
  }

  /** Undefined if the kernel does not answer, or has left the notebook's files. */
  static async ofKernel({ probe, project }: Failure): Promise<Listing | undefined> {
    // On Kaggle the data is beside the working folder.
    const levels = project.step.settings.layout === 'kaggle' ? 1 : namesIn(project.home).length;
    const answer = await probe.ask('listing', levels);
    if (!isRecord(answer)) return undefined;
    const paths = (list: Value | undefined): string[] =>
      [list ?? []].flat().flatMap((path) => (typeof path === 'string' && isInside(path) ? path : []));
    const root = String(answer.root);
    const cwd = posix.relative(root, String(answer.cwd)) || '.';
    if (!isInside(cwd)) return undefined;
    const [files, written] = [new Set(paths(answer.files)), new Set(paths(answer.written))];
    return new Listing(files, cwd, written, paths(answer.folders), root);
  }

  /** Where a path in the code leads. Undefined if that is outside the notebook's files. */
  resolve(written: string): string | undefined {
    if (isAbsolute(written) && !written.startsWith('/')) return undefined;
    const path = posix.relative(this.root, posix.resolve(this.root, this.cwd, written)) || '.';
    return isInside(path) ? path : undefined;
  }

  has(written: string): boolean {
    const path = this.resolve(written);
    return path !== undefined && (this.files.has(path) || this.folders.has(path));
  }

  /** How the code should write a path. */
  fromCwd(path: string): string {
    return posix.relative(`/${this.cwd}`, `/${path}`) || '.';
  }

  /** A path in the code, without the part that depends on where the kernel runs. */
  shown(written: string): string {
    const path = written.startsWith('/') ? this.resolve(written) : undefined;
    return path === undefined ? written : this.fromCwd(path);
  }
}

export function isInside(path: string): boolean {
  return !path.startsWith('/') && !path.split('/').includes('..');
}
