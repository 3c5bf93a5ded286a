// The rule notebook.execute.

import { defineRule } from '../../src/index.js';
import { compareWithSaved, evidenceIn, notCompared, summaryOf, TOLERANCE_SCHEMA } from '../compare/index.js';
import { openNotebook, writeNotebook } from './reading/document.js';
import { resultsOfRun, savedWith } from './running/run-results.js';
import {
  NotebookRunner,
  RUN_RULE_FIELDS,
  type RunSettings,
  unreadableExecution,
  writeRunOutputs,
} from './running/runner.js';

export const execute = defineRule<RunSettings & { readonly tolerance: number }>({
  description:
    'Runs a notebook in a fresh kernel, continuing after errors, and compares it with its saved outputs',
  revision: 2,
  about: 'notebook',
  ...RUN_RULE_FIELDS,
  settings: { ...RUN_RULE_FIELDS.settings, tolerance: TOLERANCE_SCHEMA },
  out: ['run.json', 'log.txt', 'executed.ipynb?', 'files'],
  timings: ['run.json#wall_time'],

  async run(step) {
    const file = step.file('notebook');
    const reading = await openNotebook(file);
    if ('unreadable' in reading)
      return writeRunOutputs(step, unreadableExecution(file.name, reading.unreadable));
    const runner = new NotebookRunner(step, file, reading);
    const execution = await runner.execute(reading.notebook);
    step.write('executed.ipynb', writeNotebook(execution.notebook));
    const saved = savedWith(step, {
      ...reading.notebook,
      cells: reading.notebook.cells.slice(0, execution.reached),
    });
    const compared = await compareWithSaved(
      saved,
      resultsOfRun(step, execution),
      step.settings.tolerance,
      'never',
    );
    const unfinished = execution.reached === undefined ? [] : [notCompared('not_run', null)];
    const unchecked = [...compared.unchecked, ...unfinished];
    const summary = summaryOf(evidenceIn({ ...compared, unchecked }));
    const run = { ...execution.run, ...summary, differences: compared.differences, unchecked };
    writeRunOutputs(step, { ...execution, run });
  },
});
