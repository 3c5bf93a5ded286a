// The web view of notebook.execute.

import type { Block, Datum, Tone, View } from '../../../src/index.js';
import { anchored, code, links, plain, recordIn, section } from '../../lib/views.js';
import { errorLine, type Run } from '../records.js';
import { cellAnchor, markdownBlocks, notebookIn, outputBlocks } from './cells.js';
import { differencesTable, failureSection, RESULTS_TERM, resultsBadge, uncheckedSection } from './results.js';

const STATUSES: Readonly<Record<string, string>> = {
  ok: 'runs',
  saved_errors: 'runs, with the errors that it was saved with',
  error: 'raises an error',
  timeout: 'ran out of time',
  output_limit: 'printed too much',
  not_run: 'was not run',
};

export const runView: View = async (result) => {
  const run = await recordIn<Run>(result, 'run.json');
  const { cells = [] } = (await notebookIn(result, 'executed.ipynb')) ?? {};
  const status = statusOfRun(run);
  const error = run.errors.find(({ saved }) => !saved);
  const facts: Block = {
    kind: 'facts',
    facts: [
      ['As it is, it', statusBadge(status)],
      ['Results', run.results && stillRuns(status) ? resultsBadge(run.results, run.evidence) : null],
      ['Cells run', `${run.cells_run} of ${run.code_cells}`],
      ['Time in cells', run.wall_time, 'seconds'],
    ],
  };
  const { differences = [] } = run;
  const findings: Block[] = stillRuns(status)
    ? [
        ...(differences.length > 0
          ? [
              anchored(
                'differences',
                plain('Differences from its saved outputs', [differencesTable(differences, true)]),
              ),
            ]
          : []),
        ...uncheckedSection(run.unchecked),
        { kind: 'terms', terms: [RESULTS_TERM] },
      ]
    : [
        failureSection(
          run.reason ?? (error ? errorLine(error) : ''),
          error?.cell,
          error && cells[error.cell - 1],
        ),
      ];
  const shown = cells.flatMap((cell, at) => {
    if (cell.cell_type !== 'code') return markdownBlocks(cell);
    const raised = run.errors.filter((each) => each.cell === at + 1).slice(0, 1);
    const badges = raised.map(
      ({ saved }): Datum =>
        saved ? { text: 'saved with this error', tone: 'quiet' } : { text: 'raises', tone: 'bad' },
    );
    return cell.source.trim() === ''
      ? []
      : anchored(
          cellAnchor(at + 1),
          section(`Cell ${at + 1}`, [code(cell.source), ...outputBlocks(cell)], ...badges),
        );
  });
  return [
    ...links([result.download('executed.ipynb', 'The notebook with its new outputs')]),
    facts,
    ...findings,
    ...shown,
  ];
};

/** `saved_errors` if every error is one that the notebook was saved with. */
export function statusOfRun({ status, errors }: Run): string {
  return status === 'error' && errors.every(({ saved }) => saved) ? 'saved_errors' : status;
}

export function stillRuns(status: string): boolean {
  return status === 'ok' || status === 'saved_errors';
}

export function statusBadge(status: string): { text: string; tone: Tone } {
  return {
    text: STATUSES[status] ?? status.replaceAll('_', ' '),
    tone: stillRuns(status) ? 'good' : status === 'not_run' ? 'quiet' : 'bad',
  };
}
