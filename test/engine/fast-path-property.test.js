// A build gives the same with the fast path, without it, and from nothing. bench/fast-path.js tries 500 scenarios.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { build } from '../../dist/src/library.js';
import { checkScenario, checkUnderWatch, scenarios } from './fast-path-scenarios.js';

const options = { seed: 1, numRuns: process.env.CMBUILD_TEST_HEAVY ? 60 : 8, endOnFailure: true };

test('builds with the fast path, without it and from nothing all agree', async () => {
  const totals = { builds: 0, replayed: 0 };
  await fc.assert(
    fc.asyncProperty(scenarios, (scenario) => checkScenario(scenario, build, totals)),
    options,
  );
  assert.ok(totals.replayed > 0, 'some builds took the fast path');
});

test('under watch, the same edits lead to the same files', async () => {
  const property = fc.asyncProperty(scenarios, (scenario) => checkUnderWatch(scenario, build));
  await fc.assert(property, { ...options, numRuns: options.numRuns / 2 });
});

test('the check catches a fast path that misses a change', async () => {
  const built = new Set();
  const careless = (request) => {
    const isAgain = built.size === built.add(request.directory).size;
    return build({ ...request, dryRun: request.dryRun || (request.fastPath && isAgain) });
  };
  const property = fc.asyncProperty(scenarios, (scenario) => checkScenario(scenario, careless));
  assert.ok((await fc.check(property, options)).failed);
});
