// Says what each edit of a repair loses, whoever made it: what the guards object to, dropped arguments,
// and swapped estimators.

import type { Syntax } from '../../python/index.js';
import type { Fix } from '../fixers/fixer.js';
import { matchEntry } from '../fixers/from-catalogue.js';
import { listedMoves } from '../fixers/moved-names.js';
import { builtInEntries, type CatalogueEntry } from '../read-catalogue.js';
import type { Code } from '../syntax/code.js';
import { writtenModules } from '../written-modules.js';
import { editEffects, firstViolation } from './check-edit.js';
import { droppedArguments, swappedEstimator } from './dropped-arguments.js';
import type { EditEffects, StatementEffects } from './statement-effects.js';

export interface Loss {
  /** The module that was edited, if it was not the notebook. */
  readonly file?: string;
  /** Counted from 1, in the last version. */
  readonly cell: number;
  /** That of the edit. */
  readonly reason: string;
  /** In words for the user, such as "drops the arguments theta0 and nugget". */
  readonly loses: string;
}

/** Each fix holds the whole code after it. */
export function lossesOf(original: Code, fixes: readonly (Fix & { readonly by: string })[]): Loss[] {
  const last = fixes.at(-1)?.code ?? original;
  const losses = fixes.flatMap((fix, index) => {
    const before = fixes[index - 1]?.code ?? original;
    const found = [
      ...lossesOfEdit(before, fix, original, last),
      ...lossesInWrittenModules(before, fix, original, last),
    ];
    return found.map(([origin, loses]) => ({
      cell: Math.max(0, last.origins.indexOf(origin)) + 1,
      reason: fix.reason,
      loses,
    }));
  });
  return [...new Map(losses.map((loss) => [JSON.stringify(loss), loss])).values()];
}

/** To the guards, the body of a `%%writefile` cell is not code. */
function lossesInWrittenModules(before: Code, fix: Fix, original: Code, last: Code): [number, string][] {
  return writtenModules(fix.code).flatMap((code) => {
    const { writtenBy = 0 } = code;
    const within = (notebook: Code): Code =>
      writtenModules(notebook).find((each) => each.writtenBy === writtenBy) ?? code;
    return lossesOfEdit(within(before), { ...fix, code }, within(original), within(last)).map(
      ([, loses]): [number, string] => [writtenBy, loses],
    );
  });
}

/** Pairs of a cell's origin and what is lost there. */
function lossesOfEdit(
  before: Code,
  { code, entries = [], skipsGuards, loses: stated }: Fix,
  original: Code,
  last: Code,
): [number, string][] {
  const changed = [...new Set([...code.origins, ...before.origins])].filter(
    (origin) => before.textOf(origin) !== code.textOf(origin),
  );
  if (changed.length === 0 || skipsGuards) return [];
  if (stated) return changed.map((origin) => [origin, stated]);
  const effects = withoutHelpers(editEffects(before, code, ''), entries);
  const rewritten = effects.removed.filter((old) =>
    entries.some((entry) => keepsParts(entry, effects.before, old)),
  );
  const whole = { ...effects, rewritten: new Set(rewritten) };
  // Work that moved to another cell is not lost, so the edit is judged as a whole before a cell is named.
  const violation =
    entries.length > 0 && entries.every(isReviewed)
      ? undefined
      : firstViolation(withoutHarmless(whole, entries));
  const dropped = droppedArguments(whole, entries);
  const found = changed.flatMap((origin) => {
    const change = inCell(whole, origin);
    const declared = entries.flatMap((entry) =>
      entry.loses && change.removed.some((old) => isRewrittenBy(entry, change.before, old))
        ? entry.loses
        : [],
    );
    const names = dropped
      .filter(
        ({ cell, node }) => before.origins[cell] === origin && !isRestored(node.text, origin, code, last),
      )
      // What an earlier edit added is not the author's work.
      .filter(({ node }) => isWrittenIn(original, origin, node))
      .map(({ name }) => name);
    const guarded = violation && firstViolation(withoutHarmless(change, entries));
    const seen = [
      ...(names.length > 0 ? [`drops the ${listed([...new Set(names)])}`] : []),
      ...(declared.length > 0
        ? declared
        : [guarded?.replace(/^it /, '') ?? swappedEstimator(change, entries)]),
    ];
    return seen.flatMap((loses): [number, string][] => (loses ? [[origin, loses]] : []));
  });
  return found.length === 0 && violation ? [[changed[0] ?? 0, violation.replace(/^it /, '')]] : found;
}

