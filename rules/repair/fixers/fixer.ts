// An exception as the fixers see it, and what they give back.

import { literally } from '../../notebook/index.js';
import type { Syntax } from '../../python/index.js';
import type { Probe } from '../probe.js';
import type { Entry } from '../read-catalogue.js';
import type { Code, Place } from '../syntax/code.js';

export interface Failure {
  readonly code: Code;
  /** The cell that was running. */
  readonly cell: number;
  readonly type: string;
  /** `Type: message`, and the same for each exception that led to it. */
  readonly said: string;
  /** The notebook's statements that were running, innermost first. */
  readonly sites: readonly Site[];
  readonly probe: Probe;
  readonly entries: readonly Entry[];
}

export interface Site extends Place {
  /** Which of the exception's frames it is. */
  readonly depth: number;
}

export interface Fix {
  readonly code: Code;
  readonly reason: string;
}

/** Gives the fixes that it can think of, the likeliest first. */
export type Fixer = (failure: Failure) => AsyncIterable<Fix>;

/** The nodes of a statement, but not those of the statements within it. */
export function nodesOf({ cell, node: statement }: Place): Place[] {
  const own = (node: Syntax): boolean => statement.type === 'module' || node.statement === statement;
  return statement.all().flatMap((node) => (own(node) ? { cell, node } : []));
}

/** The name that a NameError is about. */
export function undefinedName(said: string): string | undefined {
  return /^NameError: (?:global )?name '(\w+)' is not defined/.exec(said)?.[1];
}

export function mentions(text: string, word: string): boolean {
  return word !== '' && text.includes(word) && new RegExp(`(?<![\\w])${literally(word)}(?![\\w])`).test(text);
}
