// Fixes for a function, class, module, method or attribute that is gone, from the last release that has it.

import { type Failure, type Fix, type FrameStatement, mentions, ownNodes } from '../fixers/fixer.js';
import { goneNames, listedMoves, relocate } from '../fixers/moved-names.js';
import type { CatalogueEntry } from '../read-catalogue.js';
import { isWithin } from '../syntax/code.js';
import { Pattern } from '../syntax/pattern.js';
import { inlined } from './changes/inlined-calls.js';
import { findMember, findName, noticesOf, type Successor, successorsOf } from './changes/name-changes.js';
import { isProperty } from './changes/wrappers.js';
import { applyEntry, derivedEntry, replacement } from './derived-entries.js';
import { describeOwner, historyOf } from './live-objects.js';
import { type Definition, lastPartOf } from './releases/outline.js';
import type { LastRelease, ReleaseHistory } from './releases/release-history.js';
import { isComputed, warningsOn } from './releases/run-release.js';

/** How the old name and its successors are looked up, in a release and in the kernel. */
interface Lookup {
  readonly history: ReleaseHistory;
  last(name: string): Promise<LastRelease<Definition> | undefined>;
  exists(name: string): Promise<boolean>;
}

/** A successor may be gone too. */
const MAX_RENAMES = 3;

export async function* oldNames(failure: Failure): AsyncIterable<Fix> {
  const { code, probe, project } = failure;
  for await (const { name, gone } of goneNames(failure)) {
    const history = gone.includes('.') ? await historyOf(failure, gone.split('.')[0] ?? '') : undefined;
    if (!history) continue;
    const lookup: Lookup = {
      history,
      last: (each) => history.lastWith((api) => findName(api, each), project.date),
      exists: (each) => probe.exists(each),
    };
    // The names in a module that is gone may have gone to different places.
    const used = [name, ...code.uses().flatMap((place) => code.fullNamesOf(place))];
    const inside = used
      .filter((each) => isWithin(each, gone) && each !== gone)
      .map((each) => `${gone}.${each.slice(gone.length + 1).split('.')[0]}`);
    const last = await lookup.last(gone);
    const names = last?.found.kind === 'module' ? [...new Set([...inside, gone])] : last ? [gone] : [];
    const entries: CatalogueEntry[] = [];
    for (const each of names) entries.push(...(await entryForName(failure, lookup, each)));
    if (entries.length === 0) continue;
    const fix = await relocate(code, gone, entries, async (each) => listedMoves(entries, each)[0]);
    if (fix) yield fix;
  }
}

async function entryForName(failure: Failure, lookup: Lookup, name: string): Promise<CatalogueEntry[]> {
  const { code } = failure;
  const last = await lookup.last(name);
  if (!last) return [];
  const successor = await successorOf(failure, lookup, last, name);
  const calls = code
    .all('call')
    .filter(({ cell, node }) =>
      code.fullNamesOf({ cell, node: node.child('function') ?? node }).includes(name),
    );
  const rewrite: Record<string, string> = {};
  for (const { node } of successor?.isSame || last.found.owner ? [] : calls) {
    const found = inlined(last.api, last.found, node);
    if (found && (await namesExist(failure, found.replacement)))
      rewrite[name + found.given] = found.replacement;
  }
  if (Object.keys(rewrite).length > 0)
    return [derivedEntry(lookup.history, last, `${name} is gone, and this is what it did`, { rewrite })];
  if (!successor) return [];
  const { change, fields } = replacement(name, successor.name, successor.isSame);
  return [derivedEntry(lookup.history, last, change, { ...fields, move: { [name]: successor.name } })];
}

export async function* oldMembers(failure: Failure): AsyncIterable<Fix> {
  const { type, statements } = failure;
  for (const statement of type === 'AttributeError' ? statements : [])
    if (statement.depth === statements[0]?.depth) yield* oldMembersIn(failure, statement);
}

