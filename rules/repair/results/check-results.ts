// Compares a version of the notebook under repair with the reference run, or else with what it was saved with.

import {
  type Compared,
  compareTraces,
  compareWithReference,
  compareWithSaved,
  type Divergence,
  namesOutsidePath,
  notCompared,
  type RunAgain,
  type Unchecked,
} from '../../compare/index.js';
import {
  codeOf,
  errorLine,
  isCode,
  type Notebook,
  type ObservedRun,
  observeRun,
  openNotebook,
  type Reference,
  resultsOfRun,
  savedWith,
} from '../../notebook/index.js';
import {
  firstError,
  type RepairSession,
  useSetup,
  type Version,
  wasCutShort,
  withCode,
} from '../repair-session.js';
import { writtenModules } from '../written-modules.js';

export interface Checked {
  readonly version: Version;
  readonly compared: Compared;
  /** The run with the reference's seeds and clock, if it was compared with the reference. */
  readonly observed?: Notebook;
  /** Why it was not, though there is a reference. */
  readonly unobserved?: string;
  /** If the reference has recorded variables: where they first differ, or why that is not known. */
  readonly divergence?: Divergence | string;
}

/** The version has to run clean. */
export async function checkResults(
  session: RepairSession,
  version: Version,
  tolerance: number,
): Promise<Checked> {
  const checked = await compareVersion(session, version, tolerance);
  // A module that the notebook writes is its code, which a repair may change, and not a result.
  const modules = writtenModules(version.code, session.project.home).map(({ path }) => path);
  return { ...checked, compared: withoutFiles(checked.compared, modules) };
}

function withoutFiles(compared: Compared, paths: readonly (string | undefined)[]): Compared {
  return {
    ...compared,
    files: compared.files.filter(({ name }) => !paths.includes(name)),
    differences: compared.differences.filter(
      ({ where }) => !paths.some((path) => where === path || where.startsWith(`${path}, `)),
    ),
    unchecked: compared.unchecked.filter(({ name }) => !paths.includes(name ?? '')),
  };
}

async function compareVersion(session: RepairSession, version: Version, tolerance: number): Promise<Checked> {
  const { step, runner, reference } = session;
  await useSetup(session, version.code.setup);
  const again: RunAgain = async () => {
    await session.kernel.close();
    const execution = await runner.executeUnseeded(withCode(session.notebook, version.code));
    return wasCutShort(execution) ? undefined : resultsOfRun(step, execution);
  };
  let withSaved: Promise<Compared> | undefined;
  const fallback = (): Promise<Compared> =>
    (withSaved ??= compareVersionWithSaved(session, version, tolerance, again));
  if (!reference) return { version, compared: await fallback() };

  await session.kernel.close();
  const notebook = withCode(session.notebook, version.code);
  const { origins } = version.code;
  const conditions = { seed: reference.record.seed, day: reference.record.date, outputs: true, origins };
  const run = await observeRun(step, runner, notebook, {
    ...conditions,
    variables: reference.trace !== undefined,
  });
  const { execution } = run;
  if (execution.limit !== undefined) step.limitedBy(execution.limit);
  const error = firstError(execution);
  const problem =
    execution.run.reason ?? (error && `raised in cell ${error.cell} (${errorLine(error).slice(0, 200)})`);
  const divergence = divergenceOf(reference, run, origins, tolerance);
  const checked = problem
    ? { compared: await fallback(), unobserved: `the run on today's packages with fixed seeds ${problem}` }
    : {
        compared: await compareWithReference(reference, resultsOfRun(step, execution), {
          tolerance,
          origins,
          saved: savedWith(step, notebook),
          fallback,
        }),
        observed: execution.notebook,
      };
  runner.discard(execution.written);
  return { version, ...checked, ...(divergence !== undefined && { divergence }) };
}

function divergenceOf(
  { trace }: Reference,
  run: ObservedRun,
  origins: readonly number[],
  tolerance: number,
): Checked['divergence'] {
  if (!trace) return undefined;
  if (origins.length !== trace.cells || origins.some((origin, index) => origin !== index))
    return 'the repair added or moved a cell, so the two runs cannot be set side by side';
  return compareTraces(
    trace,
    { ...trace, moments: run.moments, cut_short: run.execution.run.reason, control: null },
    tolerance,
  );
}

export async function compareVersionWithSaved(
  { notebook, step }: RepairSession,
  { code, execution }: Version,
  tolerance: number,
  again?: RunAgain,
): Promise<Compared> {
  const saved = savedWith(step, withCode(notebook, code));
  const compared = await compareWithSaved(saved, resultsOfRun(step, execution), tolerance, again);
  const inModules: Unchecked[] = [];
  // The step is given only the modules, scripts and notebooks that this one names.
  for (const file of execution.outside === undefined ? step.files('files').filter(isCode) : []) {
    const reading = await openNotebook(file);
    if ('notebook' in reading && namesOutsidePath(codeOf(reading.notebook).join('\n')))
      inModules.push(notCompared('outside_file', null, file.name));
  }
  // A run from a checkpoint, which is what a reviewer is shown, does not list its files.
  const unlisted = execution.written ? [] : [notCompared('unlisted_files', null)];
  return { ...compared, unchecked: [...compared.unchecked, ...inModules, ...unlisted] };
}
