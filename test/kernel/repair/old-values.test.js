// Repaired code has to compute what the old libraries did. old-values.yaml has the code and those values.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { parse } from 'yaml';
import { pythonParser } from '../../../dist/rules/python/source/syntax-tree.js';
import { lossesOf } from '../../../dist/rules/repair/guards/edit-losses.js';
import { Code } from '../../../dist/rules/repair/syntax/code.js';
import { needsSandbox } from '../../rig.js';
import { LIBRARIES } from '../../support/notebooks.js';
import { repairInKernel, withKernel } from '../../support/repair-kernel.js';

await pythonParser();
const { setup, groups } = parse(readFileSync(new URL('./old-values.yaml', import.meta.url), 'utf8'));
const SHOW = `__import__('IPython').get_ipython().display_pub.publish({'application/vnd.cmbuild+json': {'answer': as_json(r)}})`;

function isClose(now, old, tolerance) {
  if (typeof old === 'number')
    return typeof now === 'number' && Math.abs(now - old) <= tolerance * Math.abs(old);
  if (!Array.isArray(old)) return now === old;
  return (
    Array.isArray(now) &&
    now.length === old.length &&
    old.every((each, at) => isClose(now[at], each, tolerance))
  );
}

/** Gives what is wrong with a case, if anything. */
async function check(
  kernel,
  { date, python2 = false, tolerance = 1e-12, start = '' },
  { code: text, gives, unedited },
) {
  const original = new Code([setup, start, text.trimEnd()]);
  const lastRanBefore = (day) => ((day < '2010' ? python2 : date < day) ? 'yes' : 'no');
  const { code, fixes } = await repairInKernel(kernel, original, { python2, lastRanBefore });
  const { error } = await kernel.run(code.cells.join('\n'), {});
  const now = error ? `${error.type}: ${error.message}` : JSON.parse((await kernel.ask(SHOW)).answer);
  const faults = [
    ...(isClose(now, gives, tolerance) ? [] : [`gives ${JSON.stringify(now)}, not ${JSON.stringify(gives)}`]),
    ...(unedited && fixes.length > 0 ? ['needed no edit'] : []),
    ...lossesOf(original, fixes).map(({ loses }) => loses),
  ];
  return faults.map((fault) => `${code.cells[2].slice(-300)}\n  ${fault}`);
}

test('repaired code gives the values that the old libraries gave', needsSandbox(), (t) =>
  withKernel(t, LIBRARIES, async (kernel) => {
    for (const group of groups)
      await t.test(group.name, async () => {
        const wrong = [];
        for (const each of group.cases) wrong.push(...(await check(kernel, group, each)));
        assert.ok(wrong.length === 0, wrong.join('\n'));
      });
  }),
);
