// The earlier results that a target's forecast is based on.

import type { Profile } from '../../llm/profile.js';
import type { Target } from '../../pipeline/model.js';
import type { Result } from '../../store/results.js';
import { canonicalJson } from '../../text/order.js';
import type { Services } from '../services.js';
import type { Step } from '../step.js';

export interface Sample {
  readonly result: Result;
  /** See `modelsOf`. */
  readonly models: string;
  /** The parts of its item's name, such as `level=cell`. */
  readonly parts: readonly string[];
  /** Its item without the repeat and the arms. */
  readonly item: string;
}

/** At most this many results of a target are read. Models split a target's results, so it needs more of them. */
const MOST_SAMPLES = { withModel: 2000, without: 200 };
/** These fields of a profile do not change how many tokens it takes. */
const NO_EFFECT = / (base_url|revision|seed)$/;

/** What must be equal for one step's tokens to be a basis for another's. */
export function modelsOf(profiles: Readonly<Record<string, Profile>>): string {
  const fields = Object.entries(profiles).flatMap(([role, { identity }]) =>
    Object.entries(identity).map(([name, value]) => [
      role === 'default' ? `llm ${name}` : `llm ${role} ${name}`,
      canonicalJson(value),
    ]),
  );
  return modelsIn(Object.fromEntries(fields));
}

export function modelsIn(fields: Readonly<Record<string, string>>): string {
  const own = Object.entries(fields).filter(([name]) => name.startsWith('llm ') && !NO_EFFECT.test(name));
  return canonicalJson(Object.fromEntries(own));
}

/** The dimensions that list ways to treat each item, such as methods or prompts. None if lists are all that it has. */
export function armsOf({ dimensions }: Target): string[] {
  const hasItems = dimensions.some(({ kind }) => kind !== 'list' && kind !== 'repeat');
  return dimensions.flatMap(({ name, kind }) => (hasItems && kind === 'list' ? name : []));
}

/**
 * The results that the steps would restore, and the last result of each item, even if it is out of date or is not among
 * the steps. `distinct` is how many of those have a key of their own.
 */
export function samplesOf(
  target: Target,
  steps: readonly Step[],
  { build, results }: Services,
): { samples: Sample[]; distinct: { hits: number; of: number } } {
  const restored = new Map(
    steps.flatMap(({ item, outcome }) =>
      outcome?.status === 'restored' && outcome.key ? [[item, outcome.key]] : [],
    ),
  );
  const items = [...new Set([...restored.keys(), ...build.index.items(target.name)])];
  const varied = ['repeat', ...armsOf(target)].map((name) => `${name}=`);
  const samples = new Map<string, Sample>();
  const current = new Set(steps.flatMap(({ item, outcome }) => (outcome?.files ? item : [])));
  const currentKeys: string[] = [];
  for (const item of someOf(items, target.profile ? MOST_SAMPLES.withModel : MOST_SAMPLES.without)) {
    const keys = [restored.get(item), build.index.get(target.name, item)?.key].filter(
      (key) => key !== undefined,
    );
    if (current.has(item)) currentKeys.push(...keys.slice(0, 1));
    for (const key of keys) {
      const result = samples.has(key) ? undefined : results.read(key);
      if (!result || result.marks.tags?.includes('adopted')) continue;
      const parts = item.split(',');
      const own = parts.filter((part) => !varied.some((start) => part.startsWith(start)));
      samples.set(key, {
        result,
        models: modelsIn(result.fingerprint.fields),
        parts,
        item: own.join() || item,
      });
    }
  }
  return {
    samples: [...samples.values()],
    distinct: { hits: new Set(currentKeys).size, of: currentKeys.length },
  };
}

/** Spread by the golden ratio, since an even step could keep to one value of a dimension. */
export function someOf<T>(all: readonly T[], most: number): readonly T[] {
  if (all.length <= most) return all;
  const positions = Array.from({ length: most }, (_, index) =>
    Math.floor(((index * 0.6180339887) % 1) * all.length),
  );
  return [...new Set(positions)].flatMap((position) => all[position] ?? []);
}
