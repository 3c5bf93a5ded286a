// Names that are no longer where the notebook looks for them. Each is found again through the
// catalogue, the library's own message, or a search of the installed package.

import { dottedParts } from '../../python/index.js';
import type { Entry } from '../read-catalogue.js';
import { type Code, type Import, isWithin, type Place, replacing } from '../syntax/code.js';
import { Draft, importFor, isBuiltIn, isTarget } from '../syntax/pending-edits.js';
import { type Failure, type Fix, mentions, nodesOf } from './fixer.js';
import { findAt, rewriteIn } from './from-catalogue.js';
import { namedReplacement } from './from-error-message.js';

/** Where a name, or the start of one, is now. */
export interface Move {
  readonly from: string;
  readonly to: string;
  readonly reason: string;
}

type Locate = (name: string) => Promise<Move | undefined>;

export async function* movedNames(failure: Failure): AsyncIterable<Fix> {
  const { code, type, said, sites, probe, entries } = failure;
  if (!/^(Import|ModuleNotFound|Attribute|Name)Error$/.test(type)) return;
  const [site] = sites;
  const here = ({ cell, node }: Place): boolean => !!site && cell === site.cell && site.node.holds(node);
  const used = site ? nodesOf(site).filter(({ node }) => node.role !== 'object' && dottedParts(node)) : [];
  const names = [
    ...code.imports.filter(here).map(({ imported }) => imported),
    ...used.flatMap((place) => code.meanings(place)),
  ];
  const tried = new Set<string>();
  for (const name of new Set(names)) {
    if (!name.split('.').some((part) => mentions(said, part))) continue;
    const gone = await probe.missingPart(name);
    if (gone === undefined || tried.has(gone) || !mentions(said, gone.slice(gone.lastIndexOf('.') + 1)))
      continue;
    tried.add(gone);
    const fix = await relocate(code, gone, entries, (each) => locate(failure, gone, each));
    if (fix) yield fix;
  }
}

export async function locate(
  { said, probe, entries }: Failure,
  gone: string,
  name: string,
): Promise<Move | undefined> {
  const parts = name.split('.');
  const starts = parts
    .map((_part, index) => parts.slice(0, index + 1).join('.'))
    .filter((start) => isWithin(start, gone));
  for (const move of listedMoves(entries, name)) {
    // A whole package that is gone is followed name by name: not all of it went to one place.
    const from = isWithin(gone, move.from) && move.from !== gone ? gone : move.from;
    const to = move.to + from.slice(move.from.length);
    const next = name.slice(from.length).split('.').slice(0, 2).join('.');
    if (to !== from && (await probe.exists(to + next))) return { from, to, reason: move.reason };
  }
  const named = namedReplacement(said, gone);
  if (named !== undefined && named !== gone && (await probe.exists(named)))
    return { from: gone, to: named, reason: `${gone} is gone, and the library's message names ${named}` };
  for (const from of starts.filter((start) => start.includes('.'))) {
    const to = await probe.search(from);
    if (to !== undefined && to !== from)
      return { from, to, reason: `${from} is now at ${to}, by a search of the installed package` };
  }
  return undefined;
}

/** The catalogue's moves that cover a name, the most exact first. */
export function listedMoves(entries: readonly Entry[], name: string): Move[] {
  return entries
    .flatMap(({ moves, reason }) => [...moves].map(([from, to]) => ({ from, to, reason })))
    .filter(({ from }) => isWithin(name, from))
    .sort((a, b) => b.from.length - a.from.length);
}

/** Rewrites every use and import of what lay within `gone`. Undefined if nothing could be. */
export async function relocate(
  code: Code,
  gone: string,
  entries: readonly Entry[],
  find: Locate,
): Promise<Fix | undefined> {
  const draft = new Draft(code);
  const reasons = new Set<string>();
  for (const entry of code.imports) if (isWithin(entry.imported, gone)) draft.broken.add(entry);
  const uses = code.uses().flatMap((place) => {
    const name = code.meanings(place).find((each) => isWithin(each, gone));
    return name === undefined
      ? []
      : { ...place, name, through: code.importOf(dottedParts(place.node)?.[0] ?? '', place) };
  });

  // An import that can simply be pointed elsewhere leaves its uses as they are.
  const repointed = new Set<Import | undefined>();
  for (const entry of draft.broken) {
    const own = uses.filter((use) => use.through === entry);
    const move = entry.bound === entry.imported ? await find(entry.imported) : undefined;
    const to = move && move.to + entry.imported.slice(move.from.length);
    if (!move || to === undefined || own.some((use) => rewriteFor(code, entries, gone, use))) continue;
    const follow = await Promise.all(
      own.map(async ({ name }) => name === entry.bound || (await find(name))?.to === move.to),
    );
    const renamed =
      !to.endsWith(entry.local) && !entry.node.child('alias') && own.some(({ name }) => name !== entry.bound);
    if (follow.includes(false) || renamed || isBuiltIn(to)) continue;
    draft.reimport(entry, entry.local === '*' ? `from ${to} import *` : importFor(to, entry.local));
    repointed.add(entry);
    reasons.add(move.reason);
  }

  const stuck = new Set<Import | undefined>();
  for (const use of uses.filter(({ through }) => !through || !repointed.has(through))) {
    const listed = rewriteFor(code, entries, gone, use);
    const move = listed || isTarget(use.node) ? undefined : await find(use.name);
    const part = move && partFor(use, use.name, move.from);
    if (listed) {
      if (rewriteIn(draft, listed.entry, listed.found)) reasons.add(listed.entry.reason);
      else stuck.add(use.through);
    } else if (move && part) {
      draft.edits.push(replacing(part.place, draft.spell(move.to + part.tail, use)));
      reasons.add(move.reason);
    } else stuck.add(use.through);
  }
  for (const entry of draft.broken) {
    if (repointed.has(entry) || stuck.has(entry) || entry.local === '*') continue;
    const inUse = uses.some(({ through }) => through?.local === entry.local);
    // Other names of the package may be reached through this import, and a magic may use it unseen.
    const others = code
      .uses()
      .some(
        (place) =>
          dottedParts(place.node)?.[0] === entry.local && !uses.some(({ node }) => node === place.node),
      );
    const unseen = code.cells.some((text) =>
      text.split('\n').some((line) => /^\s*[%!]/.test(line) && mentions(line, entry.local)),
    );
    if (unseen && !inUse) continue;
    draft.reimport(entry, others && entry.bound !== entry.imported ? `import ${entry.bound}` : '');
    if (!inUse) reasons.add(`${entry.imported} cannot be imported, and nothing here uses it`);
  }
  return reasons.size > 0 ? { code: draft.finish(), reason: [...reasons].join('; ') } : undefined;
}

/** A rewrite of the catalogue's for the expression that a use of a lost name is part of. */
function rewriteFor(code: Code, entries: readonly Entry[], gone: string, { cell, node }: Place) {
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
      const found = findAt(code, { ...entry, rewrites }, { cell, node: each });
      if (found && ![...found.match.captured.values(), ...found.match.rest].some((hole) => hole.holds(node)))
        return { entry, found };
    }
  }
  return undefined;
}

/** The start of a dotted use that stands for `from`; or its first name, with what that adds to `from`. */
function partFor(
  { cell, node }: Place,
  name: string,
  from: string,
): { place: Place; tail: string } | undefined {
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
