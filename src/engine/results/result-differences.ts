// The words in which a step differs from an earlier result of it, so that `--accept` can find the nearest result.

import { readIfAny } from '../../store/disk/files.js';
import type { Fingerprint } from '../../store/results.js';
import type { Build } from '../build-state.js';
import { openListing } from '../keys/explain.js';
import { parseListing } from '../keys/input-listing.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import { filesOf, treesOf } from '../keys/prepared-step.js';
import { codePath } from '../keys/saved-code.js';

/** Each word that was added or removed, with where. A file whose earlier text is not known is one edit. */
export function editsBetween(before: Fingerprint, prepared: PreparedStep, build: Build): string[] {
  const { fields, inputs } = prepared.fingerprint;
  const names = (a: object, b: object): string[] => Object.keys({ ...a, ...b });
  const origins = new Map(filesOf(prepared).map(({ path, origin }) => [path, origin]));
  const inFiles = names(before.inputs, inputs).flatMap((input) => {
    const [old, now] = [before.inputs[input], inputs[input]].map((listing) =>
      parseListing(openListing(listing, build.store, treesOf(prepared)) ?? ''),
    );
    return [...new Set([...(old?.keys() ?? []), ...(now?.keys() ?? [])])].flatMap((path) => {
      const [a, b, origin] = [old?.get(path)?.digest, now?.get(path)?.digest, origins.get(path)];
      if (a === b) return [];
      const text = a && readIfAny(codePath(build, a))?.toString();
      const current =
        text && b && typeof origin === 'string' ? build.sources.readAsHashed(origin, b) : undefined;
      return [
        path,
        ...(text && current ? changedWords(path, text, current.toString()) : [`${path} was ${a}`]),
      ];
    });
  });
  return [
    ...inFiles,
    ...names(before.fields, fields).flatMap((name) => changedWords(name, before.fields[name], fields[name])),
  ];
}

/** Whether `all` has each word of `some`, at least as many times. */
export function includesAll(all: readonly string[] = [], some: readonly string[] = []): boolean {
  return without(some, all).length === 0;
}

function changedWords(where: string, before = '', after = ''): string[] {
  const [old, now] = [before, after].map((text) => text.match(/[\w.]+|\S/g) ?? []);
  return [
    ...without(old ?? [], now ?? []).map((word) => `${where} - ${word}`),
    ...without(now ?? [], old ?? []).map((word) => `${where} + ${word}`),
  ];
}

function without(words: readonly string[], others: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const word of others) counts.set(word, (counts.get(word) ?? 0) + 1);
  return words.filter((word) => {
    const left = counts.get(word) ?? 0;
    counts.set(word, left - 1);
    return left <= 0;
  });
}
