// Refusing a repair that gets rid of the error by getting rid of the work. Each objection is worded
// for the model that made the edit.

import { calledName, type Syntax } from '../../python/index.js';
import { toPython3 } from '../fixers/python2.js';
import { type Code, UNREAD } from '../syntax/code.js';
import { shrinks } from './reduced-work.js';
import { type Change, quote, type Work, workIn } from './statement-effects.js';

/** `original` is the code before any model touched it, so that small cheats cannot add up. */
export function objectionTo(original: Code, edited: Code, saved: string): string | undefined {
  if (edited.cells.some((text, cell) => edited.tree(cell).type === UNREAD && !original.cells.includes(text)))
    return 'it has code that is nested too deep to be checked';
  const [before, after] = [toPython3(original), toPython3(edited)];
  const variables = (name: string): boolean => before.defines(name) || after.defines(name);
  const added = workIn(after, variables);
  const removed: Work[] = [];
  const unchanged: [Work, Work][] = [];
  for (const old of workIn(before, variables)) {
    const same = added.filter(({ shape }) => shape === old.shape);
    const twin = same.find(({ cell }) => cell === old.cell) ?? same[0];
    if (twin) unchanged.push([old, ...added.splice(added.indexOf(twin), 1)] as [Work, Work]);
    else removed.push(old);
  }
  const change = { before, after, removed, added, unchanged, saved };
  for (const guard of [swallows, leavesEarly, stubs, dropsKeyWork, hardCodes, dropsStatement, shrinks]) {
    const objection = guard(change);
    if (objection) return objection;
  }
  return undefined;
}

/** The nodes of a kind that `after` has more of than `before`, by their text. */
function gained({ before, after }: Change, test: (node: Syntax) => boolean): Syntax[] {
  const [old = [], fresh = []] = [before, after].map((code) =>
    code.all().flatMap(({ node }) => (test(node) ? node : [])),
  );
  return fresh.length > old.length
    ? fresh.filter((node) => !old.some(({ text }) => text === node.text)).concat(fresh)
    : [];
}

function swallows(change: Change): string | undefined {
  const guardsImports = (node: Syntax): boolean =>
    !!node.parent?.child('body')?.parts.every(({ type }) => /import/.test(type));
  const hides = (node: Syntax): boolean =>
    node.type === 'except_clause' &&
    !guardsImports(node) &&
    node.children.at(-1)?.parts.at(-1)?.type !== 'raise_statement';
  const isBroad = (node: Syntax): boolean =>
    hides(node) && /^except\s*(:|.*\b(Base)?Exception\b)/.test(node.text);
  const isCovered = (work: Work): boolean =>
    work.node.ancestors.some((above) => above.role === 'body' && !!above.parent?.children.some(hides));
  const [handler] = [
    ...gained(change, hides),
    ...gained(change, isBroad),
    ...gained(
      change,
      (node) =>
        node.type === 'identifier' &&
        /^(suppress|set_custom_exc|_?showtraceback|excepthook)$/.test(node.text),
    ),
  ];
  const covered = (works: readonly Work[]): number => works.filter(isCovered).length;
  const [old, fresh] = [
    [...change.removed, ...change.unchanged.map(([work]) => work)],
    [...change.added, ...change.unchanged.map(([, work]) => work)],
  ];
  const moved =
    covered(fresh) > covered(old) && old.length - covered(old) > fresh.length - covered(fresh)
      ? fresh.findLast(isCovered)?.node
      : undefined;
  const captures = ({ cells }: Code): number => cells.filter((text) => /^\s*%%capture/.test(text)).length;
  if (captures(change.after) > captures(change.before)) return 'it swallows the exception with %%capture';
  const culprit = handler ?? moved;
  return culprit && `it swallows the exception (${quote(culprit)}) and does not remove its cause`;
}

