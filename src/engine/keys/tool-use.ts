// Finding which of the machine's programs and files one attempt at a step uses.

import { basename, dirname } from 'node:path';
import type { OpenedFile } from '../../api/language.js';
import type { Variables } from '../../runtime/variables.js';
import { digestOf, readSmall } from '../../store/digest.js';
import { namesIn } from '../../store/disk/files.js';
import { signatureOf, statIfAny } from '../../store/disk/signature.js';
import { type HostMark, PACKAGES } from '../../store/results.js';
import { type Named, namedInFirstLine, namedInScript, namedInShell } from './command-words.js';
import { isUsersFile, openedFilesLog } from './derived/opened-files.js';
import { FILE, type HostTools, PROGRAM } from './host-tools.js';
import type { PreparedStep } from './prepared-step.js';
import { filesOf } from './prepared-step.js';

const SCRIPT = /\.(sh|bash|py|[rR]|jl|pl|rb|js|m)$/;
const LARGEST_SCRIPT = 256 * 1024;
/** A longer command is mostly the paths of inputs. */
const LONGEST_READ = 64 * 1024;

const inScripts = new WeakMap<HostTools, Map<string, Named>>();

export class ToolUse {
  private readonly used: Record<string, string> = {};
  /** For each path that is named: its files' signatures and total size, before the command. */
  private readonly before = new Map<string, { times: string; size: number } | undefined>();
  /** The digests of the small files among them. */
  private readonly starts = new Map<string, string>();
  private readonly seen = new Set<string>();

  /** `own` are the folders of the step's environment, whose programs are in its key. */
  constructor(
    private readonly prepared: PreparedStep,
    private readonly tools: HostTools,
    private readonly own: readonly string[],
  ) {}

  /** Call it before the command starts. */
  note(command: string): void {
    this.add(namedInShell(command.slice(0, LONGEST_READ)));
    for (const [name, value] of Object.entries(this.prepared.env))
      if (value.startsWith('/') && !name.endsWith('PATH')) this.addPath(value);
  }

  /** The variables with which its programs report the files that they open, given those that they would have. */
  reportingVariables(variables: Variables, folder: string): Variables {
    const { languages = [] } = this.prepared;
    return Object.assign(
      {},
      ...languages.map((each) => each.reportingVariables(variables, openedFilesLog(folder), folder)),
    );
  }

  /** Call it after the command. A file that it wrote is its own, and one that was edited since it was read is on record as changed. */
  noteOpened(files: readonly OpenedFile[]): void {
    const { languages, build } = this.tools;
    const own = files.filter(({ written }) => written).map(({ path }) => path);
    const isOwn = (path: string): boolean =>
      own.some((each) => `${each}/`.startsWith(`${path}/`)) ||
      [build.project.store, dirname(build.project.index)].some((folder) => path.startsWith(`${folder}/`));
    for (const { path: opened, time } of files.filter(({ path }) => !isOwn(path))) {
      const source = languages.map((each) => each.sourceOf(opened)).find(Boolean);
      const path = source ?? opened;
      if (!isUsersFile(path, languages) || this.before.has(path) || this.isData(path)) continue;
      this.record(FILE + path);
      const isEdited = source === undefined && Math.abs((statIfAny(path)?.mtimeMs ?? time) - time) > 0.01;
      if (isEdited && this.used[FILE + path]) this.used[FILE + path] = 'edited during the run';
    }
  }

  /** Like `note`, for code that the command runs and does not name. */
  noteScript(source: string): void {
    this.add(namedInScript(source.slice(0, LARGEST_SCRIPT)));
  }

  /**
   * A path that changed meanwhile is the step's own output if it was new, was appended to, or changed last time too.
   * Otherwise the user may have edited it, so its earlier state stays on record, and the step runs once more.
   */
  finish(earlier: HostMark | undefined): HostMark {
    const written: string[] = [];
    for (const [path, before] of this.before) {
      const after = this.timesAt(path);
      if (after?.times === before?.times) continue;
      this.tools.forget(path);
      written.push(path);
      if (
        !statIfAny(path)?.isFile() ||
        earlier?.written?.includes(path) ||
        this.wasAppendedTo(path, before?.size ?? 0)
      )
        delete this.used[FILE + path];
    }
    return this.tools.mark(this.used, written);
  }

  /**
   * The tools of a result that is adopted, accepted or restored. With `programsOnly`, files named by path are
   * left out.
   */
  markWithoutRun(earlier: HostMark | undefined, programsOnly = false): HostMark {
    const isKept = (tool: string): boolean =>
      !tool.startsWith(FILE) || !(programsOnly || earlier?.written?.includes(tool.slice(FILE.length)));
    return this.tools.mark(
      Object.fromEntries(Object.entries(this.used).filter(([tool]) => isKept(tool))),
      earlier?.written,
    );
  }

