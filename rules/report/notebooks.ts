// Collects what a project's steps say of each of its notebooks.

import type { ViewedStep } from '../../src/index.js';
import type { Results } from '../compare/index.js';
import type { ScoredNotebook } from '../kaggle/index.js';
import { isCurrent } from '../lib/views.js';
import {
  type ComparedCounts,
  errorLine,
  notebooksGatheredBy,
  type Run,
  type SummaryRow,
  statusOfRun,
  stillRuns,
} from '../notebook/index.js';
import { completeRecord, describeEdited, type Repair } from '../repair/index.js';

/** One run of a notebook: as it is, or in a repair for today's libraries or for its original ones. */
export interface Attempt {
  readonly kind: 'unedited' | 'upgrade' | 'downgrade';
  /** The step whose result says this. It is a study's table where the notebook's own steps are not shown. */
  readonly source: ViewedStep;
  readonly runs: boolean;
  readonly ranUnedited: boolean;
  /** Such as "2 cells". Undefined if nothing was changed. */
  readonly edited: string | undefined;
  readonly results: Results;
  readonly compared: ComparedCounts | undefined;
  readonly problem: string | undefined;
  readonly repair?: Repair;
}

export interface NotebookRecord {
  /** Its path from the project's folder. */
  readonly name: string;
  readonly steps: ViewedStep[];
  readonly attempts: Attempt[];
  scored?: ScoredNotebook;
  /** One of its steps has changed since it was scored. */
  isScoreOutdated?: boolean;
}

export interface Notebooks {
  readonly all: readonly NotebookRecord[];
  /** Of the study that scored them. */
  readonly study: { readonly step: ViewedStep; readonly tolerance: number } | undefined;
}

/** It, or a step that it needs. */
export function hasFailed({ state }: ViewedStep): boolean {
  return state === 'failed' || state === 'invalid' || state === 'blocked';
}

/** Whether it runs or repairs the author's notebook. A run of a repaired one says nothing about that. */
export function isAttempt(step: ViewedStep): boolean {
  return (
    step.rule === 'repair.notebook' ||
    (step.rule === 'notebook.execute' && step.ruleOf('notebook') !== 'repair.notebook')
  );
}

/** Up to date before outdated, and then the latest first. */
export function newestFirst(steps: readonly ViewedStep[]): ViewedStep[] {
  return steps.toSorted((a, b) => Number(isCurrent(b)) - Number(isCurrent(a)) || (b.at ?? 0) - (a.at ?? 0));
}

export async function collectNotebooks(steps: readonly ViewedStep[]): Promise<Notebooks> {
  const byName = new Map<string, NotebookRecord>();
  const named = (name: string): NotebookRecord => {
    const record = byName.get(name) ?? { name, steps: [], attempts: [] };
    byName.set(name, record);
    return record;
  };
  for (const step of steps) {
    const name = step.subject ?? (isAttempt(step) ? step.item : undefined);
    if (!name || step.state === 'omitted') continue;
    const record = named(name);
    record.steps.push(step);
    const attempt = isAttempt(step) && !step.isWithheld ? await readAttempt(step) : undefined;
    if (attempt) record.attempts.push(attempt);
  }

  const tables = newestFirst(steps.filter((step) => !step.isWithheld && step.at !== undefined));
  const study = tables.find(({ rule }) => rule === 'kaggle.scores');
  const table = study ?? tables.find(({ rule }) => rule === 'notebook.summary');
  const result = table?.result();
  if (table && result) {
    const gathered = await notebooksGatheredBy(result);
    const rows = (await table.record<Record<string, ScoredNotebook | SummaryRow>>('scores.json')) ?? {};
    for (const [name, row] of Object.entries(rows)) {
      const record = named(gathered.get(name)?.subject ?? name);
      if ('replicable' in row) record.scored = row;
      const isNewer = (step: ViewedStep): boolean =>
        step.at !== undefined && (!isCurrent(step) || step.at > (table.at ?? 0));
      record.isScoreOutdated = !isCurrent(table) && record.steps.some(isNewer);
      const known = record.attempts.map(({ kind }) => kind);
      record.attempts.push(...attemptsIn(row, table).filter(({ kind }) => !known.includes(kind)));
    }
  }
  const summary = await study?.record<{ tolerance: number }>('summary.json');
  return {
    all: [...byName.values()].filter((record) => record.attempts.length > 0 || record.steps.some(isAttempt)),
    study: study && summary && { step: study, tolerance: summary.tolerance },
  };
}

async function readAttempt(source: ViewedStep): Promise<Attempt | undefined> {
  if (source.rule === 'notebook.execute') {
    const run = await source.record<Run>('run.json');
    if (!run) return undefined;
    const runs = stillRuns(statusOfRun(run));
    const error = run.errors.find(({ saved }) => !saved);
    return {
      ...{ kind: 'unedited', source, runs, ranUnedited: runs, edited: undefined },
      results: run.results ?? 'unknown',
      compared: run.evidence,
      problem: run.reason ?? (error && `cell ${error.cell}: ${errorLine(error)}`),
    };
  }
  const stored = await source.record<Repair>('repair.json');
  if (!stored) return undefined;
  const repair = completeRecord(stored);
  const { strategy, verdict, results, evidence, cause, ran_unedited = verdict === 'runs' } = repair;
  return {
    ...{ kind: strategy, source, repair, results },
    runs: verdict !== 'broken',
    ranUnedited: ran_unedited,
    edited: verdict === 'repaired' ? describeEdited(repair) || 'its packages' : undefined,
    compared: evidence,
    problem: cause?.detail,
  };
}

function attemptsIn(row: ScoredNotebook | SummaryRow, source: ViewedStep): Attempt[] {
  if (row.status === 'not_run') return [];
  // The figures of an earlier run have no status.
  const runs =
    row.status === null
      ? !row.errors && !row.first_error && 'passed' in row && row.passed
      : stillRuns(row.status);
  const common = { source, ranUnedited: runs, compared: undefined };
  const repairs = Object.entries(('after' in row && row.after) || {}).flatMap(
    ([label, after]): Attempt | [] =>
      !after || after.repair === 'not_run'
        ? []
        : {
            ...common,
            kind: label.startsWith('upgrade') ? 'upgrade' : 'downgrade',
            runs: after.repair !== 'broken',
            edited: after.repair === 'repaired' ? '' : undefined,
            results: after.results ?? 'unknown',
            problem: after.note,
          },
  );
  const results = ('results' in row && row.results) || 'unknown';
  return [
    { ...common, kind: 'unedited', runs, edited: undefined, results, problem: row.first_error ?? undefined },
    ...repairs,
  ];
}
