// Keeps what each notebook downloaded under --network, so that later builds give it to the notebook as an input.

import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { CommandCall } from '../../../src/index.js';

/** The folder of a notebook's recordings. Undefined if it has none, or the user wants them made anew. */
export function recordedDownloads(call: CommandCall, notebook: string): string | undefined {
  const folder = call.kept.folder(folderName(notebook));
  return call.host.stat(folder) && !(call.flags.refresh && call.flags.network) ? folder : undefined;
}

/** `results` are the folders in `outputs/` of the notebook's steps that have just been built. */
export function keepDownloads(call: CommandCall, notebook: string, results: readonly string[]): void {
  if (!call.flags.network || call.flags['dry-run']) return;
  for (const folder of results.map((result) => join(result, 'downloads')))
    if (call.host.stat(folder)?.kind === 'folder') {
      // Sorted, so a body is in place before its description.
      const files = call.host.list(folder).map((name) => join(folder, name));
      call.kept.addFiles(folderName(notebook), files);
    }
}

/** By its path and not its content, so that an edit to the notebook loses nothing. */
function folderName(notebook: string): string {
  return `downloads-${createHash('sha256').update(notebook).digest('hex').slice(0, 24)}`;
}
