// Writing a requirements file for uv with no login in it. Each URL that has a login is replaced by a variable,
// which the engine points at its credential gateway if the command runs in the sandbox.

import { addressText, replaceAddresses, type Workspace, withoutLogins } from '../../../src/index.js';
import { isFromPipFile } from '../releases/index-settings.js';

export interface RequirementsFile {
  readonly text: string;
  /** The variables for uv, such as those that the text refers to. */
  readonly env: Readonly<Record<string, string>>;
  /** Turns a line of uv's output into a line for a lock, with URLs in place of the variables. */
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
  // uv would put the variable that stands for pip.conf before the file's own index. It takes an empty one as unset.
  if (/^(-i|--index-url)[ =]/m.test(text) && (await isFromPipFile(workspace.host))) env.UV_DEFAULT_INDEX = '';
  const forLock = (line: string): string =>
    withoutLogins(line.replace(VARIABLE, (all, name: string) => written.get(name) ?? all));
  return { text, env, forLock };
}
