// The web views of notebook.execute, notebook.summary and notebook.divergence.

import type { Block, Datum, View } from '../../src/index.js';
import { type Divergence, describeUnchecked, type Unchecked } from '../compare/index.js';
import { code, prose, recordIn, section, stepFinder, table, tally } from '../lib/views.js';
import { markdownBlocks, notebookIn, outputBlocks } from './cells-view.js';
import type { Run } from './records.js';

type Row = Pick<Run, 'wall_time' | 'first_error'> & { status: string; errors: number | null };

export const runView: View = async (result) => {
  const run = await recordIn<Run>(result, 'run.json');
  const { cells = [] } = (await notebookIn(result, 'executed.ipynb')) ?? {};
  const facts: Block = {
    kind: 'facts',
    facts: [
      ['Status', statusOf(run.status)],
      ['Against its saved outputs', run.results ?? null],
      ['Cells run', `${run.cells_run} of ${run.code_cells}`],
      ['Time in cells', run.wall_time, 'seconds'],
      ['Reason', run.reason],
      ['First error', run.first_error],
    ],
  };
  const shown = cells.flatMap((cell, at) => {
    if (cell.cell_type !== 'code') return markdownBlocks(cell);
    const raised = run.errors.filter((error) => error.cell === at + 1).slice(0, 1);
    const badges = raised.map(
      ({ saved }): Datum =>
        saved ? { text: 'saved with this error', tone: 'quiet' } : { text: 'raises', tone: 'bad' },
    );
    return cell.source.trim() === ''
      ? []
      : section(`Cell ${at + 1}`, [code(cell.source), ...outputBlocks(cell)], ...badges);
  });
  return [facts, ...shown];
};

export const summaryView: View = async (result) => {
  const rows = Object.entries(await recordIn<Record<string, Row>>(result, 'scores.json'));
  const tried = rows.map(([, row]) => row).filter(({ status }) => status !== 'not_run');
  const broken = tried.filter(({ status }) => !stillRuns(status));
  const running = tried.length - broken.length;
  const stepOf = stepFinder(result, 'runs');
  return [
    {
      kind: 'figures',
      figures: [
        { label: 'Notebooks', value: rows.length },
        {
          label: 'Still run',
          value: tried.length > 0 ? running / tried.length : null,
          unit: 'percent',
          note: `${running} of ${tried.length}`,
        },
        {
          label: 'Run time',
          value: tried.reduce((sum, row) => sum + (row.wall_time ?? 0), 0),
          unit: 'seconds',
        },
      ],
    },
    section('Kinds of error, by the first in each notebook', [
      tally('Notebooks', broken.flatMap(kindOfError)),
    ]),
    table(
      ['Notebook', 'Status', 'Errors', { name: 'Time', unit: 'seconds' }, 'First error'],
      rows.map(([name, row]) => [
        { text: name, step: stepOf(name) },
        statusOf(row.status),
        row.errors,
        row.wall_time,
        row.first_error,
      ]),
    ),
  ];
};

export const divergenceView: View = async (result) => {
  const found = await recordIn<Divergence>(result, 'divergence.json');
  const tone = ({ same: 'good', differs: 'bad', unknown: 'quiet' } as const)[found.result];
  const partings = found.partings.map((each) => [each.cell, each.variable, each.where, each.old, each.new]);
  return [
    {
      kind: 'facts',
      facts: [
        ['Variables, old and new', { text: found.result, tone }],
        ['Variables that agree', found.variables],
      ],
    },
    ...(found.cut_short === null ? [] : [prose(`A run ${found.cut_short}`, 'warn')]),
    ...(found.code === null ? [] : [section(`They part at cell ${found.first_cell}`, [code(found.code)])]),
    ...(partings.length > 0 ? [table(['Cell', 'Variable', 'Where', 'Old', 'New'], partings)] : []),
    ...uncheckedSection(found.unchecked),
  ];
};

export function uncheckedSection(unchecked: readonly Unchecked[] = []): Block[] {
  const lines = describeUnchecked(unchecked).map((line) => prose(line));
  return lines.length > 0 ? [section('Not compared', lines)] : [];
}

/** The status of a run that was stopped, or else the type of its first error. Empty if it had no error. */
export function kindOfError({
  status,
  first_error: error,
}: {
  status: string | null;
  first_error: string | null;
}): string[] {
  if (status !== null && status !== 'ok' && status !== 'error') return [status.replaceAll('_', ' ')];
  return error ? [/^[\w.]+(?=:|$)/.exec(error)?.[0] ?? 'unnamed'] : [];
}

function stillRuns(status: string): boolean {
  return status === 'ok' || status === 'saved_errors';
}

function statusOf(status: string): Datum {
  return {
    text: status.replaceAll('_', ' '),
    tone: stillRuns(status) ? 'good' : status === 'not_run' ? 'quiet' : 'bad',
  };
}
