// Keys. Any change to what is hashed here throws away every user's results: test/keys.test.js pins it.

import { bytewise } from '../text/order.js';
import { digestOf } from './digest.js';
import type { Fingerprint } from './results.js';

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
