// Describes an exception in a trial run, for the fixers and for the search.

import type { CellEnd } from '../../notebook/index.js';
import { type Failure, ownNodes } from '../fixers/fixer.js';
import { NOTEBOOK_GLOBALS, type Probe, type RaisedError } from '../probe.js';
import type { Project } from '../project.js';
import type { CatalogueEntry } from '../read-catalogue.js';
import type { Code } from '../syntax/code.js';
import { isMagicCell, notebookStatements, runningModules, type SentCode } from './locate-failure.js';

export type Raised = NonNullable<Extract<CellEnd, { kind: 'done' }>['error']>;

/** An exception that no fixer could remove. */
export interface UnfixedError {
  readonly cell: number;
  readonly message: string;
  /** How many of the cell's statements come after it. Edits add statements above, so this stays the same. */
  readonly statementsLeft: number;
  /** The names in the statements that were running. */
  readonly names: readonly string[];
}

interface Trial {
  readonly code: Code;
  readonly probe: Probe;
  readonly project: Project;
  readonly entries: readonly CatalogueEntry[];
  readonly sent: ReadonlyMap<number, SentCode>;
}

interface Description {
  /**
   * One for each module that was running, innermost first, and then the notebook's. The same follows for each
   * exception that led to it, since code often catches the real one and raises its own.
   */
  readonly failures: Failure[];
  /** Which of the cell's statements raised it. */
  readonly statement: number;
  readonly unfixed: UnfixedError;
  /** Identifies it across edits. */
  readonly signature: string;
}

/** `from` is the first statement of the piece of the cell that ran. */
export async function describeFailure(
  trial: Trial,
  cell: number,
  from: number,
  error: Raised,
): Promise<Description> {
  const { code, probe } = trial;
  const chain = await probe.failure();
  // IPython keeps no record of some errors, such as a magic's.
  const [last = { frames: [], message: `${error.type}: ${error.message}` }, ...causes] =
    chain[0]?.message.startsWith(error.type) ? chain : [];
  const { inModules, inNotebook } = failuresOf(trial, cell, last, error.type);
  const { statements, message } = inNotebook;
  const outermost = statements.findLast((each) => each.cell === cell)?.node;
  const { parts } = code.tree(cell);
  const holding = parts.findIndex(
    (part) => outermost && outermost.type !== 'module' && part.holds(outermost),
  );
  const statement = isMagicCell(code.cells[cell]) ? 0 : Math.max(from, holding);
  const statementsLeft = parts.length - statement - 1;
  const names = [...inModules, inNotebook]
    .flatMap((each) => each.statements)
    .flatMap(ownNodes)
    .flatMap(({ node }) => (node.type === 'identifier' ? node.text : []));
  // An exception in showing a cell's value has no frame in that cell.
  const wholeCell = outermost ? [] : [{ cell, node: code.tree(cell), depth: NOTEBOOK_GLOBALS }];
  const caught = causes
    .map((cause) => failuresOf(trial, cell, cause, cause.message.split(':', 1)[0] ?? ''))
    .flatMap((each) => [...each.inModules, each.inNotebook])
    .filter((each) => each.statements.length > 0);
  return {
    failures: [...inModules, { ...inNotebook, statements: [...statements, ...wholeCell] }, ...caught],
    statement,
    unfixed: { cell, message, statementsLeft, names },
    signature: [
      code.origins[cell],
      statementsLeft,
      inModules[0]?.code.path,
      calledFunction(inModules),
      message.replace(/line \d+|0x\w+|(?<!\d)\d+\.py/g, ''),
    ].join(' '),
  };
}

function failuresOf(
  { code, probe, project, entries, sent }: Trial,
  cell: number,
  { frames, message }: RaisedError,
  type: string,
): { inModules: Failure[]; inNotebook: Failure } {
  const shared = { type, message, probe, project, entries };
  return {
    inModules: runningModules(code, frames, project).map(({ module, statements }) => ({
      ...shared,
      code: module,
      cell: 0,
      statements,
    })),
    inNotebook: { ...shared, code, cell, statements: notebookStatements(code, frames, sent) },
  };
}

/** The function of a module that the notebook called, such as a test. */
function calledFunction(inModules: readonly Failure[]): string | undefined {
  const statement = inModules.at(-1)?.statements.at(-1)?.node;
  return statement?.ancestors.find(({ type }) => type === 'function_definition')?.child('name')?.text;
}
