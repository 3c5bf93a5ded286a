// The files outside its folder that a step's programs report having opened.

import { homedir } from 'node:os';
import type { Language, OpenedFile } from '../../../api/language.js';
import { readIfAny, removeFile } from '../../../store/disk/files.js';

const SYSTEM = /^\/(dev|proc|sys|run|etc|usr|bin|sbin|lib\w*|var\/(run|cache|lib)|nix|snap)(\/|$)/;

/** Where they are reported, for a step's folder. */
export function openedFilesLog(folder: string): string {
  return `${folder}.opened`;
}

/** Reads the report, and removes it. */
export function takeOpenedFiles(folder: string): OpenedFile[] {
  const lines = readIfAny(openedFilesLog(folder))?.toString().split('\n') ?? [];
  removeFile(openedFilesLog(folder));
  return lines.flatMap((line) => {
    try {
      const { path, written, time } = JSON.parse(line);
      return { path: String(path), written: written === true, time: Number(time) };
    } catch {
      // A program that was killed can leave half a line.
      return [];
    }
  });
}

/** False for the system's files, installed packages, and what programs keep hidden in the home folder, such as logins. */
export function isUsersFile(path: string, languages: readonly Language[]): boolean {
  return (
    !SYSTEM.test(path) &&
    !path.startsWith(`${homedir()}/.`) &&
    !languages.some((each) => each.isInstalled(path))
  );
}
