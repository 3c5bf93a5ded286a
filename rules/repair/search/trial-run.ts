// A trial run: runs the cells in order in one kernel, fixes each exception, and resumes at the statement
// that raised it. Statements may run twice, so the result still has to be verified in a fresh kernel.

import { posix } from 'node:path';
import type { CellEnd, CheckpointedKernel } from '../../notebook/index.js';
import { encodeModule } from '../../python/index.js';
import type { Failure, Fix } from '../fixers/fixer.js';
import type { SilentChangeDetector } from '../fixers/silent-changes.js';
import { holdingFigures, moduleUpdate, Probe } from '../probe.js';
import { modulesOf, type Project } from '../project.js';
import type { CatalogueEntry } from '../read-catalogue.js';
import { changesMoreThanModules } from '../setup.js';
import { Code } from '../syntax/code.js';
import { moduleWrittenBy } from '../written-modules.js';
import { describeFailure, type Raised, type UnfixedError } from './describe-failure.js';
import { type FoundFix, findFix } from './find-fix.js';
import { type Place, placeOf, type SentCode } from './locate-failure.js';

interface TrialContext {
  readonly kernel: CheckpointedKernel;
  readonly entries: readonly CatalogueEntry[];
  readonly project: Project;
  readonly detector: SilentChangeDetector;
  /** From this trial and earlier ones: the versions of the code, and each exception with a fix that left it. */
  readonly tried: Set<string>;
  /** Whether to edit, or only to watch for silent changes. */
  readonly fixing: boolean;
  onCell?(position: number, cells: number, source: string): void;
  /** Whether to give up at an exception that is left. */
  givesUpAt?(error: UnfixedError): boolean;
  /** Whether the author left this error there. With `exactly`, its message must match too. */
  isSaved(cell: number, error: Raised, exactly: boolean): boolean;
}

/** `restart`: an edit changed what has already run, so a checkpoint is needed. `stopped`: the kernel is gone, or it gave up. */
export type TrialEnd = 'finished' | 'restart' | 'stopped';

/** The exception that the latest fixes were for. */
interface AwaitedError {
  readonly signature: string;
  /** As it was after those of them that are known to be needed, which are `needed` in number. */
  readonly first?: {
    readonly code: Code;
    readonly cell: number;
    readonly failures: readonly Failure[];
    readonly needed: number;
  };
  /** The last of them, made to `first`. Each of those in between left the exception as it was. */
  readonly alone?: Fix | undefined;
}

/** The latest fixes, while it is not yet known whether they remove the exception that they were for. */
export interface UntestedFixes extends AwaitedError {
  readonly fixes: readonly Fix[];
}

/** Running these again changes nothing but what they define. */
const REPEATABLE = /^(import_statement|import_from_statement|future_import_statement|function_definition)$/;

export class TrialRun {
  readonly fixes: Fix[];
  readonly unfixed: UnfixedError[] = [];
  private readonly given: readonly Fix[];
  private readonly probe: Probe;
  private readonly sent = new Map<number, SentCode>();
  /** The version whose modules the kernel has. */
  private loaded: Code;
  /** With how many fixes came before those for it. */
  private lastError: AwaitedError & { readonly fixes: number };

  /** `untested` come after `start`, from a trial that had to restart. */
  constructor(
    private readonly start: Code,
    private readonly context: TrialContext,
    untested?: UntestedFixes,
  ) {
    this.probe = new Probe(context.kernel);
    this.given = untested?.fixes ?? [];
    this.fixes = [...this.given];
    this.lastError = { signature: '', ...untested, fixes: 0 };
    this.loaded = this.code;
  }

  /** Whether it has kept an edit of its own, so that some code has run twice or in part. */
  get hasResumed(): boolean {
    return this.fixes.some((fix) => !this.given.includes(fix));
  }

  /** After a restart: the last of `fixes`, which the next trial has to judge. */
  get untested(): UntestedFixes {
    const { signature, fixes } = this.lastError;
    return { ...this.lastError, fixes: signature === '' ? [] : this.fixes.slice(fixes) };
  }

  get code(): Code {
    return this.fixes.at(-1)?.code ?? this.start;
  }

