// The rule repair.comparison: a table of how well each method of repair did on the same notebooks.

import { defineRule, type InputFile } from '../../../src/index.js';
import { readRecord } from '../../lib/json.js';
import { groupsOf, OVER_SCHEMA } from '../../lib/setup-groups.js';
import { type Entry, toCsv, toTerminal } from '../../lib/tables.js';
import type { Effort, Repair } from './record.js';

interface RepairResult {
  readonly repair: Repair;
  readonly effort: Effort;
}

export const comparison = defineRule<{ over: string }>({
  description: 'Compares ways of repairing, at three levels of success',
  revision: 1,
  settings: { over: { ...OVER_SCHEMA, default: 'notebook' } },
  inputs: { repairs: { description: 'Gather the target that uses repair.notebook.' } },
  out: ['comparison.csv', 'comparison.txt'],
  show: 'comparison.txt',

  async run(step) {
    const rows = [];
    for (const [setup, items] of groupsOf(step.gathered('repairs'), step.settings.over)) {
      const attempts: (RepairResult | undefined)[] = [];
      for (const { status, files } of items)
        attempts.push(status === 'ok' ? await readResult(files) : undefined);
      rows.push(rowOf(setup, attempts));
    }
    const columns = Object.keys(rowOf('', []));
    step.write('comparison.csv', toCsv(columns, rows));
    const header = columns.map((name) => name.replaceAll('_', ' ').toUpperCase());
    step.write('comparison.txt', toTerminal(header, rows.map(Object.values), 'comparison.csv'));
  },
});

async function readResult(files: readonly InputFile[]): Promise<RepairResult> {
  return {
    repair: await readRecord<Repair>(files, 'repair.json', 'success'),
    effort: await readRecord<Effort>(files, 'effort.json', 'seconds'),
  };
}

/** Notebooks that needed no repair are left out. */
function rowOf(setup: string, attempts: readonly (RepairResult | undefined)[]): Record<string, Entry> {
  const tried = attempts.flatMap((attempt) => (attempt && attempt.repair.verdict !== 'runs' ? attempt : []));
  const sum = (amount: (attempt: RepairResult) => number | boolean): number =>
    tried.reduce((total, attempt) => total + Number(amount(attempt)), 0);
  return {
    setup,
    broken: tried.length,
    no_error: sum(({ repair }) => repair.success.no_error),
    guards_passed: sum(({ repair }) => repair.success.guards_passed),
    same_results: sum(({ repair }) => repair.success.same_results),
    not_tried: attempts.filter((attempt) => !attempt).length,
    rounds: sum(({ repair }) => repair.model?.rounds ?? 0),
    tokens: sum(({ repair }) => repair.model?.tokens ?? 0),
    dollars: tried.some(({ effort }) => effort.dollars === null)
      ? null
      : Number(sum(({ effort }) => effort.dollars ?? 0).toFixed(4)),
    seconds: Math.round(sum(({ effort }) => effort.seconds)),
  };
}
