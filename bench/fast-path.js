// Checks on many random scenarios that builds with the fast path, without it and from nothing agree.
// Usage: node bench/fast-path.js [--scenarios 500] [--seed 1] [--watch]

import { parseArgs } from 'node:util';
import fc from 'fast-check';
import { build } from '../dist/src/library.js';
import { checkScenario, checkUnderWatch, scenarios } from '../test/engine/fast-path-scenarios.js';

const { values } = parseArgs({
  options: {
    scenarios: { type: 'string', default: '500' },
    seed: { type: 'string', default: '1' },
    watch: { type: 'boolean' },
  },
});
const totals = { builds: 0, replayed: 0 };
await fc.assert(
  fc.asyncProperty(scenarios, (scenario) =>
    (values.watch ? checkUnderWatch : checkScenario)(scenario, build, totals),
  ),
  {
    seed: Number(values.seed),
    numRuns: Number(values.scenarios),
    includeErrorInReport: true,
    endOnFailure: true,
  },
);
console.log(
  values.watch
    ? `${values.scenarios} scenarios agree under watch.`
    : `${values.scenarios} scenarios agree, over ${totals.builds} requests. The fast path answered ${totals.replayed} of them whole.`,
);
