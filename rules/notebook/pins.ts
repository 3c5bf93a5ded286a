// The rule notebook.pins.

import { defineRule, type RuleContext } from '../../src/index.js';
import { readRecord, writeJson } from '../lib/json.js';
import {
  DATES_SCHEMA,
  DAY_SCHEMA,
  type DeclaredPin,
  dateSourceOf,
  dayOfPins,
  declaredPins,
  HISTORY_FILE,
  history,
  LOCK_FILE,
  lastReleasedPython,
  minorOf,
  OLDEST_PYTHON_3,
  PINS_FILE,
  parseRequirement,
  pinAsPublished,
  pinListText,
  Releases,
  releaseDay,
  resolveDated,
  type SOURCES,
  VERSION_SCHEMA,
} from '../python/index.js';
import { bestDate, type DateSource } from './reading/last-run.js';
import type { Metadata } from './records.js';

interface Settings {
  readonly policy: 'resolved' | 'published';
  readonly date?: string;
  readonly commit_date?: string;
  readonly python?: string;
  readonly dates: (typeof SOURCES)[number];
  readonly base: readonly string[];
}

export interface Pins {
  readonly notebook: string;
  readonly policy: Settings['policy'];
  readonly date: string;
  readonly date_source: DateSource;
  readonly python: string;
  readonly pins: readonly string[];
  /** If the date's releases did not install together: the conflict, and what was chosen instead. */
  readonly notes?: readonly string[];
  readonly left_out?: Readonly<Record<string, string>>;
  readonly not_found?: readonly string[];
  readonly oldest?: readonly string[];
  readonly timed_out?: readonly string[];
}

/** Libraries that are this much newer than the project's pins are unlikely to work with them. */
const LATE_COMMIT_MS = 2 * 365 * 24 * 3600 * 1000;

export const pins = defineRule<Settings>({
  description: 'Picks the Python and the package versions that a notebook originally ran on',
  revision: 2,
  data: [HISTORY_FILE],
  settings: {
    policy: {
      description:
        'resolved finds a set that installs together; published pins each package by itself, as the Kaggle study did.',
      enum: ['resolved', 'published'],
      default: 'resolved',
    },
    date: { ...DAY_SCHEMA, description: 'The day to pin to, in place of the one in the metadata.' },
    commit_date: {
      ...DAY_SCHEMA,
      description: "The day of the notebook's last commit, which is used if the metadata has no date.",
    },
    python: {
      ...VERSION_SCHEMA,
      description: "The version of Python, in place of the one that suits the notebook's date.",
    },
    dates: { ...DATES_SCHEMA, description: 'Where the dates of releases are looked up.' },
    base: {
      description: 'Packages to pin besides those that the notebook imports.',
      type: 'array',
      items: { type: 'string' },
      default: [],
    },
  },
  inputs: {
    metadata: { description: 'Name the target that uses notebook.metadata.' },
    releases: {
      description:
        'Give it a CSV with package, version, date and perhaps yanked, for an index that gives no dates.',
      optional: true,
    },
  },
  out: [PINS_FILE, 'pins.json', `${LOCK_FILE}?`],
  limits: { lookup_timeout: 25 },

  async run(step) {
    const { settings } = step;
    const metadata = await readRecord<Metadata>(step.files('metadata'), 'metadata.json', 'packages');
    if (metadata.unreadable) throw new Error(`${metadata.notebook} cannot be read: ${metadata.unreadable}`);
    const lines = [...settings.base, ...metadata.packages.filter((name) => !history().successors.has(name))];
    const { date, source, declared } = await readEvidence(step, metadata, lines);
    // Before Python 3.5, most notebooks were in Python 2, and none recorded its version.
    const likely2 = metadata.python_version === null && date < (releaseDay(OLDEST_PYTHON_3) ?? '');
    const python = settings.python ?? (metadata.python === 2 || likely2 ? '2.7' : undefined);
    const found =
      settings.policy === 'published'
        ? await pinPublished(step, lines, date, python)
        : await pinResolved(step, lines, date, python, metadata, declared);
    const record = {
      notebook: metadata.notebook,
      policy: settings.policy,
      date,
      date_source: source,
      ...found,
    };
    writeJson(step, 'pins.json', record satisfies Pins);
  },
});

