// Says in one line where an exception was raised, and what it is.

import type { CellError, Execution } from '../../notebook/index.js';
import { exceptionText } from '../llm/exception-text.js';
import type { Project } from '../project.js';

/** As in `cell 3, in lib/a.py:12: KeyError: 'x'`. A script has lines in place of cells. */
export function describeError(
  execution: Execution,
  error: CellError,
  project?: Pick<Project, 'isScript' | 'modules'>,
): string {
  const { text, line } = exceptionText(execution, error, Infinity);
  const modules = [...(project?.modules.keys() ?? [])].sort((a, b) => b.length - a.length);
  const inModules = [...text.matchAll(/^File (.+\.py):(\d+)/gm)].flatMap(([, file = '', number]) => {
    const path = modules.find((each) => file.endsWith(`/${each}`) && file.startsWith('/'));
    return path === undefined ? [] : `, in ${path}:${number}`;
  });
  const place = project?.isScript ? `line ${line}` : `cell ${error.cell}`;
  const exception = `${error.type}: ${error.message}`.replace(/\s*\n[\s*]*/g, ' ').slice(0, 240);
  return `${place}${inModules.at(-1) ?? ''}: ${exception}`;
}