  private add({ words, paths }: Named): void {
    for (const word of words) {
      if (this.seen.has(word)) continue;
      this.seen.add(word);
      if (SCRIPT.test(word) || word.startsWith('./')) this.addInput(word.replace(/^\.\//, ''));
      if (!word.includes('/')) this.addProgram(word);
    }
    for (const path of paths) this.addPath(path);
  }

  private addProgram(name: string): void {
    const path = this.tools.which(this.prepared, name);
    if (path === undefined || this.own.some((folder) => statIfAny(`${folder}/${name}`))) return;
    this.record(PROGRAM + name);
    this.addInterpreter(name, path);
  }

  private isData(path: string): boolean {
    return this.prepared.data.some(({ found }) => found && path.startsWith(found.path));
  }

  private addPath(path: string): void {
    if (this.before.has(path) || this.isData(path)) return;
    const before = this.timesAt(path);
    this.before.set(path, before);
    if (!before?.size) return;
    this.record(FILE + path);
    const { digest } = this.tools.build.sources.look(this.tools.source(path));
    if (digest !== undefined) this.starts.set(path, digest);
    if (SCRIPT.test(path)) this.addScript(path, path, () => readSmall(path));
    else this.addInterpreter(path, path);
  }

  /** A program is an interpreter with packages, or may be a script that names one. */
  private addInterpreter(name: string, path: string): void {
    const { tools } = this;
    const { sources } = tools.build;
    if (
      tools.hasPackages(name) &&
      !(this.prepared.lock && this.own.some((folder) => path.startsWith(folder)))
    )
      this.record(PACKAGES + name);
    const seen = sources.look(this.tools.source(path));
    if (seen.kind !== 'file' || !seen.executable || seen.size > LARGEST_SCRIPT) return;
    this.add(
      this.remembered(path, () => namedInFirstLine(readSmall(path)?.toString('latin1', 0, 300) ?? '')),
    );
  }

  private addInput(path: string): void {
    const { origin, entry } = filesOf(this.prepared).find((file) => file.path === path) ?? {};
    if (typeof origin === 'string' && entry && entry.size <= LARGEST_SCRIPT)
      this.addScript(path, entry.digest, () => this.tools.build.sources.readAsHashed(origin, entry.digest));
  }

  private addScript(path: string, name: string, read: () => Buffer | undefined): void {
    const named = this.remembered(name, () => {
      const text = read()?.toString() ?? '';
      const isShell = /\.(ba)?sh$/.test(basename(path)) || /^#!.*\b(ba|da|z)?sh\b/.test(text);
      const [first, rest] = [namedInFirstLine(text), isShell ? namedInShell(text) : namedInScript(text)];
      return { words: [...first.words, ...rest.words], paths: [...first.paths, ...rest.paths] };
    });
    this.add(named);
  }

  private remembered(name: string, find: () => Named): Named {
    const known = inScripts.get(this.tools) ?? new Map<string, Named>();
    inScripts.set(this.tools, known);
    try {
      known.set(name, known.get(name) ?? find());
    } catch {
      // An unreadable script is skipped here. If it is an input, the step fails on it later.
    }
    return known.get(name) ?? { words: [], paths: [] };
  }

  private wasAppendedTo(path: string, size: number): boolean {
    const start = this.starts.get(path);
    return (
      (statIfAny(path)?.size ?? 0) > size &&
      (start === undefined || start === digestOf(readSmall(path)?.subarray(0, size) ?? ''))
    );
  }

  private record(tool: string): void {
    const state = this.tools.stateOf(this.prepared, tool);
    if (state !== undefined) this.used[tool] = state;
  }

  /** As the disk has it now, and not as this build first saw it. */
  private timesAt(path: string): { times: string; size: number } | undefined {
    const kindOf = (each: string): string => {
      const stats = statIfAny(each);
      return !stats ? 'absent' : stats.isDirectory() ? 'folder' : stats.isFile() ? 'file' : 'special';
    };
    try {
      const all = this.tools.filesAt(path, namesIn, kindOf)?.map((file) => statIfAny(file));
      return (
        all && {
          times: digestOf(all.map(signatureOf).join()),
          size: all.reduce((sum, each) => sum + (each?.size ?? 0), 0),
        }
      );
    } catch {
      // The user cannot read it, so neither can the step.
      return undefined;
    }
  }
}

/** The machine's tools as they are now, for a result that is adopted, accepted or restored. */
export function toolsNow(
  prepared: PreparedStep,
  hostTools: HostTools,
  earlier: HostMark | undefined,
  programsOnly = false,
): HostMark {
  const use = new ToolUse(prepared, hostTools, []);
  // Only a run shows which programs an environment has, and which a rule starts.
  if (typeof prepared.work === 'string' && !prepared.lock && prepared.step.target.runtime !== 'docker')
    use.note(prepared.work);
  const again = Object.keys(earlier?.tools ?? {}).flatMap((tool) => {
    const state = hostTools.stateOf(prepared, tool);
    return state === undefined ? [] : [[tool, state] as const];
  });
  const { tools, written } = use.markWithoutRun(earlier, programsOnly);
  return hostTools.mark({ ...Object.fromEntries(again), ...tools }, written);
}
