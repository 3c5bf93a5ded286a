// The rule bisect.releases.

import { defineRule } from '../../../src/index.js';
import { readRecord, writeJson } from '../../lib/json.js';
import type { Metadata, Pins } from '../../notebook/index.js';
import {
  buildableArchiveFor,
  compareVersions,
  DATES_SCHEMA,
  dateSourceOf,
  fullVersion,
  HISTORY_FILE,
  history,
  isPreRelease,
  LOCK_FILE,
  OLDEST_PYTHON_3,
  Releases,
  resolveDated,
  type SOURCES,
} from '../../python/index.js';
import type { KnownRelease, ReleaseHistory } from './timeline.js';
import { PYTHON, type Versions, versionsIn } from './versions.js';

interface Settings {
  readonly dates: (typeof SOURCES)[number];
  readonly tolerance: number;
}

/** An environment at each end of the search, and the packages to ask for in those between. */
export interface Ends {
  readonly packages: readonly string[];
  readonly old: Versions;
  readonly new: Versions;
}

export interface SearchSpace extends ReleaseHistory {
  readonly tolerance: number;
  /** The day of the latest release in today's environment. */
  readonly last_date: string;
  /** The reference environment and today's. */
  readonly whole: Ends;
  /** The same versions, of only those packages that the notebook's imports and the kernel need. */
  readonly needed: Ends;
}

export const releasesRule = defineRule<Settings>({
  description: "Lists the releases between a notebook's original packages and today's, for `cmbuild bisect`",
  revision: 1,
  data: [HISTORY_FILE],
  settings: {
    dates: DATES_SCHEMA,
    tolerance: {
      description:
        'In the search, two numbers agree if they differ by no more than this share of the larger.',
      type: 'number',
      minimum: 0,
      default: 1e-5,
    },
  },
  inputs: {
    metadata: { description: 'Name the target that uses notebook.metadata.' },
    old: { description: 'Name the target that uses notebook.pins.' },
    new: { description: "Name the target that locks today's packages." },
    releases: { description: 'Give it a CSV of release dates, as for notebook.pins.', optional: true },
  },
  out: ['releases.json'],

  async run(step) {
    const metadata = await readRecord<Metadata>(step.files('metadata'), 'metadata.json', 'packages');
    const { date } = await readRecord<Pins>(step.files('old'), 'pins.json', 'pins');
    const old = versionsIn(await step.file('old', LOCK_FILE).text());
    const now = versionsIn(await step.file('new', LOCK_FILE).text());
    const source = await dateSourceOf(step);
    const today = new Date().toISOString().slice(0, 10);
    const neededFor = async (lines: readonly string[], { [PYTHON]: python = '', ...all }: Versions) => {
      const near = new Map(Object.entries(all));
      const { pins } = await resolveDated({ python, day: today, lines, lenient: true, source, near }, step);
      return { ...Object.fromEntries(pins), [PYTHON]: python };
    };

    const inBoth = Object.keys(old).filter((name) => name !== PYTHON && name in now);
    const imported = metadata.packages.filter((name) => name in old);
    const packages = [...new Set(['ipykernel', ...imported])];
    const libraries = { ...(await neededFor(imported, old)), ...(await neededFor(imported, now)) };
    const pythons = pythonsBetween(old[PYTHON] ?? '', now[PYTHON] ?? '');
    const index = new Releases(step, source, today);
    const lists = Object.keys({ ...old, ...now })
      .filter((name) => name !== PYTHON)
      .map(async (name) => [name, await releasesOf(name, index, [old[name], now[name]], pythons)] as const);
    const releases = Object.fromEntries(await Promise.all(lists));
    const days = Object.values(releases).flatMap((list) =>
      list.flatMap(({ time }) => time?.slice(0, 10) ?? []),
    );

    writeJson(step, 'releases.json', {
      date,
      tolerance: step.settings.tolerance,
      last_date: [date, ...days].sort().at(-1) ?? date,
      pythons,
      imported,
      dependencies: Object.keys(libraries).filter((name) => name !== PYTHON && !imported.includes(name)),
      whole: { packages: [...new Set([...packages, ...inBoth])], old, new: now },
      needed: { packages, old: await neededFor(packages, old), new: await neededFor(packages, now) },
      releases,
    } satisfies SearchSpace);
  },
});

/** The minor versions that can be installed, lowest first, with both ends. */
function pythonsBetween(a: string, b: string): string[] {
  const known = [...history().cpython.keys()].filter((each) => compareVersions(each, OLDEST_PYTHON_3) >= 0);
  const between = known.filter((each) => compareVersions(each, a) * compareVersions(each, b) < 0);
  return [...new Set([a, ...between, b])].sort(compareVersions);
}

/**
 * Lowest first. Pre-releases and yanked patches are left out, unless one is an end. A yanked `1.11.0` stays, since it
 * is the release whose notes announce what `1.11.1` does.
 */
async function releasesOf(
  name: string,
  index: Releases,
  ends: readonly (string | undefined)[],
  pythons: readonly string[],
): Promise<KnownRelease[]> {
  const all = (await index.installable(name)) ?? [];
  const isEnd = (version: string): boolean => ends.some((end) => end && compareVersions(end, version) === 0);
  const isPatch = (version: string): boolean => !/^\d+(\.\d+(\.0)*)?$/.test(version);
  const isBeyond = (version: string, side: number): boolean =>
    ends.every((end) => end === undefined || compareVersions(version, end) * side > 0);
  return all
    .filter(
      ({ version, yanked }) => isEnd(version) || !(isPreRelease(version) || (yanked && isPatch(version))),
    )
    .filter(({ version }) => !isBeyond(version, 1) && (ends[0] === undefined || !isBeyond(version, -1)))
    .map((release) => ({
      version: release.version,
      time: release.time,
      pythons: pythons.filter((python) => buildableArchiveFor(name, release, all, fullVersion(python))),
    }))
    .reverse();
}
