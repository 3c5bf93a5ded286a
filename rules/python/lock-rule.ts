// The rule python.lock.

import { defineRule, type RuleContext } from '../../src/index.js';
import { HISTORY_FILE } from './history.js';
import { lockFor } from './locking/lock.js';
import { LOCK_FILE, VERSION_SCHEMA } from './locking/lock-file.js';
import { readPinList } from './locking/pin-list.js';
import { DAY_SCHEMA } from './locking/versions.js';
import { type DateSource, readReleases } from './releases/release-dates.js';
import { SOURCES } from './releases/releases.js';

interface Settings {
  readonly python?: string;
  readonly date?: string;
  readonly dates: (typeof SOURCES)[number];
  readonly lenient: boolean;
}

export const DATES_SCHEMA = {
  description: 'Where the dates of releases come from: the package index, or Libraries.io.',
  enum: SOURCES,
  default: 'index',
};

export const lockRule = defineRule<Settings>({
  description: "Locks requirements to today's versions or to those of a date, as an environment",
  revision: 1,
  data: [HISTORY_FILE],
  settings: {
    python: {
      ...VERSION_SCHEMA,
      description: "The version of Python; by default the list's own, that of the date, or that of python3.",
    },
    date: {
      ...DAY_SCHEMA,
      description:
        'The day whose releases to take; by default that of a line "# date:" in the list, or else today.',
    },
    dates: DATES_SCHEMA,
    lenient: {
      description: 'Leaves out a package that cannot be resolved or built, in place of failing.',
      type: 'boolean',
      default: false,
    },
  },
  inputs: {
    requirements: { description: 'One or more requirements files.', logins: true },
    releases: {
      description: 'A CSV file of release dates, with the columns package, version, date and perhaps yanked.',
      optional: true,
    },
  },
  out: [LOCK_FILE, 'left-out.json', 'notes.txt?'],

  async run(step) {
    const { settings } = step;
    const texts = await Promise.all(step.files('requirements').map((file) => file.text()));
    const list = readPinList(texts.join('\n'));
    const day = settings.date ?? list.day;
    // For a dated list, its Python 3 version is only a preference: the packages may have had no wheels for it.
    const listed = day !== undefined && list.python?.startsWith('3') ? undefined : list.python;
    const { lock, left_out, notes } = await lockFor(
      {
        python: settings.python ?? listed,
        preferred: list.python,
        day,
        lines: list.lines,
        lenient: settings.lenient,
        source: await dateSourceOf(step),
      },
      step,
    );
    for (const note of notes) step.log(note);
    for (const [name, reason] of Object.entries(left_out)) step.log(`left out ${name}: ${reason}`);
    step.write(LOCK_FILE, lock);
    step.write('left-out.json', `${JSON.stringify(left_out, null, 2)}\n`);
    if (notes.length > 0) step.write('notes.txt', `${notes.join('\n')}\n`);
  },
});

export async function dateSourceOf(step: RuleContext<Pick<Settings, 'dates'>>): Promise<DateSource> {
  return step.files('releases').length > 0 ? readReleases(step.file('releases')) : step.settings.dates;
}
