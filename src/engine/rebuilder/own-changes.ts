// For a dry run: what has changed for a step itself, while it waits for earlier steps that would run.

import { PipelineError } from '../../errors.js';
import { listChanges, summariseChanges } from '../keys/explain.js';
import { type KeyContext, prepareStep } from '../keys/prepare-step.js';
import { treesOf } from '../keys/prepared-step.js';
import type { Services } from '../services.js';
import { type Group, isReport, type Outcome, type Step, UNLISTED } from '../step.js';
import { LookupNeeded } from '../stored/external-lookups.js';
import { NotDownloaded } from '../stored/remote-sync.js';

export class OwnChanges {
  private readonly groups = new Map<Group, Group | undefined>();

  constructor(
    private readonly services: Services,
    private readonly context: KeyContext,
  ) {}

  /** `waiting` says only that an earlier result may change. It stands if nothing else has. */
  async explain(step: Step, waiting: Outcome): Promise<Outcome> {
    const { build, results } = this.services;
    if (step.item === UNLISTED || isReport(step.target)) return waiting;
    const row = build.index.get(step.target.name, step.item);
    if (!row) return { ...waiting, reason: 'not built before' };
    const asBefore = this.afterLastResults(step);
    if (!asBefore) return waiting;
    try {
      let prepared = prepareStep(asBefore, this.context);
      for (; prepared instanceof Promise; prepared = prepareStep(asBefore, this.context)) await prepared;
      const before = prepared.key === row.key ? undefined : results.read(row.key)?.fingerprint;
      if (!before) return waiting;
      const details = listChanges(before, prepared.fingerprint, build.store, treesOf(prepared));
      return { ...waiting, reason: summariseChanges(before, prepared.fingerprint), details };
    } catch (error) {
      // The earlier steps' new results may well put these right.
      if ([PipelineError, LookupNeeded, NotDownloaded].some((kind) => error instanceof kind)) return waiting;
      throw error;
    }
  }

  /** The step, as if those before it gave their last results again. Undefined if one has none. */
  private afterLastResults(step: Step): Step | undefined {
    const parents = this.withLastResults(step.parents);
    const groups = step.groups.flatMap((group) => {
      if (!this.groups.has(group)) {
        const steps = group.placeholder ? undefined : this.withLastResults(group.steps);
        this.groups.set(group, steps && { ...group, steps });
      }
      return this.groups.get(group) ?? [];
    });
    return parents && groups.length === step.groups.length ? { ...step, parents, groups } : undefined;
  }

  private withLastResults(steps: readonly Step[]): Step[] | undefined {
    const found = steps.flatMap((step): Step | [] => {
      if (step.outcome?.files || step.outcome?.status === 'omitted') return step;
      const row = this.services.build.index.get(step.target.name, step.item);
      return row ? { ...step, outcome: { status: 'fresh', reason: '', files: row.files, key: row.key } } : [];
    });
    return found.length === steps.length ? found : undefined;
  }
}
