// The page for repair.comparison: a chart and a table of how each method did.

import type { View } from '../../../src/index.js';
import { numberIn, rowsIn, section, table } from '../../lib/views.js';

export const comparisonView: View = async (result) => {
  const rows = await rowsIn(result, 'comparison.csv');
  const levels = {
    no_error: 'Runs',
    guards_passed: 'And skips no work',
    same_results: 'And has the same results',
  };
  const series = Object.entries(levels).map(([level, name]) => ({
    name,
    values: rows.map((row) =>
      Number(row.broken) > 0 && row[level] ? Number(row[level]) / Number(row.broken) : null,
    ),
  }));
  const columns = ['broken', ...Object.keys(levels), 'not_tried', 'rounds', 'tokens', 'dollars', 'seconds'];
  const categories = rows.map(({ setup = '' }) => setup);
  return [
    section('Broken notebooks that were repaired', [
      { kind: 'bars', sideways: true, unit: 'percent', categories, series },
    ]),
    table(
      [
        'Set-up',
        'Broken',
        ...Object.values(levels),
        'Not tried',
        'Rounds',
        'Tokens',
        { name: 'Cost', unit: 'dollars' },
        { name: 'Time', unit: 'seconds' },
      ],
      rows.map((row) => [row.setup ?? '', ...columns.map((column) => numberIn(row[column]))]),
    ),
  ];
};
