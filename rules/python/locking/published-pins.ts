// Pins as the CodeModernization study chose them: each package on its own.

import { TimedOut } from '../../lib/http.js';
import type { DatedRelease } from '../releases/release-dates.js';
import { isReleasedBy, type Releases } from '../releases/releases.js';

export interface PublishedPins {
  readonly pins: ReadonlyMap<string, string>;
  /** The three cases that the study logs: no such package, none old enough, and no answer in time. */
  readonly not_found: readonly string[];
  readonly oldest: readonly string[];
  readonly timed_out: readonly string[];
}

export async function pinAsPublished(
  names: readonly string[],
  day: string,
  releases: Releases,
): Promise<PublishedPins> {
  const pins = new Map<string, string>();
  const cases: Record<'not_found' | 'oldest' | 'timed_out', string[]> = {
    not_found: [],
    oldest: [],
    timed_out: [],
  };
  const answers = await Promise.all(
    names.map((name) =>
      releases.dated(name).catch((error) => {
        if (error instanceof TimedOut) return error;
        throw error;
      }),
    ),
  );
  for (const [index, name] of names.entries()) {
    const answer = answers[index] ?? [];
    const stable = answer instanceof TimedOut ? [] : inOrderOfTime(answer);
    // The latest by date, which may be a patch for an older version.
    const current = stable.findLast(({ time }) => isReleasedBy(time, day));
    const release = current ?? stable[0];
    if (release) pins.set(name, release.version);
    if (!current)
      cases[answer instanceof TimedOut ? 'timed_out' : release ? 'oldest' : 'not_found'].push(name);
  }
  return { pins, ...cases };
}

/** The study treats any version with a letter as unstable, even a `.post1`. */
function inOrderOfTime(highestFirst: readonly DatedRelease[]): DatedRelease[] {
  return highestFirst
    .filter(({ version, time, yanked }) => time !== null && !yanked && !/[a-z]/i.test(version))
    .reverse()
    .sort(({ time: a }, { time: b }) => (a === b ? 0 : (a ?? '') < (b ?? '') ? -1 : 1));
}
