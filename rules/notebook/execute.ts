// The rule notebook.execute.

import { defineRule } from '../../src/index.js';
import { openNotebook, writeNotebook } from './reading/document.js';
import { RUNNING, Runner, type RunSettings, record, unreadable } from './running/runner.js';

export const execute = defineRule<RunSettings>({
  description: 'Runs a notebook in a fresh kernel, continuing after errors',
  revision: 2,
  ...RUNNING,
  out: ['run.json', 'log.txt', 'executed.ipynb?', 'files'],

  async run(step) {
    const file = step.file('notebook');
    const reading = await openNotebook(file);
    if ('unreadable' in reading) return record(step, unreadable(file.name, reading.unreadable));
    const runner = new Runner(step, file, reading);
    const execution = await runner.execute(reading.notebook);
    step.write('executed.ipynb', writeNotebook(execution.notebook));
    record(step, execution);
  },
});
