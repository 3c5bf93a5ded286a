// The interface of a fixer: it is given an exception, and proposes edits. all-fixers.ts lists them.

import { escapeRegExp } from '../../notebook/index.js';
import type { Syntax } from '../../python/index.js';
import type { Probe } from '../probe.js';
import type { Project } from '../project.js';
import type { CatalogueEntry } from '../read-catalogue.js';
import type { CellNode, Code } from '../syntax/code.js';

export interface Failure {
  /** The notebook, or a module of the project that was running. It has the notebook's setup. */
  readonly code: Code;
  readonly project: Project;
  /** The cell that was running. */
  readonly cell: number;
  readonly type: string;
  /** `Type: message`, and the same for each exception that led to it. */
  readonly message: string;
  /** The notebook's statements that were running, innermost first. */
  readonly statements: readonly FrameStatement[];
  readonly probe: Probe;
  readonly entries: readonly CatalogueEntry[];
}

export interface FrameStatement extends CellNode {
  /** Which of the exception's frames it is. */
  readonly depth: number;
}

export interface Fix {
  readonly code: Code;
  readonly reason: string;
  /** Another edit, or none, may be the right one. If the results differ, a repair without it is tried. */
  readonly isDoubtful?: boolean;
  /** No other edit would do, so the search never takes it back. */
  readonly isOnlyWay?: boolean;
  /** The catalogue's entries that made it, which may say what it loses. */
  readonly entries?: readonly CatalogueEntry[];
  /**
   * The guards would misjudge it, and its fixer knows that it keeps the work. They take a corrected path for a
   * hard-coded result, for one.
   */
  readonly skipsGuards?: true;
  /** What the new code no longer does, in words for the user, where the guards cannot see it. */
  readonly loses?: string;
}

/** Yields possible fixes, the likeliest first. */
export type Fixer = (failure: Failure) => AsyncIterable<Fix>;

/** The nodes of a statement, but not those of the statements within it. */
export function ownNodes({ cell, node: statement }: CellNode): CellNode[] {
  const own = (node: Syntax): boolean => statement.type === 'module' || node.statement === statement;
  return statement.all().flatMap((node) => (own(node) ? { cell, node } : []));
}

/** Whether the node is the `name` of an argument `name=value`. */
export function isKeyword(node: Syntax): boolean {
  return node.role === 'name' && node.parent?.type === 'keyword_argument';
}

/** The name that a NameError is about. */
export function undefinedName(message: string): string | undefined {
  return /^NameError: (?:global )?name '(\w+)' is not defined/.exec(message)?.[1];
}

/** The top-level module that an import did not find. */
export function missingModule(message: string): string | undefined {
  return /^(?:ModuleNotFound|Import)Error: No module named '?(\w+)(?:'|$)/m.exec(
    message.split('\n', 1)[0] ?? '',
  )?.[1];
}

export function mentions(text: string, word: string): boolean {
  return (
    word !== '' && text.includes(word) && new RegExp(`(?<![\\w])${escapeRegExp(word)}(?![\\w])`).test(text)
  );
}
