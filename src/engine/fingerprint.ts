// Keys. One record feeds both the hash and the explanation of why it changed.
// Any change to what is hashed here throws away every user's results: test/keys.test.js pins it.

import { digestOf } from '../store/digest.js';
import type { Fingerprint } from '../store/results.js';
import { bytewise } from '../text/order.js';
import type { Given } from './inputs.js';

/** A longer listing is stored once, as a blob, and not in each result that it went into. */
const INLINE_FILES = 8;

/** A command sees paths alone, so its key leaves the inputs' names out. A rule sees the names. */
export function keyOf({ fields, inputs }: Fingerprint): string {
  let text = 'cmbuild key 1\n';
  for (const name of Object.keys(fields).sort(bytewise)) text += part(name) + part(fields[name] ?? '');
  const listings =
    'rule' in fields
      ? Object.entries(inputs).map(([name, listing]) => listing && `${name}\n${listing}`)
      : Object.values(inputs);
  for (const listing of listings.sort(bytewise)) if (listing !== '') text += `input ${part(listing)}`;
  return digestOf(text);
}

function part(text: string): string {
  return `${text.length}:${text}\n`;
}

/** One line for each file: its digest, whether it can be run, and its path. */
export function listingOf(given: Given): string {
  if (!given.listing) {
    let full = '';
    for (const { path, entry } of given.files) {
      const content =
        given.namesOnly || !entry?.digest ? '- -' : `${entry.digest} ${entry.executable ? 'x' : '-'}`;
      full += `${content} ${JSON.stringify(path)}\n`;
    }
    given.listing = { full, short: given.files.length > INLINE_FILES ? `tree ${digestOf(full)}` : full };
  }
  return given.listing.short;
}

export function parseListing(listing: string): Map<string, { digest: string; executable: boolean }> {
  const lines = [...listing.matchAll(/^(\S+) (\S) (".*")$/gm)];
  return new Map(
    lines.map(([, digest = '', mode, path = '""']) => [
      JSON.parse(path),
      { digest, executable: mode === 'x' },
    ]),
  );
}
