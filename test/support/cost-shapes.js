// Random costs of steps, and trials of the forecast on them.

import { predict, rangeOf } from '../../dist/src/engine/forecast/prediction.js';
import { seeded } from '../rig.js';

const normal = (random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
const uniform = (random) => 20 + 380 * random();
const logNormal = (sigma) => (random) => 200 * Math.exp(sigma * normal(random));

/** Each gives the lengths of one step's replies. */
export const SHAPES = {
  'uniform, 20 to 400 tokens': (random) => [uniform(random)],
  'log-normal, σ = 0.5': (random) => [logNormal(0.5)(random)],
  '1 to 4 calls, each uniform': (random) => Array.from({ length: 1 + random() * 4 }, () => uniform(random)),
  '1 to 8 calls, each log-normal, σ = 0.5': (random) =>
    Array.from({ length: 1 + random() * 8 }, () => logNormal(0.5)(random)),
  'log-normal, σ = 0.75': (random) => [logNormal(0.75)(random)],
  'log-normal, σ = 1': (random) => [logNormal(1)(random)],
  'log-normal, σ = 1.5': (random) => [logNormal(1.5)(random)],
  'one step in ten costs five times as much': (random) => [logNormal(0.2)(random) * (random() < 0.1 ? 5 : 1)],
};

/** Neighbouring seeds begin alike in `seeded`, so they are spread out first. */
export const randomFor = (seed) => seeded(Math.imul(seed, 0x9e3779b1) >>> 0);

export const total = (amounts) => amounts.reduce((sum, amount) => sum + amount, 0);

/** A pilot of 30 of 300 items. */
export function trial(shape, seed) {
  const random = randomFor(seed);
  const costs = Array.from({ length: 300 }, () => total(shape(random)));
  const pilot = costs.slice(0, 30).map((amount, item) => ({ amount, item: String(item) }));
  return judge(rangeOf([predict(pilot, { expected: 270, variance: 0 })]), total(costs.slice(30)));
}

export const judge = ({ low, high }, real) => ({
  holds: low <= real && real <= high,
  isNarrow: high <= 2 * low,
});
