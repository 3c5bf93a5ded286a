// The rule notebook.metadata.

import { posix } from 'node:path';
import { defineRule, isRecord } from '../../src/index.js';
import { withoutComments } from '../lib/comments.js';
import { writeJson } from '../lib/json.js';
import {
  DATES_SCHEMA,
  DAY_SCHEMA,
  dateSourceOf,
  HISTORY_FILE,
  PACKAGES_FILE,
  type SOURCES,
} from '../python/index.js';
import { codeOf, type Notebook, openNotebook } from './reading/document.js';
import { nltkCorpora, outsideDatasets } from './reading/expected-data.js';
import { findNeeds } from './reading/imports.js';
import { bestDate, declaresPython2, lastRunDay, savedPython } from './reading/last-run.js';
import { packageListsOf, searchPackages } from './reading/package-search.js';
import { isCode, projectPathOf, withoutUnusedCode } from './reading/referenced-files.js';
import type { Metadata } from './records.js';

interface Settings {
  readonly competition?: string;
  readonly date?: string;
  readonly reported_score?: number;
  readonly run_time?: number;
  readonly datasets: readonly string[];
  readonly packages: Readonly<Record<string, string>>;
  readonly find_packages: boolean;
  readonly commit_date?: string;
  readonly dates: (typeof SOURCES)[number];
}

export const metadata = defineRule<Settings>({
  description: 'Finds what a notebook imports and needs',
  revision: 3,
  about: 'notebook',
  data: [PACKAGES_FILE, HISTORY_FILE],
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
    find_packages: {
      description:
        "Looks on the package index for the other imports, and takes a package that was out by the notebook's date and provides the module.",
      type: 'boolean',
      default: false,
    },
    commit_date: {
      ...DAY_SCHEMA,
      description:
        "For find_packages, the day of the notebook's last commit, which is used if it has no other date.",
    },
    dates: { ...DATES_SCHEMA, description: 'For find_packages, where the dates of releases are looked up.' },
  },
  inputs: {
    notebook: { description: 'Give it a notebook or a script.' },
    files: {
      description: 'Give it the files around the notebook, so that its own modules are known as such.',
      optional: true,
    },
    releases: {
      description: 'For find_packages, give it a CSV of release dates, as for notebook.pins.',
      optional: true,
    },
  },
  out: ['metadata.json'],

  narrow: ({ notebook, files = [] }) => {
    const lists = notebook?.[0] ? packageListsOf(notebook[0], files) : [];
    const used = new Set([...withoutUnusedCode(notebook?.[0], files.filter(isCode)), ...lists]);
    return { files: files.filter((file) => used.has(file)) };
  },

  async run(step) {
    const { settings } = step;
    const file = step.file('notebook');
    const reading = await openNotebook(file);
    const notebook = 'notebook' in reading ? reading.notebook : undefined;
    const cells = notebook ? codeOf(notebook) : [];
    const code = withoutComments(cells.join('\n'));
    const needs = await findNeeds(cells, {
      home: posix.dirname(projectPathOf(file)),
      files: step.files('files').filter(isCode),
      mapping: settings.packages,
    });
    const lastRun = notebook && lastRunDay(notebook);

    const record: Metadata = {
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
    };
    if (!settings.find_packages) {
      for (const module of needs.unmapped)
        step.log(`no trusted package is known for "${module}". Name one under with.packages`);
      return writeJson(step, 'metadata.json', record);
    }
    const search = await searchPackages(step, needs.unmapped, {
      date: bestDate(record, settings.date, settings.commit_date),
      lists: packageListsOf(file, step.files('files')),
      source: await dateSourceOf(step),
    });
    writeJson(step, 'metadata.json', {
      ...record,
      packages: [...new Set([...needs.packages, ...search.found.map(({ name }) => name)])].sort(),
      unmapped: Object.keys(search.not_found),
      search,
    } satisfies Metadata);
  },
});

/** The duration that papermill, which runs Kaggle's notebooks, recorded at the last run. */
function secondsIn({ metadata: { papermill } }: Notebook): number | undefined {
  const { duration } = isRecord(papermill) ? papermill : {};
  return typeof duration === 'number' ? duration : undefined;
}
