// A web service's address, which the user can override with a variable, and their API key for it.

import type { Workspace } from '../../src/index.js';

/**
 * `key` comes from the first of the variables `names` that may be sent to that address. `withheld` is a message
 * for the user if a key exists but is meant for another address.
 */
export function serviceAccess(
  workspace: Workspace,
  service: { readonly address: string; readonly variable: string },
  names: readonly string[],
): { base: string; key: string | undefined; withheld: string | undefined } {
  const base = (workspace.host.variable(service.variable) || service.address).replace(/\/$/, '');
  const found = names.map((name) => workspace.credential({ name, address: base, service }));
  return {
    base,
    key: found.find(({ value }) => value)?.value,
    withheld: found.find(({ withheld }) => withheld)?.withheld,
  };
}
