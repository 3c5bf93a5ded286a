// Giving requirements to uv. The file holds no login: an address that has one is a variable in it, and
// the engine leads such a variable to its gateway if the command is in the sandbox.

import { addressText, replaceAddresses, type Workspace, withoutLogins } from '../../../src/index.js';

export interface RequirementsFile {
  readonly text: string;
  /** What uv needs to read it. */
  readonly env: Readonly<Record<string, string>>;
  /** Turns a line that uv printed back into one for a lock. */
  forLock(line: string): string;
}

const VARIABLE = /\$\{(\w+)\}/g;

export async function requirementsFile(
  lines: readonly string[],
  workspace: Workspace,
): Promise<RequirementsFile> {
  const env: Record<string, string> = {};
  const written = new Map<string, string>();
  const text = replaceAddresses(await workspace.withLogins(`${lines.join('\n')}\n`), (address) => {
    if (address.login === '' || !/^https?$/i.test(address.scheme)) return undefined;
    const name = `CMBUILD_ADDRESS_${written.size}`;
    const full = addressText({ ...address, tool: '' });
    written.set(name, full);
    env[name] = full.replace(
      VARIABLE,
      (all, own: string) => (/^(UV|PIP)_/.test(own) && workspace.host.variable(own)) || all,
    );
    return `${address.tool}\${${name}}`;
  });
  const forLock = (line: string): string =>
    withoutLogins(line.replace(VARIABLE, (all, name: string) => written.get(name) ?? all));
  return { text, env, forLock };
}
