// The folders that `out` names, which are there when a command starts unless it makes them itself.

import { rmdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { splitGlob } from '../../../pipeline/glob.js';
import { makeFolder } from '../../../store/disk/files.js';
import { statIfAny } from '../../../store/disk/signature.js';
import { escapeRegExp } from '../../../text/escape-regexp.js';
import type { Build } from '../../build-state.js';
import { filesOf, type PreparedStep } from '../../keys/prepared-step.js';

/** These fail, or put their source inside the folder, if it exists. */
const MAKES_FOLDERS = /(?:^|[\s;&|(])(mkdir|cp|mv|ln|clone|scp)[ \t]([^;&|\n]*)/g;
const EXISTS = /File exists|FileExistsError|already exists|EEXIST/;

export class OutputFolders {
  private made: string[] = [];
  private isOff = false;

  constructor(
    private readonly prepared: PreparedStep,
    private readonly build: Build,
  ) {}

  make(folder: string): void {
    const wanted = this.isOff ? [] : foldersIn(this.prepared);
    const own = wanted.length > 0 ? this.madeByCommand() : [];
    const levels = wanted.flatMap((path) => {
      const all = path.split('/').map((_part, at, parts) => parts.slice(0, at + 1).join('/'));
      const first = all.findIndex((each) => own.includes(each));
      return first < 0 ? all : all.slice(0, first);
    });
    this.made = [...new Set(levels)].filter((path) => !statIfAny(`${folder}/${path}`));
    for (const path of this.made) makeFolder(`${folder}/${path}`);
  }

  /** Removes those that the command did not use, except any that is a required output itself. */
  removeUnused(folder: string): void {
    const required = this.prepared.out.flatMap(({ pattern, optional }) => (optional ? [] : pattern));
    for (const path of this.made.toReversed().filter((each) => !required.includes(each)))
      try {
        rmdirSync(`${folder}/${path}`);
      } catch {
        // It holds something, or the command has removed it.
      }
  }

  /** The folder that a program has just failed to make, as it was there. The next attempt then gets none. */
  blamedIn(log: () => string): string | undefined {
    const lines =
      this.made.length === 0
        ? []
        : log()
            .split('\n')
            .filter((line) => EXISTS.test(line));
    const blamed = this.made.find((path) => {
      const name = new RegExp(
        `(?<![\\w.-])${escapeRegExp(path.slice(path.lastIndexOf('/') + 1))}(?![\\w.-])`,
      );
      return lines.some((line) => name.test(line));
    });
    this.isOff ||= blamed !== undefined;
    return blamed;
  }

  private madeByCommand(): string[] {
    const { work } = this.prepared;
    if (typeof work !== 'string') return [];
    const scripts = filesOf(this.prepared).flatMap(({ path, origin, entry }) =>
      /\.(ba)?sh$/.test(path) && typeof origin === 'string' && entry
        ? (this.build.sources.readAsHashed(origin, entry.digest)?.toString() ?? [])
        : [],
    );
    return [...[work, ...scripts].join('\n').matchAll(MAKES_FOLDERS)].flatMap(([, program, rest = '']) => {
      const words = rest.replace(/['"]/g, '').trim().split(/\s+/);
      const paths = words.map((word) => word.replace(/^\.\//, ''));
      if (program === 'mkdir')
        return words.some((word) => /^-\w*p/.test(word)) ? [] : paths.map((path) => path.replace(/\/$/, ''));
      return paths.slice(-1);
    });
  }
}

function foldersIn({ out }: PreparedStep): string[] {
  return out.flatMap(({ pattern, isFolder }) => {
    if (!isFolder && !pattern.includes('/')) return [];
    const { fixed, rest } = splitGlob(pattern, () => false);
    const folder = isFolder || rest !== undefined ? fixed : dirname(fixed);
    return folder === '' || folder === '.' ? [] : folder;
  });
}
