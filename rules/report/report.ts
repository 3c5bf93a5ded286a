// The rule `web.report`: writes the web pages of a build as static files.

import { defineRule } from '../../src/index.js';

export const report = defineRule<{ title: string; megabytes: number }>({
  description:
    'Writes the pages of `cmbuild serve` as static files, for the targets that it names and all before them',
  revision: 3,
  settings: {
    title: { type: 'string', default: 'Results', description: 'The name at the top of each page.' },
    megabytes: {
      type: 'number',
      minimum: 0,
      default: 5,
      description: 'Files of the named targets are copied into the report if they are no larger.',
    },
  },
  out: ['index.html', 'assets', 'pages', 'files?'],
  reports: true,

  // The report reads what it needs from the build's records. Dropping the input files here keeps large ones,
  // such as a model's weights, from being downloaded only to be listed.
  narrow: (inputs) => Object.fromEntries(Object.keys(inputs).map((name) => [name, []])),

  run: (step) => step.report({ title: step.settings.title, fileBytes: step.settings.megabytes * 2 ** 20 }),
});
