// The rule `errors.summary`: counts saved errors by type and by origin.

import { defineRule, plural } from '../../src/index.js';
import { readRecord } from '../lib/json.js';
import { formatShare, toCsv, toTerminal } from '../lib/tables.js';
import { originsChart, typesChart } from './charts.js';
import { type NotebookErrors, writeErrorTables } from './saved-errors.js';
import { SEED_SCHEMA, sampleOf } from './seeded-sample.js';

const TOP_TYPES = 8;

export const summary = defineRule<{ sample?: number; seed: number }>({
  description: 'Counts saved errors by type and by origin, and draws both',
  revision: 1,
  settings: {
    sample: {
      description: 'Counts only this many of the notebooks that have errors, drawn at random.',
      type: 'integer',
      minimum: 1,
    },
    seed: SEED_SCHEMA,
  },
  inputs: { found: { description: 'Give it, or gather, the target that uses errors.find.' } },
  out: ['errors.csv', 'notebooks.csv', 'types.csv', 'summary.csv', 'summary.txt', 'types.svg', 'origins.svg'],
  show: 'summary.txt',

  async run(step) {
    const notebooks: NotebookErrors[] = [];
    for (const file of step.files('found').filter(({ name }) => /(^|\/)found\.json$/.test(name)))
      for (const each of (
        await readRecord<{ notebooks: NotebookErrors[] }>([file], 'found.json', 'notebooks')
      ).notebooks)
        notebooks.push(each);
    const { sample = Infinity, seed } = step.settings;
    const failing = notebooks.filter(({ errors }) => errors.length > 0);
    const chosen = new Set(sampleOf(failing, sample, seed, (each) => `${each.repository} ${each.notebook}`));
    const errors = [...chosen].flatMap((each) => each.errors);
    writeErrorTables(
      step,
      notebooks.filter((each) => each.errors.length === 0 || chosen.has(each)),
    );

    const fraction = (count: number): number | null =>
      errors.length > 0 ? Number((count / errors.length).toFixed(4)) : null;
    const byType = new Map<string, Record<'errors' | 'internal' | 'external' | 'unknown', number>>();
    for (const { type, origin } of errors) {
      const counts = byType.get(type) ?? { errors: 0, internal: 0, external: 0, unknown: 0 };
      byType.set(type, { ...counts, errors: counts.errors + 1, [origin]: counts[origin] + 1 });
    }
    const types = [...byType]
      .map(([type, counts]) => ({ type, ...counts, share: fraction(counts.errors) }))
      .sort((a, b) => b.errors - a.errors || (a.type < b.type ? -1 : 1));
    const top = types.slice(0, TOP_TYPES);
    const inTop = top.reduce((sum, each) => sum + each.errors, 0);
    const countFrom = (origin: string): number => errors.filter((error) => error.origin === origin).length;
    const origins = {
      internal: countFrom('internal'),
      external: countFrom('external'),
      unknown: countFrom('unknown'),
    };
    const unreadable = notebooks.filter((each) => each.unreadable !== null).length;
    const figures = {
      notebooks: notebooks.length - unreadable,
      unreadable,
      notebooks_with_errors: failing.length,
      sampled: chosen.size,
      errors: errors.length,
      types: types.length,
      top_eight_share: fraction(inTop),
      ...origins,
      internal_share: fraction(origins.internal),
    };

    step.write('types.csv', toCsv(['type', 'errors', 'share', 'internal', 'external', 'unknown'], types));
    step.write('summary.csv', toCsv<Record<string, unknown>>(Object.keys(figures), [figures]));
    step.write('types.svg', typesChart(top.map(({ type, errors: count }) => [type, count])));
    step.write('origins.svg', originsChart(Object.entries(origins)));
    const rows = top.map((each) => [each.type, each.errors, each.internal, each.external]);
    const lines = [
      toTerminal(['TYPE', 'ERRORS', 'INTERNAL', 'EXTERNAL'], rows, 'types.csv'),
      `${plural(errors.length, 'error')} of ${plural(types.length, 'type')}, in ${chosen.size} of ${plural(figures.notebooks, 'notebook')}`,
      `In the top eight types: ${formatShare(inTop, errors.length)}`,
      `Internal: ${formatShare(origins.internal, errors.length)}. External: ${formatShare(origins.external, errors.length)}`,
      ...(unreadable > 0 ? [`${unreadable} could not be read: notebooks.csv says why`] : []),
    ];
    step.write('summary.txt', `${lines.join('\n')}\n`);
  },
});
