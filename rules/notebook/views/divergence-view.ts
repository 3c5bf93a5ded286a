// The web view of notebook.divergence.

import type { Block, View } from '../../../src/index.js';
import type { Divergence } from '../../compare/index.js';
import { code, prose, recordIn, section, stackedTable } from '../../lib/views.js';
import { resultsBadge, uncheckedSection } from './results.js';

export const divergenceView: View = async (result) =>
  divergenceBlocks(await recordIn<Divergence>(result, 'divergence.json'));

export function divergenceBlocks(found: Divergence): Block[] {
  const partings = found.partings.map((each) => [each.variable, each.cell, each.where, each.old, each.new]);
  return [
    {
      kind: 'facts',
      facts: [
        [
          "Its variables, on its original libraries and on today's",
          resultsBadge(found.result, { same: found.variables }),
        ],
        ['Variables that agree', found.variables],
      ],
    },
    ...(found.cut_short === null ? [] : [prose(`A run ${found.cut_short}`, 'warn')]),
    ...(found.code === null
      ? []
      : [section(`They first differ in cell ${found.first_cell}`, [code(found.code)])]),
    ...(partings.length > 0 ? [stackedTable(['Variable', 'Cell', 'Where', 'Before', 'Now'], partings)] : []),
    ...uncheckedSection(found.unchecked),
  ];
}