  async run(): Promise<TrialEnd> {
    let end: TrialEnd = 'finished';
    for (let cell = 0; cell < this.code.cells.length && end === 'finished'; cell++)
      if (this.code.cells[cell]?.trim()) end = await this.runCell(cell);
    if (end !== 'stopped') this.context.detector.record(await this.probe.observations());
    return end;
  }

  private async runCell(cell: number): Promise<TrialEnd> {
    const { context } = this;
    context.onCell?.(cell + 1, this.code.cells.length, this.code.cells[cell] ?? '');
    let from = 0;
    for (;;) {
      if (!(await this.updateModules())) return 'restart';
      const { end, reached } = await this.runRest(cell, from);
      if (end.kind !== 'done') return 'stopped';
      if (!end.error || context.isSaved(cell, end.error, context.fixing))
        return this.keepOnlyLastFix(cell) ? 'restart' : 'finished';
      const { failures, statement, unfixed, signature } = await describeFailure(
        { ...context, code: this.code, probe: this.probe, sent: this.sent },
        cell,
        reached,
        end.error,
      );
      if (context.detector.isCauseOf(unfixed.message)) return 'restart';
      const awaited = this.lastError;
      const before = this.code;
      if (signature !== awaited.signature) {
        if (this.keepOnlyLastFix(cell)) return 'restart';
        this.lastError = { signature, fixes: this.fixes.length };
      }
      const needed = this.fixes.length - this.lastError.fixes;
      this.lastError = { first: { code: before, cell, failures, needed }, ...this.lastError };

      const fix = context.fixing && (await findFix(before, failures, signature, context));
      // One cell may have many of these, and they all read alike.
      const isSyntax = /^(Syntax|Tab|Indentation)Error$/.test(end.error.type);
      if (!fix) {
        // Edits that left the exception as it was are not worth keeping.
        if (!isSyntax)
          for (const { reason } of this.fixes.splice(this.lastError.fixes))
            context.tried.add(`${signature} ${reason}`);
        // After a restart, this may come before the exception that the untested fixes were for.
        const isBeforeAwaited = signature !== awaited.signature && !this.hasResumed;
        this.lastError = isBeforeAwaited ? awaited : { signature: '', fixes: 0 };
        if (changesMoreThanModules(before.setup, this.code.setup)) return 'restart';
        return context.isSaved(cell, end.error, false) ? 'finished' : this.leave(unfixed, signature);
      }
      if (!isSyntax) this.lastError = { ...this.lastError, alone: await this.withoutEarlierFixes(fix) };
      this.fixes.push(fix);
      const resumed = await this.catchUp(before, cell, statement);
      if (resumed === undefined) return 'restart';
      from = resumed;
    }
  }

  private async withoutEarlierFixes(fix: FoundFix): Promise<Fix | undefined> {
    const { first, signature, fixes } = this.lastError;
    return first && this.fixes.slice(fixes + first.needed).some(({ reason }) => reason !== fix.reason)
      ? findFix(first.code, first.failures, signature, this.context, fix)
      : undefined;
  }

  /** Once the exception is gone, the fixes that had left it are taken back. If it returns, they are found again. */
  private keepOnlyLastFix(cell: number): boolean {
    const { alone, first, signature, fixes } = this.lastError;
    if (!alone || first?.cell !== cell) return false;
    for (const { code } of this.fixes.splice(fixes + first.needed, Infinity, alone))
      this.context.tried.delete(code.key);
    this.lastError = { signature, fixes };
    return true;
  }

  /** No fixer removes the exception, but a silent change before it may be its cause. */
  private async leave(error: UnfixedError, signature: string): Promise<TrialEnd> {
    const { detector, fixing, givesUpAt, tried } = this.context;
    this.unfixed.push(error);
    if (fixing) detector.record(await this.probe.observations());
    const certain = fixing ? detector.nextFix(this.code, false) : undefined;
    const isNew = (reason: string): boolean => !tried.has(`${signature} ${reason}`);
    const silentFix = certain ?? (fixing ? detector.nextFix(this.code, true, isNew) : undefined);
    if (!silentFix) return givesUpAt?.(error) ? 'stopped' : 'finished';
    // The code may be too recent for this one, so it stays only if it removes the exception.
    if (!certain) this.lastError = { signature, fixes: this.fixes.length };
    this.fixes.push(silentFix);
    return 'restart';
  }

