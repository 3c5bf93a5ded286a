// Fixer: updates the imports and uses of a name that a library has moved. The new name comes from the
// catalogue, the library's error message, or a search of the installed package.

import { dottedParts } from '../../python/index.js';
import { isSampleData } from '../derived/changes/name-changes.js';
import type { CatalogueEntry } from '../read-catalogue.js';
import { type CellNode, type Code, type Import, isWithin, replacing } from '../syntax/code.js';
import { importFor, isBuiltIn, isTarget, PendingEdits } from '../syntax/pending-edits.js';
import { type Failure, type Fix, mentions, ownNodes } from './fixer.js';
import { applyRewrite, fromCatalogue, matchEntry } from './from-catalogue.js';
import { namedReplacement } from './from-error-message.js';

/** The old and the new form of a dotted name, or of a prefix of one. */
export interface Move {
  readonly from: string;
  readonly to: string;
  readonly reason: string;
}

type Locate = (name: string) => Promise<Move | undefined>;

export async function* movedNames(failure: Failure): AsyncIterable<Fix> {
  const { code, entries } = failure;
  for await (const { name, gone } of goneNames(failure)) {
    // An entry for this very exception knows more than a search does. A search would find `tf.placeholder`
    // in `compat.v1`, where it works only once the entry has turned eager execution off.
    if (listedMoves(entries, name).length === 0)
      yield* fromCatalogue({
        ...failure,
        entries: entries.filter(({ anywhere, error }) => anywhere && error),
      });
    const fix = await relocate(code, gone, entries, (each) => locate(failure, gone, each));
    if (fix) yield fix;
  }
}

/** The failing statement's full names that do not exist, each with its shortest start that does not. */
export async function* goneNames(failure: Failure): AsyncIterable<{ name: string; gone: string }> {
  const { code, type, message, statements, probe } = failure;
  if (!/^(Import|ModuleNotFound|Attribute|Name)Error$/.test(type)) return;
  // A line can have several statements.
  const failing = statements.filter(({ depth }) => depth === statements[0]?.depth);
  const here = ({ cell, node }: CellNode): boolean =>
    failing.some((statement) => cell === statement.cell && statement.node.holds(node));
  const used = failing.flatMap(ownNodes).filter(({ node }) => node.role !== 'object' && dottedParts(node));
  const names = [
    ...code.imports.filter(here).map(({ imported }) => imported),
    ...used.flatMap((place) => code.fullNamesOf(place)),
  ];
  const tried = new Set<string>();
  for (const name of new Set(names)) {
    if (name.startsWith('.') || !name.split('.').some((part) => mentions(message, part))) continue;
    const gone = await probe.firstMissingPart(name);
    if (gone === undefined || tried.has(gone) || !mentions(message, gone.slice(gone.lastIndexOf('.') + 1)))
      continue;
    tried.add(gone);
    yield { name, gone };
  }
}

export async function locate(
  { message, probe, entries }: Failure,
  gone: string,
  name: string,
): Promise<Move | undefined> {
  const parts = name.split('.');
  const starts = parts
    .map((_part, index) => parts.slice(0, index + 1).join('.'))
    .filter((start) => isWithin(start, gone));
  for (const move of listedMoves(entries, name)) {
    // If a whole package is gone, each name is looked up separately: they may have gone to different places.
    const from = isWithin(gone, move.from) && move.from !== gone ? gone : move.from;
    const to = move.to + from.slice(move.from.length);
    const next = name.slice(from.length).split('.').slice(0, 2).join('.');
    if (to === from) continue;
    if (await probe.exists(to + next)) return { from, to, reason: move.reason };
    // It may have moved again, as scipy.Inf did to numpy.Inf and then to numpy.inf.
    for (const later of listedMoves(entries, to)) {
      const last = later.to + to.slice(later.from.length);
      if (await probe.exists(last + next))
        return { from, to: last, reason: `${move.reason}; ${later.reason}` };
    }
  }
  const named = isSampleData(gone) ? undefined : namedReplacement(message, gone);
  if (named !== undefined && named !== gone && (await probe.exists(named)))
    return { from: gone, to: named, reason: `${gone} is gone, and the library's message names ${named}` };
  for (const from of starts.filter((start) => start.includes('.'))) {
    const to = await probe.search(from);
    if (to !== undefined && to !== from)
      return { from, to, reason: `${from} is now at ${to}, by a search of the installed package` };
  }
  const from = starts[1];
  const hidden = from && (await probe.searchPrivate(from));
  if (from && hidden) return { from, to: hidden, reason: `${from} is now in a private module, as ${hidden}` };
  return undefined;
}

/** The catalogue's moves that cover a name, the most exact first. */
export function listedMoves(entries: readonly CatalogueEntry[], name: string): Move[] {
  return entries
    .flatMap(({ moves, reason }) => [...moves].map(([from, to]) => ({ from, to, reason })))
    .filter(({ from }) => isWithin(name, from))
    .sort((a, b) => b.from.length - a.from.length);
}

