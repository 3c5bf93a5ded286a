// The web view of notebook.summary, and how a table's row finds its notebook's steps.

import { plural, type View, type Viewed, type ViewedStep } from '../../../src/index.js';
import { recordIn, section, stackedTable, stepFinder, tally } from '../../lib/views.js';
import { type Metadata, notebookNames, type Run } from '../records.js';
import { statusBadge, stillRuns } from './run-view.js';

export type SummaryRow = Pick<Run, 'wall_time' | 'first_error'> & { status: string; errors: number | null };

export const summaryView: View = async (result) => {
  const rows = Object.entries(await recordIn<Record<string, SummaryRow>>(result, 'scores.json'));
  const tried = rows.map(([, row]) => row).filter(({ status }) => status !== 'not_run');
  const broken = tried.filter(({ status }) => !stillRuns(status));
  const stepOf = notebookStepFinder(result, await notebooksGatheredBy(result), 'runs');
  const untried = rows.length > tried.length ? `, and ${rows.length - tried.length} could not be tried` : '';
  return [
    {
      kind: 'answer',
      text: `${tried.length - broken.length} of ${plural(tried.length, 'notebook')} still run${untried}.`,
    },
    stackedTable(
      ['Notebook', 'As it is', 'Errors', { name: 'Time', unit: 'seconds' }, 'First error'],
      rows.map(([name, row]) => [
        { text: name, step: stepOf(name) },
        statusBadge(row.status),
        row.errors,
        row.wall_time,
        row.first_error,
      ]),
    ),
    section('Kinds of error, by the first in each notebook', [
      tally('Notebooks', broken.flatMap(kindOfError)),
    ]),
  ];
};

/** The steps under a result's input `metadata`, by the names that its tables give their notebooks. */
export async function notebooksGatheredBy(result: Viewed): Promise<Map<string, ViewedStep>> {
  const read: [ViewedStep, Metadata][] = [];
  for (const step of result.stepsOf('metadata')) {
    const metadata = await step.record<Metadata>('metadata.json');
    if (metadata) read.push([step, metadata]);
  }
  const names = notebookNames(read.map(([{ item }, metadata]) => [item, metadata]));
  return new Map(read.map(([step], at) => [names[at] ?? '', step]));
}

/** Finds a notebook's step in another input's target. `others` are its items in any further dimensions. */
export function notebookStepFinder(
  result: Viewed,
  notebooks: ReadonlyMap<string, ViewedStep>,
  input: string,
): (name: string, ...others: string[]) => string | undefined {
  const stepOf = stepFinder(result, input);
  return (name, ...others) => {
    const [first, ...rest] = Object.values(notebooks.get(name)?.dimensions ?? {});
    return first === undefined ? undefined : stepOf(first, ...rest, ...others);
  };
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
