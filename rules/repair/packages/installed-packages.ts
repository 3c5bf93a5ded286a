// The versions of the packages in the notebook's environment.

import type { Workspace } from '../../../src/index.js';
import { canonicalName, compareVersions } from '../../python/index.js';

/** Versions by package, with `python` among them. */
export type Installed = ReadonlyMap<string, string>;

const LIST_PACKAGES = `import os, sys
print("python-%d.%d.dist-info" % sys.version_info[:2])
for folder in filter(os.path.isdir, sys.path): print("\\n".join(os.listdir(folder)))`;

export async function listInstalled(step: Pick<Workspace, 'run'>): Promise<Installed> {
  const { stdout } = await step.run({
    argv: ['python', '-c', LIST_PACKAGES],
    sandbox: { folder: 'versions' },
  });
  const found = [...stdout.matchAll(/^([\w.]+)-(\d[\w.+]*?)(?:-py[\d.]+)?\.(?:dist|egg)-info$/gm)];
  // The first on the path is the one that is imported.
  return new Map(found.reverse().map(([, name = '', version = '']) => [canonicalName(name), version]));
}

/** True too if the library is not installed. */
export function isAtLeast(installed: Installed, library: string, version: string): boolean {
  const installedVersion = installed.get(canonicalName(library));
  return installedVersion === undefined || compareVersions(installedVersion, version) >= 0;
}

/** The release that the reason of an edit starts with, as in `pandas 2.0: append is gone`. */
export function changeIn(reason: string): { library: string; version: string } | undefined {
  const [, library, version] = /^([\w-]+) (\d[\d.]*): /.exec(reason) ?? [];
  return library === undefined || version === undefined ? undefined : { library, version };
}
