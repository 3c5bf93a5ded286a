// The rule notebook.execute.

import { defineRule } from '../../src/index.js';
import { openNotebook, writeNotebook } from './reading/document.js';
import {
  NotebookRunner,
  RUN_RULE_FIELDS,
  type RunSettings,
  unreadableExecution,
  writeRunOutputs,
} from './running/runner.js';

export const execute = defineRule<RunSettings>({
  description: 'Runs a notebook in a fresh kernel, continuing after errors',
  revision: 1,
  ...RUN_RULE_FIELDS,
  out: ['run.json', 'log.txt', 'executed.ipynb?', 'files'],

  async run(step) {
    const file = step.file('notebook');
    const reading = await openNotebook(file);
    if ('unreadable' in reading)
      return writeRunOutputs(step, unreadableExecution(file.name, reading.unreadable));
    const runner = new NotebookRunner(step, file, reading);
    const execution = await runner.execute(reading.notebook);
    step.write('executed.ipynb', writeNotebook(execution.notebook));
    writeRunOutputs(step, execution);
  },
});
