// A trial run: the cells in order in one kernel, fixing each exception as it comes and going on
// from the statement that raised it. It proves nothing. Only a clean run afterwards does.

import type { CellEnd, Playground } from '../../notebook/index.js';
import type { Syntax } from '../../python/index.js';
import { inStrings } from '../fixers/code-in-strings.js';
import { standIns } from '../fixers/compatibility-shims.js';
import type { Failure, Fix, Fixer, Site } from '../fixers/fixer.js';
import { toIntegers, toLists } from '../fixers/float-indexes.js';
import { fromCatalogue } from '../fixers/from-catalogue.js';
import { fromMessage } from '../fixers/from-error-message.js';
import { toKeywords } from '../fixers/keyword-only-arguments.js';
import { lateImports } from '../fixers/late-imports.js';
import { movedNames } from '../fixers/moved-names.js';
import { fromPylab } from '../fixers/pylab.js';
import { fromPython2 } from '../fixers/python2.js';
import type { DriftWatch } from '../fixers/silent-changes.js';
import { windowsPaths } from '../fixers/windows-paths.js';
import { hasReached, type Installed } from '../installed-packages.js';
import { type Frame, Probe } from '../probe.js';
import type { Entry } from '../read-catalogue.js';
import { Code } from '../syntax/code.js';

type Raised = NonNullable<Extract<CellEnd, { kind: 'done' }>['error']>;

interface Bench {
  readonly playground: Playground;
  readonly entries: readonly Entry[];
  readonly installed: Installed;
  readonly drift: DriftWatch;
  /** Versions of the code that have been tried, in this trial or an earlier one. */
  readonly tried: Set<string>;
  /** Whether to edit, or only to watch for drift. */
  readonly fixing: boolean;
  /** Whether the author left this error there. With `exactly`, it also has to say the same. */
  isSaved(cell: number, error: Raised, exactly: boolean): boolean;
}

/** An exception that was left as it is. */
export interface Stuck {
  readonly cell: number;
  readonly said: string;
}

/** `restart`: an edit changed what has already run, so a checkpoint is needed. `stopped`: the kernel is gone. */
export type TrialEnd = 'finished' | 'restart' | 'stopped';

const FIXERS: readonly Fixer[] = [
  fromPython2,
  movedNames,
  fromCatalogue,
  fromMessage,
  fromPylab,
  lateImports,
  toIntegers,
  toLists,
  toKeywords,
  inStrings,
  windowsPaths,
  standIns,
];
/** The Python that a fixer's edits need. */
const NEEDS: ReadonlyMap<Fixer, string> = new Map([
  [fromPython2, '3'],
  [toLists, '3'],
  [standIns, '3.9'],
]);
const MOST_TRIES = 1000;
/** Running these again changes nothing but what they define. */
const REPEATABLE = /^(import_statement|import_from_statement|future_import_statement|function_definition)$/;

export class Trial {
  readonly fixes: Fix[] = [];
  readonly stuck: Stuck[] = [];
  private readonly probe: Probe;
  private readonly runs = new Map<number, { cell: number; skipped: number; lines: string[] }>();

  constructor(
    private readonly start: Code,
    private readonly bench: Bench,
  ) {
    this.probe = new Probe(bench.playground);
  }

  get code(): Code {
    return this.fixes.at(-1)?.code ?? this.start;
  }

  async run(): Promise<TrialEnd> {
    let end: TrialEnd = 'finished';
    for (let cell = 0; cell < this.code.cells.length && end === 'finished'; cell++)
      if (this.code.cells[cell]?.trim()) end = await this.runCell(cell);
    if (end !== 'stopped') this.bench.drift.hear(await this.probe.sightings());
    return end;
  }

