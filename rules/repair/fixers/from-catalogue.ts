// Fixer: applies the catalogue's entries to the code that raised the exception.

import { keyOf, type Syntax, stringValue } from '../../python/index.js';
import { NOTEBOOK_GLOBALS } from '../probe.js';
import { type CatalogueEntry, holesIn, type Rewrite } from '../read-catalogue.js';
import { type CellNode, type Code, removingPart, replacing } from '../syntax/code.js';
import type { Match } from '../syntax/pattern.js';
import { PendingEdits } from '../syntax/pending-edits.js';
import { type Failure, type Fix, mentions, ownNodes } from './fixer.js';

interface RewriteMatch {
  readonly rewrite: Rewrite;
  readonly match: Match;
}

export async function* fromCatalogue(failure: Failure): AsyncIterable<Fix> {
  const { code, message, statements, entries, probe } = failure;
  const candidates = entries.filter((entry) => (entry.error ? entry.error.test(message) : !entry.silent));
  const nearby = statements.map((statement) => ({
    places: ownNodes(statement),
    depth: statement.depth,
    // An entry with no condition changes all its places at once.
    entries: candidates.filter(({ anywhere, error, when }) => !anywhere || error || when),
  }));
  const anywhereEntries = candidates.filter((entry) => entry.anywhere);

  for (const { places, depth, entries: tried } of [
    ...nearby,
    { places: undefined, depth: statements[0]?.depth ?? NOTEBOOK_GLOBALS, entries: anywhereEntries },
  ]) {
    for (const entry of tried) {
      const rewrites = entry.rewrites.filter((rewrite) => entry.error || isNamedIn(message, rewrite));
      if (rewrites.length + entry.strings.length === 0) continue;
      const pending = new PendingEdits(code);
      for (const place of places ?? code.all()) {
        const found = matchEntry(code, { ...entry, rewrites }, place);
        const holes = Object.fromEntries(
          holesIn(entry.when).map((hole) => {
            const node = found?.match.captured.get(hole);
            return [hole, node?.role === 'attribute' ? `'${node.text}'` : (node?.text ?? '')];
          }),
        );
        if (found && (entry.when === undefined || (await probe.isTrue(entry.when, holes, depth))))
          applyRewrite(pending, entry, found);
        rewriteString(pending, entry, place);
      }
      if (pending.edits.length > 0) yield { code: pending.finish(), reason: entry.reason, entries: [entry] };
    }
  }
}

/** The first of an entry's rewrites that matches a node. Its `when` is for the caller to test. */
export function matchEntry(code: Code, entry: CatalogueEntry, place: CellNode): RewriteMatch | undefined {
  for (const rewrite of entry.rewrites) {
    const match = rewrite.find.match(code, place);
    const allowed = ([hole, wanted]: readonly [string, RegExp]): boolean => {
      const node = match?.captured.get(hole);
      if (hole === 'rest') return wanted.test(match?.rest.map(({ text }) => text).join(', ') ?? '');
      return (
        !node ||
        [node.text, ...code.fullNamesOf({ cell: place.cell, node })].some((text) => wanted.test(text))
      );
    };
    if (match && [...entry.only].every(allowed))
      return isRewritten(code, entry, rewrite, match) ? undefined : { rewrite, match };
  }
  return undefined;
}

/**
 * A replacement may contain its own pattern, as `f(x).g()` does `f(x)`, or pass it to a function that the entry
 * adds. It is not to be applied twice.
 */
function isRewritten(
  code: Code,
  { needs }: CatalogueEntry,
  { replace }: Rewrite,
  { cell, node }: Match,
): boolean {
  const called = node.parent?.type === 'argument_list' && node.parent.parent?.child('function')?.text;
  if (called && needs?.includes(`def ${called}(`)) return true;
  return node.ancestors.slice(0, 4).some((above) => {
    const outer = replace.root?.type === above.type && replace.match(code, { cell, node: above });
    // What a hole holds is the user's own code.
    return outer && ![...outer.captured.values(), ...outer.rest].some((part) => part.holds(node));
  });
}

export function applyRewrite(
  pending: PendingEdits,
  entry: CatalogueEntry,
  { rewrite, match }: RewriteMatch,
): boolean {
  const edits = rewrite.replace.replace(rewrite.find, match, pending) ?? [];
  // A rewrite that overlaps an earlier one is skipped whole. It is tried again after the next exception.
  const clashes = edits.some((edit) =>
    pending.edits.some(({ cell, start, end }) => cell === edit.cell && start < edit.end && edit.start < end),
  );
  if (clashes || edits.length === 0) return false;
  pending.edits.push(...edits);
  if (entry.needs) pending.requireStatement(entry.needs, match);
  return true;
}

export function rewriteString(
  pending: PendingEdits,
  { strings, only }: CatalogueEntry,
  place: CellNode,
): void {
  const value = stringValue(place.node);
  const [from, to] = strings.find(([each]) => value !== undefined && each.test(value)) ?? [];
  if (
    value === undefined ||
    !from ||
    to === undefined ||
    only.get('key')?.test(keyAbove(place.node)) === false
  )
    return;
  const { parent: pair, role } = place.node;
  if (to === '' && pair?.type === 'pair' && role === 'key')
    pending.edits.push(removingPart({ cell: place.cell, node: pair }));
  if (to === '') return;
  const quote = place.node.children.at(-1)?.text ?? '';
  const open = place.node.text.slice(0, -value.length - quote.length);
  pending.edits.push(replacing(place, open + value.replace(from, to) + quote));
}

/** The keyword, or the key of a dictionary, whose value holds the node. */
function keyAbove(node: Syntax): string {
  return keyOf(node.ancestors.find(({ type }) => type === 'keyword_argument' || type === 'pair')) ?? '';
}

function isNamedIn(message: string, { find, replace }: Rewrite): boolean {
  const kept = replace.words;
  const gone = find.words.filter((word) => !kept.includes(word));
  return (gone.length > 0 ? gone : find.words).some((word) => mentions(message, word));
}
