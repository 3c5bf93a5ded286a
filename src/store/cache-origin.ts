// Telling a `cache/` that cmbuild began here from one that came with the folder, as in a clone or an archive.

import { randomUUID } from 'node:crypto';
import { existsSync, lstatSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { digestOf } from './digest.js';
import { readIfAny, removeFile, writeAtomically } from './disk/files.js';
import { signatureOf, statIfAny } from './disk/signature.js';
import { locateProject, type Project, type ProjectOptions, placesIn, realPathOf } from './project.js';
import { OutputIndex } from './working-copy/output-index.js';

const MOST_TRIES = 200;
const MARK = '.made-here';
/** Present while only `revive` or scoring has run in the folder, and its own pipeline has never been built. */
const ONLY_STUDIED = '.only-studied';
/** The entries of `cache/` that a build would trust. */
const RECORDS = [
  'answers',
  'calls',
  'environments',
  'index',
  'jobs',
  'kept',
  'results',
  'store.json',
  'work',
];

export interface TrustOptions extends ProjectOptions {
  /** The folder is the user's own, and can be trusted. Naming its pipeline file says the same. */
  readonly trustFolder?: boolean | undefined;
}

export function isTrusted({ trustFolder, file }: TrustOptions): boolean {
  return !!trustFolder || file !== undefined;
}

/** The project for `revive` or scoring, which may have been started in a stranger's folder. */
export function locateUntrusted(options: TrustOptions): Project {
  const project = locateProject(options);
  if (isTrusted(options)) return { ...project, isTrustedByUser: true };
  const cache = dirname(project.index);
  if (isMadeHere(project)) return { ...project, isUntrusted: true };
  const apart = placesIn(separateCacheIn(cache));
  return {
    ...project,
    ...apart,
    ...(options.cacheDir !== undefined && { store: project.store }),
    isUntrusted: true,
  };
}

/** The project for the pages. Planning a pipeline runs its rules, so a folder where only `revive` has run stays untrusted. */
export function locateForPages(options: TrustOptions): Project {
  const project = locateUntrusted(options);
  const isStudied = project.isUntrusted && existsSync(`${dirname(project.index)}/${ONLY_STUDIED}`);
  return isStudied ? project : locateProject(options);
}

/** Whether the user has built the folder's own pipeline here. Give it the project from `locateUntrusted`. */
export function hasBuiltOwnPipeline({ root, index }: Project): boolean {
  const cache = dirname(index);
  return cache === `${root}/cache` && existsSync(index) && !existsSync(`${cache}/${ONLY_STUDIED}`);
}

/** Called as a build starts, before it has made the index. */
export function noteKindOfBuild({ index, isUntrusted }: Project): void {
  const cache = dirname(index);
  if (!isUntrusted) for (const each of [cache, separateCacheIn(cache)]) removeFile(`${each}/${ONLY_STUDIED}`);
  else if (!existsSync(index)) writeMark(`${cache}/${ONLY_STUDIED}`, '');
}

/** Called before a build writes anything there. The folder exists. */
export function markIfMadeHere(project: Project): void {
  const cache = dirname(project.index);
  if (!isMarked(cache) && (project.isTrustedByUser || isMadeHere(project)))
    writeMark(`${cache}/${MARK}`, identityOf(cache));
}

/** By a rename, which follows no link that came with the folder. */
function writeMark(path: string, text: string): void {
  writeAtomically(path, text, `${path}-${randomUUID()}`);
}

function separateCacheIn(cache: string): string {
  return `${cache}/.own-${identityOf(cache).slice(0, 16)}`;
}

function isMadeHere(project: Project): boolean {
  const cache = dirname(project.index);
  return !holdsRecords(cache) || isMarked(cache) || indexMatchesAnOutput(project);
}

/** A store of the first release has no mark. Its index has the inode and change time of outputs, which no copy keeps. */
function indexMatchesAnOutput(project: Project): boolean {
  const rows = new OutputIndex(project);
  const outputs = `${realPathOf(project.root)}/outputs`;
  let tries = 0;
  try {
    for (const target of rows.targets())
      for (const item of rows.items(target))
        for (const { path, signature } of rows.get(target, item)?.files ?? []) {
          if (++tries > MOST_TRIES) return false;
          const full = join(outputs, target, item, path);
          const stats =
            full.startsWith(`${outputs}/`) && realPathOf(full) === full ? statIfAny(full) : undefined;
          if (stats?.isFile() && signatureOf(stats) === signature) return true;
        }
  } catch {
    // An index that cmbuild did not write.
  }
  return false;
}

function holdsRecords(cache: string): boolean {
  return RECORDS.some((name) => existsSync(`${cache}/${name}`));
}

function isMarked(cache: string): boolean {
  const path = `${cache}/${MARK}`;
  return !!statIfAny(path, lstatSync)?.isFile() && readIfAny(path)?.toString() === identityOf(cache);
}

/** Differs for a copy of the folder, in a way that the original's author cannot predict. A move keeps it. */
function identityOf(folder: string): string {
  const { ino, birthtimeNs } = statSync(folder, { bigint: true });
  return digestOf(`${ino} ${birthtimeNs}`);
}
