// Finds the project that a notebook belongs to, and lists the files of it that a notebook may be given.

import { homedir, tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import type { CommandCall, Host } from '../../../src/index.js';
import { declaresPackages } from '../../python/index.js';
import { buildFolders } from '../notebook-paths.js';

/** How far `../` may lead, outside a git repository. */
const LEVELS_UP = 2;
/** Listing stops at this many files. The shallowest come first. */
const MOST_FILES = 200_000;
const INSTALLED_CODE = ['node_modules', '__pycache__', 'site-packages', 'dist-packages'];
/** What marks an environment, a store, or the outputs of an earlier `revive` from another folder. */
const GENERATED = [['pyvenv.cfg'], ['conda-meta'], ['store.json', 'blobs'], ['revive.metadata']];

/** It remembers what it has read, so make a new one for each build. All paths are absolute. */
export class Projects {
  private readonly listings = new Map<string, string[]>();
  private readonly archives = new Map<string, Promise<string[]>>();

  constructor(
    readonly host: Host,
    /** Folders that are never visible. */
    readonly excluded: readonly string[],
    /** The folders that the user gave to `revive`. */
    private readonly given: readonly string[] = [],
  ) {}

  static of(call: CommandCall): Projects {
    const paths = call.words.map((word) => resolve(call.directory, word));
    const folders = paths.filter((path) => call.host.stat(path)?.kind === 'folder');
    return new Projects(call.host, buildFolders(call), folders);
  }

  /**
   * The notebook's git work tree. Without one, the folder that the user gave, or else a folder just above
   * that lists the packages to install, or else its own folder.
   */
  rootOf(notebook: string): string {
    const above = foldersUpFrom(dirname(notebook));
    return (
      this.workTreeIn(above) ??
      above.findLast((folder) => this.given.includes(folder)) ??
      above.slice(0, LEVELS_UP + 1).find((folder) => this.namesIn(folder).some(declaresPackages)) ??
      dirname(notebook)
    );
  }

  /** The highest folder that a path with `../` may reach. */
  highestFolderOf(notebook: string): string {
    const above = foldersUpFrom(dirname(notebook));
    const levels = Math.max(LEVELS_UP, above.indexOf(this.rootOf(notebook)));
    return this.workTreeIn(above) ?? above.slice(0, levels + 1).at(-1) ?? dirname(notebook);
  }

  /** Whether the path exists, and is neither hidden, excluded nor outside `highest`, even through a link. */
  isAllowed(path: string, highest: string): boolean {
    const { host } = this;
    const real = host.stat(path) ? relative(host.realPath(highest), host.realPath(path)) : '..';
    return (
      !real.split('/').some((part) => part.startsWith('.')) &&
      !this.excluded.some((folder) => isWithin(path, folder))
    );
  }

  /** Its regular files at any depth, without following links. Of a general folder, only those at its top. */
  filesUnder(top: string): readonly string[] {
    const known = this.listings.get(top);
    if (known) return known;
    const files: string[] = [];
    const folders = [top];
    for (const folder of folders) {
      const [names, subfolders] = [this.namesIn(folder, 'file'), this.namesIn(folder, 'folder')];
      const holds = (name: string): boolean => names.includes(name) || subfolders.includes(name);
      if (folder !== top && GENERATED.some((marks) => marks.every(holds))) continue;
      for (const name of names) files.push(join(folder, name));
      if (files.length > MOST_FILES || isGeneralFolder(top)) break;
      for (const name of subfolders)
        if (!INSTALLED_CODE.includes(name) && !this.excluded.includes(join(folder, name)))
          folders.push(join(folder, name));
    }
    this.listings.set(top, files);
    return files;
  }

  /** Without hidden names. A folder that cannot be read has none. */
  namesIn(folder: string, kind?: 'file' | 'folder'): string[] {
    try {
      return this.host.list(folder, kind).filter((name) => !name.startsWith('.') && !name.includes('\uFFFD'));
    } catch {
      return [];
    }
  }

  /** A file that cannot be read is empty. */
  read(path: string): Buffer {
    try {
      return this.host.read(path);
    } catch {
      return Buffer.alloc(0);
    }
  }

  sizeOf(path: string): number {
    return this.host.stat(path)?.size ?? 0;
  }

  async membersOf(archive: string): Promise<string[]> {
    const { archiveMembers } = await import('../../lib/files/archive-members.js');
    const members = this.archives.get(archive) ?? archiveMembers(archive, this.read(archive));
    this.archives.set(archive, members);
    return members;
  }

  private workTreeIn(folders: readonly string[]): string | undefined {
    return folders.find((folder) => this.host.stat(join(folder, '.git')));
  }
}

/** Whether it holds much more than one project, as the home folder or Downloads does. */
export function isGeneralFolder(folder: string): boolean {
  const usual = ['Downloads', 'Desktop', 'Documents'].map((name) => join(homedir(), name));
  return isWithin(homedir(), folder) || [tmpdir(), ...usual].includes(folder);
}

/** The folder and those above it, nearest first, up to the first general one, which is left out. */
export function foldersUpFrom(start: string): string[] {
  const folders: string[] = [];
  for (let folder = start; !isGeneralFolder(folder); folder = dirname(folder)) folders.push(folder);
  return folders;
}

/** Whether the path is that folder, or is below it. */
export function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(`${folder.replace(/\/$/, '')}/`);
}
