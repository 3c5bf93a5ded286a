// The address of a service that the user can move with a variable, and their key for it.

import type { Workspace } from '../../src/index.js';

/** The key is the first of `names` that is meant for that address. `withheld` is a message if there is only another. */
export function serviceAccess(
  workspace: Workspace,
  service: { readonly address: string; readonly variable: string },
  names: readonly string[],
): { base: string; key: string | undefined; withheld: string | undefined } {
  const base = (process.env[service.variable] || service.address).replace(/\/$/, '');
  const found = names.map((name) => workspace.credential({ name, address: base, service }));
  return {
    base,
    key: found.find(({ value }) => value)?.value,
    withheld: found.find(({ withheld }) => withheld)?.withheld,
  };
}
