import { defineRule } from '../../src/index.js';
import { readRecord } from '../notebook/records.js';
import { type Entry, toCsv, toTerminal } from '../notebook/tables.js';
import type { Effort, Repair } from './report.js';

interface Attempt {
  readonly repair: Repair;
  readonly effort: Effort;
}

export const comparison = defineRule<{ over: string }>({
  description: 'Compares ways of repairing, at three levels of success',
  revision: 1,
  settings: { over: { type: 'string', default: 'notebook' } },
  inputs: { repairs: { description: 'Gather the target that uses repair.notebook.' } },
  out: ['comparison.csv', 'comparison.txt'],
  show: 'comparison.txt',

  async run(step) {
    const items = step.gathered('repairs');
    const { over } = step.settings;
    const all = Object.keys(items[0]?.dimensions ?? { [over]: '' });
    if (!all.includes(over))
      throw new Error(
        `the repairs have no dimension "${over}". Set \`over\` to that of the notebooks: ${all.join(', ')}`,
      );
    const varied = all.filter((name) => name !== over && name !== 'repeat');

    const groups = new Map<string, (Attempt | undefined)[]>();
    for (const { dimensions, status, files } of items.filter((item) => item.status !== 'omitted')) {
      const name =
        varied.map((each) => (varied.length > 1 ? `${each}=` : '') + dimensions[each]).join(', ') || 'all';
      const attempt =
        status === 'ok'
          ? {
              repair: await readRecord<Repair>(files, 'repair.json', 'success'),
              effort: await readRecord<Effort>(files, 'effort.json', 'seconds'),
            }
          : undefined;
      groups.set(name, [...(groups.get(name) ?? []), attempt]);
    }
    const rows = [...groups].map(([setup, attempts]) => rowOf(setup, attempts));
    const columns = Object.keys(rowOf('', []));
    step.write('comparison.csv', toCsv(columns, rows));
    const header = columns.map((name) => name.replaceAll('_', ' ').toUpperCase());
    step.write('comparison.txt', toTerminal(header, rows.map(Object.values), 'comparison.csv'));
  },
});

/** A notebook that ran as it was is no test of a repair, and is left out. */
function rowOf(setup: string, attempts: readonly (Attempt | undefined)[]): Record<string, Entry> {
  const tried = attempts.flatMap((attempt) => (attempt && attempt.repair.verdict !== 'runs' ? attempt : []));
  const sum = (amount: (attempt: Attempt) => number | boolean): number =>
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
