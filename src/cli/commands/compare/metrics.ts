// `cmbuild metrics`: prints a target's items against the numbers in their outputs.

import { stringify } from 'csv-stringify/sync';
import { usageError } from '../../../errors.js';
import { numberIn } from '../../../metrics/numbers.js';
import { type Metrics, pickColumns, readMetrics, sortMetrics } from '../../../operations/compare/metrics.js';
import { alignColumns } from '../../../text/columns.js';
import { printable } from '../../../text/decode.js';
import { plural } from '../../../text/units.js';
import { type Arguments, buildOptions } from '../../arguments.js';
import { printJsonWithNan, shortNumber } from '../../terminal/numbers.js';

const MOST_COLUMNS = 20;
const NOTES_SHOWN = 3;

export async function run(args: Arguments): Promise<number> {
  const { sort = [], columns = [], csv, json, format = csv ? 'csv' : json ? 'json' : 'table' } = args.flags;
  if (!['table', 'csv', 'json'].includes(format))
    throw usageError(`--format cannot be "${format}"`, 'Choose from: table, csv, json.');
  if ((csv && format !== 'csv') || (json && format !== 'json'))
    throw usageError('more than one format is asked for', 'Pass one of --csv, --json and --format.');
  const selector = (args.words[0] ?? '').replace(/^:/, '');
  const all = await readMetrics(buildOptions(args), selector);
  // A name may hold a comma.
  const listed = (lists: readonly string[]): string[] =>
    lists.flatMap((list) => (all.columns.includes(list.replace(/^-/, '')) ? list : list.split(',')));
  const table = all.columns.length === 0 ? all : pickColumns(sortMetrics(all, listed(sort)), listed(columns));
  const isCut = format === 'table' && columns.length === 0 && table.columns.length > MOST_COLUMNS;
  const notes = [
    ...notesOn(table, selector),
    ...(isCut
      ? [
          `${plural(table.columns.length - MOST_COLUMNS, 'more column')} can be had with --columns, --csv or --json`,
        ]
      : []),
  ];
  if (format === 'json') printJsonWithNan(asJson(table, notes));
  else if (format === 'csv') process.stdout.write(asCsv(table));
  else
    process.stdout.write(asText(isCut ? { ...table, columns: table.columns.slice(0, MOST_COLUMNS) } : table));
  if (format !== 'json') process.stderr.write(printable(notes.map((note) => `note: ${note}\n`).join('')));
  return 0;
}

function notesOn({ rows, columns, leftOut }: Metrics, selector: string): string[] {
  const outdated = rows.filter((row) => !isCurrent(row) && row.values.size > 0).length;
  const isBuilt = rows.some(({ step }) => step.files.length > 0);
  const unread = [...leftOut].map(([path, why]) => `${path} is left out: ${why}`);
  return [
    ...(isBuilt ? [] : [`it has no results yet. \`cmbuild ${selector}\` builds them`]),
    ...(isBuilt && columns.length === 0 ? ['no numbers were found in its JSON and CSV outputs'] : []),
    ...(outdated > 0
      ? [
          `the numbers of ${plural(outdated, 'step')} are from before a change. \`cmbuild why ${selector}\` says which`,
        ]
      : []),
    ...unread.slice(0, NOTES_SHOWN),
    ...(unread.length > NOTES_SHOWN ? [`so are ${unread.length - NOTES_SHOWN} more files`] : []),
  ];
}

function isCurrent({ step }: Metrics['rows'][number]): boolean {
  return step.state === 'fresh' || step.state === 'stored';
}

/** The header and the rows. There is a column of states only if some result is not the current one. */
function cellsOf({ dimensions, columns, rows }: Metrics): (string | number | undefined)[][] {
  const hasStates = !rows.every(isCurrent);
  return [
    [...(dimensions.length > 0 ? dimensions : ['step']), ...columns, ...(hasStates ? ['state'] : [])],
    ...rows.map(({ step, items, values }) => [
      ...(dimensions.length > 0 ? items : [step.id]),
      ...columns.map((name) => values.get(name)),
      ...(hasStates ? [step.state] : []),
    ]),
  ];
}

function asText(table: Metrics): string {
  return alignColumns(
    cellsOf(table).map((row) =>
      row.map((cell) => (typeof cell === 'number' ? shortNumber(cell) : (cell ?? '-'))),
    ),
  );
}

/** Text that a spreadsheet would run as a formula gets a leading apostrophe. */
function asCsv(table: Metrics): string {
  const text = (cell: string): string =>
    /^[=+\-@\t\r]/.test(cell) && !Number.isFinite(numberIn(cell)) ? `'${cell}` : cell;
  return stringify(cellsOf(table), { cast: { string: text, number: String } });
}

function asJson({ dimensions, columns, rows }: Metrics, notes: readonly string[]): object {
  const steps = rows.map(({ step: { id, item, state }, items, values }) => ({
    id,
    item,
    state,
    dimensions: Object.fromEntries(dimensions.map((name, at) => [name, items[at]])),
    metrics: Object.fromEntries(columns.map((name) => [name, values.get(name) ?? null])),
  }));
  return { dimensions, columns, steps, notes };
}
