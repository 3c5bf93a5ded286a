// Many steps may read one large file. Where the file system can share blocks between files, each step's copy costs
// nothing. Elsewhere, a copy that a step has left untouched is handed on to the next.

import { lstatSync, realpathSync, renameSync, statfsSync, utimesSync } from 'node:fs';
import { cloneFile, type FileEntry, modeOf } from '../../../store/digest.js';
import { removeFile } from '../../../store/disk/files.js';
import { signatureOf, statIfAny } from '../../../store/disk/signature.js';
import { absolute } from '../../../store/project.js';
import type { Build } from '../../build-state.js';
import type { StepInputFile } from '../../keys/inputs.js';
import { copyInput, STAGED_INPUT_TIME } from './copy-inputs.js';

const LEAST_BYTES = 8 * 1024 * 1024;
const MOST_SPARES = 16;
/** A copy is kept only while the disk has room for this many more. */
const ROOM = 10;

interface Copy {
  readonly path: string;
  readonly entry: FileEntry;
  readonly signature: number;
}

export function isLarge({ entry }: StepInputFile): boolean {
  return (entry?.size ?? 0) >= LEAST_BYTES;
}

export class LargeInputs {
  /** The copies that running steps have, by the step's folder. */
  private readonly given = new Map<string, Copy[]>();
  /** The oldest first. */
  private readonly spares: Copy[] = [];
  /** How many steps have been given each digest. */
  private readonly uses = new Map<string, number>();
  /** The signature of each blob at a time when it was found to hold its digest. */
  private readonly checkedBlobs = new Map<string, number>();

  constructor(private readonly build: Build) {}

  async stage(file: StepInputFile, path: string, folder: string): Promise<void> {
    const { entry, origin } = file;
    if (!entry) return;
    this.uses.set(entry.digest, (this.uses.get(entry.digest) ?? 0) + 1);
    if (typeof origin === 'string') this.build.sources.givenToSteps.add(origin);
    const isCloned = await this.clone(origin, entry, path);
    if (!isCloned && !(folder.startsWith(`${this.build.locks.scratch}/`) && this.takeSpare(entry, path))) {
      const blob = signatureOf(statIfAny(this.build.store.pathOf('blobs', entry.digest)));
      const from = await copyInput(this.build, file, path);
      if (from === 'store') this.checkedBlobs.set(entry.digest, blob);
    }
    utimesSync(path, STAGED_INPUT_TIME, STAGED_INPUT_TIME);
    const copy = { path: realpathSync(path), entry, signature: signatureOf(lstatSync(path)) };
    if (!isCloned) this.given.set(folder, [...(this.given.get(folder) ?? []), copy]);
  }

  /** Call it when a step is over, before its folder is removed. */
  takeBack(folder: string): void {
    const copies = this.given.get(folder) ?? [];
    this.given.delete(folder);
    for (const copy of copies) {
      const { entry } = copy;
      // A file that only one step has read is most likely that step's alone.
      if (this.uses.get(entry.digest) === 1 || !isUntouched(copy) || realpathSync(copy.path) !== copy.path)
        continue;
      const { bavail, bsize } = statfsSync(folder);
      if (bavail * bsize < ROOM * entry.size) continue;
      const path = this.build.locks.temporaryPath();
      renameSync(copy.path, path);
      this.spares.push({ path, entry, signature: signatureOf(lstatSync(path)) });
    }
    const { length } = this.spares;
    for (const { path } of this.spares.splice(0, length - MOST_SPARES)) removeFile(path);
  }

  private takeSpare({ digest, executable }: FileEntry, to: string): boolean {
    const at = this.spares.findIndex(
      ({ entry }) => entry.digest === digest && entry.executable === executable,
    );
    const [spare] = at < 0 ? [] : this.spares.splice(at, 1);
    if (!spare || !isUntouched(spare)) return false;
    renameSync(spare.path, to);
    return true;
  }

  /** Shares the blocks of a file that is known to hold the entry, without reading it. */
  private async clone(origin: StepInputFile['origin'], entry: FileEntry, to: string): Promise<boolean> {
    const { project, sources, store } = this.build;
    const isSource = typeof origin === 'string';
    const from = isSource ? absolute(project, origin) : store.pathOf('blobs', entry.digest);
    const known = isSource ? sources.look(origin).signature : this.checkedBlobs.get(entry.digest);
    const isAsKnown = (): boolean => signatureOf(statIfAny(from)) === known;
    if (!isAsKnown() || !(await cloneFile(from, { to, mode: modeOf(entry) }))) return false;
    if (isAsKnown()) return true;
    removeFile(to);
    return false;
  }
}

/** A write, a change of mode and a new link each change the signature. */
function isUntouched({ path, signature }: Copy): boolean {
  return signatureOf(statIfAny(path, lstatSync)) === signature;
}
