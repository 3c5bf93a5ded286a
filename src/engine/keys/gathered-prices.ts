// Today's prices of the models behind a gathered input, for a rule that marks the input `prices`.

import type { GatheredItem } from '../../api/rule.js';
import { PipelineError } from '../../errors.js';
import type { Profile } from '../../llm/profile.js';
import type { LoadedRule } from '../../pipeline/model.js';
import { digestOf } from '../../store/digest.js';
import type { Build } from '../build-state.js';
import type { Step } from '../step.js';
import type { StepInput } from './inputs.js';
import { profilesOf } from './step-profiles.js';

export function pricesOf(step: Step, build: Build): GatheredItem['prices'] {
  return Object.fromEntries(
    Object.entries(validProfilesOf(step, build)).map(([role, { price }]) => [role, price ?? null]),
  );
}

/** The fields of the key: each profile's price, and which items have which profile. None if no item has a model. */
export function priceFields(
  { rule }: LoadedRule,
  inputs: Readonly<Record<string, StepInput>>,
  build: Build,
): Record<string, string> {
  const fields: Record<string, string> = {};
  for (const [input, { prices }] of Object.entries(rule.inputs ?? {})) {
    const uses: string[] = [];
    for (const { item, step } of (prices && inputs[input]?.members) || []) {
      for (const [role, { name, price }] of Object.entries(validProfilesOf(step, build))) {
        fields[`price of ${name}`] = price ? `input ${price.input}, output ${price.output}` : 'none';
        uses.push(JSON.stringify([item, role, name]));
      }
    }
    if (uses.length > 0) fields[`profiles of ${input}`] = digestOf(uses.sort().join('\n'));
  }
  return fields;
}

/** A step whose profile is wrong has failed or was omitted, which need not stop a partial gather. */
export function validProfilesOf(step: Step, build: Build): Readonly<Record<string, Profile>> {
  try {
    return profilesOf(step, build);
  } catch (error) {
    if (error instanceof PipelineError) return {};
    throw error;
  }
}
