// Finds the statements, in the notebook and in the project's modules, that were running at an exception.

import { posix } from 'node:path';
import type { Syntax } from '../../python/index.js';
import type { FrameStatement } from '../fixers/fixer.js';
import type { Frame } from '../probe.js';
import { modulesOf, type Project } from '../project.js';
import type { Code } from '../syntax/code.js';

export interface Place {
  readonly line: number;
  /** How many `;` come before it on that line. */
  readonly semicolons: number;
}

/** A piece of a cell that was sent to the kernel. */
export interface SentCode {
  readonly cell: number;
  /** How many of the cell's lines come before it. */
  readonly skipped: number;
  /** The cell's lines at that time. */
  readonly lines: readonly string[];
  /** Where in the cell it began. Finding that takes a walk of the whole cell. */
  first(): Place;
}

export interface RunningModule {
  readonly module: Code;
  /** Innermost first. */
  readonly statements: FrameStatement[];
}

/** Innermost first. `sent` is by execution count. */
export function notebookStatements(
  code: Code,
  frames: readonly Frame[],
  sent: ReadonlyMap<number, SentCode>,
): FrameStatement[] {
  return frames.flatMap(({ run, line, semicolons, file, depth }) => {
    if (file !== undefined) return [];
    const ran = sent.get(run ?? -1);
    if (!ran) {
      // Code under a magic such as %%time has no file name that identifies its cell.
      const last = [...sent.values()].at(-1)?.cell ?? 0;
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
    // What was sent may have begun in the middle of its first line.
    const first = ran.first();
    const before =
      semicolons === undefined ? undefined : semicolons + (then === first.line ? first.semicolons : 0);
    return statementsAt(code.tree(cell), now, before).map((node) => ({ cell, node, depth }));
  });
}

/** Innermost first. */
export function runningModules(code: Code, frames: readonly Frame[], project: Project): RunningModule[] {
  const modules = new Map(modulesOf(project, code).map((module) => [module.path, module]));
  const running = new Map<Code, FrameStatement[]>();
  for (const { file, line, semicolons, depth } of frames) {
    const module = file === undefined ? undefined : modules.get(posix.join(project.home, file));
    if (!module) continue;
    const statements = statementsAt(module.tree(0), line, semicolons).map((node) => ({
      cell: 0,
      node,
      depth,
    }));
    running.set(module, [...(running.get(module) ?? []), ...statements]);
  }
  return [...running].map(([module, statements]) => ({ module: module.withSetup(code.setup), statements }));
}

export function isMagicCell(text: string | undefined): boolean {
  return /^\s*%%/.test(text ?? '');
}

export function placeOf(module: Syntax, offset: number): Place {
  const line = module.source.slice(0, offset).split('\n').length;
  const before = leavesOn(module, line).filter(({ type, start }) => type === ';' && start < offset);
  return { line, semicolons: before.length };
}

/** The innermost statements that have a part on this line, or only after so many `;` of it. */
function statementsAt(module: Syntax, line: number, semicolons?: number): Syntax[] {
  const pieces: Syntax[][] = [[]];
  // A `;` or a comment belongs to the block around the statement.
  for (const leaf of leavesOn(module, line))
    if (leaf.type === ';') pieces.push([]);
    else if (leaf.type !== 'comment') pieces.at(-1)?.push(leaf);
  const piece = pieces[semicolons ?? -1];
  return [...new Set((piece?.length ? piece : pieces.flat()).map((node) => node.statement))];
}

function leavesOn(module: Syntax, line: number): Syntax[] {
  const lines = module.source.split('\n');
  const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  const end = start + (lines[line - 1]?.length ?? 0);
  return module.all().filter((node) => node.children.length === 0 && node.start < end && node.end > start);
}
