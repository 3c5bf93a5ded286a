// Lets a pack read the machine's files and variables, while the build records each as a dependency.

import type { TrackedHost } from '../../api/pack.js';
import { decodeLossy } from '../../text/decode.js';
import { bytewise } from '../../text/order.js';
import type { Build } from '../build-state.js';

export function fileLookups({ sources }: Build): TrackedHost {
  return {
    variable: (name) => sources.variable(name) || undefined,
    names: (folder) =>
      sources
        .list(folder)
        .map(({ name }) => name)
        .sort(bytewise),
    kind: (path) => sources.kindOf(path),
    text: (path) => (sources.kindOf(path) === 'file' ? decodeLossy(sources.read(path)) : undefined),
  };
}
