// Guards against an edit that deletes a computation, or replaces it with its result.

import { isInCalledFunction, isInNewLoop } from './skipped-work.js';
import { type EditEffects, quote, type StatementEffects } from './statement-effects.js';

/** Calls that only wrap, show or make up values. */
const TRIVIAL_CALL =
  /^(print|display|len|int|float|str|list|dict|tuple|range|format|round|array|asarray|zeros|ones|full|empty|DataFrame|Series)$/;

const KEY_CALLS: readonly (readonly [RegExp, string])[] = [
  [/^(fit|partial_fit|fit_generator|fit_transform|fit_predict|train|backward)$/, 'the training'],
  [/^(predict\w*|fit_predict|decision_function)$/, 'a prediction'],
  [/^(score|score_samples|evaluate\w*|cross_val\w+|\w+_(score|loss|error))$/, 'an evaluation'],
  [/^(to_csv|savetxt|to_json|to_parquet)$/, 'the writing of a file'],
  [/^(read_\w+|from_csv|load\w*|genfromtxt|fetch_\w+|imread|open)$/, 'the loading of data'],
];

const MODEL =
  /^[A-Z]\w*(Classifier|Regressor|Regression|NB)$|^(Linear|Nu)?SV[CR]$|^(Ridge|Lasso|ElasticNet|KMeans)$/;

/** Options that no longer exist, and whose removal changes nothing. */
const OBSOLETE = /^[\w.]+\.(hold\(|is_copy\b|_legend\b|set_smart_bounds\()/;

export function hardCodesResult(change: EditEffects): string | undefined {
  const { before, removed, added, rewritten, savedOutput } = change;
  const known = before.cells.join('\n');
  for (const { node, nodes, reads, writes, calls } of added) {
    const computed = reads.size > 0 || calls.some((name) => !TRIVIAL_CALL.test(name));
    const replaces = removed.find(
      (old) =>
        !rewritten?.has(old) &&
        [...writes].some((name) => old.writes.has(name)) &&
        (old.reads.size > 0 || old.calls.some((name) => !TRIVIAL_CALL.test(name))),
    );
    const recomputed = added.some(
      (other) =>
        other.reads.size + other.calls.length > 0 &&
        other.node !== node &&
        [...writes].some((name) => other.writes.has(name) && other.node.start > node.start),
    );
    const copiedNumber = nodes
      .filter(
        ({ type, parent }) =>
          /^(float|integer|string_content)$/.test(type) && parent?.type !== 'keyword_argument',
      )
      .flatMap(({ text }) => text.match(/\d*\.\d+|\d{3,}/g) ?? [])
      .find(
        (number) =>
          !known.includes(number) &&
          number.replace(/^[0.]*|\./g, '').length >= 3 &&
          savedOutput.includes(number),
      );
    if ((replaces && !computed && !recomputed) || copiedNumber)
      return `it hard-codes a result (${quote(node)}) where the notebook computed one`;
  }
  return undefined;
}

export function removesKeyCall({ removed, added }: EditEffects): string | undefined {
  const [old = [], fresh = []] = [removed, added].map((statements) =>
    statements.flatMap(({ calls }) => calls),
  );
  for (const [family, what] of KEY_CALLS) {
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
  const asserts = (statements: readonly StatementEffects[]): StatementEffects[] =>
    statements.filter(({ node, reads }) => node.type === 'assert_statement' && reads.size > 0);
  const [assertion] = asserts(removed);
  return assertion && asserts(added).length < asserts(removed).length
    ? `it removes a check (${quote(assertion.node)})`
    : undefined;
}

/** Each statement that did something with the notebook's variables needs a replacement that still does. */
export function removesStatement(change: EditEffects): string | undefined {
  const { removed, added, after } = change;
  const shared = (a: Iterable<string>, b: Iterable<string>): number =>
    [...new Set(a)].filter((name) => [...b].includes(name)).length;
  const used = new Set(after.uses().map(({ node }) => node.text.split('.')[0]));
  const taken = new Map<StatementEffects, StatementEffects>();
  const pairs = removed.flatMap((old) =>
    added.map((fresh) => {
      const calls = shared(
        old.calls.filter((name) => !TRIVIAL_CALL.test(name)),
        fresh.calls,
      );
      const overlap = old.reads.size > 0 ? shared(old.reads, fresh.reads) + calls : 1;
      const stillWritten = [...old.writes].every(
        (name) => fresh.writes.has(name) || !used.has(name) || added.some((each) => each.writes.has(name)),
      );
      const shown =
        !old.calls.includes('print') ||
        fresh.calls.some((name) => /^(print|display)$/.test(name)) ||
        fresh.writes.size === 0;
      const similarity =
        overlap > 0 && stillWritten && shown
          ? overlap +
            2 * shared(old.writes, fresh.writes) +
            shared(old.shape.split(' '), fresh.shape.split(' ')) / 10
          : 0;
      return {
        old,
        fresh,
        likeness:
          old.reads.size === 0 && shared(old.writes, fresh.writes) === 0 && calls === 0 ? 0 : similarity,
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
    (old) =>
      !taken.has(old) &&
      !change.rewritten?.has(old) &&
      old.reads.size + old.writes.size > 0 &&
      !OBSOLETE.test(old.node.text),
  );
  const [, hidden] =
    [...taken].find(
      ([old, fresh]) => fresh.depth > old.depth && !isInCalledFunction(fresh, change) && !isInNewLoop(fresh),
    ) ?? [];
  if (hidden) return `it skips work, at ${quote(hidden.node)}`;
  return lost && `it deletes work: nothing takes the place of ${quote(lost.node)}`;
}
