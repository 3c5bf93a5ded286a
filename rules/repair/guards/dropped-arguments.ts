// Finds the arguments that an edit drops, and the estimators that it swaps. Neither refuses an edit, since
// a library may have left no other way. They are reported.

import { argumentsOf, calledName, type Syntax, stringValue } from '../../python/index.js';
import { matchEntry } from '../fixers/from-catalogue.js';
import { listedMoves } from '../fixers/moved-names.js';
import { builtInEntries, type CatalogueEntry } from '../read-catalogue.js';
import type { CellNode, Code } from '../syntax/code.js';
import { keywordOf } from '../syntax/pattern.js';
import { type EditEffects, quote, type StatementEffects } from './statement-effects.js';

/** These say how work is done or shown, and not what it gives. */
const NO_RESULT = /^(inplace|copy|verbose|n_jobs|disp)$/;
const ESTIMATOR = /^(sklearn|statsmodels|xgboost|lightgbm|catboost|imblearn)\.(.*\.)?[A-Z]\w*$/;

/** An argument is dropped if neither its keyword nor its value is in what took the statement's place. */
export function droppedArguments(
  { before, removed, added }: EditEffects,
  entries: readonly CatalogueEntry[],
): (CellNode & { name: string })[] {
  const [old, fresh] = [wordCounts(removed), wordCounts(added)];
  const isFewer = (word: string): boolean => (fresh.get(word) ?? 0) < (old.get(word) ?? 0);
  // In `eigvals=eigvals`, the keyword and the value are the same word.
  const [oldValues, freshValues] = [wordCounts(removed, isValue), wordCounts(added, isValue)];
  const isLost = (word: string): boolean => (freshValues.get(word) ?? 0) < (oldValues.get(word) ?? 0);
  const freshCalls = callsIn(added).map(({ node }) => node);
  return callsIn(removed).flatMap((call) => {
    const { cell, node } = call;
    const successors = freshCalls.filter((each) => calledName(each) === calledName(node));
    const gone = argumentsOf(node).filter((argument) => {
      const keyword = keywordOf(argument);
      const words = wordsIn(keyword === undefined ? argument : (argument.child('value') ?? argument));
      if (keyword !== undefined) return isFewer(keyword) && !NO_RESULT.test(keyword) && words.some(isLost);
      const isShorter = successors.every((each) => argumentsOf(each).length < argumentsOf(node).length);
      return isShorter && words.length > 0 && words.every(isFewer);
    });
    // One keyword for another in the same call, as `on_bad_lines='skip'` for `error_bad_lines=False`.
    const newKeywords = successors.flatMap(argumentsOf).filter((each) => !old.has(keywordOf(each) ?? ''));
    if (entries.length === 0 && gone.length <= newKeywords.filter(keywordOf).length) return [];
    return gone
      .filter((argument) => !isAccountedFor(argument, call, before, entries))
      .map((argument) => ({ cell, node: argument, name: keywordOf(argument) ?? quote(argument) }));
  });
}

/** An entry answers for a value that its pattern spells out, and for a hole if it is `harmless`. */
function isAccountedFor(
  argument: Syntax,
  { cell, node }: CellNode,
  code: Code,
  entries: readonly CatalogueEntry[],
): boolean {
  const around = [node, ...node.ancestors.filter((above) => node.statement.holds(above))];
  const known = builtInEntries().filter(
    ({ harmless, needs }) => harmless !== undefined && needs === undefined,
  );
  return [...entries, ...known].some((entry) =>
    entry.rewrites.some((rewrite) =>
      around.some((each) => {
        const { match } = matchEntry(code, { ...entry, rewrites: [rewrite] }, { cell, node: each }) ?? {};
        if (!match) return false;
        // A deleted statement is reported as a whole.
        if (!rewrite.replace.root) return true;
        const holds = (part: Syntax): boolean => part.holds(argument) || argument.holds(part);
        if (match.rest.some(holds)) return entry.harmless !== undefined && !rewrite.replace.keepsRest;
        const [hole] = [...match.captured].find(([, part]) => holds(part)) ?? [];
        if (hole === undefined) return true;
        return entry.harmless !== undefined && !rewrite.replace.holes.has(hole);
      }),
    ),
  );
}

/** A class of a modelling library that gave way to another, other than by a move that the catalogue lists. */
export function swappedEstimator(
  change: EditEffects,
  entries: readonly CatalogueEntry[],
): string | undefined {
  const namesIn = (code: Code, statements: readonly StatementEffects[]): string[] =>
    callsIn(statements)
      .flatMap(({ cell, node }) => code.fullNamesOf({ cell, node: node.child('function') ?? node }))
      .filter((name) => ESTIMATOR.test(name));
  const short = (name: string): string => name.slice(name.lastIndexOf('.') + 1);
  const [old, fresh] = [namesIn(change.before, change.removed), namesIn(change.after, change.added)];
  const successor = fresh.map(short).find((name) => !old.map(short).includes(name));
  const isListed = (name: string): boolean =>
    [...entries, ...builtInEntries()].some(
      (entry) =>
        entry.loses === undefined &&
        (listedMoves([entry], name).some(({ to }) => short(to) === successor) ||
          entry.rewrites.some(
            ({ find, replace }) =>
              find.names.includes(name) && replace.names.some((each) => short(each) === successor),
          )),
    );
  const gone = old.find((name) => !fresh.map(short).includes(short(name)) && !isListed(name));
  return gone && successor && `replaces ${short(gone)} with ${successor}`;
}

function callsIn(statements: readonly StatementEffects[]): CellNode[] {
  return statements.flatMap(({ cell, nodes }) =>
    nodes.flatMap((node) => (node.type === 'call' ? { cell, node } : [])),
  );
}

function wordsIn(node: Syntax): string[] {
  return node.all().flatMap(wordOf);
}

function wordOf(node: Syntax): string[] {
  const isWord = /^(identifier|string|integer|float|true|false|none)$/.test(node.type);
  return isWord ? [stringValue(node) ?? node.text] : [];
}

function isValue({ role, parent }: Syntax): boolean {
  return role !== 'name' || parent?.type !== 'keyword_argument';
}

function wordCounts(
  statements: readonly StatementEffects[],
  isCounted = (_node: Syntax) => true,
): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of statements.flatMap(({ nodes }) => nodes.filter(isCounted).flatMap(wordOf)))
    counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}
