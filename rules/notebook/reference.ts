// The rule notebook.reference.

import { defineRule, isRecord, type RuleContext } from '../../src/index.js';
import { compareTraces, compareWithReference, type Trace } from '../compare/index.js';
import { readRecord, writeJson } from '../lib/json.js';
import { DAY_SCHEMA } from '../python/index.js';
import { DOWNLOAD_FILES, DOWNLOAD_INPUTS, DOWNLOAD_SETTINGS } from './downloads/downloads.js';
import {
  DEFAULT_DAY,
  OBSERVING_FILES,
  type ObservedRun,
  observeRun,
  SEED_SCHEMA,
} from './observing/observed-run.js';
import type { ReferenceRecord, RunName, RunRecord } from './observing/reference-record.js';
import type { Pins } from './pins.js';
import { openNotebook, writeNotebook } from './reading/document.js';
import { resultsOfRun } from './running/run-results.js';
import { NotebookRunner, RUN_RULE_FIELDS, type RunSettings } from './running/runner.js';

interface Settings extends RunSettings {
  readonly seed: number;
  readonly date?: string;
  readonly control: boolean;
  readonly variables: boolean;
}

export const reference = defineRule<Settings>({
  description: 'Runs a notebook with fixed seeds and a fixed clock, and records all that it shows and writes',
  revision: 2,
  data: [...OBSERVING_FILES, ...DOWNLOAD_FILES],
  ...RUN_RULE_FIELDS,
  settings: {
    ...RUN_RULE_FIELDS.settings,
    ...DOWNLOAD_SETTINGS,
    seed: SEED_SCHEMA,
    date: {
      ...DAY_SCHEMA,
      description: `The day that the clock shows; by default that of the input pins, or else ${DEFAULT_DAY}.`,
    },
    control: {
      description:
        'Runs it again with other seeds, and if that changes anything with the same ones too, to find what varies by chance.',
      type: 'boolean',
      default: true,
    },
    variables: {
      description: 'Also records the variables after each cell, as notebook.trace does.',
      type: 'boolean',
      default: false,
    },
  },
  inputs: {
    ...RUN_RULE_FIELDS.inputs,
    ...DOWNLOAD_INPUTS,
    pins: { description: 'Give it pins.json of notebook.pins, for its date and versions.', optional: true },
  },
  out: ['reference.json', '*.ipynb', 'files?', 'trace.json?', 'downloads?'],

  async run(step) {
    const { seed, control, variables } = step.settings;
    const file = step.file('notebook');
    const reading = await openNotebook(file);
    if ('unreadable' in reading) throw new Error(`${file.name} cannot be read: ${reading.unreadable}`);
    const pins =
      step.files('pins').length > 0
        ? await readRecord<Pins>(step.files('pins'), 'pins.json', 'date')
        : undefined;
    const day = step.settings.date ?? pins?.date ?? DEFAULT_DAY;
    const runner = new NotebookRunner(step, file, reading);
    await runner.prepareData(['downloads']);
    const runs: Partial<Record<RunName, ObservedRun>> = {};
    /** A further run that gets less far than the first is of no use. */
    const observe = async (name: RunName): Promise<void> => {
      const conditions = { seed, day, reseeded: name === 'reseeded', outputs: true, variables };
      const run = await observeRun(step, runner, reading.notebook, conditions);
      if (run.execution.limit !== undefined) step.limitedBy(run.execution.limit);
      if (run.reached >= (runs.first?.reached ?? 0)) runs[name] = run;
    };
    await observe('first');
    const { first } = runs;
    if (!first) return;
    const traceOf = ({ moments, execution }: ObservedRun, again?: ObservedRun): Trace => ({
      notebook: file.name,
      cells: reading.notebook.cells.length,
      cut_short: execution.run.reason,
      moments,
      control: again?.moments ?? null,
    });
    if (control && first.execution.limit === undefined) {
      await observe('reseeded');
      const { reseeded } = runs;
      const varies =
        !reseeded ||
        (await differ(step, first, reseeded)) ||
        compareTraces(traceOf(first), traceOf(reseeded), 0).partings.length > 0;
      if (varies) await observe('twin');
    }

    const records = Object.entries(runs).map(([name, run]) => [name, keepRun(step, name, run)]);
    writeJson(step, 'reference.json', {
      seed,
      date: day,
      date_source: pins?.date_source,
      python: pins?.python,
      pins: pins?.pins,
      runs: Object.fromEntries(records),
    } satisfies ReferenceRecord);
    if (variables) step.write('trace.json', `${JSON.stringify(traceOf(first, runs.twin))}\n`);
  },
});

/** Whether anything that the two runs show or write is not exactly alike. */
async function differ(step: RuleContext<unknown>, first: ObservedRun, other: ObservedRun): Promise<boolean> {
  const runs = { first: resultsOfRun(step, first.execution), reached: first.reached };
  const { differences, unchecked } = await compareWithReference(runs, resultsOfRun(step, other.execution), {
    tolerance: 0,
  });
  return (
    differences.length > 0 ||
    unchecked.some(({ kind }) => /^(changed_form|stderr|near_zero|size_limit|machine)$/.test(kind))
  );
}

function keepRun(step: RuleContext<unknown>, name: string, { execution, reached }: ObservedRun): RunRecord {
  const { wall_time: _seconds, ...run } = execution.run;
  const cells = execution.notebook.cells.map((cell) => {
    // Only the first run's pictures of figures are ever shown.
    const outputs = cell.outputs?.map((output) => {
      if (name === 'first' || !isRecord(output.data) || output.data['text/plain'] !== '<Figure>')
        return output;
      const { 'image/png': _picture, ...data } = output.data;
      return { ...output, data };
    });
    return outputs ? { ...cell, outputs } : cell;
  });
  step.write(`${name}.ipynb`, writeNotebook({ ...execution.notebook, cells }));
  if (execution.written && step.fs.stat(execution.written)) step.fs.move(execution.written, `files/${name}`);
  return { ...run, reached, outside: execution.outside ?? null };
}
