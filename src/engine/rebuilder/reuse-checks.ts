// Why a result that has the right key is stale all the same.

import type { Marks } from '../../store/results.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import { codeThatGaveUp } from '../keys/prepared-step.js';
import type { Services } from '../services.js';

export interface Staleness {
  readonly reason: string;
  /** Something outside the key has changed. The user did not ask for a new run, and may accept the old one. */
  readonly isChange?: true;
}

export function stalenessOf(prepared: PreparedStep, marks: Marks, services: Services): Staleness | undefined {
  const { dataSets, tools } = services;
  const { options } = services.build;
  const { lookups } = services.executor;
  const { limit, asked, tags, host } = marks;
  if (asked && options.refresh) return { reason: 'refreshed' };
  if (marks.answers && lookups.differsFromLock(marks))
    return { reason: 'cmbuild.lock records other versions or lookups than it was made with' };
  if (marks.answers && lookups.dependsOnLogin(marks)) return { reason: 'its result holds a password' };
  const label = tags?.find((tag) => options.retry?.includes(tag));
  if (label !== undefined) return { reason: `retried: ${label}` };
  if (limit && (prepared.limits[limit.name] ?? Number.POSITIVE_INFINITY) > limit.value)
    return { reason: `its last run hit the ${limit.name} limit, which has since been raised` };
  const code = tags && codeThatGaveUp(prepared, tags);
  if (code && code !== marks.code) {
    const rule = prepared.fingerprint.fields.rule?.split(' ')[0];
    return { reason: `it did not succeed, and the code of ${rule} has changed since`, isChange: true };
  }
  const change = dataSets.editSince(prepared, marks) ?? (host && tools.changeSince(prepared, host));
  return change === undefined ? undefined : { reason: change, isChange: true };
}
