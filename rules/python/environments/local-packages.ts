// The metadata and commands of the user's own packages. Their code is not installed: each step gets a copy of it.

import { type Files, quoteWord } from '../../../src/index.js';
import type { LocalPackage } from '../locking/lock-notes.js';
import { type InstallPlace, sitePackagesOf } from './install-packages.js';

const SCRIPT_GROUPS = ['console_scripts', 'gui_scripts'];

export function describeLocalPackages(
  packages: readonly LocalPackage[],
  place: InstallPlace,
  fs: Files,
): void {
  for (const { name, version, entryPoints } of packages) {
    const info = `${sitePackagesOf(place)}/${name.replaceAll('-', '_')}-${version}.dist-info`;
    fs.write(`${info}/METADATA`, `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`);
    const sections = [...new Set(entryPoints.map(([group]) => group))].map((group) => [
      `[${group}]\n`,
      ...entryPoints.flatMap(([own, entry, target]) => (own === group ? `${entry} = ${target}\n` : [])),
    ]);
    fs.write(`${info}/entry_points.txt`, sections.flat().join(''));
    for (const [group, command, target] of entryPoints) {
      const [, module, object] = /^([\w.]+) *: *([\w.]+)/.exec(target) ?? [];
      if (SCRIPT_GROUPS.includes(group) && /^\w[\w.+-]*$/.test(command) && module && object)
        fs.write(`${place.prefix}/bin/${command}`, script(place.prefix, module, object), {
          executable: true,
        });
    }
  }
}

/** The shell runs its second line, and Python skips it. A `#!` line could not hold a long path, or one with a space. */
function script(prefix: string, module: string, object: string): string {
  return `#!/bin/sh
'''exec' ${quoteWord(`${prefix}/bin/python`)} "$0" "$@"
' '''
import sys
from ${module} import ${object.split('.')[0]}
if __name__ == "__main__":
    sys.exit(${object}())
`;
}
