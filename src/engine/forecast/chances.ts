// How many of the steps that a dry run lists will really run, where that depends on results that do not exist yet.

import type { Condition, Target } from '../../pipeline/model.js';
import { evaluate } from '../plan/evaluate-condition.js';
import type { SourceFinders } from '../sources/source-finder.js';
import { parentFor, type Step } from '../step.js';
import type { Count } from './prediction.js';

export interface Share {
  readonly hits: number;
  readonly of: number;
}

export class Conditions {
  private readonly undecided = new Map<Step, boolean>();

  constructor(private readonly finders: SourceFinders) {}

  /** Whether a result that is still to come may omit the step. */
  isUndecided(step: Step): boolean {
    if (step.outcome?.status !== 'ran' || step.outcome.key !== undefined) return false;
    const answer =
      this.undecided.get(step) ??
      (step.target.conditions.some((condition) => isAwaited(condition, step)) ||
        step.parents.some((parent) => this.isUndecided(parent)));
    this.undecided.set(step, answer);
    return answer;
  }

  /** Of the steps that a result could have omitted, those that went ahead. */
  goingAhead(steps: readonly Step[]): Share {
    const ahead = steps.filter((step) => /^(ran|restored|fresh)$/.test(step.outcome?.status ?? ''));
    const hits = ahead.filter((step) => !this.isUndecided(step)).length;
    return { hits, of: hits + steps.filter((step) => this.wasOmittedByResult(step)).length };
  }

  /** An item's own values omit steps long before the pilot reaches them, so those say nothing about the rest. */
  private wasOmittedByResult(step: Step): boolean {
    if (step.outcome?.status !== 'omitted') return false;
    const parents = step.parents.filter(({ outcome }) => outcome?.status === 'omitted');
    if (parents.length > 0) return parents.every((parent) => this.wasOmittedByResult(parent));
    const cause = step.target.conditions.find(
      (condition) => evaluate(condition, step, this.finders) === !condition.wanted,
    );
    return !!cause && !!targetReadBy(cause);
  }
}

/** `steps` steps, of which each runs with the product of some chances that are only known from samples. */
export function countOf(steps: number, shares: readonly Share[]): Count {
  const seen = shares.filter(({ of }) => of > 0);
  const chance = seen.reduce((product, { hits, of }) => product * (hits / of), 1);
  const variances = seen.map(({ hits, of }) => {
    // By Laplace's rule, so that a share of all or none is not taken as certain.
    const smoothed = (hits + 1) / (of + 2);
    return smoothed * (1 - smoothed) * (steps + steps ** 2 / of);
  });
  return { expected: steps * chance, variance: variances.reduce((total, each) => total + each, 0) };
}

function isAwaited(condition: Condition, step: Step): boolean {
  const target = targetReadBy(condition);
  const outcome = target && parentFor(step, target)?.outcome;
  return !!outcome && !outcome.files && outcome.status !== 'omitted';
}

function targetReadBy({ test }: Condition): Target | undefined {
  return 'file' in test ? test.file.target : undefined;
}
