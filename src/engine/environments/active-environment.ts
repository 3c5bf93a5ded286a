// `environment: active`: the one that the user has activated, or else the one that the lock describes.

import { basename, relative } from 'node:path';
import { loadPacks } from '../../api/pack-registry.js';
import type { Where } from '../../errors.js';
import { PipelineError } from '../../errors.js';
import { leavesFolder } from '../../pipeline/glob.js';
import { digestOf } from '../../store/digest.js';
import type { Build } from '../build-state.js';
import type { ActiveLock } from '../keys/prepared-step.js';
import { fileLookups } from '../sources/file-lookups.js';

export async function findActive(build: Build): Promise<ActiveLock | undefined> {
  const { project } = build;
  const look = fileLookups(build);
  for (const pack of await loadPacks()) {
    const found = (await pack.active?.())?.(look);
    if (!found) continue;
    const editable = found.sources.map((path) => {
      const within = relative(project.copyOf ?? project.root, path);
      return [`editable/${basename(path)}`, { path: leavesFolder(within) ? path : within }];
    });
    return described(found.packages, Object.fromEntries(editable), found);
  }
  return undefined;
}

export function lockedActive({ lockFile }: Build): ActiveLock | undefined {
  const { packages, editable = {} } = lockFile.read()?.active ?? {};
  return packages && described(packages, editable, undefined);
}

export function noneActive(where: Where): PipelineError {
  const fix =
    'Activate one. To use its results without it, run `cmbuild lock` where it is active, and share cmbuild.lock.';
  return new PipelineError([{ message: 'no environment is active', fix, place: where() }]);
}

function described(
  packages: readonly string[],
  editable: ActiveLock['editable'],
  found: ActiveLock['found'],
): ActiveLock {
  const text = `${packages.join('\n')}\n`;
  return { kind: 'active', digest: digestOf(text), text: () => text, editable, found };
}
