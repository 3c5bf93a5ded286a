// The rule notebook.divergence.

import { defineRule } from '../../src/index.js';
import { compareTraces, describeDivergence, TOLERANCE_SCHEMA, type Trace } from '../compare/index.js';
import { readRecord, writeJson } from '../lib/json.js';

export const divergence = defineRule<{ readonly tolerance: number }>({
  description: 'Names the first cell after which two runs of a notebook hold different values',
  revision: 2,
  about: 'new',
  settings: { tolerance: TOLERANCE_SCHEMA },
  inputs: {
    old: { description: 'Name the target that uses notebook.trace on the old libraries.' },
    new: { description: 'Name the target that uses notebook.trace on the new libraries.' },
  },
  out: ['divergence.json', 'divergence.txt'],
  show: 'divergence.txt',

  async run(step) {
    const read = (input: string): Promise<Trace> =>
      readRecord<Trace>(step.files(input), 'trace.json', 'moments');
    const found = compareTraces(await read('old'), await read('new'), step.settings.tolerance);
    writeJson(step, 'divergence.json', found);
    step.write('divergence.txt', `${found.notebook}: ${describeDivergence(found)}\n`);
  },
});
