// Repairs the changes in derived-changes.yaml with no catalogue, written or mined, and with no date.
//
//   node bench/derived-changes.js STORE develop|measure [TEXT]
//
// With TEXT, only the cases whose code has it are run.

import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { Kernel } from '../dist/rules/notebook/running/kernel.js';
import { pythonParser } from '../dist/rules/python/index.js';
import { fromMinedEntries } from '../dist/rules/repair/derived/from-mined-entries.js';
import { FIXERS } from '../dist/rules/repair/fixers/all-fixers.js';
import { lossesOf } from '../dist/rules/repair/guards/edit-losses.js';
import { listInstalled } from '../dist/rules/repair/packages/installed-packages.js';
import { Code } from '../dist/rules/repair/syntax/code.js';
import { inStep } from '../scripts/in-step.js';
import { repairInKernel } from '../test/support/repair-kernel.js';

const [cacheDir, part, text = ''] = process.argv.slice(2);
const { requirements, setup, ...parts } = parse(
  readFileSync(new URL('derived-changes.yaml', import.meta.url), 'utf8'),
);
if (!parts[part]) throw new Error('usage: node bench/derived-changes.js STORE develop|measure [TEXT]');
FIXERS.splice(FIXERS.indexOf(fromMinedEntries), 1);
await pythonParser();

await inStep({ cacheDir, requirements }, async (step) => {
  const kernel = await Kernel.start(step, { cwd: '.', sandbox: { folder: 'run' } });
  await kernel.run('%xmode Minimal', {});
  const project = { step, installed: await listInstalled(step) };
  const counts = {};
  for (const [old, right] of parts[part].filter(([code]) => new RegExp(text).test(code))) {
    const { outcome, detail } = await attempt(kernel, project, old, new RegExp(right));
    counts[outcome] = (counts[outcome] ?? 0) + 1;
    console.log(`${outcome}: ${old}\n    ${detail}`);
  }
  console.log(counts);
  await kernel.close();
});

async function attempt(kernel, project, old, right) {
  const errorOf = async (code) => (await kernel.run(`${setup}\n${code}`, {})).error;
  if (!(await errorOf(old))) return { outcome: 'still runs', detail: '' };
  const start = new Code([setup, old]);
  const age = { python2: false, lastRanBefore: () => 'no' };
  const { code, fixes } = await repairInKernel(kernel, start, age, [], { entries: [], project });
  const error = await errorOf(code.cells[1]);
  const reasons = fixes.map(({ reason }) => reason);
  const losses = lossesOf(start, fixes).map(({ loses }) => `LOSS ${loses}`);
  const detail = [code.cells[1], ...reasons, ...losses, error?.message.slice(0, 160) ?? []]
    .flat()
    .join('\n    ');
  if (error) return { outcome: 'not repaired', detail };
  if (!right.test(code.cells[1]))
    return { outcome: losses.length > 0 ? 'runs, with a loss reported' : 'WRONG', detail };
  const isDerived = reasons.some((reason) => /by its release|the order is that of/.test(reason));
  return { outcome: isDerived ? 'right, by derivation' : 'right, by another fixer', detail };
}
