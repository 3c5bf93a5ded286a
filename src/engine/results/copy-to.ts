// `copy_to`: outputs put where LaTeX or git wants them, only when they differ and never over an edit.

import { renameSync, utimesSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { messageOf, PipelineError } from '../../errors.js';
import { normalisePath } from '../../pipeline/glob.js';
import type { Target } from '../../pipeline/model.js';
import { destinationsOf, expansionsOf, isWithin } from '../../pipeline/targets/copy-overlap.js';
import { limitConcurrency } from '../../runtime/concurrency.js';
import { copyChecked, copyFromStore, maskOfFile } from '../../store/blobs.js';
import { digestFile } from '../../store/digest.js';
import { makeFolder, removeFile } from '../../store/disk/files.js';
import { Journal } from '../../store/disk/journal.js';
import { statIfAny } from '../../store/disk/signature.js';
import { absolute, sourcePath } from '../../store/project.js';
import type { Build } from '../build-state.js';
import type { TargetSteps } from '../plan/expand.js';
import type { Copy, CopyLookup } from '../sources/source-view.js';
import { idOf, type Outcome, parseId, type Step, UNLISTED } from '../step.js';
import type { LockedResults } from '../stored/locked-results.js';
import { lostFileError, outputPath } from '../stored/upstream-files.js';
import { copiesOf } from './copy-paths.js';

/** What is at a path once a target's copies are made. */
type PlannedEntry = Copy | 'folder' | 'absent';

/** In a dry run and in `verify`, it works out where each copy would be, and writes nothing. */
export class Copies implements CopyLookup {
  /** False if one has been edited since this build looked at it. */
  areUnedited = true;
  /** An error in `copy_to` that only a result could reveal. */
  refusal: PipelineError | undefined;
  /** By folder, then by name, then by the name of the target that copies. */
  private readonly made = new Map<string, Map<string, Map<string, PlannedEntry>>>();
  private readonly placed = new Map<string, Copy>();
  /** The paths that this build wrote or removed. */
  readonly changed = new Set<string>();
  private readonly oneAtATime = limitConcurrency(1);
  private opened: { journal: Journal; byStep: Map<string, string[]> } | undefined;

  constructor(
    private readonly build: Build,
    private readonly locked: LockedResults,
  ) {}

  at(path: string, writers: readonly string[]): PlannedEntry | undefined {
    const versions = this.made.get(folderOf(path))?.get(basename(path));
    const found = writers.flatMap((writer) => versions?.get(writer) ?? []);
    return found.find((each) => each !== 'absent') ?? found[0];
  }

  namesIn(folder: string, writers: readonly string[]): string[] {
    const entries = [...(this.made.get(folder) ?? [])];
    return entries
      .filter(([, versions]) => writers.some((writer) => versions.has(writer)))
      .map(([name]) => name);
  }

  /** Whether cmbuild put a file there, or the lock says that it is a result of the target. */
  wasCopied(path: string, target: string): boolean {
    if (this.recordedDigest(path) !== undefined) return true;
    const { sources, lockFile } = this.build;
    if (!lockFile.read() || sources.look(path).kind !== 'file') return false;
    const [size, digest] = [sources.sizeOf(path), sources.digest(path)];
    return Object.entries(lockFile.read()?.steps ?? {}).some(
      ([id, { files }]) =>
        parseId(id).target === target &&
        Object.values(files).some((file) => file.size === size && file.sha256 === (digest ?? file.sha256)),
    );
  }

  /** Gives the step's outcome, which is a failure if its copies could not all be made. */
  async place(step: Step, outcome: Outcome): Promise<Outcome> {
    const { files, status } = outcome;
    if ((!files && status !== 'omitted') || step.item === UNLISTED) return outcome;
    try {
      const copies = files ? this.claim(copiesOf(step, files, this.build.project)) : [];
      const blocked = await this.oneAtATime.run(async () => {
        await this.removeOldCopies(step.target, this.earlierCopies(step), copies);
        const paths: string[] = [];
        // One time for all, so that an index is never older than its data.
        const now = new Date();
        for (const copy of copies) if (!(await this.put(copy, now))) paths.push(copy.to);
        return paths;
      });
      if (blocked.length === 0) return outcome;
      const reason = `its result was not copied to ${blocked.join(', ')}, which holds something that cmbuild did not put there\nMove or remove that, and build again. The step will not run again.`;
      return { ...outcome, files, status: 'failed', reason };
    } catch (error) {
      if (error instanceof PipelineError) this.refusal ??= error;
      return { ...outcome, files, status: 'failed', reason: messageOf(error) };
    }
  }

  /** Takes away the copies of items that the target no longer has. `table` must hold all of its steps. */
  async prune(target: Target, table: TargetSteps): Promise<void> {
    for (const [id, paths] of target.copies.length > 0 ? this.records().byStep : []) {
      const { target: name, item } = parseId(id);
      if (name === target.name && !table.find(item))
        await this.oneAtATime.run(() => this.removeOldCopies(target, this.copiesStillOwnedBy(id, paths), []));
    }
  }

  /** Records the copies as sources, so that the next build notices if one is edited or removed. */
  async observe(): Promise<void> {
    const { sources, signal } = this.build;
    for (const [to, { file }] of this.placed) {
      const isThere = sources.look(to).kind === 'file';
      if (isThere && sources.digest(to) === undefined) await sources.hash(to, signal);
      if (sources.look(to).digest !== file.digest) this.areUnedited = false;
    }
  }

  close(): void {
    this.opened?.journal.close();
  }

  private claim(copies: readonly Copy[]): readonly Copy[] {
    for (const copy of copies) {
      const other = this.placed.get(copy.to);
      if (other && other.file.digest !== copy.file.digest) {
        const message = `${[other, copy]
          .map(({ step }) => idOf(step))
          .sort()
          .join(' and ')} would both be copied to ${copy.to}`;
        throw new PipelineError([{ message, fix: 'Put ${{ each.NAME }} in the path.', place: copy.where() }]);
      }
      this.placed.set(copy.to, copy);
      this.note(copy.to, copy.step.target, copy);
    }
    return copies;
  }

  private note(path: string, target: Target, what: PlannedEntry): void {
    const folder = folderOf(path);
    const names = this.made.get(folder) ?? new Map<string, Map<string, PlannedEntry>>();
    names.set(basename(path), (names.get(basename(path)) ?? new Map()).set(target.name, what));
    this.made.set(folder, names);
    if (what !== 'absent' && folder !== '' && folder !== '/') this.note(folder, target, 'folder');
  }

  /** False if something of the user's is in the way. */
  private async put({ step, file, to }: Copy, time: Date): Promise<boolean> {
    const { project, store, writesOutputs, verifying } = this.build;
    if (verifying) return true;
    const path = absolute(project, to);
    const onDisk = await this.digestOnDisk(to);
    if (onDisk !== file.digest) {
      if (onDisk !== undefined && onDisk !== this.recordedDigest(to) && !this.isResult(onDisk)) return false;
      if (!writesOutputs) return true;
      const temporary = `${dirname(path)}/.cmbuild-draft`;
      makeFolder(dirname(path));
      const output = outputPath(this.build, step, file.path);
      const mask = maskOfFile(output);
      if (
        !(await copyFromStore(store, file, temporary)) &&
        !(await copyChecked(output, temporary, file, undefined, mask))
      )
        throw lostFileError(step, file.path);
      utimesSync(temporary, time, time);
      renameSync(temporary, path);
      this.changed.add(to);
    }
    if (writesOutputs) this.record(to, `${file.digest} ${idOf(step)}`);
    return true;
  }

  /** Removes what is no longer a result, if it is unchanged and `copy_to` still covers its path. */
  private async removeOldCopies(
    target: Target,
    earlier: ReadonlyMap<string, string>,
    current: readonly Copy[],
  ): Promise<void> {
    const { project, writesOutputs } = this.build;
    const kept = new Set(current.map(({ to }) => to));
    const places = target.copies.flatMap(({ from, to }) =>
      destinationsOf(
        expansionsOf(from, new Map(), false).join(''),
        expansionsOf(to, new Map(), false).join(''),
      ),
    );
    for (const [to, digest] of earlier) {
      if (kept.has(to) || this.placed.has(to)) continue;
      const covered = places.some((place) => isWithin(to, sourcePath(project, normalisePath(place))));
      const onDisk = covered ? await this.digestOnDisk(to) : undefined;
      if (onDisk === digest) this.note(to, target, 'absent');
      if (!writesOutputs) continue;
      if (onDisk === digest) removeFile(absolute(project, to));
      if (onDisk === digest) this.changed.add(to);
      if (onDisk !== undefined)
        this.build.notify(
          `${to} is no longer a result, ${onDisk === digest ? 'so it was removed' : 'but was edited, so it stays'}`,
        );
      this.record(to, '');
    }
  }

  /** The step's copies from earlier builds, each with its digest. In a fresh clone, they are taken from the lock. */
  private earlierCopies(step: Step): Map<string, string> {
    const id = idOf(step);
    const recorded = this.records().byStep.get(id);
    if (recorded) return this.copiesStillOwnedBy(id, recorded);
    const files = this.locked.filesOf(id);
    const copies = files ? copiesOf(step, files, this.build.project, false) : [];
    return new Map(
      copies.filter(({ to }) => !this.recordedDigest(to)).map(({ to, file }) => [to, file.digest]),
    );
  }

  private copiesStillOwnedBy(id: string, paths: readonly string[]): Map<string, string> {
    const own = paths.filter((path) => this.records().journal.get(JSON.stringify(path))?.slice(65) === id);
    return new Map(own.map((path) => [path, this.recordedDigest(path) ?? '']));
  }

  private async digestOnDisk(to: string): Promise<string | undefined> {
    const path = absolute(this.build.project, to);
    const stats = statIfAny(path);
    return (
      stats && (stats.isFile() ? (await digestFile(path, undefined, this.build.signal)).digest : 'not a file')
    );
  }

  /** Whether the store or cmbuild.lock has an output with this digest. */
  private isResult(digest: string): boolean {
    const { store, lockFile } = this.build;
    const locked = Object.values(lockFile.read()?.steps ?? {}).flatMap(({ files }) => Object.values(files));
    return (
      statIfAny(store.pathOf('blobs', digest)) !== undefined || locked.some((file) => file.sha256 === digest)
    );
  }

  private recordedDigest(path: string): string | undefined {
    return this.records().journal.get(JSON.stringify(path))?.slice(0, 64);
  }

  private record(path: string, value: string): void {
    const { journal } = this.records();
    if ((journal.get(JSON.stringify(path)) ?? '') !== value) journal.set(JSON.stringify(path), value);
  }

  /** For each copy, its digest and the step that it is of. */
  private records(): NonNullable<Copies['opened']> {
    if (this.opened) return this.opened;
    const journal = new Journal(`${this.build.project.index}/copies.log`);
    const byStep = new Map<string, string[]>();
    for (const key of journal.keys()) {
      const id = journal.get(key)?.slice(65);
      if (id) byStep.set(id, [...(byStep.get(id) ?? []), JSON.parse(key)]);
    }
    this.opened = { journal, byStep };
    return this.opened;
  }
}

function folderOf(path: string): string {
  return path.includes('/') ? dirname(path) : '';
}
