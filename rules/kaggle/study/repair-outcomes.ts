// The result of each notebook after a repair, for each strategy and model that was tried.

import type { GatheredItem } from '../../../src/index.js';
import { readRecord } from '../../lib/json.js';
import type { ListedNotebook, Run } from '../../notebook/index.js';
import type { Repair } from '../../repair/index.js';
import type { Grade } from '../grading/graders.js';
import { measurementOf, type Summary, type Verdict, verdictFor } from './replication.js';

export interface RepairedVerdict extends Verdict {
  readonly repair: Repair['verdict'] | 'not_run';
  readonly note: string;
}

type RepairSteps = Readonly<Record<'repairs' | 'regrades', readonly GatheredItem[]>>;

/** One strategy, with one value of each further dimension, such as a model. */
export interface Variant extends RepairSteps {
  readonly label: string;
}

export interface VariantSummary extends Summary {
  /**
   * Notebooks whose repair could not run, as when its image did not build. They keep their earlier figures.
   */
  readonly not_tried: number;
}

/** Groups the steps by every dimension except those that identify the notebook. */
export function variantsOf(
  strategy: string,
  { repairs, regrades }: RepairSteps,
  notebookDimensions: readonly string[],
): Variant[] {
  const labelOf = ({ dimensions }: GatheredItem): string =>
    [
      strategy,
      ...Object.entries(dimensions).flatMap(([name, value]) =>
        notebookDimensions.includes(name) ? [] : `${name}=${value}`,
      ),
    ].join(' ');
  return [...new Set(repairs.map(labelOf))].map((label) => ({
    label,
    repairs: repairs.filter((item) => labelOf(item) === label),
    regrades: regrades.filter((item) => labelOf(item) === label),
  }));
}

/** Undefined for a notebook that replicated, and so needed no repair. */
export async function afterRepair(
  { metadata, among }: ListedNotebook,
  before: Verdict,
  gathered: RepairSteps,
  tolerance: number,
): Promise<RepairedVerdict | undefined> {
  if (before.replicable) return undefined;
  const [[repaired], [graded]] = [among(gathered.repairs), among(gathered.regrades)];
  if (repaired?.status !== 'ok' || graded?.status !== 'ok')
    return {
      ...before,
      repair: 'not_run',
      note: `its repair was ${repaired?.status ?? 'omitted'}`.replace('was failed', 'failed'),
    };
  const repair = await readRecord<Repair>(repaired.files, 'repair.json', 'verdict');
  // A notebook that is still broken may write a submission, as from a model whose training raised an error.
  // That submission does not count.
  if (repair.cause) return { ...before, repair: repair.verdict, note: repair.cause.detail };
  const run = await readRecord<Run>(repaired.files, 'run.json', 'wall_time');
  const now = verdictFor(
    measurementOf(metadata, run, [await readRecord<Grade>(graded.files, 'grade.json', 'valid')]),
    tolerance,
  );
  const miss = now.passed ? 'misses its score' : 'writes no submission';
  const note = now.replicable ? '' : `it raises nothing, but ${miss}`;
  return { ...now, results: repair.results, repair: repair.verdict, note };
}
