// How a step differs from an earlier result of it, word by word, so that the nearest result can be told.

import { existsSync } from 'node:fs';
import { readIfAny, writeAtomically } from '../../store/disk/files.js';
import type { Fingerprint } from '../../store/results.js';
import type { Build } from '../build-state.js';
import { filesOf } from '../execute/stage-inputs.js';
import { openListing } from '../keys/explain.js';
import { parseListing } from '../keys/input-listing.js';
import { type PreparedStep, treesOf } from '../keys/prepare-step.js';

const CODE = /\.(py|[rR]|jl|m|sh|bash|pl|c|cc|cpp|cu|h|js|ts|do|sql|stan|ya?ml|toml|cfg|ini|gin)$/;
const KEPT = { files: 100, bytes: 256 * 1024 };

/** Keeps the code that a step was given. It stays in this working copy, and is shared with nobody. */
export function keepCode(prepared: PreparedStep, build: Build): void {
  const code = filesOf(prepared).filter(
    ({ path, entry }) => entry && entry.size <= KEPT.bytes && CODE.test(path),
  );
  for (const { origin, entry } of code.slice(0, KEPT.files)) {
    const path = entry && codePath(build, entry.digest);
    const bytes = entry && typeof origin === 'string' ? build.sources.keptAs(entry.digest) : undefined;
    if (path && bytes && !existsSync(path)) writeAtomically(path, bytes, build.locks.temporaryPath(), 0o600);
  }
}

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

/** Counting repeats. */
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

function codePath({ project }: Build, digest: string): string {
  return `${project.index}/code/${digest}`;
}