/** Rewrites every use and import of `gone` and the names under it. Undefined if none could be rewritten. */
export async function relocate(
  code: Code,
  gone: string,
  entries: readonly CatalogueEntry[],
  find: Locate,
): Promise<Fix | undefined> {
  const pending = new PendingEdits(code);
  const reasons = new Set<string>();
  for (const entry of code.imports) if (isWithin(entry.imported, gone)) pending.broken.add(entry);
  const uses = code.uses().flatMap((place) => {
    const name = code.fullNamesOf(place).find((each) => isWithin(each, gone));
    return name === undefined
      ? []
      : { ...place, name, through: code.importOf(dottedParts(place.node)?.[0] ?? '', place) };
  });

  // An import that can simply be pointed elsewhere leaves its uses as they are.
  const repointed = new Set<Import | undefined>();
  for (const entry of pending.broken) {
    const own = uses.filter((use) => use.through === entry);
    const move = entry.bound === entry.imported ? await find(entry.imported) : undefined;
    const to = move && move.to + entry.imported.slice(move.from.length);
    if (!move || to === undefined || own.some((use) => rewriteFor(code, entries, gone, use))) continue;
    const movesAlong = await Promise.all(
      own.map(async ({ name }) => name === entry.bound || (await find(name))?.to === move.to),
    );
    const renamed =
      !to.endsWith(entry.local) && !entry.node.child('alias') && own.some(({ name }) => name !== entry.bound);
    if (movesAlong.includes(false) || renamed || isBuiltIn(to)) continue;
    pending.replaceImport(entry, entry.local === '*' ? `from ${to} import *` : importFor(to, entry.local));
    repointed.add(entry);
    reasons.add(move.reason);
  }

  const stillUsed = new Set<Import | undefined>();
  for (const use of uses.filter(({ through }) => !through || !repointed.has(through))) {
    const listed = rewriteFor(code, entries, gone, use);
    const move = listed || isTarget(use.node) ? undefined : await find(use.name);
    const part = move && partFor(use, use.name, move.from);
    if (listed) {
      if (applyRewrite(pending, listed.entry, listed.found)) reasons.add(listed.entry.reason);
      else stillUsed.add(use.through);
    } else if (move && part) {
      pending.edits.push(replacing(part.place, pending.nameInCode(move.to + part.tail, use)));
      reasons.add(move.reason);
    } else stillUsed.add(use.through);
  }
  for (const entry of pending.broken) {
    if (repointed.has(entry) || stillUsed.has(entry) || entry.local === '*') continue;
    const inUse = uses.some(({ through }) => through?.local === entry.local);
    // Other names of the package may be reached through this import, and a magic's line, which is not parsed, may use it.
    const others = code
      .uses()
      .some(
        (place) =>
          dottedParts(place.node)?.[0] === entry.local &&
          code.fullNamesOf(place).length > 0 &&
          !uses.some(({ node }) => node === place.node),
      );
    const unseen = code.cells.some((text) =>
      text.split('\n').some((line) => /^\s*[%!]/.test(line) && mentions(line, entry.local)),
    );
    // What a package imports is there for its users.
    if ((unseen || code.path?.endsWith('__init__.py')) && !inUse) continue;
    pending.replaceImport(entry, others && entry.bound !== entry.imported ? `import ${entry.bound}` : '');
    if (!inUse) reasons.add(`${entry.imported} cannot be imported, and nothing here uses it`);
  }
  if (reasons.size === 0) return undefined;
  const used = entries.filter(({ reason }) => reasons.has(reason));
  const isOnlyWay = used.length === reasons.size && used.every(({ rewrites }) => rewrites.length === 0);
  return { code: pending.finish(), reason: [...reasons].join('; '), entries: used, isOnlyWay };
}

/** A catalogue rewrite that matches the expression around a use of the missing name. */
function rewriteFor(code: Code, entries: readonly CatalogueEntry[], gone: string, { cell, node }: CellNode) {
  const around = [
    ...node.ancestors
      .filter((above) => node.statement.holds(above))
      .slice(0, 3)
      .reverse(),
    node,
  ];
  for (const entry of entries) {
    const rewrites = entry.rewrites.filter(({ find }) => find.names.some((name) => isWithin(name, gone)));
    if (rewrites.length === 0 || entry.when !== undefined) continue;
    for (const each of around) {
      const found = matchEntry(code, { ...entry, rewrites }, { cell, node: each });
      if (found && ![...found.match.captured.values(), ...found.match.rest].some((hole) => hole.holds(node)))
        return { entry, found };
    }
  }
  return undefined;
}

/** The part of a dotted use that means `from`. If its first name means more than `from`, `tail` is the excess. */
function partFor(
  { cell, node }: CellNode,
  name: string,
  from: string,
): { place: CellNode; tail: string } | undefined {
  let part = node;
  let stands = name;
  for (let object = part.child('object'); stands !== from && object; object = part.child('object')) {
    part = object;
    stands = stands.slice(0, stands.lastIndexOf('.'));
  }
  return isWithin(stands, from)
    ? { place: { cell, node: part }, tail: stands.slice(from.length) }
    : undefined;
}
