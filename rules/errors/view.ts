// The web view of `errors.find` and `errors.summary`.

import type { View } from '../../src/index.js';
import { numberIn, rowsIn, section, table, tally } from '../lib/views.js';

export const errorsView: View = async (result) => {
  const [errors, notebooks] = [await rowsIn(result, 'errors.csv'), await rowsIn(result, 'notebooks.csv')];
  const column = (name: string): string[] => errors.map((error) => error[name] ?? '');
  return [
    {
      kind: 'figures',
      figures: [
        { label: 'Notebooks', value: notebooks.length },
        { label: 'Saved with an error', value: notebooks.filter((each) => Number(each.errors) > 0).length },
        { label: 'Errors', value: errors.length, note: `of ${new Set(column('type')).size} types` },
      ],
    },
    {
      kind: 'row',
      blocks: [
        section('Kinds of error', [tally('Errors', column('type'))]),
        section('Where they were raised', [
          tally(
            'Errors',
            errors.map((error) =>
              error.origin === 'internal' ? "the notebook's code" : error.package || 'unknown',
            ),
          ),
        ]),
      ],
    },
    table(
      ['Notebook', 'Cell', 'Type', 'Origin', 'Package', 'Message'],
      errors.map(({ notebook = '', cell, type = '', origin = '', package: from = '', message = '' }) => [
        notebook,
        numberIn(cell),
        type,
        { text: origin, tone: 'quiet' },
        from,
        message.slice(0, 200),
      ]),
    ),
  ];
};
