// The rule notebook.trace.

import { defineRule } from '../../src/index.js';
import type { Trace } from '../compare/index.js';
import {
  DEFAULT_DAY,
  OBSERVING_FILES,
  type ObservedRun,
  observeRun,
  SEED_SCHEMA,
} from './observing/observed-run.js';
import { openNotebook } from './reading/document.js';
import { NotebookRunner, RUN_RULE_FIELDS, type RunSettings } from './running/runner.js';

interface Settings extends RunSettings {
  readonly seed: number;
  readonly control: boolean;
}

export const trace = defineRule<Settings>({
  description: 'Runs a notebook with fixed seeds, and records its variables after each cell',
  revision: 3,
  about: 'notebook',
  data: OBSERVING_FILES,
  ...RUN_RULE_FIELDS,
  settings: {
    ...RUN_RULE_FIELDS.settings,
    seed: SEED_SCHEMA,
    control: {
      description: 'Runs it twice, so that variables which vary from run to run are not compared.',
      type: 'boolean',
      default: false,
    },
  },
  // A repaired notebook comes from a target, and has to be put where the original was.
  inputs: {
    ...RUN_RULE_FIELDS.inputs,
    edited: {
      description: 'Give it a repaired notebook, to be run in the place of the original.',
      optional: true,
    },
  },
  out: ['trace.json'],

  async run(step) {
    const file = step.file('notebook');
    const reading = await openNotebook(step.files('edited').length > 0 ? step.file('edited') : file);
    if ('unreadable' in reading) throw new Error(`${file.name} cannot be read: ${reading.unreadable}`);
    const runner = new NotebookRunner(step, file, reading);
    const observe = async (): Promise<ObservedRun> => {
      const conditions = { seed: step.settings.seed, day: DEFAULT_DAY, outputs: false, variables: true };
      const run = await observeRun(step, runner, reading.notebook, conditions);
      if (run.execution.limit !== undefined) step.limitedBy(run.execution.limit);
      return run;
    };
    const first = await observe();
    const control = step.settings.control ? await observe() : undefined;
    const found: Trace = {
      notebook: file.name,
      cells: reading.notebook.cells.length,
      cut_short: first.execution.run.reason ?? control?.execution.run.reason ?? null,
      moments: first.moments,
      control: control?.moments ?? null,
    };
    step.write('trace.json', `${JSON.stringify(found)}\n`);
  },
});
