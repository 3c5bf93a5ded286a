// Why a result that has the right key still will not do.

import type { Marks } from '../../store/results.js';
import type { Build } from '../build-state.js';
import type { Job } from './prepare-step.js';

export interface Objection {
  readonly reason: string;
  /** Something outside the key has changed. The user did not ask for a new run, and may accept the old one. */
  readonly isChange?: true;
}

export function objectionTo(job: Job, marks: Marks, build: Build): Objection | undefined {
  const { options, answers, dataSets, tools } = build;
  const { limit, asked, tags, host } = marks;
  if (asked && options.refresh) return { reason: 'refreshed' };
  if (marks.answers && answers.isOverruled(marks)) return { reason: 'cmbuild.lock has other answers' };
  if (marks.answers && answers.restsOnLogin(marks)) return { reason: 'its result holds a password' };
  const label = tags?.find((tag) => options.retry?.includes(tag));
  if (label !== undefined) return { reason: `retried: ${label}` };
  if (limit && (job.limits[limit.name] ?? Number.POSITIVE_INFINITY) > limit.value)
    return { reason: `it had reached a lower ${limit.name} limit` };
  const change = dataSets.editSince(job, marks) ?? (host && tools.changeSince(job, host));
  return change === undefined ? undefined : { reason: change, isChange: true };
}
