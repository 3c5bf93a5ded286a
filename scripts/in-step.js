// Runs a function as the body of a rule, so that a script can use the package index, environments and the
// sandbox as a rule does, with the same cache.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from '../dist/src/library.js';

/** With `requirements`, the step has an environment of those packages. */
export async function inStep({ cacheDir, requirements }, body) {
  const directory = mkdtempSync(join(tmpdir(), 'cmbuild-script-'));
  const target = { rule: 'body', ...(requirements && { environment: { requirements } }) };
  mkdirSync(join(directory, 'rules'));
  // The comment makes it a new step each time.
  writeFileSync(
    join(directory, 'rules/body.js'),
    `export default { run: (step) => globalThis.stepBody(step) }; // ${directory}`,
  );
  writeFileSync(join(directory, 'pipeline.yaml'), JSON.stringify({ targets: { script: target } }));
  let failure;
  globalThis.stepBody = (step) =>
    body(step).catch((error) => {
      failure = error;
    });
  try {
    const { ok, steps } = await build({ directory, cacheDir });
    if (failure || !ok) throw failure ?? new Error(steps.at(-1).reason);
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}
