// Finds the statements, in the notebook and in the project's modules, that were running at an exception.

import { posix } from 'node:path';
import type { Syntax } from '../../python/index.js';
import type { FrameStatement } from '../fixers/fixer.js';
import type { Frame } from '../probe.js';
import { modulesOf, type Project } from '../project.js';
import type { Code } from '../syntax/code.js';

/** A piece of a cell that was sent to the kernel. */
export interface SentCode {
  readonly cell: number;
  /** How many of the cell's lines come before it. */
  readonly skipped: number;
  /** The cell's lines at that time. */
  readonly lines: readonly string[];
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
  return frames.flatMap(({ run, line, file }, depth) => {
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
    return statementsAt(code.tree(cell), now).map((node) => ({ cell, node, depth }));
  });
}

/** Innermost first. */
export function runningModules(code: Code, frames: readonly Frame[], project: Project): RunningModule[] {
  const modules = new Map(modulesOf(project, code).map((module) => [module.path, module]));
  const running = new Map<Code, FrameStatement[]>();
  for (const [depth, { file, line }] of frames.entries()) {
    const module = file === undefined ? undefined : modules.get(posix.join(project.home, file));
    if (!module) continue;
    const statements = statementsAt(module.tree(0), line).map((node) => ({ cell: 0, node, depth }));
    running.set(module, [...(running.get(module) ?? []), ...statements]);
  }
  return [...running].map(([module, statements]) => ({ module: module.withSetup(code.setup), statements }));
}

export function isMagicCell(text: string | undefined): boolean {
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
