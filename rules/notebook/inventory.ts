// The rule notebook.inventory.

import { defineRule } from '../../src/index.js';
import { writeJson } from '../lib/json.js';
import { listNotebooks } from './records.js';

export const inventory = defineRule({
  description: "Gathers every notebook's metadata into kernel.json",
  revision: 1,
  settings: {},
  inputs: { metadata: { description: 'Gather the target that uses notebook.metadata.' } },
  out: ['kernel.json', 'inventory.txt'],
  show: 'inventory.txt',

  async run(step) {
    const notebooks = await listNotebooks(step.gathered('metadata'));
    writeJson(
      step,
      'kernel.json',
      Object.fromEntries(notebooks.map(({ name, metadata }) => [name, metadata])),
    );

    const all = (field: 'packages' | 'unmapped' | 'nltk_corpora'): string[] =>
      [...new Set(notebooks.flatMap(({ metadata }) => metadata[field]))].sort();
    const lines = [
      `Notebooks: ${notebooks.length}. Packages: ${all('packages').length}.`,
      `Imports with no trusted package: ${all('unmapped').join(', ') || 'none'}`,
      `NLTK corpora: ${all('nltk_corpora').join(', ') || 'none'}`,
      ...notebooks.flatMap(({ name, metadata }) =>
        metadata.unreadable ? `Unreadable: ${name}: ${metadata.unreadable}` : [],
      ),
    ];
    step.write('inventory.txt', `${lines.join('\n')}\n`);
  },
});