/** A built-in entry that says why it loses nothing, and whose new code is fixed text or stands on its own definitions. */
function isReviewed({ isBuiltIn, harmless, needs, rewrites }: CatalogueEntry): boolean {
  return isBuiltIn && !!harmless && (!!needs || rewrites.every(({ find }) => find.holes.size === 0));
}

/** An earlier edit may have renamed an argument, so its value is looked for. */
function isWrittenIn(code: Code, origin: number, argument: Syntax): boolean {
  const value = (argument.child('value') ?? argument).text.replace(/\s+/g, '');
  const name = argument.child('name')?.text;
  const text = (code.textOf(origin) ?? '').replace(/\s+/g, '');
  return text.includes(value) || (name !== undefined && new RegExp(`[(,]${name}=`).test(text));
}

function inCell(change: EditEffects, origin: number): EditEffects {
  const { before, after, removed, added, unchanged } = change;
  const holds = (code: Code, { cell }: StatementEffects): boolean => code.origins[cell] === origin;
  return {
    ...change,
    removed: removed.filter((old) => holds(before, old)),
    added: added.filter((fresh) => holds(after, fresh)),
    unchanged: unchanged.filter(([, fresh]) => holds(after, fresh)),
  };
}

/** The definitions that an entry `needs` stand for a library's old code, and are not the notebook's work. */
function withoutHelpers(change: EditEffects, entries: readonly CatalogueEntry[]): EditEffects {
  const isHelper = (node: Syntax): boolean =>
    entries.some(({ needs }) => needs?.includes((node.ancestors.at(-2) ?? node).text));
  return { ...change, isHelper, added: change.added.filter(({ node }) => !isHelper(node)) };
}

/** Leaves out the deleted statements that the catalogue knows to have had no effect. */
function withoutHarmless(change: EditEffects, entries: readonly CatalogueEntry[]): EditEffects {
  const deleting = [...entries, ...builtInEntries()]
    .filter(({ harmless }) => harmless !== undefined)
    .map((entry) => ({ ...entry, rewrites: entry.rewrites.filter(({ replace }) => !replace.root) }));
  const matters = (old: StatementEffects): boolean =>
    !deleting.some((entry) =>
      matchEntry(change.before, entry, { ...old, node: old.node.parts[0] ?? old.node }),
    );
  return { ...change, removed: change.removed.filter(matters) };
}

/** Whether the entry only renames something in the statement, or rewrites it and uses every hole. */
function keepsParts(entry: CatalogueEntry, code: Code, old: StatementEffects): boolean {
  const rewrites = entry.rewrites.filter(
    ({ find, replace }) =>
      replace.root &&
      (entry.harmless !== undefined || [...find.holes].every((hole) => replace.holes.has(hole))),
  );
  return old.nodes.some((node) => {
    const place = { cell: old.cell, node };
    const isMoved = code.fullNamesOf(place).some((name) => listedMoves([entry], name).length > 0);
    return isMoved || matchEntry(code, { ...entry, rewrites }, place);
  });
}

function isRewrittenBy(entry: CatalogueEntry, code: Code, { cell, nodes }: StatementEffects): boolean {
  return entry.rewrites.length === 0 || nodes.some((node) => matchEntry(code, entry, { cell, node }));
}

/** Whether a later edit put the text back. */
function isRestored(text: string, origin: number, edited: Code, last: Code): boolean {
  const count = (code: Code): number => (code.textOf(origin) ?? '').split(text).length;
  return text.includes('=') && count(last) > count(edited);
}

function listed(names: readonly string[]): string {
  if (names.length === 1) return `argument ${names[0]}`;
  return `arguments ${names.slice(0, -1).join(', ')} and ${names.at(-1)}`;
}
