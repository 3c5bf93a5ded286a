// Programs that cmbuild installs for itself, in the user's cache, for all projects to share.

import { existsSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { makeFolder, removeTree } from './disk/files.js';
import { ProcessLocks } from './disk/process-locks.js';

function toolsFolder(): string {
  return resolve(process.env.XDG_CACHE_HOME || `${homedir()}/.cache`, 'cmbuild');
}

export async function installTool(
  name: string,
  install: (folder: string) => Promise<void>,
  signal: AbortSignal,
): Promise<string> {
  const label = `${name.replace(/[^\w.-]/g, '_')}-${process.platform}-${process.arch}`;
  const folder = `${toolsFolder()}/tools/${label}`;
  const done = `${folder}/.installed`;
  if (existsSync(done)) return folder;
  const owner = new ProcessLocks(toolsFolder());
  try {
    await owner.acquire(label, signal);
    if (!existsSync(done)) {
      removeTree(folder);
      makeFolder(folder);
      await install(folder);
      writeFileSync(done, '');
    }
    return folder;
  } finally {
    owner.close();
  }
}
