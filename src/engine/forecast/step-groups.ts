// A target's steps that would run, in groups that are forecast from the same samples.

import type { Profile } from '../../llm/profile.js';
import type { Target } from '../../pipeline/model.js';
import { validProfilesOf } from '../keys/gathered-prices.js';
import type { Services } from '../services.js';
import { type Step, UNLISTED } from '../step.js';
import { type Conditions, countOf } from './chances.js';
import { type Count, ENOUGH_ITEMS } from './prediction.js';
import { armsOf, modelsIn, modelsOf, type Sample, samplesOf, someOf } from './samples.js';

export interface StepGroup {
  readonly profiles: Readonly<Record<string, Profile>>;
  /** How many steps the dry run lists, without those that share an earlier one's key. */
  readonly steps: number;
  readonly count: Count;
  /** The same without the steps that have a result for their key, as under `--force`. Their calls are replayed. */
  readonly paying: Count;
  readonly samples: readonly Sample[];
}

/** What is known of a step: that it runs, that it only lacks a key, or not even that it goes ahead. */
type Kind = 'certain' | 'replayed' | 'keyless' | 'undecided' | 'modelUnused';

interface Tally extends Pick<StepGroup, 'profiles' | 'samples'> {
  readonly kinds: Record<Kind, number>;
}

const MOST_CONDITIONS = 1000;

/** `keys` are those of the steps that have been counted, in any target. It is added to. */
export function groupsOf(
  target: Target,
  steps: readonly Step[],
  keys: Set<string>,
  conditions: Conditions,
  services: Services,
): StepGroup[] {
  const { build, results } = services;
  const { samples, distinct } = samplesOf(target, steps, services);
  const arms = armsOf(target);
  const mayHaveResults = !!target.profile && samples.length > 0;
  const kindOf = (step: Step): Kind | undefined => {
    const { status, key } = step.outcome ?? {};
    if (status === 'restored' && key !== undefined && mayHaveResults) {
      // It takes the result of another model's step. The samples include such steps, so the count must too.
      const result = results.read(key);
      return result?.marks.modelUnused && modelsIn(result.fingerprint.fields) === modelsOf({})
        ? 'modelUnused'
        : undefined;
    }
    if (status !== 'ran' || step.item === UNLISTED) return undefined;
    if (key === undefined) return conditions.isUndecided(step) ? 'undecided' : 'keyless';
    if (keys.size === keys.add(key).size) return undefined;
    return mayHaveResults && results.read(key) ? 'replayed' : 'certain';
  };

  const tallies = new Map<string, Tally>();
  const byArm = new Map<string, Tally>();
  const tallyFor = (step: Step): Tally => {
    const profiles = validProfilesOf(step, build);
    const names = Object.entries(profiles).map(([role, { name }]) => `${role} ${name}`);
    const parts = arms.map((name) => `${name}=${step.values[name]?.name}`);
    const arm = [...names, '', ...parts].join('\0');
    const known = byArm.get(arm);
    if (known) return known;
    const models = modelsOf(profiles);
    const all = samples.filter((sample) => sample.models === models);
    const own = all.filter((sample) => parts.every((part) => sample.parts.includes(part)));
    // An arm with too few samples of its own is forecast from all arms.
    const [name, chosen] = own.length >= ENOUGH_ITEMS ? [arm, own] : [names.join('\0'), all];
    const kinds = { certain: 0, replayed: 0, keyless: 0, undecided: 0, modelUnused: 0 };
    const tally = tallies.get(name) ?? { profiles, samples: chosen, kinds };
    tallies.set(name, tally);
    byArm.set(arm, tally);
    return tally;
  };
  for (const step of steps) {
    const kind = kindOf(step);
    if (kind) tallyFor(step).kinds[kind]++;
  }

  const hasUndecided = [...tallies.values()].some(({ kinds }) => kinds.undecided > 0);
  const ahead = hasUndecided ? [conditions.goingAhead(someOf(steps, MOST_CONDITIONS))] : [];
  const shared = distinct.hits < distinct.of ? [distinct] : [];
  return [...tallies.values()].flatMap(({ kinds, profiles, samples }) => {
    const listed = kinds.certain + kinds.replayed + kinds.keyless + kinds.undecided;
    const [keyless, undecided] = [
      countOf(kinds.keyless, shared),
      countOf(kinds.undecided, [...shared, ...ahead]),
    ];
    const plus = (known: number): Count => ({
      expected: known + keyless.expected + undecided.expected,
      variance: keyless.variance + undecided.variance,
    });
    const known =
      kinds.certain + (samples.some(({ result }) => result.marks.modelUnused) ? kinds.modelUnused : 0);
    return listed === 0
      ? []
      : { profiles, samples, steps: listed, count: plus(known + kinds.replayed), paying: plus(known) };
  });
}
