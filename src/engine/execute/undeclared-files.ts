// Files that a step wrote and its `out` does not name. They are kept until `cache gc`, and since a command
// cannot see `out`, they become the result of the same step with another `out`.

import {
  copyFileSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  symlinkSync,
} from 'node:fs';
import { relative } from 'node:path';
import { messageOf, PipelineError } from '../../errors.js';
import { isBuiltInRule } from '../../pipeline/built-in-rules.js';
import { join, matcher } from '../../pipeline/glob.js';
import { copyFromStore } from '../../store/blobs.js';
import { isFolderEntry } from '../../store/digest.js';
import {
  discardTree,
  inFolder,
  isMisnamed,
  makeFolder,
  namesIn,
  removeTree,
} from '../../store/disk/files.js';
import { statIfAny } from '../../store/disk/signature.js';
import { keyOf } from '../../store/key.js';
import { holdsFiles, type Result } from '../../store/results.js';
import { readRecordFile, writeRecordFile } from '../../store/store.js';
import { listSome } from '../../text/units.js';
import type { Build } from '../build-state.js';
import { secretsOf, unsetSecret } from '../credentials/redaction.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import { filesOf, outputMatcher } from '../keys/prepared-step.js';
import { idOf } from '../step.js';
import { findOutputs, storeOutputs } from './collect-outputs.js';
import { STAGED_INPUT_TIME, stageFiles } from './inputs/copy-inputs.js';
import { markUnwritten } from './inputs/stage-inputs.js';

const UNDECLARED = '-undeclared';
const NAMES_SHOWN = 5;

interface Kept {
  /** It lists the files that were stored. There are none if the step failed because of its `out`. */
  readonly result: Result;
  /** The size and time of each other file, which show an edit. Links and empty folders have none. */
  readonly others: readonly (readonly [path: string, state: string])[];
  /** The inputs that were still as they were given. */
  readonly inputs: readonly string[];
}

export class UndeclaredFiles {
  /** By target: what the first of its steps left, and how many more left something. */
  private readonly found = new Map<string, { text: string; more: number }>();
  private names: Set<string> | undefined;

  constructor(private readonly build: Build) {}

  /** Call it before anything in the step's folder is changed. With `quietly`, there is no notice. */
  keep(prepared: PreparedStep, folder: string, result: Result, quietly = false): void {
    // A built-in rule's other files are its own scratch work.
    if (
      !this.build.writesOutputs ||
      (typeof prepared.work !== 'string' && isBuiltInRule(prepared.work.loaded))
    )
      return;
    try {
      const { others, inputs, isWhole } = othersIn(prepared, folder, result);
      const files = others.filter(([, state]) => state !== '').map(([path]) => path);
      if (files.length === 0 && this.kept().size === 0) return;
      const [name, home] = this.homeOf(prepared);
      if (this.kept().delete(name)) removeTree(home);
      if (files.length === 0) return;
      inFolder(home, () => mkdirSync(home, 0o700));
      this.kept().add(name);
      for (const [path] of others) duplicate(`${folder}/${path}`, `${home}/files/${path}`);
      const states = others.map(([path]) => [path, stateOf(`${home}/files/${path}`)] as const);
      const record: Kept = { result, others: states, inputs };
      if (isWhole) writeRecordFile(`${home}/record.json`, name, record, this.build.locks.temporaryPath());
      // A checkpoint is kept too, since it may hold the only copy of a model, but it is no oversight.
      const checkpoints = prepared.step.target.checkpoints.map((path) => path.replace(/\/?$/, '/'));
      const unexpected = files.filter((path) => !checkpoints.some((each) => `${path}/`.startsWith(each)));
      if (!quietly && unexpected.length > 0) this.note(prepared, unexpected, home);
    } catch (error) {
      this.build.notify(
        `what ${idOf(prepared.step)} wrote besides its outputs could not all be kept: ${messageOf(error)}`,
      );
    }
  }

  /** The result of an earlier run of this step with a different `out`, if that run wrote all that `out` names now. */
  peek(prepared: PreparedStep): Result | undefined {
    const kept = this.read(prepared);
    if (!kept) return undefined;
    const paths = [...kept.others.map(([path]) => path), ...kept.result.files.map(({ path }) => path)];
    const isGiven = prepared.out.every(
      ({ pattern, optional }) => optional || pattern === '' || paths.some(matcher(pattern, true)),
    );
    return isGiven ? kept.result : undefined;
  }

