// What each entry got from the others in its last run. A dry run cannot find that out, and assumes the same.

import type { CommandCall } from '../../../src/index.js';
import type { Outcome } from '../report.js';
import type { Entry } from './entry.js';

type Given = Pick<Entry, 'root' | 'modules' | 'earlier' | 'earlierInReference'>;

const FILE = 'last-runs.json';

export function keepLastRuns(call: CommandCall, outcomes: readonly Outcome[]): void {
  const all = lastRuns(call);
  for (const outcome of outcomes) {
    const { root, modules, earlier = [], earlierInReference = [] } = outcome;
    if (modules === undefined && earlier.length === 0) all.delete(outcome.absolute);
    else all.set(outcome.absolute, { root, modules, earlier, earlierInReference });
  }
  call.kept.write(FILE, JSON.stringify([...all]));
}

export function asInLastRuns(call: CommandCall, entries: readonly Entry[]): Entry[] {
  const all = lastRuns(call);
  return entries.map((entry) => {
    const given = all.get(entry.absolute);
    const folders = [...(given?.earlier ?? []), ...(given?.earlierInReference ?? [])];
    return folders.every(({ folder }) => call.host.stat(folder)) ? { ...entry, ...given } : entry;
  });
}

function lastRuns({ kept }: CommandCall): Map<string, Given> {
  return new Map(JSON.parse(kept.read(FILE) ?? '[]'));
}
