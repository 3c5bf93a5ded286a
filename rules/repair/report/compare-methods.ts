// The rule repair.comparison: tables of how well each method of repair did on the same notebooks.

import { defineRule, type GatheredItem } from '../../../src/index.js';
import { readRecord } from '../../lib/json.js';
import { groupsOf, OVER_SCHEMA } from '../../lib/setup-groups.js';
import type { Observation } from '../../lib/study/arms.js';
import { totalCost } from '../../lib/study/cost.js';
import { type Spent, spentBy } from '../../lib/study/effort.js';
import {
  measureSchema,
  placeOf,
  STUDY_TABLES,
  STUDY_TIMINGS,
  writeStudyTables,
} from '../../lib/study/study-tables.js';
import { type Entry, toCsv, toTerminal } from '../../lib/tables.js';
import type { Repair } from './record.js';

interface Attempt extends Spent {
  readonly item: GatheredItem;
  /** Undefined if the step failed or was blocked. */
  readonly repair: Repair | undefined;
}

const LEVELS = { no_error: 'No error', guards_passed: 'Guards passed', same_results: 'Same results' };

export const comparison = defineRule<{ over: string; measure: keyof typeof LEVELS }>({
  description: 'Compares ways of repairing, at three levels of success',
  revision: 2,
  settings: {
    over: { ...OVER_SCHEMA, default: 'notebook' },
    measure: measureSchema(LEVELS, 'guards_passed'),
  },
  inputs: { repairs: { description: 'Gather the target that uses repair.notebook.', prices: true } },
  out: ['comparison.csv', 'comparison.txt', ...STUDY_TABLES],
  timings: ['comparison.csv#seconds', 'comparison.txt', ...STUDY_TIMINGS],
  show: 'comparison.txt',

  async run(step) {
    const { over, measure } = step.settings;
    const rows = [];
    const all: Attempt[] = [];
    for (const [setup, items] of groupsOf(step.gathered('repairs'), over)) {
      const attempts: Attempt[] = [];
      for (const item of items) attempts.push(await readAttempt(item));
      rows.push(rowOf(setup, attempts));
      for (const attempt of attempts) all.push(attempt);
    }
    const columns = Object.keys(rowOf('', []));
    step.write('comparison.csv', toCsv(columns, rows));
    const header = columns.map((name) => name.replaceAll('_', ' ').toUpperCase());
    step.write('comparison.txt', toTerminal(header, rows.map(Object.values), 'comparison.csv'));
    const observations = observationsOf(all, over);
    writeStudyTables(step, { unit: 'notebook', measures: LEVELS, mainMeasure: measure, observations });
  },
});

async function readAttempt(item: GatheredItem): Promise<Attempt> {
  const repair =
    item.status === 'ok' ? await readRecord<Repair>(item.files, 'repair.json', 'success') : undefined;
  return { item, repair, ...(await spentBy(item)) };
}

function wasBroken({ repair }: Attempt): boolean {
  return repair !== undefined && repair.verdict !== 'runs';
}

/** Notebooks that needed no repair are left out. */
function rowOf(setup: string, attempts: readonly Attempt[]): Record<string, Entry> {
  const tried = attempts.filter(wasBroken);
  const missing = attempts.filter(({ repair }) => !repair).length;
  const sum = (amount: (attempt: Attempt) => number | boolean | null | undefined): number =>
    tried.reduce((total, attempt) => total + Number(amount(attempt) ?? 0), 0);
  const reached = (level: keyof typeof LEVELS): number | null =>
    missing > 0 ? null : sum(({ repair }) => repair?.success[level]);
  const { dollars } = totalCost(tried.map(({ cost }) => cost));
  return {
    setup,
    broken: tried.length,
    no_error: reached('no_error'),
    guards_passed: reached('guards_passed'),
    same_results: reached('same_results'),
    not_tried: missing,
    rounds: sum(({ repair }) => repair?.model?.rounds),
    tokens: sum(({ repair }) => repair?.model?.tokens),
    dollars: dollars === null ? null : Number(dollars.toFixed(4)),
    seconds: Math.round(sum(({ seconds }) => seconds)),
  };
}

/** Every arm's rates are over the same notebooks: those that needed a repair in any of them. */
function observationsOf(attempts: readonly Attempt[], over: string): Observation[] {
  const broken = new Set(attempts.filter(wasBroken).map(({ item }) => item.dimensions[over]));
  return attempts.map(({ item, repair, cost, seconds }) => {
    const counts = broken.has(item.dimensions[over]);
    return {
      ...placeOf(item, over),
      counts,
      successes: repair?.success ?? {},
      details: {
        broken: Number(counts),
        repair: repair?.verdict ?? null,
        results: repair?.results ?? null,
        cause: repair?.cause?.kind ?? null,
        edits: repair?.edits.length ?? null,
        rounds: repair ? (repair.model?.rounds ?? 0) : null,
      },
      cost,
      times: { repair_seconds: seconds },
    };
  });
}
