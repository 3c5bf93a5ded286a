// Fixes that the catalogue has for the code at which an exception was raised.

import { stringValue } from '../../python/index.js';
import { type Entry, holesIn, type Rewrite } from '../read-catalogue.js';
import { type Code, type Place, replacing } from '../syntax/code.js';
import type { Match } from '../syntax/pattern.js';
import { Draft } from '../syntax/pending-edits.js';
import { type Failure, type Fix, mentions, nodesOf } from './fixer.js';

interface Found {
  readonly rewrite: Rewrite;
  readonly match: Match;
}

export async function* fromCatalogue(failure: Failure): AsyncIterable<Fix> {
  const { code, said, sites, entries, probe } = failure;
  const raised = entries.filter((entry) => (entry.error ? entry.error.test(said) : !entry.silent));
  const nearby = sites.map((site) => ({ places: nodesOf(site), depth: site.depth, entries: raised }));
  const far = raised.filter((entry) => entry.anywhere);

  for (const { places, depth, entries: tried } of [
    ...nearby,
    { places: undefined, depth: 0, entries: far },
  ]) {
    for (const entry of tried) {
      const rewrites = entry.rewrites.filter((rewrite) => entry.error || isNamedIn(said, rewrite));
      if (rewrites.length + entry.strings.length === 0) continue;
      const draft = new Draft(code);
      for (const place of places ?? code.all()) {
        const found = findAt(code, { ...entry, rewrites }, place);
        const holes = Object.fromEntries(
          holesIn(entry.when).map((hole) => [hole, found?.match.captured.get(hole)?.text ?? '']),
        );
        if (found && (entry.when === undefined || (await probe.holds(entry.when, holes, depth))))
          rewriteIn(draft, entry, found);
        restring(draft, entry, place);
      }
      if (draft.edits.length > 0) yield { code: draft.finish(), reason: entry.reason };
    }
  }
}

/** The first of an entry's rewrites that fits a node. Its `when` is for the caller to test. */
export function findAt(code: Code, entry: Entry, place: Place): Found | undefined {
  for (const rewrite of entry.rewrites) {
    const match = rewrite.find.match(code, place);
    const allowed = ([hole, wanted]: readonly [string, RegExp]): boolean => {
      const node = match?.captured.get(hole);
      if (hole === 'rest') return wanted.test(match?.rest.map(({ text }) => text).join(', ') ?? '');
      return (
        !node || [node.text, ...code.meanings({ cell: place.cell, node })].some((text) => wanted.test(text))
      );
    };
    if (match && [...entry.only].every(allowed)) return { rewrite, match };
  }
  return undefined;
}

export function rewriteIn(draft: Draft, entry: Entry, { rewrite, match }: Found): boolean {
  const edits = rewrite.replace.replace(rewrite.find, match, draft) ?? [];
  // Half of a rewrite would be worse than none. An inner one has its turn after the next exception.
  const clashes = edits.some((edit) =>
    draft.edits.some(({ cell, start, end }) => cell === edit.cell && start < edit.end && edit.start < end),
  );
  if (clashes || edits.length === 0) return false;
  draft.edits.push(...edits);
  if (entry.needs) draft.need(entry.needs, match);
  return true;
}

export function restring(draft: Draft, { strings }: Entry, place: Place): void {
  const value = stringValue(place.node);
  const [from, to] = strings.find(([each]) => value !== undefined && each.test(value)) ?? [];
  if (value === undefined || !from || to === undefined) return;
  const { parent: pair, role } = place.node;
  if (to === '' && pair?.type === 'pair' && role === 'key') {
    const all = pair.parent?.parts ?? [];
    const [before, after] = [all[all.indexOf(pair) - 1], all[all.indexOf(pair) + 1]];
    const end = after?.start ?? (before ? pair.end : (pair.parent?.end ?? 0) - 1);
    draft.edits.push({
      cell: place.cell,
      start: after ? pair.start : (before?.end ?? pair.start),
      end,
      text: '',
    });
  }
  if (to === '') return;
  const quote = place.node.children.at(-1)?.text ?? '';
  const open = place.node.text.slice(0, -value.length - quote.length);
  draft.edits.push(replacing(place, open + value.replace(from, to) + quote));
}

function isNamedIn(said: string, { find, replace }: Rewrite): boolean {
  const kept = replace.words;
  const gone = find.words.filter((word) => !kept.includes(word));
  return (gone.length > 0 ? gone : find.words).some((word) => mentions(said, word));
}
