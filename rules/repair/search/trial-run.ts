// A trial run: runs the cells in order in one kernel, fixes each exception, and resumes at the statement
// that raised it. Statements may run twice, so the result still has to be verified in a fresh kernel.

import type { CellEnd, CheckpointedKernel } from '../../notebook/index.js';
import type { Syntax } from '../../python/index.js';
import { FIXERS, MINIMUM_PYTHON } from '../fixers/all-fixers.js';
import type { Failure, Fix, FrameStatement } from '../fixers/fixer.js';
import { fromPython2 } from '../fixers/python2.js';
import type { SilentChangeDetector } from '../fixers/silent-changes.js';
import { isAtLeast } from '../installed-packages.js';
import { type Frame, Probe } from '../probe.js';
import type { Project } from '../project.js';
import type { CatalogueEntry } from '../read-catalogue.js';
import { setupKey } from '../setup.js';
import { Code } from '../syntax/code.js';

type Raised = NonNullable<Extract<CellEnd, { kind: 'done' }>['error']>;

interface TrialContext {
  readonly kernel: CheckpointedKernel;
  readonly entries: readonly CatalogueEntry[];
  readonly project: Project;
  readonly detector: SilentChangeDetector;
  /** Versions of the code that have been tried, in this trial or an earlier one. */
  readonly tried: Set<string>;
  /** Whether to edit, or only to watch for silent changes. */
  readonly fixing: boolean;
  /** Whether to give up at the first exception that no fixer removes. */
  readonly stopsUnfixed?: boolean;
  /** Whether the author left this error there. With `exactly`, its message must match too. */
  isSaved(cell: number, error: Raised, exactly: boolean): boolean;
}

/** An exception that no fixer could remove. */
export interface UnfixedError {
  readonly cell: number;
  readonly message: string;
}

/** `restart`: an edit changed what has already run, so a checkpoint is needed. `stopped`: the kernel is gone, or it gave up. */
export type TrialEnd = 'finished' | 'restart' | 'stopped';

const MAX_VERSIONS = 1000;
/** Running these again changes nothing but what they define. */
const REPEATABLE = /^(import_statement|import_from_statement|future_import_statement|function_definition)$/;

export class TrialRun {
  readonly fixes: Fix[] = [];
  readonly unfixed: UnfixedError[] = [];
  private readonly probe: Probe;
  private readonly runs = new Map<number, { cell: number; skipped: number; lines: string[] }>();

  constructor(
    private readonly start: Code,
    private readonly context: TrialContext,
  ) {
    this.probe = new Probe(context.kernel);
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
    let from = 0;
    /** The exception that the latest fixes were for, and how many fixes came before them. */
    let lastError = { signature: '', fixes: 0 };
    for (;;) {
      const end = await this.runStatements(cell, from);
      if (end.kind !== 'done') return 'stopped';
      if (!end.error || context.isSaved(cell, end.error, context.fixing)) return 'finished';
      if (!context.fixing) {
        this.unfixed.push({ cell, message: `${end.error.type}: ${end.error.message}` });
        return 'finished';
      }
      const { failure, statement } = await this.describeFailure(cell, from, end.error);
      const signature = `${statement} ${failure.message.replace(/line \d+|0x\w+|(?<!\d)\d+\.py/g, '')}`;
      if (signature !== lastError.signature) lastError = { signature, fixes: this.fixes.length };

      const fix = await this.findFix(failure);
      if (!fix) {
        // Edits that left the exception as it was are not worth keeping.
        if (!/^(Syntax|Tab|Indentation)Error$/.test(failure.type)) this.fixes.length = lastError.fixes;
        if (context.isSaved(cell, end.error, false)) return 'finished';
        context.detector.record(await this.probe.observations());
        const silentFix = context.detector.nextFix(this.code, true);
        if (silentFix) this.fixes.push(silentFix);
        this.unfixed.push({ cell, message: failure.message });
        return silentFix ? 'restart' : context.stopsUnfixed ? 'stopped' : 'finished';
      }
      const before = this.code;
      this.fixes.push(fix);
      const resumed = await this.catchUp(before, cell, statement);
      if (resumed === undefined) return 'restart';
      from = resumed;
    }
  }

