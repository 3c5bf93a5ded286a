// The files that ship with a pack: prompts, catalogues, scripts and templates.

import { readdirSync, readFileSync } from 'node:fs';

/** A rule whose results depend on the file also lists it under `data`. */
export function readPackFile(file: URL): string {
  return readFileSync(file, 'utf8');
}

/** The files in one of a pack's folders, sorted by name. The folder's URL ends in `/`. */
export function listPackFiles(folder: URL): URL[] {
  return readdirSync(folder)
    .sort()
    .map((name) => new URL(encodeURIComponent(name), folder));
}