  /** Stores the files that `out` names now. Undefined if they are not all as that run left them. */
  async recover(prepared: PreparedStep): Promise<Result | undefined> {
    const { store, locks, project } = this.build;
    const kept = this.read(prepared);
    const [, home] = this.homeOf(prepared);
    if (!kept || !holdsFiles(store, kept.result)) return undefined;
    if (kept.others.some(([path, state]) => stateOf(`${home}/files/${path}`) !== state)) return undefined;
    // Without its secrets, there is no telling whether a file holds one.
    if (unsetSecret(project, prepared.step.target) !== undefined) return undefined;
    const folder = locks.temporaryPath();
    mkdirSync(folder);
    try {
      const wanted = prepared.out.map(({ pattern }) => outputMatcher(pattern, true));
      const present = new Set(kept.inputs);
      const inputs = filesOf(prepared).filter(
        ({ path }) => present.has(path) && wanted.some((matches) => matches(path)),
      );
      await stageFiles(this.build, inputs, folder);
      markUnwritten(prepared, inputs, folder);
      for (const file of kept.result.files.filter(({ path }) => !statIfAny(`${folder}/${path}`))) {
        const to = `${folder}/${file.path}`;
        if (isFolderEntry(file)) makeFolder(to);
        else {
          makeFolder(to.slice(0, to.lastIndexOf('/')));
          if (!(await copyFromStore(store, file, to))) return undefined;
        }
      }
      for (const [path] of kept.others) duplicate(`${home}/files/${path}`, `${folder}/${path}`);
      const outputs = await findOutputs(prepared, folder);
      const secrets = secretsOf(project, prepared.step.target);
      const { files, isPrivate } = await storeOutputs(store, folder, outputs, secrets);
      const marks = { ...kept.result.marks, private: isPrivate || undefined };
      return { ...kept.result, fingerprint: prepared.fingerprint, files, marks, step: idOf(prepared.step) };
    } catch (error) {
      if (error instanceof PipelineError) return undefined;
      throw error;
    } finally {
      discardTree(folder);
    }
  }

  /** One notice for each target. */
  report(): void {
    for (const { text, more } of this.found.values())
      this.build.notify(`${text}${more > 0 ? ` The same goes for ${more} more of its target's steps.` : ''}`);
  }

  private note({ step }: PreparedStep, files: readonly string[], home: string): void {
    const known = this.found.get(step.target.name);
    const tops = [...new Set(files.map((path) => path.replace(/\/.*/s, '/')))].sort();
    const names = listSome(tops, NAMES_SHOWN);
    const text = `${idOf(step)} also wrote ${names}, which \`out\` does not name. Add what you want to \`out\`, and it will not run again. Until \`cmbuild cache gc\`, that is kept in ${relative(process.cwd(), home)}/files.`;
    this.found.set(step.target.name, known ? { ...known, more: known.more + 1 } : { text, more: 0 });
  }

  private read(prepared: PreparedStep): Kept | undefined {
    if (this.kept().size === 0) return undefined;
    const [name, home] = this.homeOf(prepared);
    // The checksum shows that this is what `keep` wrote.
    const kept = readRecordFile(`${home}/record.json`, name) as Kept | undefined;
    return kept?.result.fingerprint.fields.out === prepared.fingerprint.fields.out ? undefined : kept;
  }

  private homeOf({ fingerprint }: PreparedStep): [name: string, folder: string] {
    const name = keyOf({ ...fingerprint, fields: { ...fingerprint.fields, out: '' } }) + UNDECLARED;
    return [name, `${this.build.project.work}/${name}`];
  }

  private kept(): Set<string> {
    this.names ??= new Set(namesIn(this.build.project.work).filter((name) => name.endsWith(UNDECLARED)));
    return this.names;
  }
}

/** `isWhole` is false if something has a name that cannot be kept. */
function othersIn(
  prepared: PreparedStep,
  folder: string,
  { files }: Result,
): Pick<Kept, 'others' | 'inputs'> & { isWhole: boolean } {
  const stored = new Set(files.map(({ path }) => path));
  const given = new Set(filesOf(prepared).map(({ path }) => path));
  const [others, inputs, pending] = [[] as [string, string][], [] as string[], ['']];
  let isWhole = true;
  for (const at of pending) {
    const entries = readdirSync(`${folder}/${at}`, { withFileTypes: true });
    if (entries.length === 0 && at !== '' && !stored.has(`${at}/`)) others.push([at, '']);
    for (const entry of entries) {
      const path = join(at, entry.name);
      if (path === 'in' || entry.name === '__pycache__') continue;
      if (isMisnamed(`${folder}/${path}`)) isWhole = false;
      else if (given.has(path) && lstatSync(`${folder}/${path}`).mtimeMs === STAGED_INPUT_TIME.getTime())
        inputs.push(path);
      else if (entry.isDirectory()) pending.push(path);
      else if (
        entry.isSymbolicLink() &&
        !stored.has(path) &&
        !files.some((file) => file.path.startsWith(`${path}/`))
      )
        others.push([path, '']);
      else if (entry.isFile() && !stored.has(path)) others.push([path, 'file']);
    }
  }
  return { others, inputs, isWhole };
}

function stateOf(path: string): string {
  const stats = statIfAny(path, lstatSync);
  return !stats ? 'gone' : stats.isFile() ? `${stats.size} ${stats.mtimeMs}` : '';
}

/** Copies a file, link or empty folder. A file is hard-linked, which costs nothing whatever its size. */
function duplicate(from: string, to: string): void {
  const stats = lstatSync(from);
  makeFolder(stats.isDirectory() ? to : to.slice(0, to.lastIndexOf('/')));
  if (stats.isSymbolicLink()) symlinkSync(readlinkSync(from), to);
  if (!stats.isFile()) return;
  try {
    linkSync(from, to);
  } catch {
    // Some file systems have no hard links.
    copyFileSync(from, to);
  }
}
