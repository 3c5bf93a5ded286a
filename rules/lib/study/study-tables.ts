// The tables that every rule which compares arms writes. docs/statistics.md describes them.

import type { GatheredItem, Workspace } from '../../../src/index.js';
import type { Json } from '../json.js';
import { armsOf, comparisonsOf, type Labels, type Observation, type Study } from './arms.js';
import { studyAsCsv } from './csv-tables.js';
import { toLatex, toMarkdown } from './markup.js';
import { pairedTable, summaryTable } from './paper-tables.js';

export const STUDY_TABLES = [
  'tidy.csv',
  ...['summary', 'paired'].flatMap((name) => [`${name}.csv`, `${name}.md`, `${name}.tex`]),
];

/** The columns that hold an observation's `times`. */
export const STUDY_TIMINGS = ['{tidy,summary}.csv#run_seconds', '{tidy,summary}.csv#repair_seconds'];

/** These come first among the labels, in this order. */
const USUAL_LABELS = ['strategy', 'model', 'level', 'prompt'];

export function writeStudyTables(step: Workspace, study: Study): void {
  const arms = armsOf(study.observations);
  const comparisons = Object.keys(study.measures).flatMap((measure) => comparisonsOf(arms, measure));
  for (const [name, text] of Object.entries(studyAsCsv(study, arms, comparisons)))
    step.write(`${name}.csv`, text);
  const tables = { summary: summaryTable(study, arms), paired: pairedTable(study, arms, comparisons) };
  for (const [name, table] of Object.entries(tables)) {
    step.write(`${name}.md`, toMarkdown(table));
    step.write(`${name}.tex`, toLatex(table));
  }
}

export function measureSchema(measures: Study['measures'], usual: string): Json {
  return {
    description: 'The measure for which the Markdown and LaTeX tables give pass@k and the paired tests.',
    enum: Object.keys(measures),
    default: usual,
  };
}

/** Where a step that was not omitted belongs in a study whose units are the dimension `over`. */
export function placeOf(
  item: GatheredItem,
  over: string,
): Pick<Observation, 'unit' | 'labels' | 'repeat' | 'status'> {
  return {
    unit: item.dimensions[over] ?? '',
    labels: labelsOf(item, [over]),
    repeat: repeatOf(item),
    status: item.status === 'omitted' ? 'blocked' : item.status,
  };
}

/** The item's dimensions, without its repeat and those that name the unit. */
export function labelsOf({ dimensions }: GatheredItem, unitDimensions: readonly string[]): Labels {
  const own = Object.keys(dimensions).filter((name) => name !== 'repeat' && !unitDimensions.includes(name));
  const ordered = new Set([...USUAL_LABELS.filter((name) => own.includes(name)), ...own]);
  return Object.fromEntries([...ordered].map((name) => [name, dimensions[name] ?? '']));
}

export function repeatOf({ dimensions }: GatheredItem): number {
  return Number(dimensions.repeat ?? 1);
}
