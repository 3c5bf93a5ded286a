// Copying thousands of gathered files, and removing them again, takes longer than most gathers run. So the folder of
// a large gather is kept for that step's next run, which replaces only the files that differ.

import { lstatSync, mkdirSync, renameSync, rmdirSync, utimesSync } from 'node:fs';
import { dirname } from 'node:path';
import { foldersAbove } from '../../../pipeline/glob.js';
import { digestOf } from '../../../store/digest.js';
import { discardTree, inFolder, namesIn, removeFile, removeTree } from '../../../store/disk/files.js';
import { signatureOf, statIfAny } from '../../../store/disk/signature.js';
import type { Project } from '../../../store/project.js';
import { readRecordFile, writeRecordFile } from '../../../store/store.js';
import type { Build } from '../../build-state.js';
import type { StepInput, StepInputFile } from '../../keys/inputs.js';
import type { PreparedStep } from '../../keys/prepared-step.js';
import { idOf } from '../../step.js';
import { STAGED_INPUT_TIME, stageFiles } from './copy-inputs.js';

const WORTH_KEEPING = { leastFiles: 200, mostBytes: 256 * 1024 * 1024 };
const MOST_KEPT = 8;

/** Of each file: its path in the step's folder, its content and its signature. */
interface Listing {
  readonly paths: string[];
  readonly contents: string[];
  readonly signatures: number[];
}

export function keptGathersFolder({ index }: Project): string {
  return `${index}/gathered`;
}

export class KeptGather {
  private readonly name: string;
  private readonly home: string;
  private readonly top: string;
  private listing: Listing | undefined;

  /** The gathers of a step that are worth keeping. A step that has credentials might write one among its inputs. */
  static of({ step, inputs }: PreparedStep, folder: string, build: Build): KeptGather[] {
    const { gathers, secrets, passEnv } = step.target;
    // An input with `at` may lie among the gathered files.
    if (step.target.inputs.some(({ at }) => at)) return [];
    return (build.writesOutputs && secrets.length + passEnv.length === 0 ? gathers : []).flatMap(
      ({ name }) => {
        const given = inputs[name];
        return given && isWorthKeeping(given) ? new KeptGather(build, given, folder, name, idOf(step)) : [];
      },
    );
  }

  private constructor(
    private readonly build: Build,
    private readonly given: StepInput,
    private readonly folder: string,
    private readonly input: string,
    id: string,
  ) {
    this.name = digestOf(`${input} ${id}`).slice(0, 24);
    this.home = `${keptGathersFolder(build.project)}/${this.name}`;
    this.top = `${folder}/in/${input}`;
  }

  holds(path: string): boolean {
    return path.startsWith(`in/${this.input}/`);
  }

  /** Puts the files in the step's folder. */
  async stage(): Promise<void> {
    const { folder } = this;
    const kept = this.takeKept();
    const positions = new Map(kept?.paths.map((path, at) => [path, at]));
    const listing: Listing = { paths: [], contents: [], signatures: [] };
    const note = (file: StepInputFile, signature: number): void => {
      listing.paths.push(file.path);
      listing.contents.push(contentOf(file));
      listing.signatures.push(signature);
    };
    const missing = this.given.files.filter((file) => {
      const at = positions.get(file.path) ?? -1;
      if (kept?.contents[at] !== contentOf(file)) return true;
      positions.delete(file.path);
      note(file, kept.signatures[at] ?? -1);
      return false;
    });
    const outdated = [...positions.keys()];
    for (const path of outdated) removeFile(`${folder}/${path}`);
    for (const path of foldersOf(outdated).reverse()) removeIfEmpty(`${folder}/${path}`);
    await stageFiles(this.build, missing, folder);
    for (const path of [
      ...foldersOf([...outdated, ...missing.map((file) => file.path)]),
      ...missing.map((file) => file.path),
    ])
      if (statIfAny(`${folder}/${path}`))
        utimesSync(`${folder}/${path}`, STAGED_INPUT_TIME, STAGED_INPUT_TIME);
    for (const file of missing) note(file, signatureOf(lstatSync(`${folder}/${file.path}`)));
    this.listing = listing;
  }

  /** Takes the files out of the folder of the step, which is over. */
  keep(): void {
    const all = keptGathersFolder(this.build.project);
    // Through a link in place of `in`, the path could lead anywhere.
    if (!this.listing || !statIfAny(dirname(this.top), lstatSync)?.isDirectory() || !isAsStaged(this.top))
      return;
    inFolder(this.home, () => mkdirSync(this.home, 0o700));
    renameSync(this.top, `${this.home}/files`);
    writeRecordFile(`${this.home}/listing.json`, this.name, this.listing, `${this.home}/draft`);
    const timeOf = (name: string): number => statIfAny(`${all}/${name}`)?.mtimeMs ?? 0;
    for (const old of namesIn(all)
      .sort((a, b) => timeOf(b) - timeOf(a))
      .slice(MOST_KEPT))
      discardTree(`${all}/${old}`);
  }

  /** Moves the kept files to the step's folder, unless one has been changed, added or removed. */
  private takeKept(): Listing | undefined {
    const { folder, home, top } = this;
    if (!statIfAny(home, lstatSync)?.isDirectory()) return undefined;
    // The checksum shows that this is what `keep` wrote.
    const listing = readRecordFile(`${home}/listing.json`, this.name) as Listing | undefined;
    const isThere = !!listing?.paths.length && isAsStaged(`${home}/files`);
    if (isThere) inFolder(top, () => renameSync(`${home}/files`, top));
    discardTree(home);
    if (!isThere) return undefined;
    const isSame = (path: string, at: number): boolean => {
      const stats = statIfAny(`${folder}/${path}`, lstatSync);
      return !!stats && signatureOf(stats) === listing.signatures[at];
    };
    const within = foldersOf(listing.paths).slice(1);
    if (within.every((path) => isAsStaged(`${folder}/${path}`)) && listing.paths.every(isSame))
      return listing;
    removeTree(top);
    return undefined;
  }
}

function isWorthKeeping({ files, namesOnly }: StepInput): boolean {
  if (namesOnly || files.length < WORTH_KEEPING.leastFiles) return false;
  const bytes = files.reduce((sum, { entry }) => sum + (entry?.size ?? 0), 0);
  return bytes <= WORTH_KEEPING.mostBytes && !files.some(({ path }) => path.endsWith('/'));
}

function contentOf({ entry }: StepInputFile): string {
  return entry?.executable ? `${entry.digest}x` : (entry?.digest ?? '');
}

/** The folders below `in/` that the files are in, each before those within it. */
function foldersOf(paths: readonly string[]): string[] {
  const folders = new Set<string>(['in']);
  for (const path of paths) {
    const folder = path.slice(0, path.lastIndexOf('/'));
    if (folders.has(folder.slice(0, folder.lastIndexOf('/')))) folders.add(folder);
    else for (const above of foldersAbove(path)) folders.add(above);
  }
  folders.delete('in');
  return [...folders];
}

/** Adding or removing an entry would have changed a folder's time. */
function isAsStaged(folder: string): boolean {
  const stats = statIfAny(folder, lstatSync);
  return (
    !!stats?.isDirectory() && stats.mtimeMs === STAGED_INPUT_TIME.getTime() && (stats.mode & 0o700) === 0o700
  );
}

function removeIfEmpty(folder: string): void {
  if (namesIn(folder).length === 0) rmdirSync(folder);
}
