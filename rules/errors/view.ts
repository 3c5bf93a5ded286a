// The web view of `errors.find` and `errors.summary`.

import type { Block, Datum, View, Viewed } from '../../src/index.js';
import { numberIn, plain, rowsIn, section, table, tally } from '../lib/views.js';

type Row = Readonly<Record<string, string | undefined>>;

const MOST_SHOWN_UNOPENED = 120;
const ORIGINS: Readonly<Record<string, string>> = { internal: "the notebook's code", external: 'a library' };

export const errorsView: View = async (result) => {
  const [errors, notebooks] = [await rowsIn(result, 'errors.csv'), await rowsIn(result, 'notebooks.csv')];
  const unreadable = notebooks.filter((each) => each.unreadable);
  const types = errors.map(({ type = '' }) => type);
  const places = errors.map(
    ({ origin = '', package: from }) => (origin !== 'internal' && from) || (ORIGINS[origin] ?? 'unknown'),
  );
  const problems = unreadable.map((each) => [
    each.notebook || (each.repository ?? ''),
    each.unreadable ?? '',
  ]);
  return [
    await counts(result, notebooks, types),
    {
      kind: 'row',
      blocks: [
        section('Kinds of error', [tally('Errors', types)]),
        section('Where they were raised', [tally('Errors', places)]),
      ],
    },
    table(
      ['Notebook', 'Cell', { name: 'Type', hasMenu: true }, { name: 'Raised in', hasMenu: true }, 'Message'],
      errors.map(({ notebook = '', cell, type = '', message = '' }, at) => [
        notebook,
        numberIn(cell),
        type,
        places[at] ?? '',
        messageCell(message),
      ]),
    ),
    ...(problems.length > 0 ? [plain('Could not be read', [table(['File', 'Why'], problems)])] : []),
  ];
};

/** Under `sample`, notebooks.csv lacks those that were not drawn, and only summary.csv counts them all. */
async function counts(result: Viewed, listed: readonly Row[], types: readonly string[]): Promise<Block> {
  const [summary] = result.paths.includes('summary.csv') ? await rowsIn(result, 'summary.csv') : [];
  const unreadable = listed.filter((each) => each.unreadable).length;
  const drawn = listed.filter((each) => Number(each.errors) > 0).length;
  const failing = numberIn(summary?.notebooks_with_errors) ?? drawn;
  const sample = drawn < failing ? `, in a sample of ${drawn} notebooks` : '';
  return {
    kind: 'figures',
    figures: [
      {
        label: 'Notebooks',
        value: numberIn(summary?.notebooks) ?? listed.length - unreadable,
        note: unreadable > 0 ? `and ${unreadable} that could not be read` : undefined,
      },
      { label: 'Saved with an error', value: failing },
      { label: 'Errors', value: types.length, note: `of ${new Set(types).size} types${sample}` },
    ],
  };
}

function messageCell(message: string): Datum {
  const start = message.split('\n', 1).join('').slice(0, MOST_SHOWN_UNOPENED);
  return start === message ? message : { text: `${start}…`, more: message };
}
