// Whether one version of a notebook gets further than another.

import { exceptionText } from '../llm/prompt.js';
import { firstError, isClean, type Version } from '../repair-session.js';

/** Cells are named by their origins, since the two versions may have them in different orders. */
interface Standing {
  readonly passed: readonly number[];
  readonly failing: number;
  /** 0 if the cell did not run at all, whichever line is blamed. */
  readonly line: number;
  /** The exception, and the text of the line that raised it. */
  readonly said: string;
}

export function isFurther(next: Version, than: Version): boolean {
  if (isClean(next.execution) || isClean(than.execution)) return !isClean(than.execution);
  const [now, before] = [standingOf(next), standingOf(than)];
  return now.failing === before.failing
    ? now.line > before.line && now.said !== before.said
    : now.passed.includes(before.failing);
}

/** Whether it breaks what ran, or leaves the exception just as it was. */
export function isInVain(next: Version, than: Version): boolean {
  if (isClean(next.execution) || isClean(than.execution)) return !isClean(next.execution);
  const [now, before] = [standingOf(next), standingOf(than)];
  if (now.failing !== before.failing) return now.failing < 0 || before.passed.includes(now.failing);
  return now.said === before.said || (now.line === 0 && before.line > 0);
}

function standingOf({ code, execution }: Version): Standing {
  const error = firstError(execution);
  const index = error
    ? error.cell - 1
    : execution.notebook.cells.findIndex((cell, at) => code.cells[at]?.trim() && !cell.execution_count);
  const line = error ? exceptionText(execution, error, 0).line : 0;
  return {
    passed: code.origins.slice(0, Math.max(0, index)),
    failing: code.origins[index] ?? -1,
    line: /^(Syntax|Indentation|Tab)Error$/.test(error?.type ?? '') ? 0 : line,
    said: `${error?.type} ${error?.message.replace(/0x\w+|\(.*line \d+\)$/g, '')} ${code.cells[index]?.split('\n')[line - 1]}`,
  };
}
