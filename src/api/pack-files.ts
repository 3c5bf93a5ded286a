// The files that ship with a pack: prompts, catalogues, scripts and templates.

import { readFileSync } from 'node:fs';

/** A rule whose results depend on the file also lists it under `data`. */
export function readPackFile(file: URL): string {
  return readFileSync(file, 'utf8');
}
