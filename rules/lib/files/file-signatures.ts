// Listing the files that a command has left in a folder, in a way that shows which ones it changed.

import type { Files } from '../../../src/index.js';

/**
 * The signature of each regular file below a folder, by its path from there. Skips links and `__pycache__`.
 * A file whose name is not UTF-8 cannot be opened, so its path is added to `unreadable` instead.
 */
export function fileSignatures(fs: Files, folder: string, unreadable: string[] = []): Map<string, string> {
  const signatures = new Map<string, string>();
  const visit = (prefix: string): void => {
    for (const name of fs.list(`${folder}/${prefix}`)) {
      const info = fs.stat(`${folder}/${prefix}${name}`);
      if (!info) unreadable.push(prefix + name);
      else if (info.kind === 'file') signatures.set(prefix + name, info.signature);
      else if (info.kind === 'folder' && name !== '__pycache__') visit(`${prefix}${name}/`);
    }
  };
  if (fs.stat(folder)?.kind === 'folder') visit('');
  return signatures;
}