type ChosenPins = Omit<Pins, 'notebook' | 'policy' | 'date' | 'date_source'>;

/** The notebook's date, and the versions that its project pins for `lines`. */
async function readEvidence(
  step: RuleContext<Settings>,
  metadata: Metadata,
  lines: readonly string[],
): Promise<{ date: string; source: DateSource; declared: DeclaredPin[] }> {
  const { settings } = step;
  const [known, source] = bestDate(metadata, settings.date, settings.commit_date) ?? [];
  const limit = source === 'python_version' ? undefined : known;
  const declared = await declaredPins(
    (settings.policy === 'resolved' && metadata.search?.declared) || [],
    lines.flatMap((line) => parseRequirement(line)?.name ?? []),
    limit,
    new Releases(step, await dateSourceOf(step), limit, step.limits.lookup_timeout),
  );
  const pinned = dayOfPins(declared);
  const isBetter = (day: string): boolean =>
    known === undefined ||
    (source === 'python_version' && day > known) ||
    (source === 'git' && Date.parse(known) - Date.parse(day) > LATE_COMMIT_MS);
  if (pinned !== undefined && isBetter(pinned)) return { date: pinned, source: 'requirements', declared };
  if (known !== undefined && source !== undefined) return { date: known, source, declared };
  throw new Error(
    `nothing says when ${metadata.notebook} last ran. Give its date: --date YYYY-MM-DD to revive, or \`date\` under \`with\``,
  );
}

async function pinResolved(
  step: RuleContext<Settings>,
  lines: readonly string[],
  day: string,
  python: string | undefined,
  { python_version: saved }: Metadata,
  declared: readonly DeclaredPin[],
): Promise<ChosenPins> {
  const asked = declared.map(({ name, version }) => `${name}==${version}`);
  const { lock, notes, left_out, ...found } = await resolveDated(
    {
      python: python ?? '3',
      preferred: saved === null ? undefined : minorOf(saved),
      day,
      lines: [...new Set(['ipykernel', ...lines, ...asked])],
      lenient: true,
      source: await dateSourceOf(step),
      seconds: step.limits.lookup_timeout,
    },
    step,
  );
  for (const note of notes) step.log(note);
  for (const [name, reason] of Object.entries(left_out)) step.log(`left out ${name}: ${reason}`);
  const all = linesOf(found.pins);
  const fromFiles = [...new Set(declared.map(({ file }) => file))].flatMap((file) => {
    const taken = asked.filter((line, at) => declared[at]?.file === file && all.includes(line));
    return taken.length > 0 ? `as ${file} asks: ${taken.join(', ')}` : [];
  });
  step.write(LOCK_FILE, lock);
  step.write(PINS_FILE, pinListText({ python: found.python, day, lines: all }));
  return { python: found.python, pins: all, notes: [...fromFiles, ...notes], left_out };
}

async function pinPublished(
  step: RuleContext<Settings>,
  lines: readonly string[],
  day: string,
  python = lastReleasedPython(day),
): Promise<ChosenPins> {
  const names = [...new Set(lines.flatMap((line) => parseRequirement(line)?.name ?? []))].sort();
  const releases = new Releases(step, await dateSourceOf(step), day, step.limits.lookup_timeout);
  const { pins: found, ...cases } = await pinAsPublished(names, day, releases);
  for (const name of cases.not_found) step.log(`${name}: there is no such package`);
  for (const name of cases.oldest)
    step.log(`${name}: no release is as old as ${day}, so its oldest is taken`);
  for (const name of cases.timed_out) step.log(`${name}: the lookup timed out`);
  if (cases.timed_out.length > 0) {
    step.tag('timed_out');
    step.limitedBy('lookup_timeout');
  }
  // As in the study, the kernel is not pinned: whatever installs the list chooses its version.
  step.write(
    PINS_FILE,
    pinListText({
      python,
      day,
      lines: [...linesOf(found), ...(found.has('ipykernel') ? [] : ['ipykernel'])],
    }),
  );
  return { python, pins: linesOf(found), ...cases };
}

function linesOf(versions: ReadonlyMap<string, string>): string[] {
  return [...versions].map(([name, version]) => `${name}==${version}`);
}
