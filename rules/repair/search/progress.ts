// Decides whether one version of a notebook runs further than another.

import { exceptionText } from '../llm/exception-text.js';
import { firstError, isClean, type Version } from '../repair-session.js';

/** Where a run stopped. Cells are identified by `Code.origins`, since the two versions may have them in different orders. */
interface StopPoint {
  readonly passed: readonly number[];
  readonly failing: number;
  /** 0 if the cell did not run at all, as after a syntax error. */
  readonly line: number;
  /** The exception, and the text of the line that raised it. */
  readonly signature: string;
}

export function isFurther(next: Version, than: Version): boolean {
  if (isClean(next.execution) || isClean(than.execution)) return !isClean(than.execution);
  const [now, before] = [stopPointOf(next), stopPointOf(than)];
  return now.failing === before.failing
    ? now.line > before.line && now.signature !== before.signature
    : now.passed.includes(before.failing);
}

/** Whether it breaks what ran, or leaves the exception just as it was. */
export function isNoImprovement(next: Version, than: Version): boolean {
  if (isClean(next.execution) || isClean(than.execution)) return !isClean(next.execution);
  const [now, before] = [stopPointOf(next), stopPointOf(than)];
  if (now.failing !== before.failing) return now.failing < 0 || before.passed.includes(now.failing);
  return now.signature === before.signature || (now.line === 0 && before.line > 0);
}

function stopPointOf({ code, execution }: Version): StopPoint {
  const error = firstError(execution);
  const index = error
    ? error.cell - 1
    : execution.notebook.cells.findIndex((cell, at) => code.cells[at]?.trim() && !cell.execution_count);
  const line = error ? exceptionText(execution, error, 0).line : 0;
  return {
    passed: code.origins.slice(0, Math.max(0, index)),
    failing: code.origins[index] ?? -1,
    line: /^(Syntax|Indentation|Tab)Error$/.test(error?.type ?? '') ? 0 : line,
    signature: `${error?.type} ${error?.message.replace(/0x\w+|\(.*line \d+\)$/g, '')} ${code.cells[index]?.split('\n')[line - 1]}`,
  };
}
