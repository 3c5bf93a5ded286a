// The guard against a repair that uses less data or less training.

import { argumentsOf, calledName, isBinding, type Syntax } from '../../python/index.js';
import { keywordOf } from '../syntax/pattern.js';
import { type EditEffects, quote } from './statement-effects.js';

/** The parameter names for one amount, and the lowest value that an edit may add where the notebook set none. */
const AMOUNTS: readonly (readonly [RegExp, number])[] = [
  [/epoch(?!_)|num_round|boost_round|nrounds/i, 1],
  [/^(n_?)?(estimators|trees|iterations)$/i, 10],
  [/^(n|max|num)_?iter/i, 5],
  [/^(cv|n_folds|n_splits|n?folds)$/i, 2],
  [
    /^(steps_per_epoch|samples_per_epoch|n_samples|n_trials|nrows|frac|train_size)$/i,
    Number.POSITIVE_INFINITY,
  ],
];

export function reducesWork({ removed, added }: EditEffects): string | undefined {
  const [old = [], fresh = []] = [removed, added].map((statements) =>
    statements.flatMap(({ nodes }) => nodes),
  );
  const offending = loweredAmount(old, fresh) ?? cutData(old, fresh);
  return (
    offending &&
    `it shrinks the data or the training (${quote(offending)}${old.includes(offending) ? ' is gone' : ''})`
  );
}

function loweredAmount(old: readonly Syntax[], fresh: readonly Syntax[]): Syntax | undefined {
  const nameOf = (node: Syntax): string | undefined =>
    keywordOf(node) ??
    (node.type === 'assignment' && isBinding(node.parts[0] ?? node) ? node.parts[0]?.text : undefined);
  const valueIn = (node: Syntax): string | undefined => node.parts.at(-1)?.text;
  for (const [family, minimum] of AMOUNTS) {
    const [was = [], now = []] = [old, fresh].map((nodes) =>
      nodes.filter((node) => family.test(nameOf(node) ?? '')),
    );
    const floor = was.length > 0 ? Math.min(...was.map((node) => Number(valueIn(node)))) : minimum;
    // The same number may have moved to a name of another family, as `n_iter` did to `n_splits`.
    const isCarried = (node: Syntax): boolean =>
      was.length === 0 && old.some(({ text }) => text === valueIn(node));
    const lowered = now.find((node) => Number(valueIn(node)) < floor && !isCarried(node));
    const dropped =
      now.length < was.length
        ? was.find((node) => !fresh.some(({ text }) => text === valueIn(node)))
        : undefined;
    if (lowered ?? dropped) return lowered ?? dropped;
  }
  return undefined;
}

function cutData(old: readonly Syntax[], fresh: readonly Syntax[]): Syntax | undefined {
  const cuts = (node: Syntax): boolean =>
    (node.type === 'call' && /^(head|tail|sample|take|islice)$/.test(calledName(node))) ||
    (node.type === 'slice' &&
      /^0?:\d{2,}$|^0?:[2-9]$|^::\d+$|^-\d{2,}:$/.test(node.text.replaceAll(' ', '')));
  const cut =
    fresh.filter(cuts).length >
    old.filter((node) => cuts(node) || (node.type === 'slice' && /\d/.test(node.text))).length
      ? fresh.findLast(cuts)
      : undefined;
  const counts = (nodes: readonly Syntax[]): Syntax[] => nodes.filter(({ type }) => type === 'integer');
  const vanished = counts(old).filter(
    ({ text }) => Number(text) >= 10 && !fresh.some((node) => node.text === text),
  );
  const isCount = (node: Syntax): boolean =>
    node.parent?.type === 'assignment' ||
    (!!node.parent?.parent && argumentsOf(node.parent.parent).includes(node)) ||
    node.role === 'value';
  const smaller = counts(fresh).find(
    (node) =>
      isCount(node) &&
      !old.some(({ text }) => text === node.text) &&
      vanished.some(({ text }) => Number(node.text) <= Number(text) / 2),
  );
  return cut ?? smaller?.statement;
}
