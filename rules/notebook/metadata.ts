// The rule notebook.metadata.

import { posix } from 'node:path';
import { defineRule, isRecord } from '../../src/index.js';
import { withoutComments } from '../lib/comments.js';
import { writeJson } from '../lib/json.js';
import { DAY_SCHEMA, PACKAGES_FILE } from '../python/index.js';
import { codeOf, type Notebook, openNotebook } from './reading/document.js';
import { nltkCorpora, outsideDatasets } from './reading/expected-data.js';
import { findNeeds } from './reading/imports.js';
import { declaresPython2, lastRunDay, savedPython } from './reading/last-run.js';
import { isCode, projectPathOf, withoutUnusedCode } from './reading/referenced-files.js';
import type { Metadata } from './records.js';

interface Settings {
  readonly competition?: string;
  readonly date?: string;
  readonly reported_score?: number;
  readonly run_time?: number;
  readonly datasets: readonly string[];
  readonly packages: Readonly<Record<string, string>>;
}

export const metadata = defineRule<Settings>({
  description: 'Finds what a notebook imports and needs',
  revision: 2,
  data: [PACKAGES_FILE],
  settings: {
    competition: { description: 'The Kaggle competition that the notebook was written for.', type: 'string' },
    date: { ...DAY_SCHEMA, description: 'The day on which it last ran, in place of what the notebook says.' },
    reported_score: { description: 'The score of its original run.', type: 'number' },
    run_time: {
      description: 'The seconds that its original run took, in place of what the notebook says.',
      type: 'number',
    },
    datasets: {
      description: 'Outside data sets that it uses, besides those that its code names.',
      type: 'array',
      items: { type: 'string' },
      default: [],
    },
    packages: {
      description: 'A map from a module to its package on PyPI, which comes before the built-in one.',
      type: 'object',
      additionalProperties: { type: 'string' },
      default: {},
    },
  },
  inputs: {
    notebook: { description: 'Give it a notebook or a script.' },
    files: {
      description: 'Give it the files around the notebook, so that its own modules are known as such.',
      optional: true,
    },
  },
  out: ['metadata.json'],

  narrow: ({ notebook, files = [] }) => ({ files: withoutUnusedCode(notebook?.[0], files.filter(isCode)) }),

  async run(step) {
    const { settings } = step;
    const file = step.file('notebook');
    const reading = await openNotebook(file);
    const notebook = 'notebook' in reading ? reading.notebook : undefined;
    const cells = notebook ? codeOf(notebook) : [];
    const code = withoutComments(cells.join('\n'));
    const needs = await findNeeds(cells, {
      home: posix.dirname(projectPathOf(file)),
      files: step.files('files'),
      mapping: settings.packages,
    });
    const lastRun = notebook && lastRunDay(notebook);
    for (const module of needs.unmapped)
      step.log(`no trusted package is known for "${module}". Name one under with.packages`);

    writeJson(step, 'metadata.json', {
      notebook: file.name,
      unreadable: 'unreadable' in reading ? reading.unreadable : null,
      format: 'format' in reading ? reading.format : null,
      competition: settings.competition ?? null,
      date: settings.date ?? lastRun ?? null,
      date_source: settings.date ? 'given' : lastRun ? 'notebook' : null,
      reported_score: settings.reported_score ?? null,
      run_time: settings.run_time ?? (notebook && secondsIn(notebook)) ?? null,
      ...needs,
      python: notebook ? (declaresPython2(notebook.metadata) ? 2 : needs.python) : null,
      python_version: (notebook && savedPython(notebook)) ?? null,
      datasets: [...new Set([...settings.datasets, ...outsideDatasets(code, settings.competition)])].sort(),
      nltk_corpora: nltkCorpora(code),
    } satisfies Metadata);
  },
});

/** The duration that papermill, which runs Kaggle's notebooks, recorded at the last run. */
function secondsIn({ metadata: { papermill } }: Notebook): number | undefined {
  const { duration } = isRecord(papermill) ? papermill : {};
  return typeof duration === 'number' ? duration : undefined;
}
