// Takes back the edits that were made for a release of a package which has since been held back.

import { versionsIn } from '../../python/index.js';
import type { Fix } from '../fixers/fixer.js';
import { changeIn, isAtLeast } from '../packages/installed-packages.js';
import type { Code } from '../syntax/code.js';

/** The fixes before the first such edit, and then the changes to the lock. Undefined if there is no such edit. */
export function withoutOutdatedFixes(original: Code, fixes: readonly Fix[]): Fix[] | undefined {
  const changesLock = ({ code }: Fix, at: number): boolean =>
    code.setup.lock !== (fixes[at - 1]?.code ?? original).setup.lock;
  const last = fixes.findLastIndex(changesLock);
  const lock = fixes[last]?.code.setup.lock;
  if (lock === undefined) return undefined;
  const versions = versionsIn(lock);
  const first = fixes.slice(0, last).findIndex(({ reason }) =>
    reason.split('; ').some((each) => {
      const change = changeIn(each);
      return change && !isAtLeast(versions, change.library, change.version);
    }),
  );
  if (first < 0) return undefined;
  const before = fixes[first - 1]?.code ?? original;
  const moves = fixes.flatMap((fix, at) => {
    const { modules: _edited, ...packages } = fix.code.setup;
    return at > first && changesLock(fix, at) ? { reason: fix.reason, code: before.withSetup(packages) } : [];
  });
  return [...fixes.slice(0, first), ...moves];
}
