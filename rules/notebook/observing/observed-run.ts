// A run with fixed seeds and a fixed clock, which records in full what each cell shows, and perhaps its variables.

import type { RuleContext } from '../../../src/index.js';
import { type CellRecord, readVariables } from '../../compare/index.js';
import type { Notebook } from '../reading/document.js';
import { errorLine } from '../records.js';
import type { CellEnd } from '../running/kernel.js';
import { NotebookPass, type OnCell } from '../running/run-cells.js';
import type { Execution, NotebookRunner, OpenKernel } from '../running/runner.js';

export interface Conditions {
  readonly seed: number;
  /** The day that the clock shows, as YYYY-MM-DD. */
  readonly day: string;
  /** Changes the seed, the hash seed and the clock, to show what depends on chance. */
  readonly reseeded?: boolean;
  readonly outputs: boolean;
  readonly variables: boolean;
  /** For each cell, its index in the original notebook, from which its seed is made. Default: its own. */
  readonly origins?: readonly number[];
}

export interface ObservedRun {
  readonly execution: Execution;
  /** How many of the cells it got through. */
  readonly reached: number;
  /** Empty unless `variables` was set. */
  readonly moments: readonly CellRecord[];
}

const fileOf = (name: string): URL => new URL(`./${name}.py`, import.meta.url);
const OBSERVER_FILES = [
  'values',
  'patching',
  'seeds',
  'clock',
  'shown_values',
  'plot_calls',
  'figures',
  'observer',
].map(fileOf);
const VARIABLES_FILES = ['values', 'variables'].map(fileOf);
export const OBSERVING_FILES = [...OBSERVER_FILES, ...VARIABLES_FILES.slice(1)];

export const DEFAULT_DAY = '2020-01-01';
export const SEED_SCHEMA = {
  description:
    "Until the notebook seeds them itself, random numbers are seeded before each cell, with this plus the cell's number.",
  type: 'integer',
  minimum: 0,
  maximum: 2 ** 31,
  default: 0,
};

const OUTPUT_MIB = 128;
const CLOCK_STEP_SECONDS = 1 / 64;
const OTHER = { seed: 1_000_003, seconds: 433 * 86_400 + 11_111, step: 1.37 };
/** Figures for a screen or a widget are recorded as inline ones. */
const OTHER_BACKEND =
  /^([ \t]*%(?:matplotlib|pylab))[ \t]+(?:notebook|nbagg|widget|ipympl|qt\d?|tk|osx|wx|gtk\d?)\b/gm;

export async function observeRun(
  step: RuleContext<unknown>,
  runner: NotebookRunner,
  notebook: Notebook,
  conditions: Conditions,
): Promise<ObservedRun> {
  step.log(`--- a run with ${conditions.reseeded ? 'other' : 'fixed'} seeds`);
  const moments: CellRecord[] = [];
  const pass = new NotebookPass(
    notebook.cells,
    (text) => /^\n?--- cell \d+\n$/.test(text) && step.log(text),
    OUTPUT_MIB,
  );
  const opened = await runner.open(false, conditions.reseeded ? 1 : 0);
  const end = 'kind' in opened ? opened : await runCells(opened, pass, conditions, moments, runner.showCell);
  const written = 'kind' in opened ? undefined : await opened.close(conditions.outputs);
  const execution = runner.outcome(notebook, pass, end, written);
  return { execution, reached: execution.reached ?? notebook.cells.length, moments };
}

async function runCells(
  { kernel, runCell }: OpenKernel,
  pass: NotebookPass,
  { seed, day, reseeded, outputs, variables, origins }: Conditions,
  moments: CellRecord[],
  onCell: OnCell,
): Promise<CellEnd | undefined> {
  const call = async (code: string, onMessage?: Parameters<OpenKernel['runCell']>[1]): Promise<CellEnd> => {
    const end = await kernel.run(`__cmbuild_observer__.${code}`, { silent: true }, onMessage);
    // The notebook may have broken what the observer relies on, as by replacing a standard module.
    return end.kind === 'done' && end.error ? { kind: 'unobserved', reason: errorLine(end.error) } : end;
  };
  await kernel.load(...OBSERVER_FILES);
  if (variables) await kernel.load(...VARIABLES_FILES);
  const start = Date.parse(`${day}T12:00:00Z`) / 1000 + (reseeded ? OTHER.seconds : 0);
  for (const code of [
    `fix_clock(${start}, ${reseeded ? OTHER.step : CLOCK_STEP_SECONDS})`,
    ...(outputs ? ['record_outputs()'] : []),
  ]) {
    const end = await call(code);
    if (end.kind !== 'done') return end;
  }
  const runObserved: OpenKernel['runCell'] = async (code, onMessage) => {
    const number = Math.max(0, (origins?.[pass.position - 1] ?? pass.position - 1) + 1);
    const begun = await call(`begin_cell(${seed + number + (reseeded ? OTHER.seed : 0)}, ${number})`);
    const end =
      begun.kind === 'done' ? await runCell(code.replace(OTHER_BACKEND, '$1 inline'), onMessage) : begun;
    const closed = end.kind === 'done' && outputs ? await call('end_cell()', onMessage) : end;
    if (end.kind !== 'done' || closed.kind !== 'done') return closed;
    if (!variables) return end;
    const report = await kernel.ask('__cmbuild_variables__.tell()');
    if (report.end.kind !== 'done') return report.end;
    if (typeof report.answer !== 'string')
      return { kind: 'unobserved', reason: String(report.end.error?.message) };
    const error = end.error ? errorLine(end.error).slice(0, 300) : null;
    moments.push({ cell: pass.position, code, error, changed: readVariables(report.answer) });
    return end;
  };
  return pass.run(runObserved, undefined, onCell);
}
