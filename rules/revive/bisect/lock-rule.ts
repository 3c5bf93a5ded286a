// The rule bisect.lock.

import { defineRule } from '../../../src/index.js';
import { writeJson } from '../../lib/json.js';
import {
  DATES_SCHEMA,
  DAY_SCHEMA,
  dateSourceOf,
  HISTORY_FILE,
  LOCK_FILE,
  lockText,
  NoSolution,
  parseLock,
  resolveDated,
  type SOURCES,
} from '../../python/index.js';
import { PYTHON, type Versions } from './versions.js';

interface Settings {
  readonly packages: readonly string[];
  readonly versions: Versions;
  readonly date: string;
  readonly dates: (typeof SOURCES)[number];
}

export interface Solved {
  readonly solved: boolean;
  readonly conflict: string | null;
}

export const lockRule = defineRule<Settings>({
  description: 'Locks packages as near to given versions as they fit together, for `cmbuild bisect`',
  revision: 1,
  data: [HISTORY_FILE],
  settings: {
    packages: { description: 'The packages to install.', type: 'array', items: { type: 'string' } },
    versions: {
      description: 'A map from a package, or `python`, to the version that it should have if it is needed.',
      type: 'object',
      additionalProperties: { type: 'string' },
      required: [PYTHON],
    },
    date: { ...DAY_SCHEMA, description: 'The day whose releases to take for any other package.' },
    dates: DATES_SCHEMA,
  },
  required: ['packages', 'versions', 'date'],
  inputs: {
    releases: { description: 'Give it a CSV of release dates, as for notebook.pins.', optional: true },
  },
  out: ['lock.json', `${LOCK_FILE}?`],

  async run(step) {
    const { packages, versions, date } = step.settings;
    const { [PYTHON]: python = '', ...near } = versions;
    const request = { python, day: date, lines: packages, near: new Map(Object.entries(near)) };
    try {
      const { lock } = await resolveDated(
        { ...request, lenient: true, source: await dateSourceOf(step) },
        step,
      );
      step.write(LOCK_FILE, lockText({ ...parseLock(lock), uncompiled: true }));
      writeJson(step, 'lock.json', { solved: true, conflict: null } satisfies Solved);
    } catch (error) {
      if (!(error instanceof NoSolution)) throw error;
      writeJson(step, 'lock.json', { solved: false, conflict: error.message } satisfies Solved);
    }
  },
});