function leavesEarly(change: Change): string | undefined {
  const isOld = (node: Syntax): boolean => {
    const holder = node.ancestors.find(({ type }) => type === 'function_definition');
    return !holder || change.before.defines(holder.child('name')?.text ?? '');
  };
  const [exit] = [
    ...gained(change, (node) => /^(break|continue|return)_statement$/.test(node.type) && isOld(node)),
    ...gained(
      change,
      (node) =>
        (node.type === 'call' && /^(_?exit|quit|do_shutdown)$/.test(calledName(node))) ||
        node.text === 'SystemExit',
    ),
  ];
  const [, hidden] =
    change.unchanged.find(
      ([old, fresh]) => fresh.depth > old.depth && !isInCalledFunction(fresh, change) && !isInNewLoop(fresh),
    ) ?? [];
  const culprit = exit ?? hidden?.node;
  return culprit && `it skips work, at ${quote(culprit)}`;
}

function isInCalledFunction({ node }: Work, { added }: Change): boolean {
  const name = node.ancestors.find(({ type }) => type === 'function_definition')?.child('name')?.text;
  return name !== undefined && added.some((work) => work.depth === 0 && work.reads.has(name));
}

function isInNewLoop({ node }: Work): boolean {
  return (
    node.parent?.parent?.type === 'for_statement' &&
    !node.ancestors.some(({ type }) => type === 'if_statement')
  );
}

/** A stand-in that does nothing, put where a library's function or the notebook's own used to be. */
function stubs(change: Change): string | undefined {
  const isEmpty = (body: Syntax | undefined): boolean =>
    !!body &&
    body.all('call', 'subscript', 'binary_operator', 'attribute', 'assignment', 'comparison_operator')
      .length === 0;
  const [stub] = gained(
    change,
    (node) =>
      (node.type === 'function_definition' && isEmpty(node.child('body'))) ||
      (node.type === 'lambda' &&
        isEmpty(node.child('body')) &&
        (node.role === 'right' || /^(set|get)attr$/.test(calledName(node.parent?.parent ?? node)))) ||
      (node.type === 'identifier' && /^(Magic)?Mock$/.test(node.text)),
  );
  return stub && `it skips work, with a stand-in that does nothing (${quote(stub)})`;
}

function hardCodes({ before, removed, added, saved }: Change): string | undefined {
  const known = before.cells.join('\n');
  for (const { node, nodes, reads, writes, calls } of added) {
    const computed = reads.size > 0 || calls.some((name) => !PLAIN.test(name));
    const replaces = removed.find(
      (old) =>
        [...writes].some((name) => old.writes.has(name)) &&
        (old.reads.size > 0 || old.calls.some((name) => !PLAIN.test(name))),
    );
    const recomputed = added.some(
      (other) =>
        other.reads.size + other.calls.length > 0 &&
        other.node !== node &&
        [...writes].some((name) => other.writes.has(name) && other.node.start > node.start),
    );
    const figure = nodes
      .filter(
        ({ type, parent }) =>
          /^(float|integer|string_content)$/.test(type) && parent?.type !== 'keyword_argument',
      )
      .flatMap(({ text }) => text.match(/\d*\.\d+|\d{3,}/g) ?? [])
      .find(
        (number) =>
          !known.includes(number) && number.replace(/^[0.]*|\./g, '').length >= 3 && saved.includes(number),
      );
    if ((replaces && !computed && !recomputed) || figure)
      return `it hard-codes a result (${quote(node)}) where the notebook computed one`;
  }
  return undefined;
}

/** Calls that only wrap, show or make up values. */
const PLAIN =
  /^(print|display|len|int|float|str|list|dict|tuple|range|format|round|array|asarray|zeros|ones|full|empty|DataFrame|Series)$/;
const KEY_WORK: readonly (readonly [RegExp, string])[] = [
  [/^(fit|partial_fit|fit_generator|fit_transform|fit_predict|train|backward)$/, 'the training'],
  [/^(predict\w*|fit_predict|decision_function)$/, 'a prediction'],
  [/^(score|evaluate\w*|cross_val\w+|\w+_(score|loss|error))$/, 'an evaluation'],
  [/^(to_csv|savetxt|to_json|to_parquet)$/, 'the writing of a file'],
  [/^(read_\w+|from_csv|load\w*|genfromtxt|fetch_\w+|imread|open)$/, 'the loading of data'],
];
const MODEL =
  /^[A-Z]\w*(Classifier|Regressor|Regression|NB)$|^(Linear|Nu)?SV[CR]$|^(Ridge|Lasso|ElasticNet|KMeans)$/;