  /**
   * Runs a cell from one of its statements on. `reached` is the first statement of the last piece that ran.
   * A script runs a statement at a time, so that there can be a checkpoint between any two.
   */
  private async runRest(cell: number, from: number): Promise<{ end: CellEnd; reached: number }> {
    const tree = this.code.tree(cell);
    const last = tree.parts.length - 1;
    if (!this.context.project.isScript || from >= last || tree.all('ERROR').length > 0)
      return { end: await this.runStatements(cell, from), reached: from };
    const watched = this.watched(cell);
    await this.context.kernel.run(holdingFigures(true));
    for (let reached = from; ; reached++) {
      // Only the last statement shows its value, as when the script runs whole.
      const [before, after] = reached === last ? [`${holdingFigures(false)}\n`, ''] : ['', '\npass'];
      const end = await this.runStatements(cell, reached, 1, { watched, before, after });
      if (reached === last || end.kind !== 'done' || end.error || end.exited) return { end, reached };
    }
  }

  private watched(cell: number): Code {
    return new Code([this.context.detector.instrumented(this.code, cell)]);
  }

  private async runStatements(
    cell: number,
    from: number,
    count = Number.POSITIVE_INFINITY,
    { watched = this.watched(cell), before = '', after = '' } = {},
  ): Promise<CellEnd> {
    const [whole = ''] = watched.cells;
    const statements = from > 0 || Number.isFinite(count) ? watched.tree(0).parts : [];
    const start = from > 0 ? (statements[from]?.start ?? whole.length) : 0;
    const text = before + whole.slice(start, statements[from + count]?.start) + after;
    const end = await this.context.kernel.run(text);
    // IPython drops the empty lines at the top of a cell.
    const skipped = lineBreaks(whole.slice(0, start) + (/^\s*\n/.exec(text)?.[0] ?? '')) - lineBreaks(before);
    const first = (): Place => (start > 0 ? placeOf(watched.tree(0), start) : { line: 1, semicolons: 0 });
    if (end.kind === 'done' && end.count !== null)
      this.sent.set(end.count, { cell, skipped, first, lines: (this.code.cells[cell] ?? '').split('\n') });
    return end;
  }

  /** Gives the kernel the modules as they are now. False if one could not be loaded again. */
  private async updateModules(): Promise<boolean> {
    const { project, detector, kernel } = this.context;
    const { code, loaded } = this;
    this.loaded = code;
    if (code.setup.modules === loaded.setup.modules) return true;
    for (const module of modulesOf(project, code)) {
      const { path = '' } = module;
      if (code.setup.modules.get(path) === loaded.setup.modules.get(path)) continue;
      const text = encodeModule(detector.instrumented(module, 0));
      const end = await kernel.run(moduleUpdate(posix.relative(project.home, path), text));
      if (end.kind === 'done' && end.error)
        project.step.log(
          `${path} could not be loaded again: ${end.error.type}: ${end.error.message.slice(0, 200)}`,
        );
      if (end.kind !== 'done' || end.error) return false;
    }
    return true;
  }

  /**
   * Brings the kernel up to date with an edit, and gives the statement of `cell` to go on from.
   * Undefined if the trial has to restart.
   */
  private async catchUp(before: Code, cell: number, failed: number): Promise<number | undefined> {
    if (changesMoreThanModules(before.setup, this.code.setup)) return undefined;
    let from = 0;
    for (let each = 0; each <= cell; each++) {
      if (before.cells[each] === this.code.cells[each] && each < cell) continue;
      if (moduleWrittenBy(this.code, each)) return undefined;
      const ran = before.tree(each).parts.slice(0, each < cell ? undefined : failed);
      const now = this.code.tree(each).parts;
      const kept = ran.filter((part) => !REPEATABLE.test(part.type)).map(({ text }) => text);
      const known = ran.map(({ text }) => text);
      for (const [index, part] of now.entries()) {
        if (each === cell && kept.length === 0) break;
        if (part.text === kept[0]) kept.shift();
        else if (!REPEATABLE.test(part.type)) return undefined;
        else if (!known.includes(part.text)) await this.runStatements(each, index, 1);
        if (each === cell) from = index + 1;
      }
    }
    return from;
  }
}

function lineBreaks(text: string): number {
  return text.split('\n').length - 1;
}
