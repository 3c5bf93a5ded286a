// Whether a notebook's new outputs are those that it was saved with, cell by cell.

import type { Cell, Notebook } from '../notebook/document.js';
import { type Printed, printedBy } from './printed.js';

export type Results = 'same' | 'differs' | 'unknown';

export interface Comparison {
  /** Counted from 1, over all cells. */
  readonly cell: number;
  /** `unseeded`: it differs, but so do two runs of today. */
  readonly result: 'same' | 'differs' | 'unseeded';
  /** The start of what it printed, where that is not the same. */
  readonly saved?: string;
  readonly now?: string;
}

const TOKEN = /[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|[\p{L}_][\p{L}\p{N}_]*|\.\.\.?/giu;
const NUMBER = /^[-+]?[\d.]*\d/;
/** What rounding leaves of a sum that should be zero. */
const NOISE = 1e-12;
const SHOWN = 400;

/** Cells with no saved text are left out. `again` gives a second run, and is called only if need be. */
export async function compareOutputs(
  saved: Notebook,
  now: Notebook,
  tolerance: number,
  again: () => Promise<Notebook | undefined>,
): Promise<Comparison[]> {
  const printed = (cell: Cell | undefined): Printed => printedBy(cell?.outputs ?? []);
  const found: Comparison[] = [];
  let second: Promise<Notebook | undefined> | undefined;
  for (const [index, cell] of saved.cells.entries()) {
    const [old, fresh] = [printed(cell), printed(now.cells[index])];
    const raised = [cell, now.cells[index]].some((each) =>
      each?.outputs?.some(({ output_type }) => output_type === 'error'),
    );
    if (raised || (tokensOf(old.text).length === 0 && old.tables.length === 0) || isAboutTheMachine(cell))
      continue;
    if (isSame(old, fresh, tolerance)) {
      found.push({ cell: index + 1, result: 'same' });
      continue;
    }
    second ??= again();
    const other = await second;
    const varies = other && !isSame(fresh, printed(other.cells[index]), tolerance);
    found.push({
      cell: index + 1,
      result: varies ? 'unseeded' : 'differs',
      ...excerpts(old, fresh, tolerance),
    });
  }
  return found;
}

/** Versions, help and listings are bound to differ, and are no results. */
function isAboutTheMachine({ source }: Cell): boolean {
  return /__version__|\bsys\.version|%watermark|%version_information|\bshow_(config|versions)\(|^[ \t]*(help|dir)\(|^[ \t]*[!%](pip|conda|ls|pwd|nvidia-smi|lsmagic)\b|\bos\.(getcwd|listdir|walk)\(|\b(hash|id)\(|^[ \t]*%?cd\b/m.test(
    source,
  );
}

export function isSame(old: Printed, fresh: Printed, tolerance: number): boolean {
  return sameText(old.text, fresh.text, tolerance) && differingCell(old, fresh, tolerance) === undefined;
}

function differingCell(old: Printed, fresh: Printed, tolerance: number): [string, string] | undefined {
  if (old.tables.length !== fresh.tables.length)
    return [`${old.tables.length} tables`, `${fresh.tables.length} tables`];
  for (const [index, { grid, cut }] of old.tables.entries()) {
    const other = fresh.tables[index];
    const shared = [...grid.keys()].filter((key) => other?.grid.has(key));
    for (const key of new Set([...grid.keys(), ...(other?.grid.keys() ?? [])])) {
      const [then, now] = [grid.get(key), other?.grid.get(key)];
      const hidden = shared.length > 0 && (then === undefined ? cut : now === undefined && other?.cut);
      if (hidden || (then !== undefined && now !== undefined && sameText(then, now, tolerance))) continue;
      const at = `row ${key.replace(/#\d+\t/, ', column ')}: `;
      return [at + (then ?? 'absent'), at + (now ?? 'absent')];
    }
  }
  return undefined;
}

function sameText(old: string, fresh: string, tolerance: number): boolean {
  const [then, now] = [tokensOf(inOrder(old)), tokensOf(inOrder(fresh))];
  const agree = (a: readonly string[], b: readonly string[]): boolean =>
    a.every((token, index) => sameToken(token, b[index] ?? '', tolerance));
  if (then.length === now.length && agree(then, now)) return true;
  // Long output is shortened in the middle, by more or less than it used to be.
  const isGap = (token: string): boolean => token.startsWith('..');
  const ends = (tokens: string[]): [string[], string[]] =>
    tokens.some(isGap)
      ? [tokens.slice(0, tokens.findIndex(isGap)), tokens.slice(tokens.findLastIndex(isGap) + 1).reverse()]
      : [tokens, tokens.toReversed()];
  if (![...then, ...now].some(isGap) || now.length === 0) return false;
  const [[oldHead, oldTail], [newHead, newTail]] = [ends(then), ends(now)];
  const once = [old, fresh].every(
    (text) => text.split(/^.*\.\.\..*$/m).length <= 2 && (text.match(/\.\.\./g)?.length ?? 0) <= 40,
  );
  return (
    once &&
    agree(oldHead.slice(0, newHead.length), newHead) &&
    agree(oldTail.slice(0, newTail.length), newTail)
  );
}

/** A dictionary or a set has no order of its own. */
function inOrder(text: string): string {
  return text.replace(/\{([^{}]*)\}/g, (_all, inner: string) => {
    const entries = inner.match(/(?:\([^()]*\)|\[[^[\]]*\]|'[^']*'|[^,])+/g) ?? [];
    return entries
      .map((entry) => entry.trim())
      .sort()
      .join(', ');
  });
}

function tokensOf(text: string): string[] {
  return text.match(TOKEN) ?? [];
}

function sameToken(old: string, fresh: string, tolerance: number): boolean {
  if (old === fresh) return true;
  if (!NUMBER.test(old) || !NUMBER.test(fresh)) return false;
  const [a, b] = [Number(old), Number(fresh)];
  if (![old, fresh].some((token) => /[.e]/i.test(token))) return a === b;
  // One may show more digits than the other. A short number, such as 0.5, is taken to be exact.
  const unit = (token: string): number => {
    const [, digits = '', exponent = '0'] = /(?:\.(\d*))?(?:e([-+]?\d+))?$/i.exec(token) ?? [];
    return digits.length >= 2 ? 10 ** (Number(exponent) - digits.length) : 0;
  };
  const rounding = unit(old) === unit(fresh) ? 0 : Math.max(unit(old), unit(fresh)) / 2;
  return Math.abs(a - b) <= Math.max(rounding * 1.001, NOISE, tolerance * Math.max(Math.abs(a), Math.abs(b)));
}

/** From the first line that differs. */
function excerpts(old: Printed, fresh: Printed, tolerance: number): { saved: string; now: string } {
  const inTable = sameText(old.text, fresh.text, tolerance)
    ? differingCell(old, fresh, tolerance)
    : undefined;
  if (inTable) return { saved: inTable[0], now: inTable[1] };
  const [then = [], now = []] = [old, fresh].map(({ text }) =>
    text.split('\n').filter((line) => line.trim() !== ''),
  );
  const from = Math.max(
    0,
    then.findIndex((line, index) => !sameText(line, now[index] ?? '', tolerance)),
  );
  const shown = (lines: string[]): string =>
    lines
      .slice(from, from + 4)
      .join('\n')
      .slice(0, SHOWN);
  return { saved: shown(then), now: shown(now) };
}
