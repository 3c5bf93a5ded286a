// The lock of a conda environment: for each platform, the address and digest of each package, and pip's pins.

import os from 'node:os';
import { withoutLogins } from '../../../src/index.js';
import { type LocalPackage, localPackageNotes, localPackagesIn } from '../locking/lock-notes.js';

export type PlatformPackages = {
  /** Each as `ADDRESS#DIGEST`. */
  readonly conda: readonly string[];
  /** Lines of a requirements file. */
  readonly pip: readonly string[];
};

export interface CondaLock {
  readonly platforms: Readonly<Record<string, PlatformPackages>>;
  /** `$CONDA_PREFIX` in a value stands for the environment's folder. */
  readonly variables: Readonly<Record<string, string>>;
  readonly locals: readonly LocalPackage[];
}

/** In conda's words, such as `linux-64`. */
export function thisPlatform(): string {
  const isMac = os.platform() === 'darwin';
  const processors: Record<string, string> = {
    x64: '64',
    arm64: isMac ? 'arm64' : 'aarch64',
    ppc64: 'ppc64le',
  };
  return `${isMac ? 'osx' : 'linux'}-${processors[os.arch()] ?? os.arch()}`;
}

/** Leaves out a login, and anaconda.org's token. */
export function publicAddress(address: string): string {
  return withoutLogins(address).replace(/(:\/\/[^/\s]+)\/t\/[^/\s]+/g, '$1');
}

export function condaLockText({ platforms, variables, locals }: CondaLock): string {
  const sections = Object.entries(platforms).map(([platform, { conda, pip }]) =>
    [
      `[${platform}]`,
      ...conda.map((address) => `conda ${publicAddress(address)}`).sort(),
      // The order of the indexes matters.
      ...[
        ...pip.filter((line) => line.startsWith('-')),
        ...pip.filter((line) => !line.startsWith('-')).sort(),
      ].map((line) => `pip ${withoutLogins(line)}`),
    ].join('\n'),
  );
  const assignments = Object.entries(variables).map((pair) => `variable ${JSON.stringify(pair)}`);
  return `${['# cmbuild conda lock 1', ...localPackageNotes(locals), ...assignments.sort(), ...sections.sort()].join('\n')}\n`;
}

export function parseCondaLock(text: string): CondaLock {
  const [head = '', ...sections] = text.split(/^\[/m);
  const after = (word: string, section: string): string[] =>
    section.split('\n').flatMap((line) => (line.startsWith(`${word} `) ? line.slice(word.length + 1) : []));
  return {
    platforms: Object.fromEntries(
      sections.map((section) => [
        section.slice(0, section.indexOf(']')),
        { conda: after('conda', section), pip: after('pip', section) },
      ]),
    ),
    variables: Object.fromEntries(after('variable', head).map((json) => JSON.parse(json))),
    locals: localPackagesIn(head),
  };
}
