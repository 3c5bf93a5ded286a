// Projects that share a store each leave a list of their current results in it, so that no other's gc removes them.

import { dirname } from 'node:path';
import { LockFile } from '../../lock/lock-file.js';
import { namesIn, removeFile } from '../../store/disk/files.js';
import { statIfAny } from '../../store/disk/signature.js';
import { onThisMachine, thisWorkingCopy } from '../../store/machine.js';
import { locateProject, type Project } from '../../store/project.js';
import { contentOf, displacedName } from '../../store/results.js';
import { readRecordFile, type Store, writeRecordFile } from '../../store/store.js';
import { OutputIndex } from '../../store/working-copy/output-index.js';
import { Sources } from '../../store/working-copy/sources.js';
import type { Build } from '../build-state.js';
import { filesIn } from './locked-results.js';

interface Listed {
  readonly machine: string;
  readonly root: string;
  readonly keys: readonly string[];
}

/** The keys of the results in a project's outputs/ and in its lock. */
export function keysInUse(project: Project): string[] {
  const rows = new OutputIndex(project);
  const placed = rows
    .targets()
    .flatMap((target) => [...rows.items(target)].flatMap((item) => rows.get(target, item)?.key ?? []));
  const locked = Object.values(new LockFile(new Sources(project)).read()?.steps ?? {});
  return [
    ...placed,
    ...locked.flatMap((step) => [step.key, displacedName(step.key, contentOf(filesIn(step)))]),
  ];
}

export function listKeysInUse({ project, store }: Build): void {
  if (project.store === dirname(project.index) || !store.writable) return;
  const name = thisWorkingCopy(project);
  const listed: Listed = { machine: onThisMachine(), root: project.root, keys: keysInUse(project) };
  writeRecordFile(`${store.folder}/projects/${name}.json`, name, listed, store.locks.temporaryPath());
}

/** With `removeDeleted`, the lists of projects that have been deleted from this machine go too. */
export function keysOfOthers(project: Project, { folder }: Store, removeDeleted: boolean): string[] {
  // The store may be the cache/ of a project, which lists nothing.
  const owner = locateProject({ directory: dirname(folder) });
  const keys = owner.store === folder && owner.root !== project.root ? [keysInUse(owner)] : [];
  for (const file of namesIn(`${folder}/projects`)) {
    const [name, path] = [file.replace(/\.json$/, ''), `${folder}/projects/${file}`];
    // The checksum shows that this is what `listKeysInUse` wrote.
    const listed = readRecordFile(path, name) as Listed | undefined;
    // A folder whose parent is gone too may only be unmounted.
    const isDeleted =
      listed?.machine === onThisMachine() && !statIfAny(listed.root) && statIfAny(dirname(listed.root));
    if (isDeleted && removeDeleted) removeFile(path);
    if (listed && !isDeleted && name !== thisWorkingCopy(project)) keys.push([...listed.keys]);
  }
  return keys.flat();
}
