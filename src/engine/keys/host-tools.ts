// What a step uses of the machine that is not in its key: programs, packages, and files named by absolute
// paths. Each is recorded with the result, and a change on the machine that made it counts as a changed input.

import { spawnSync } from 'node:child_process';
import { homedir, tmpdir } from 'node:os';
import { basename } from 'node:path';
import type { Language } from '../../api/language.js';
import type { PackageLister } from '../../api/pack.js';
import { loadPacks } from '../../api/pack-registry.js';
import { isClutter, join, matcher, splitGlob } from '../../pipeline/glob.js';
import { SANDBOX_PATH } from '../../runtime/sandbox.js';
import { hostVariables, matchingVariables } from '../../runtime/variables.js';
import { putBytes, readBlob } from '../../store/blobs.js';
import { digestOf } from '../../store/digest.js';
import { statIfAny } from '../../store/disk/signature.js';
import { onThisMachine, thisWorkingCopy } from '../../store/machine.js';
import { sourcePath } from '../../store/project.js';
import { type HostMark, PACKAGES } from '../../store/results.js';
import type { Build } from '../build-state.js';
import { fileLookups } from '../sources/file-lookups.js';
import type { PreparedStep } from './prepared-step.js';

export const PROGRAM = 'program ';
export const FILE = 'file ';
/** A folder with more entries than this is not looked into. Such data belongs under `in`. */
const MOST_ENTRIES = 1000;
const STATE_LENGTH = 12;

export class HostTools {
  private readonly machine = onThisMachine();
  private readonly workingCopy: string;
  languages: readonly Language[] = [];
  private listers: readonly PackageLister[] = [];
  /** By PATH: its folders in order, and the names in each. */
  private readonly programs = new Map<string, readonly (readonly [string, ReadonlySet<string>])[]>();
  private readonly sourcePaths = new Map<string, string>();
  private readonly states = new Map<string, string | undefined>();
  private readonly listings = new Map<string, string>();
  private readonly changes = new Map<string, string | undefined>();

  constructor(readonly build: Build) {
    this.workingCopy = thisWorkingCopy(build.project);
  }

  async load(): Promise<void> {
    const packs = await loadPacks();
    [this.listers, this.languages] = await Promise.all([
      Promise.all(packs.flatMap((pack) => pack.packages?.() ?? [])),
      Promise.all(packs.flatMap((pack) => pack.language?.() ?? [])),
    ]);
  }

  mark(tools: HostMark['tools'], written: readonly string[] = []): HostMark {
    for (const [tool, state] of Object.entries(tools)) {
      const listing = tool.startsWith(PACKAGES) ? this.listings.get(state) : undefined;
      if (listing !== undefined && this.build.store.writable) putBytes(this.build.store, listing);
    }
    return { machine: this.machine, copy: this.workingCopy, tools, ...(written.length > 0 && { written }) };
  }

  /** Says which tool has changed since a result was made on this machine. A tool that was removed does not count. */
  changeSince(prepared: PreparedStep, { machine, copy, tools, shared }: HostMark): string | undefined {
    if (machine !== this.machine || (shared && copy !== this.workingCopy)) return undefined;
    for (const [tool, then] of Object.entries(tools)) {
      const now = this.stateOf(prepared, tool);
      if (now === undefined || now === then) continue;
      const change = tool.startsWith(PACKAGES) ? this.changedPackage(then, now) : `the ${tool} changed`;
      if (change !== undefined) return change;
    }
    return undefined;
  }

  /** A digest of the tool as it is now. Undefined if it is absent. */
  stateOf(prepared: PreparedStep, tool: string): string | undefined {
    const name = tool.slice(tool.indexOf(' ') + 1);
    const path = tool.startsWith(FILE) || name.startsWith('/') ? name : this.which(prepared, name);
    if (path === undefined) return undefined;
    if (tool.startsWith(PACKAGES)) return this.packagesOf(prepared, path);
    if (!this.states.has(path)) this.states.set(path, this.pathState(path));
    return this.states.get(path);
  }

  /** Where a step finds a program, if its environment does not have it. */
  which({ env, step: { target } }: PreparedStep, name: string): string | undefined {
    const { sources, options } = this.build;
    const path =
      env.PATH ??
      (target.trusted === false && !options.unsandboxed ? SANDBOX_PATH : sources.variable('PATH'));
    const programs = this.programs.get(path ?? '') ?? this.programsOn(path ?? '');
    for (const [folder, names] of programs) {
      if (!names.has(name)) continue;
      const { kind, executable } = sources.noteReader(this.source(join(folder, name)));
      if (kind === 'file' && executable) return join(folder, name);
    }
    return undefined;
  }

  hasPackages(program: string): boolean {
    return this.listers.some((lister) => lister.isInterpreter(basename(program)));
  }

  /** Drops what was seen of a path that a step has written. */
  forget(path: string): void {
    const { sources } = this.build;
    const written = this.source(splitGlob(path, () => false).fixed);
    for (const [each, { isInput }] of [...sources.observations])
      if (`${each}/`.startsWith(`${written}/`) && !isInput) sources.observations.delete(each);
    for (const each of [...this.states.keys()])
      if (each.startsWith(path) || path.startsWith(each)) this.states.delete(each);
    sources.changedDuringBuild = true;
  }

