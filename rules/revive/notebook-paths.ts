// Finds the notebooks and scripts that the arguments of `cmbuild revive` name, and gives each an item name.

import { createHash } from 'node:crypto';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { CommandCall } from '../../src/index.js';
import { refuseSource } from '../lib/pipelines/template-values.js';

export interface NotebookPath {
  /** As the user wrote it. */
  readonly path: string;
  readonly absolute: string;
  /** Its item name, which is also its folder under `outputs/revive/`. */
  readonly id: string;
}

const SKIPPED = /^(\.|node_modules$|__pycache__$|site-packages$)/;

/** The folders that cmbuild writes to. */
export function buildFolders({ pipelineFile, flags, directory }: CommandCall): string[] {
  const store = typeof flags['cache-dir'] === 'string' ? [resolve(directory, flags['cache-dir'])] : [];
  return [...['outputs', 'cache'].map((name) => join(dirname(pipelineFile), name)), ...store];
}

/** Refuses a path that is neither a file nor a folder. */
export function requirePath(call: CommandCall, word: string): 'file' | 'folder' {
  const kind = call.host.stat(resolve(call.directory, word))?.kind;
  if (!kind) refuseSource(`there is no ${word}`, 'Give the path of a notebook, a script or a folder.');
  if (kind === 'special') refuseSource(`${word} is not a regular file`, 'Save it as one.');
  return kind === 'folder' ? kind : 'file';
}

export function notebookAt(call: CommandCall, path: string): NotebookPath {
  const absolute = resolve(call.directory, path);
  return { path, absolute, id: itemName(call, absolute) };
}

/** For a command that takes one file. */
export function onlyNotebook(call: CommandCall): NotebookPath {
  const [word = ''] = call.words;
  if (requirePath(call, word) === 'folder')
    refuseSource(`${word} is a folder`, 'Name one notebook or script.');
  return notebookAt(call, word);
}

export function notebooksUnder(call: CommandCall, folder: string): string[] {
  const excluded = buildFolders(call);
  const absolute = resolve(call.directory, folder);
  // Links to folders are not followed.
  const subfolders = new Set(call.host.list(absolute, 'folder'));
  return call.host.list(absolute).flatMap((name) => {
    const path = join(folder, name);
    if (SKIPPED.test(name) || excluded.includes(resolve(call.directory, path))) return [];
    return subfolders.has(name) ? notebooksUnder(call, path) : name.endsWith('.ipynb') ? path : [];
  });
}

/**
 * The file's path in the project, without `.ipynb`. Where that is not a valid item name, or another file
 * could get the same one, a hash of the absolute path is added. It never depends on what else is revived.
 */
function itemName(call: CommandCall, absolute: string): string {
  const inProject = relative(dirname(call.pipelineFile), absolute);
  const isOutside = inProject.startsWith('../');
  const name = (isOutside ? basename(absolute) : inProject).replace(/\.ipynb$/, '');
  const cleaned = name
    .replace(/\p{Cc}|\$\{\{/gu, '_')
    .replace(/[^/]{51,}/gu, (part) => [...part].slice(0, 45).join(''));
  const isUsable =
    !isOutside &&
    cleaned === name &&
    !call.host.stat(absolute.replace(/\.ipynb$/, '')) === absolute.endsWith('.ipynb') &&
    /(^|\/)[^/.][^/]*$/.test(name);
  return isUsable ? name : `${cleaned}-${createHash('sha256').update(absolute).digest('hex').slice(0, 6)}`;
}
