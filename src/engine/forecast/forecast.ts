// What the steps that a dry run would run will cost, judged by those that have run.

import { cost } from '../../llm/budget.js';
import type { Target } from '../../pipeline/model.js';
import type { Result } from '../../store/results.js';
import type { Forecast, ForecastPart, Range } from '../options-and-events.js';
import type { Services } from '../services.js';
import { type Step, UNLISTED } from '../step.js';
import { Conditions } from './chances.js';
import { type Count, ENOUGH_ITEMS, type Prediction, predict, rangeOf } from './prediction.js';
import type { Sample } from './samples.js';
import { groupsOf, type StepGroup } from './step-groups.js';

type Quantity = 'calls' | 'tokens' | 'dollars' | 'hours';

interface GroupForecast extends Partial<Record<Quantity, Prediction | undefined>> {
  /** Why it is left out, of everything or of the dollars. */
  readonly missing?: string | undefined;
  readonly caveat?: string | undefined;
}

export function forecast(steps: readonly Step[], services: Services): Forecast {
  const byTarget = new Map<Target, Step[]>();
  for (const { target, outcome } of steps) if (outcome?.status === 'ran') byTarget.set(target, []);
  for (const step of steps) byTarget.get(step.target)?.push(step);

  const keys = new Set<string>();
  const conditions = new Conditions(services.finders);
  const forecasts: GroupForecast[] = [];
  const [noBasis, caveats] = [new Notes(), new Notes()];
  let [listed, usesModel] = [0, false];
  for (const [target, own] of byTarget) {
    const unlisted = own.find(({ item, outcome }) => item === UNLISTED && outcome?.status === 'ran');
    if (unlisted)
      noBasis.add({
        target: target.name,
        profile: null,
        steps: null,
        reason: unlisted.outcome?.reason ?? '',
      });
    usesModel ||= !!unlisted && !!target.profile;
    for (const group of groupsOf(target, own, keys, conditions, services)) {
      const made = forecastOf(group);
      const names = new Set(Object.values(group.profiles).map(({ name }) => name));
      const part = { target: target.name, profile: [...names].join(', ') || null, steps: group.steps };
      if (made.missing) noBasis.add({ ...part, reason: made.missing });
      if (made.caveat) caveats.add({ ...part, reason: made.caveat });
      forecasts.push(made);
      listed += made.hours ? group.steps : 0;
      usesModel ||= names.size > 0;
    }
  }
  const total = (quantity: Quantity): Range | null => {
    const predictions = forecasts.flatMap((each) => each[quantity] ?? []);
    return predictions.length > 0 ? rangeOf(predictions) : null;
  };
  return {
    steps: listed,
    ...(usesModel && { calls: total('calls'), tokens: total('tokens'), dollars: total('dollars') }),
    hours: total('hours'),
    no_basis: noBasis.all(),
    caveats: caveats.all(),
  };
}

function forecastOf({ profiles, samples, count, paying }: StepGroup): GroupForecast {
  const models = Object.values(profiles);
  if (samples.length === 0)
    return { missing: models.length > 0 ? 'it has not run with this profile' : 'it has not run' };
  const from = (basis: readonly Sample[], steps: Count, amountOf: (result: Result) => number): Prediction =>
    predict(
      basis.map(({ item, result }) => ({ item, amount: amountOf(result) })),
      steps,
    );
  const hours = from(samples, count, ({ seconds }) => seconds / 3600);
  if (models.length === 0) return { hours };
  if (paying.expected > 0 && samples.every(({ result }) => !result.cost?.calls))
    return { missing: 'none of its steps has called the model' };

  const items = new Set(samples.map(({ item }) => item)).size;
  const known = {
    hours,
    calls: from(samples, paying, (result) => result.cost?.calls ?? 0),
    tokens: from(samples, paying, (result) => result.cost?.tokens ?? 0),
    caveat:
      items < ENOUGH_ITEMS ? `only ${items} of its items ${items === 1 ? 'has' : 'have'} run` : undefined,
  };
  const dollars = new Map(samples.map(({ result }) => [result, dollarsOf(result, profiles)]));
  if ([...dollars.values()].includes(null)) {
    const unpriced = models.some(({ price }) => !price);
    const cause = unpriced
      ? 'the profile has no `price`'
      : 'an earlier cmbuild recorded its tokens without a price';
    return { ...known, missing: `${cause}, so its dollars are unknown` };
  }
  const hasOldPrices = samples.some(({ result }) => result.cost && !result.cost.roles);
  return {
    ...known,
    dollars: from(samples, paying, (result) => dollars.get(result) ?? 0),
    ...(hasOldPrices && {
      caveat: "an earlier cmbuild made its results, so their dollars are at that day's price",
    }),
  };
}

/** At today's prices. Null if one is missing. */
function dollarsOf({ cost: recorded }: Result, profiles: StepGroup['profiles']): number | null {
  if (!recorded?.roles) return recorded ? recorded.dollars : 0;
  let total = 0;
  for (const [role, { calls, input_tokens, output_tokens }] of Object.entries(recorded.roles)) {
    const profile = profiles[role];
    const dollars = calls === 0 ? 0 : profile ? cost(profile, input_tokens, output_tokens) : null;
    if (dollars === null) return null;
    total += dollars;
  }
  return total;
}

/** Joins what is said of several arms of one target. */
class Notes {
  private readonly parts = new Map<string, ForecastPart>();

  add(part: ForecastPart): void {
    const name = JSON.stringify([part.target, part.profile, part.reason]);
    const before = this.parts.get(name)?.steps ?? 0;
    this.parts.set(name, { ...part, steps: part.steps === null ? null : before + part.steps });
  }

  all(): ForecastPart[] {
    return [...this.parts.values()];
  }
}
