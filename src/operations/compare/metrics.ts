// `cmbuild metrics`: the table of one target's numbers, sorted and cut to some columns.

import type { State } from '../../api/view.js';
import type { BuildOptions } from '../../engine/options-and-events.js';
import { STATES } from '../../engine/status/step-states.js';
import { idOf, UNLISTED } from '../../engine/step.js';
import { usageError } from '../../errors.js';
import {
  compareItems,
  type MeasuredStep,
  type MetricsRow,
  type MetricsTable,
  metricsTable,
  numberReader,
} from '../../metrics/metrics-table.js';
import { locateProject } from '../../store/project.js';
import { Sources } from '../../store/working-copy/sources.js';
import { escapeRegExp } from '../../text/escape-regexp.js';
import { suggest } from '../../text/suggest.js';
import { readStored, withDryRun } from './planned-results.js';

/** A step that is `stale` or `failed` has the files of its last result. */
export type Metrics = MetricsTable<MeasuredStep & { readonly state: State }>;
type Row = Metrics['rows'][number];

/** `selector` is `target` or `target:item`. */
export function readMetrics(options: BuildOptions, selector: string): Promise<Metrics> {
  const sources = new Sources(locateProject(options));
  return withDryRun(sources, { ...options, targets: [selector] }, {}, (built) => {
    const { build, executor, results } = built.services;
    const goals = [...built.goals];
    const target = build.pipeline.targets.get(selector.split(':')[0] ?? '');
    const name = target?.name ?? '';
    const outcomes = new Map(
      goals.flatMap((step) => (step.item === UNLISTED ? [] : [[step.item, step.outcome] as const])),
    );
    // Until its items are known again, it has those of its last results.
    const isOpen = outcomes.size < goals.length && selector === name;
    const items = new Set([...outcomes.keys(), ...(isOpen ? build.index.items(name) : [])]);
    const steps = [...items].map((item) => {
      const id = idOf({ target: { name }, item });
      const { status = 'ran', files } = outcomes.get(item) ?? {};
      if (files || status === 'omitted') return { id, item, state: STATES[status], files: files ?? [] };
      const key = build.index.get(name, item)?.key;
      const last = key === undefined ? undefined : results.read(key);
      const state: State = executor.logs.failureOf(id)
        ? 'failed'
        : status === 'ran' && !last
          ? 'unbuilt'
          : STATES[status];
      return { id, item, state, files: last?.files ?? [] };
    });
    const dimensions = target?.dimensions.map((each) => each.name) ?? [];
    return metricsTable(
      dimensions,
      steps,
      numberReader('summary', (file) => readStored(built, file)),
    );
  });
}

/** Each of `by` is a column or a dimension, after a `-` for the largest first. Rows without a number come last. */
export function sortMetrics(table: Metrics, by: readonly string[]): Metrics {
  const known = [...table.dimensions, ...table.columns];
  const comparisons = by.map((written) => {
    const isReversed = written.startsWith('-') && !known.includes(written);
    const name = isReversed ? written.slice(1) : written;
    if (!known.includes(name))
      throw usageError(`there is no column "${name}" to sort by`, suggest(name, known));
    const [at, sign] = [table.dimensions.indexOf(name), isReversed ? -1 : 1];
    return (a: Row, b: Row): number => {
      if (at >= 0) return sign * compareItems(a.items[at] ?? '', b.items[at] ?? '');
      const [x, y] = [valueIn(a, name), valueIn(b, name)];
      return Number(Number.isNaN(x)) - Number(Number.isNaN(y)) || sign * (Number(x > y) - Number(x < y));
    };
  });
  const rows = table.rows.toSorted((a, b) =>
    comparisons.reduce((order, compare) => order || compare(a, b), 0),
  );
  return { ...table, rows };
}

/** In a pattern, `*` stands for any text. */
export function pickColumns(table: Metrics, patterns: readonly string[]): Metrics {
  if (patterns.length === 0) return table;
  const columns = patterns.flatMap((pattern) => {
    const matcher = new RegExp(`^${pattern.split('*').map(escapeRegExp).join('.*')}$`, 's');
    const found = table.columns.filter((name) => matcher.test(name));
    if (found.length === 0 && !table.dimensions.includes(pattern))
      throw usageError(`there is no column "${pattern}"`, suggest(pattern, table.columns));
    return found;
  });
  return { ...table, columns: [...new Set(columns)] };
}

function valueIn({ values }: MetricsRow<unknown>, name: string): number {
  return values.get(name) ?? Number.NaN;
}
