// The plot and the table of a target's numbers.

import type { Block, Datum } from '../api/blocks.js';
import { metricsTable, type NumberReader, numberReader } from '../metrics/metrics-table.js';
import { mayHoldNumbers, type Numbers } from '../metrics/numbers.js';
import type { ProjectData } from './project-data.js';
import type { StepEntry, TargetEntry } from './status-model.js';
import { badgeOf, inReadingOrder } from './step-states.js';

const MOST_COLUMNS = 100;
const MOST_CELLS = 100_000;

interface Cached {
  readonly results: string;
  readonly blocks: Promise<Block[]>;
  /** By digest and path, for the files of those results. */
  readonly numbers: Map<string, Numbers | string>;
}

/** By target. The browser polls every second. */
const caches = new WeakMap<ProjectData, Map<string, Cached>>();

/** None if its outputs hold no numbers. */
export function metricsBlocks(project: ProjectData, target: TargetEntry): Promise<Block[]> {
  const cache = caches.get(project) ?? new Map<string, Cached>();
  caches.set(project, cache);
  const results = JSON.stringify(
    target.steps.map(({ id, state, key, history, storedFiles }) => [
      id,
      state,
      key,
      history?.at,
      storedFiles,
    ]),
  );
  const earlier = cache.get(target.name);
  if (earlier?.results === results) return earlier.blocks;
  const numbers: Cached['numbers'] = new Map();
  const readBlob = numberReader('summary', ({ digest, size }) =>
    project.reader.blob(digest, size).catch(() => undefined),
  );
  const read: NumberReader = async (file) => {
    const name = `${file.digest} ${file.path}`;
    const found = earlier?.numbers.get(name) ?? (await readBlob(file));
    numbers.set(name, found);
    return found;
  };
  const blocks = blocksOf(project, target, read);
  cache.set(target.name, { results, blocks, numbers });
  return blocks;
}

async function blocksOf(project: ProjectData, target: TargetEntry, read: NumberReader): Promise<Block[]> {
  const steps = (target.withheld ? [] : inReadingOrder(target.steps)).map((step) => {
    const result = step.storedFiles || step.state === 'omitted' ? undefined : project.resultOf(step);
    const shown = result?.files.filter(
      (file) => mayHoldNumbers(file.path) && project.isDownloadable(target, result, file),
    );
    return { ...step, files: step.storedFiles ?? shown ?? [] };
  });
  const { dimensions, columns: all, rows, leftOut } = await metricsTable(target.dimensions, steps, read);
  if (all.length === 0) return [];
  const columns = all.slice(0, Math.min(MOST_COLUMNS, Math.ceil(MOST_CELLS / rows.length)));
  const cell = (value: number | undefined): Datum =>
    value === undefined ? null : Number.isFinite(value) ? value : String(value);
  const table: Block = {
    kind: 'table',
    columns: [...(dimensions.length > 0 ? dimensions : ['Step']), ...columns, 'State'].map((name) => ({
      name,
    })),
    rows: rows.map(({ step, items, values }) => [
      ...(dimensions.length > 0 ? items : [step.id]).map((text) => ({ text, step: step.id })),
      ...columns.map((name) => cell(values.get(name))),
      badgeOf(project, target, step),
    ]),
  };
  const points = rows.map(({ step, items, values }) => ({
    step: step.id,
    items,
    // An outdated number would look like a current one.
    values: columns.map((name) =>
      hasCurrentNumbers(step) && Number.isFinite(values.get(name)) ? (values.get(name) ?? null) : null,
    ),
  }));
  const outdated = rows.filter(({ step, values }) => !hasCurrentNumbers(step) && values.size > 0).length;
  const notes = [
    ...(outdated > 0 ? [`Rows with numbers from before a change are not plotted: ${outdated}.`] : []),
    ...(all.length > columns.length
      ? [`\`cmbuild metrics ${target.name} --csv\` has ${all.length - columns.length} more columns.`]
      : []),
    ...[...leftOut].slice(0, 3).map(([path, why]) => `${path} is left out: ${why}.`),
  ];
  return [
    ...(dimensions.length > 0 ? [{ kind: 'plot', dimensions, columns, points } as const] : []),
    table,
    ...notes.map((text): Block => ({ kind: 'text', tone: 'quiet', text })),
  ];
}

function hasCurrentNumbers({ state }: StepEntry): boolean {
  return state === 'fresh' || state === 'built' || state === 'stored';
}
