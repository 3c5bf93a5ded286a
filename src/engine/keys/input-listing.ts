// The listings of inputs in a fingerprint. One record feeds both the key and the explanation of why it changed.

import { digestOf } from '../../store/digest.js';
import type { StepInput } from './inputs.js';

/** A longer listing is stored once, as a blob, and not in each result that it went into. */
const INLINE_FILES = 8;

/** One line for each file: its digest, whether it can be run, and its path. */
export function listingOf(given: StepInput): string {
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
