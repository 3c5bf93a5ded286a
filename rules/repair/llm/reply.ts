// Reading a model's reply: a plan, and one block of code, which goes back into the notebook's cells.

import { diffArrays } from 'diff';
import { blocksIn, PYTHON, withoutThoughts } from '../../lib/llm-text.js';
import { Code } from '../syntax/code.js';
import type { Excerpt, Level } from './code-excerpt.js';

const MARKER = /^# ?%% ?\[?cell:? ?(\d+)\]?.*\n?|^# %% \(cells left out.*\n?/gim;
/** A reply that repeats this share of the script's lines replaces the whole script, and not only the failing cell. */
const SHARE_OF_SCRIPT = 0.5;

/** A string is the reason why the reply cannot be used. */
export function readReply(
  reply: string,
  code: Code,
  shown: Excerpt,
  level: Level,
  failing: number,
): { code: Code; plan: string } | string {
  const text = withoutThoughts(reply);
  const blocks = blocksIn(text).filter(({ language }) => PYTHON.test(language));
  const block = blocks.findLast((each) => each.code.match(MARKER)) ?? blocks.at(-1);
  if (!block) return 'it has no complete block of Python code';
  const script = block.code;
  const plan = text
    .slice(0, blocks[0]?.start)
    .replace(/^[#*\s]*plan\b[:*\s]*/i, '')
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, 800);

  const parts = splitByMarkers(script) ?? splitBySimilarity(script, code, shown, level, failing);
  const unknownCell = [...parts.keys()].find((cell) => !shown.cells.includes(cell));
  if (unknownCell !== undefined)
    return `it has a cell ${unknownCell + 1}, which is not among the cells that were shown`;
  const [before, after] = shown.around ?? ['', ''];
  const cells = code.cells.map((old, cell) => {
    const part = parts.get(cell);
    const fresh = part === undefined ? old : before + part.replace(/^\s*\n/, '').trimEnd() + after;
    return fresh.trim() === old.trim() ? old : fresh;
  });
  if (cells.every((each, cell) => each === code.cells[cell])) return 'it changes nothing';
  return { code: new Code(cells, code), plan: plan || 'the model gave no plan' };
}

/** A cell that the reply leaves out stays as it is. */
export function splitByMarkers(script: string): Map<number, string> | undefined {
  const marks = [...script.matchAll(MARKER)];
  const first = marks.find(([, number]) => number !== undefined);
  if (!first) return undefined;
  const parts = new Map<number, string>();
  for (const [index, mark] of marks.entries()) {
    const cell = Number(mark[1] ?? Number.NaN) - 1;
    const lead = mark === first ? script.slice(0, marks[0]?.index).replace(/^\s+$/, '') : '';
    if (!Number.isNaN(cell))
      parts.set(
        cell,
        (parts.get(cell) ?? '') + lead + script.slice(mark.index + mark[0].length, marks[index + 1]?.index),
      );
  }
  return parts;
}

/** For a reply without cell markers: each line goes to the cell of the old line that it repeats or replaces. */
function splitBySimilarity(
  script: string,
  code: Code,
  shown: Excerpt,
  level: Level,
  failing: number,
): Map<number, string> {
  const old = shown.cells.flatMap((cell) =>
    (code.cells[cell] ?? '').split('\n').flatMap((text) => (text.trim() === '' ? [] : { cell, text })),
  );
  const lines = script.split('\n');
  const elsewhere = old.filter(({ cell }) => cell !== failing);
  const distinctive = elsewhere.filter(({ text }) => level === 'file' || !/^(import|from) /.test(text));
  const given = new Set(lines);
  const repeated = (distinctive.length > 0 ? distinctive : elsewhere).filter(({ text }) =>
    given.has(text),
  ).length;
  if (shown.around || repeated === 0 || repeated < SHARE_OF_SCRIPT * distinctive.length)
    return new Map([[failing, script]]);

  const parts = new Map<number, string[]>(shown.cells.map((cell) => [cell, []]));
  let at = 0;
  let replaced: typeof old = [];
  for (const { added, removed, value } of diffArrays(
    old.map(({ text }) => text),
    lines,
  )) {
    if (removed) replaced = old.slice(at, at + value.length);
    let written = 0;
    for (const [index, text] of removed ? [] : value.entries()) {
      const source = added
        ? (replaced[Math.min(written, replaced.length - 1)] ??
          old[text.trim() === '' || /^\s/.test(text) ? at - 1 : at] ??
          old.at(at === 0 ? 0 : -1))
        : old[at + index];
      parts.get(source?.cell ?? failing)?.push(text);
      if (text.trim() !== '') written++;
    }
    if (!added) at += value.length;
    if (!removed) replaced = [];
  }
  return new Map([...parts].map(([cell, own]) => [cell, own.join('\n')]));
}