  /** The files that a path, a glob or a small folder stands for. */
  filesAt(
    pattern: string,
    namesIn: (folder: string) => string[],
    kindOf: (path: string) => string,
  ): string[] | undefined {
    const { root } = this.build.project;
    const { fixed, rest } = splitGlob(pattern, (path) => kindOf(path) !== 'absent');
    const isSystem = /^\/(dev|proc|sys)(\/|$)/.test(fixed);
    const kind = isSystem ? 'special' : kindOf(fixed);
    if (kind !== 'folder') return kind === 'file' && rest === undefined ? [fixed] : undefined;
    const isShared =
      [homedir(), tmpdir()].includes(fixed) || !fixed.includes('/', 1) || `${root}/`.startsWith(`${fixed}/`);
    if (isShared && (rest === undefined || rest.includes('/'))) return undefined;
    const matches = rest === undefined ? () => true : matcher(rest);
    const [files, pending] = [[] as string[], ['']];
    for (const folder of pending) {
      const names = namesIn(join(fixed, folder))
        .filter((name) => !isClutter(name))
        .map((name) => join(folder, name));
      const wanted = rest?.includes('/') ? names : names.filter(matches);
      if (files.length + pending.length + wanted.length > MOST_ENTRIES) return undefined;
      for (const name of wanted) {
        const found = kindOf(join(fixed, name));
        if (found === 'folder') pending.push(name);
        else if (found === 'file' && matches(name)) files.push(join(fixed, name));
      }
    }
    return files.sort();
  }

  private programsOn(path: string): readonly (readonly [string, ReadonlySet<string>])[] {
    const folders = new Set(path.split(':').filter((each) => each.startsWith('/')));
    const programs = [...folders].map((folder) => [folder, new Set(this.entriesOf(folder))] as const);
    this.programs.set(path, programs);
    return programs;
  }

  private pathState(path: string): string | undefined {
    const { sources } = this.build;
    const files = this.filesAt(
      path,
      (folder) => this.entriesOf(folder),
      (each) => sources.kindOf(this.source(each)),
    );
    const lines = files?.map((file) => `${file.slice(path.length)} ${this.fileState(file)}`);
    return lines?.length ? digestOf(lines.join('\0')).slice(0, STATE_LENGTH) : undefined;
  }

  /** A small file is identified by its content, and a large one by its size and time. */
  private fileState(path: string): string {
    const { sources } = this.build;
    const size = sources.sizeOf(this.source(path));
    try {
      return sources.digest(this.source(path)) ?? `${size} ${statIfAny(path)?.mtimeMs}`;
    } catch {
      // It is executable but not readable, or it has just been removed.
      return `${size} ${statIfAny(path)?.mtimeMs}`;
    }
  }

  /** The digest of a listing of what an interpreter can import. */
  private packagesOf(prepared: PreparedStep, program: string): string | undefined {
    const lister = this.listers.find((each) => each.isInterpreter(basename(program)));
    if (!lister) return undefined;
    const { sources } = this.build;
    const given = { ...hostVariables(), ...matchingVariables(prepared.step.target.passEnv), ...prepared.env };
    const env = Object.fromEntries(Object.entries(given).filter(([name]) => lister.variables.includes(name)));
    const name = `${PACKAGES}${program} ${JSON.stringify(env)}`;
    if (!this.states.has(name)) {
      for (const variable of lister.variables) sources.variable(variable);
      const packages = lister.list({
        ...fileLookups(this.build),
        state: (path) => this.fileState(path).slice(0, 32),
        variables: env,
        run: (args, variables) =>
          spawnSync(program, args, { cwd: '/', env: variables, encoding: 'utf8', timeout: 60_000 }).stdout ??
          '',
      });
      const listing = JSON.stringify(packages);
      this.listings.set(digestOf(listing), listing);
      this.states.set(name, digestOf(listing));
    }
    return this.states.get(name);
  }

  /** Says which package has another version. Adding or removing a package cannot change a successful result. */
  private changedPackage(then: string, now: string): string | undefined {
    if (!this.changes.has(then + now)) {
      const [old, current]: (Record<string, string> | null)[] = [
        readBlob(this.build.store, then),
        this.listings.get(now),
      ].map((text) => JSON.parse(String(text ?? null)));
      const name = Object.keys(old ?? {}).find(
        (each) => current && Object.hasOwn(current, each) && current[each] !== old?.[each],
      );
      this.changes.set(then + now, old ? name && `the ${name} changed` : 'its packages changed');
    }
    return this.changes.get(then + now);
  }

  private entriesOf(folder: string): string[] {
    try {
      return this.build.sources.list(this.source(folder)).map(({ name }) => name);
    } catch {
      // A folder that cannot be listed counts as empty.
      return [];
    }
  }

  source(path: string): string {
    const known = this.sourcePaths.get(path) ?? sourcePath(this.build.project, path);
    this.sourcePaths.set(path, known);
    return known;
  }
}