  private async runCell(cell: number): Promise<TrialEnd> {
    const { bench } = this;
    let from = 0;
    /** The exception that the latest fixes were for, and how many fixes came before them. */
    let standing = { said: '', fixes: 0 };
    for (;;) {
      const end = await this.send(cell, from);
      if (end.kind !== 'done') return 'stopped';
      if (!end.error || bench.isSaved(cell, end.error, bench.fixing)) return 'finished';
      if (!bench.fixing) {
        this.stuck.push({ cell, said: `${end.error.type}: ${end.error.message}` });
        return 'finished';
      }
      const { failure, statement } = await this.examine(cell, from, end.error);
      const said = `${statement} ${failure.said.replace(/line \d+|0x\w+|(?<!\d)\d+\.py/g, '')}`;
      if (said !== standing.said) standing = { said, fixes: this.fixes.length };

      const fix = await this.findFix(failure);
      if (!fix) {
        // Edits that left the exception as it was are not worth keeping.
        if (!/^(Syntax|Tab|Indentation)Error$/.test(failure.type)) this.fixes.length = standing.fixes;
        if (bench.isSaved(cell, end.error, false)) return 'finished';
        bench.drift.hear(await this.probe.sightings());
        const undrifted = bench.drift.nextFix(this.code, true);
        if (undrifted) this.fixes.push(undrifted);
        this.stuck.push({ cell, said: failure.said });
        return undrifted ? 'restart' : 'finished';
      }
      const before = this.code;
      this.fixes.push(fix);
      const resumed = await this.catchUp(before, cell, statement);
      if (resumed === undefined) return 'restart';
      from = resumed;
    }
  }

  /** Runs a cell from one of its statements on. */
  private async send(cell: number, from: number, count = Number.POSITIVE_INFINITY): Promise<CellEnd> {
    const plain = this.code.cells[cell] ?? '';
    const watched = this.bench.drift.watched(this.code, cell);
    const statements = from > 0 || Number.isFinite(count) ? new Code([watched]).tree(0).parts : [];
    const start = from > 0 ? (statements[from]?.start ?? watched.length) : 0;
    const text = watched.slice(start, statements[from + count - 1]?.end);
    const end = await this.bench.playground.run(text);
    // IPython drops the empty lines at the top of a cell.
    const skipped = (watched.slice(0, start) + (/^\s*\n/.exec(text)?.[0] ?? '')).split('\n').length - 1;
    if (end.kind === 'done' && end.count !== null)
      this.runs.set(end.count, { cell, skipped, lines: plain.split('\n') });
    return end;
  }

  private async examine(
    cell: number,
    from: number,
    error: Raised,
  ): Promise<{ failure: Failure; statement: number }> {
    const { code, probe } = this;
    const { frames, said } = await probe.failure();
    const sites = frames.flatMap((frame, depth) => this.sitesOf(frame, depth));
    const outermost = sites.findLast((site) => site.cell === cell)?.node;
    const statement = code
      .tree(cell)
      .parts.findIndex((part) => outermost && outermost.type !== 'module' && part.holds(outermost));
    const whole: Site = { cell, node: code.tree(cell), depth: 0 };
    const failure: Failure = {
      code,
      cell,
      type: error.type,
      said: said.startsWith(error.type) ? said : `${error.type}: ${error.message}`,
      // An exception in showing a cell's value has no frame in that cell.
      sites: outermost ? sites : [...sites, whole],
      probe,
      entries: this.bench.entries,
    };
    return { failure, statement: isMagicCell(code.cells[cell]) ? 0 : Math.max(from, statement) };
  }

  private sitesOf({ run, line }: Frame, depth: number): Site[] {
    const { code } = this;
    const ran = this.runs.get(run ?? -1);
    if (!ran) {
      // Code under a magic such as %%time has no file to tell its cell by.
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
    const { tried, installed } = this.bench;
    tried.add(failure.code.cells.join('\0'));
    for (const fixer of tried.size < MOST_TRIES ? FIXERS : []) {
      if (!hasReached(installed, 'python', NEEDS.get(fixer) ?? '2')) continue;
      for await (const fix of fixer(failure)) {
        const version = fix.code.cells.join('\0');
        if (tried.has(version)) continue;
        tried.add(version);
        if (fixer === fromPython2 && /print/.test(failure.said))
          this.bench.drift.era = { ...this.bench.drift.era, python2: true };
        return fix;
      }
    }
    return undefined;
  }

  /**
   * Brings the kernel up to date with an edit, and gives the statement of `cell` to go on from.
   * Undefined if that takes a new start.
   */
  private async catchUp(before: Code, cell: number, failed: number): Promise<number | undefined> {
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
        else if (!known.includes(part.text)) await this.send(each, index, 1);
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
