// The rule notebook.summary.

import { defineRule } from '../../src/index.js';
import { readRecord, writeJson } from '../lib/json.js';
import { cutEnd, cutMiddle, formatShare, toCsv, toTerminal } from '../lib/tables.js';
import { describeFailure, errorLine, listNotebooks, type Run } from './records.js';

interface Row {
  readonly notebook: string;
  /** `saved_errors` if every error is one that the notebook was saved with. */
  readonly status: Run['status'] | 'saved_errors' | 'not_run';
  readonly errors: number | null;
  readonly wall_time: number | null;
  readonly first_error: string | null;
}

export const summary = defineRule({
  description: 'Says which notebooks still run',
  revision: 1,
  settings: {},
  inputs: {
    metadata: { description: 'Gather the target that uses notebook.metadata.' },
    runs: { description: 'Gather run.json from the target that uses notebook.execute.' },
  },
  out: ['scores.json', 'scores.csv', 'scores.txt'],
  timings: ['scores.json#*.wall_time', 'scores.csv#wall_time', 'scores.txt'],
  show: 'scores.txt',

  async run(step) {
    const runs = step.gathered('runs');
    const rows: Row[] = [];
    for (const { name, metadata, among } of await listNotebooks(step.gathered('metadata'))) {
      const [item] = among(runs);
      const run =
        item?.status === 'ok' ? await readRecord<Run>(item.files, 'run.json', 'wall_time') : undefined;
      const unsaved = run?.errors.find((error) => !error.saved);
      const first = unsaved && run ? { ...run, first_error: errorLine(unsaved) } : run;
      rows.push({
        notebook: name,
        status: run?.status === 'error' && !unsaved ? 'saved_errors' : (run?.status ?? 'not_run'),
        errors: run?.errors.length ?? null,
        wall_time: run?.wall_time ?? null,
        first_error: first
          ? describeFailure(first, metadata)
          : `its step ${item?.status === 'failed' ? 'failed' : `was ${item?.status}`}`,
      });
    }

    writeJson(step, 'scores.json', Object.fromEntries(rows.map(({ notebook, ...rest }) => [notebook, rest])));
    step.write('scores.csv', toCsv(['notebook', 'status', 'errors', 'wall_time', 'first_error'], rows));
    const lines = rows.map((row) => [
      cutMiddle(row.notebook, 50),
      row.status,
      row.errors,
      row.wall_time,
      cutEnd(row.first_error ?? '', 90),
    ]);
    const count = (...statuses: Row['status'][]): number =>
      rows.filter((row) => statuses.includes(row.status)).length;
    const table = toTerminal(['NOTEBOOK', 'STATUS', 'ERRORS', 'SECONDS', 'FIRST ERROR'], lines, 'scores.csv');
    step.write(
      'scores.txt',
      `${table}\nStill run: ${formatShare(count('ok', 'saved_errors'), rows.length - count('not_run'))}\n`,
    );
  },
});