  /** Runs a cell from one of its statements on. */
  private async runStatements(
    cell: number,
    from: number,
    count = Number.POSITIVE_INFINITY,
  ): Promise<CellEnd> {
    const plain = this.code.cells[cell] ?? '';
    const watched = this.context.detector.instrumented(this.code, cell);
    const statements = from > 0 || Number.isFinite(count) ? new Code([watched]).tree(0).parts : [];
    const start = from > 0 ? (statements[from]?.start ?? watched.length) : 0;
    const text = watched.slice(start, statements[from + count - 1]?.end);
    const end = await this.context.kernel.run(text);
    // IPython drops the empty lines at the top of a cell.
    const skipped = (watched.slice(0, start) + (/^\s*\n/.exec(text)?.[0] ?? '')).split('\n').length - 1;
    if (end.kind === 'done' && end.count !== null)
      this.runs.set(end.count, { cell, skipped, lines: plain.split('\n') });
    return end;
  }

  private async describeFailure(
    cell: number,
    from: number,
    error: Raised,
  ): Promise<{ failure: Failure; statement: number }> {
    const { code, probe } = this;
    const { frames, message } = await probe.failure();
    const statements = frames.flatMap((frame, depth) => this.statementsOf(frame, depth));
    const outermost = statements.findLast((each) => each.cell === cell)?.node;
    const statement = code
      .tree(cell)
      .parts.findIndex((part) => outermost && outermost.type !== 'module' && part.holds(outermost));
    const whole: FrameStatement = { cell, node: code.tree(cell), depth: 0 };
    const failure: Failure = {
      code,
      cell,
      type: error.type,
      message: message.startsWith(error.type) ? message : `${error.type}: ${error.message}`,
      // An exception in showing a cell's value has no frame in that cell.
      statements: outermost ? statements : [...statements, whole],
      probe,
      project: this.context.project,
      entries: this.context.entries,
    };
    return { failure, statement: isMagicCell(code.cells[cell]) ? 0 : Math.max(from, statement) };
  }

  private statementsOf({ run, line }: Frame, depth: number): FrameStatement[] {
    const { code } = this;
    const ran = this.runs.get(run ?? -1);
    if (!ran) {
      // Code under a magic such as %%time has no file name that identifies its cell.
      const last = [...this.runs.values()].at(-1)?.cell ?? 0;
      const cells = code.cells
        .flatMap((text, cell) => (cell <= last && isMagicCell(text) ? cell : []))
        .reverse();
      return cells.flatMap((cell) =>
        statementsAt(code.tree(cell), line + 1).map((node) => ({ cell, node, depth })),
      );
    }
    const { cell, skipped, lines } = ran;
    if (isMagicCell(code.cells[cell])) return [{ cell, node: code.tree(cell), depth }];
    // The cell may have been edited since a function in it was defined.
    const then = line + skipped;
    const same = (code.cells[cell] ?? '')
      .split('\n')
      .flatMap((text, index) => (text === lines[then - 1] ? index + 1 : []));
    const [now = then] = same.sort((a, b) => Math.abs(a - then) - Math.abs(b - then));
    return statementsAt(code.tree(cell), now).map((node) => ({ cell, node, depth }));
  }

  private async findFix(failure: Failure): Promise<Fix | undefined> {
    const { tried } = this.context;
    const { installed } = this.context.project;
    tried.add(failure.code.key);
    for (const fixer of tried.size < MAX_VERSIONS ? FIXERS : []) {
      if (!isAtLeast(installed, 'python', MINIMUM_PYTHON.get(fixer) ?? '2')) continue;
      for await (const fix of fixer(failure)) {
        const version = fix.code.key;
        if (tried.has(version) || this.context.detector.rejected.has(fix.reason)) continue;
        tried.add(version);
        if (fixer === fromPython2 && /print/.test(failure.message))
          this.context.detector.age = { ...this.context.detector.age, python2: true };
        return fix;
      }
    }
    return undefined;
  }

  /**
   * Brings the kernel up to date with an edit, and gives the statement of `cell` to go on from.
   * Undefined if the trial has to restart.
   */
  private async catchUp(before: Code, cell: number, failed: number): Promise<number | undefined> {
    if (setupKey(before.setup) !== setupKey(this.code.setup)) return undefined;
    let from = 0;
    for (let each = 0; each <= cell; each++) {
      if (before.cells[each] === this.code.cells[each] && each < cell) continue;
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

function isMagicCell(text: string | undefined): boolean {
  return /^\s*%%/.test(text ?? '');
}

/** The innermost statements that have a part on this line. */
function statementsAt(module: Syntax, line: number): Syntax[] {
  const lines = module.source.split('\n');
  const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  const end = start + (lines[line - 1]?.length ?? 0);
  const leaves = module
    .all()
    .filter((node) => node.children.length === 0 && node.start < end && node.end > start)
    // These belong to the block around the statement.
    .filter(({ type }) => type !== ';' && type !== 'comment');
  return [...new Set(leaves.map((node) => node.statement))];
}