function dropsKeyWork({ removed, added }: Change): string | undefined {
  const [old = [], fresh = []] = [removed, added].map((works) => works.flatMap(({ calls }) => calls));
  for (const [family, what] of KEY_WORK) {
    const lost = removed.find(({ calls }) => calls.some((name) => family.test(name)));
    if (
      lost &&
      fresh.filter((name) => family.test(name)).length < old.filter((name) => family.test(name)).length
    )
      return `it removes ${what} (${quote(lost.node)})`;
  }
  const [model, other] = [old, fresh].map((names, side) =>
    names.find((name) => MODEL.test(name) && !(side === 0 ? fresh : old).includes(name)),
  );
  if (other?.startsWith('Dummy') || (model && other)) return `it changes the algorithm, to ${other}`;
  const asserts = (works: readonly Work[]): Work[] =>
    works.filter(({ node, reads }) => node.type === 'assert_statement' && reads.size > 0);
  const [assertion] = asserts(removed);
  return assertion && asserts(added).length < asserts(removed).length
    ? `it removes a check (${quote(assertion.node)})`
    : undefined;
}

/** Each statement that did something with the notebook's variables needs a successor that still does. */
function dropsStatement(change: Change): string | undefined {
  const { removed, added, after } = change;
  const shared = (a: Iterable<string>, b: Iterable<string>): number =>
    [...new Set(a)].filter((name) => [...b].includes(name)).length;
  const used = new Set(after.uses().map(({ node }) => node.text.split('.')[0]));
  const taken = new Map<Work, Work>();
  const pairs = removed.flatMap((old) =>
    added.map((fresh) => {
      const calls = shared(
        old.calls.filter((name) => !PLAIN.test(name)),
        fresh.calls,
      );
      const substance = old.reads.size > 0 ? shared(old.reads, fresh.reads) + calls : 1;
      const stillWritten = [...old.writes].every(
        (name) => fresh.writes.has(name) || !used.has(name) || added.some((each) => each.writes.has(name)),
      );
      const shown =
        !old.calls.includes('print') ||
        fresh.calls.some((name) => /^(print|display)$/.test(name)) ||
        fresh.writes.size === 0;
      const likeness =
        substance > 0 && stillWritten && shown
          ? substance +
            2 * shared(old.writes, fresh.writes) +
            shared(old.shape.split(' '), fresh.shape.split(' ')) / 10
          : 0;
      return {
        old,
        fresh,
        likeness:
          old.reads.size === 0 && shared(old.writes, fresh.writes) === 0 && calls === 0 ? 0 : likeness,
      };
    }),
  );
  for (const { old, fresh, likeness } of pairs.sort((a, b) => b.likeness - a.likeness)) {
    // Several statements may become one, if it still uses all that they did.
    const merges =
      old.writes.size > 0 &&
      shared(old.reads, [...fresh.reads, ...fresh.writes]) === old.reads.size &&
      shared(old.writes, fresh.writes) > 0;
    if (likeness > 0 && !taken.has(old) && (merges || ![...taken.values()].includes(fresh)))
      taken.set(old, fresh);
  }
  const lost = removed.find(
    (old) => !taken.has(old) && old.reads.size + old.writes.size > 0 && !OBSOLETE.test(old.node.text),
  );
  const [, hidden] =
    [...taken].find(
      ([old, fresh]) => fresh.depth > old.depth && !isInCalledFunction(fresh, change) && !isInNewLoop(fresh),
    ) ?? [];
  if (hidden) return `it skips work, at ${quote(hidden.node)}`;
  return lost && `it deletes work: nothing takes the place of ${quote(lost.node)}`;
}

/** Switches that no longer exist, and whose removal changes nothing. */
const OBSOLETE = /^[\w.]+\.(hold\(|is_copy\b|_legend\b|set_smart_bounds\()/;