async function* oldMembersIn(failure: Failure, statement: FrameStatement): AsyncIterable<Fix> {
  const { message, probe, project } = failure;
  const uses = ownNodes(statement).filter(
    ({ node }) => node.role === 'attribute' && mentions(message, node.text),
  );
  for (const { node } of uses.filter((use) => new RegExp(`['"\`]${use.node.text}['"\`]`).test(message))) {
    const [old, object] = [node.text, node.parent?.child('object')?.text ?? ''];
    const { classes, members } = await describeOwner(probe, object, old, statement.depth);
    const libraries = members.has(old) ? [] : new Set(classes.map((each) => each.split('.')[0] ?? ''));
    for (const library of libraries) {
      const history = await historyOf(failure, library);
      if (!history) continue;
      const lookup: Lookup = {
        history,
        last: (each) => history.lastWith((api) => findMember(api, classes, each), project.date),
        exists: async (each) => members.has(each),
      };
      const last = await lookup.last(old);
      if (!last) continue;
      const successor = await successorOf(failure, lookup, last, old);
      const call = node.parent?.role === 'function' ? node.parent.parent : undefined;

      const found =
        successor?.isSame || (!call && !isProperty(last.found))
          ? undefined
          : inlined(last.api, last.found, isProperty(last.found) ? undefined : call);
      const owner = lastPartOf(classes[0] ?? '');
      // With one use, the exception has shown which object it is.
      const only = uses.filter((use) => use.node.text === old).length > 1 && { when: `is_a($x, '${owner}')` };
      const apply = (change: string, fields: object): AsyncIterable<Fix> =>
        applyEntry(failure, statement, derivedEntry(history, last, change, { ...only, ...fields }));
      const used = [...(found?.replacement.matchAll(/\$x\.(\w+)/g) ?? [])];
      if (
        found &&
        used.every(([, each = '']) => members.has(each)) &&
        (await namesExist(failure, found.replacement))
      )
        yield* apply(`${owner}.${old} is gone, and this is what it did`, {
          rewrite: { [`$x.${old}${found.given}`]: found.replacement },
        });
      if (successor) {
        const { change, fields } = replacement(`${owner}.${old}`, successor.name, successor.isSame);
        const fresh = last.found.owner && last.api.memberOf(last.found.owner, successor.name);
        const brackets =
          last.found.kind === 'function' && !isProperty(last.found) && isProperty(fresh) ? '()' : '';
        yield* apply(change, { ...fields, rewrite: { [`$x.${old}${brackets}`]: `$x.${successor.name}` } });
      }
      break;
    }
  }
}

/** The first successor that the kernel has. */
async function successorOf(
  failure: Failure,
  lookup: Lookup,
  last: LastRelease<Definition>,
  name: string,
  renames = 1,
): Promise<Successor | undefined> {
  const { api, found } = last;
  const isMember = !name.includes('.');
  const read = (warnings?: string): Successor[] =>
    successorsOf(api, found, name, warnings).map((each) =>
      found.owner && !isMember ? { ...each, name: name.replace(/\w+$/, each.name) } : each,
    );
  const firstThatExists = async (all: readonly Successor[]): Promise<Successor | undefined> => {
    for (const each of all) if (await lookup.exists(each.name)) return each;
    return undefined;
  };
  const written = read();
  const direct = await firstThatExists(written);
  if (direct) return direct;

  const next = written.find((each) => {
    const other = isMember ? found.owner && api.memberOf(found.owner, each.name) : api.resolve(each.name);
    return other && other !== found;
  });
  const later = next && renames < MAX_RENAMES ? await lookup.last(next.name) : undefined;
  if (next && later && later.api !== api) {
    const further = await successorOf(failure, lookup, later, next.name, renames + 1);
    return further && { ...further, isSame: further.isSame && next.isSame };
  }
  const fullName = isMember ? api.publicNamesOf(found)[0] : name;
  if (next || fullName === undefined || !isComputed(noticesOf(found))) return undefined;
  const release = { name: lookup.history.name, version: api.version };
  return firstThatExists(read(await warningsOn(failure.project, release, fullName)));
}

async function namesExist({ probe }: Failure, code: string): Promise<boolean> {
  for (const name of new Pattern(code).names) if (!(await probe.exists(name))) return false;
  return true;
}
