// Why one key differs from another, in words.

import { readBlob } from '../../store/blobs.js';
import { type Fingerprint, treeDigest } from '../../store/results.js';
import type { Store } from '../../store/store.js';
import { listSome } from '../../text/units.js';
import { IMPORTED } from './derived/imported-inputs.js';
import { parseListing } from './input-listing.js';

const SHOWN = 10;

/** One line, such as `input raw changed`. */
export function summariseChanges(before: Fingerprint, after: Fingerprint): string {
  const changes = [
    ...differing(before.inputs, after.inputs).map((name) => {
      const [old, now] = [before.inputs[name], after.inputs[name]];
      const paths = name === IMPORTED ? differingFiles(old, now) : [];
      return paths.length > 0 ? `imported ${listSome(paths, 2)} changed` : `input ${name} ${verb(old, now)}`;
    }),
    ...differing(before.fields, after.fields).map(
      (name) => `${name} ${verb(before.fields[name], after.fields[name])}`,
    ),
  ];
  return listSome(changes, 3);
}

/** Each changed field with both its values, and each changed file. `trees` are listings not yet stored. */
export function listChanges(
  before: Fingerprint,
  after: Fingerprint,
  store: Store,
  trees: ReadonlyMap<string, string> = new Map(),
): string[] {
  const open = (listing: string | undefined): string | undefined => openListing(listing, store, trees);
  const files = differing(before.inputs, after.inputs).flatMap((name) => {
    const [old, now] = [open(before.inputs[name]), open(after.inputs[name])];
    const lines = old === undefined || now === undefined ? ['its files changed'] : changedFiles(old, now);
    const more = lines.length > SHOWN ? [`and ${lines.length - SHOWN} more files`] : [];
    return [...lines.slice(0, SHOWN), ...more].map((line) => `input ${name}: ${line}`);
  });
  const fields = differing(before.fields, after.fields).map((name) => {
    const [old, now] = fromDifference(before.fields[name], after.fields[name]);
    return `${name}: ${shown(old)} -> ${shown(now)}`;
  });
  return [...files, ...fields];
}

/** The full text of a listing. Undefined if it was stored as a blob, and that is gone. */
export function openListing(
  listing: string | undefined,
  store: Store,
  trees: ReadonlyMap<string, string>,
): string | undefined {
  const digest = treeDigest(listing ?? '');
  return digest === undefined
    ? (listing ?? '')
    : (trees.get(listing ?? '') ?? readBlob(store, digest)?.toString());
}

/** Empty for listings that are too long to be in the fingerprint. */
function differingFiles(before = '', after = ''): string[] {
  if (treeDigest(before) || treeDigest(after)) return [];
  const [old, now] = [parseListing(before), parseListing(after)];
  return [...new Set([...now.keys(), ...old.keys()])].filter(
    (path) => old.get(path)?.digest !== now.get(path)?.digest,
  );
}

function changedFiles(before: string, after: string): string[] {
  const [old, now] = [parseListing(before), parseListing(after)];
  return [...new Set([...now.keys(), ...old.keys()])].flatMap((path) => {
    const [a, b] = [old.get(path), now.get(path)];
    if (!a || !b) return `${path} was ${a ? 'removed' : 'added'}`;
    if (a.digest !== b.digest) return `${path} changed (${shown(a.digest)} -> ${shown(b.digest)})`;
    return a.executable === b.executable ? [] : `${path} is ${b.executable ? 'now' : 'no longer'} executable`;
  });
}

function differing(a: Readonly<Record<string, string>>, b: Readonly<Record<string, string>>): string[] {
  return [...new Set([...Object.keys(b), ...Object.keys(a)])].filter(
    (name) => (a[name] ?? '') !== (b[name] ?? ''),
  );
}

function verb(before: string | undefined, after: string | undefined): string {
  if (before === undefined) return 'added';
  return after === undefined ? 'removed' : 'changed';
}

/** Cuts two long texts to start shortly before their first difference. */
function fromDifference(a: string | undefined, b: string | undefined): (string | undefined)[] {
  let same = 0;
  while (a && b && same < a.length && a[same] === b[same]) same++;
  return same > 200 ? [a, b].map((text) => `…${text?.slice(same - 60)}`) : [a, b];
}

function shown(value: string | undefined): string {
  if (value === undefined) return '(none)';
  const text = value
    .replace(/\b([0-9a-f]{10})[0-9a-f]{54}\b/g, '$1')
    .trim()
    .replaceAll('\n', '\\n');
  return text.length > 300 ? `${text.slice(0, 300)}…` : text;
}
