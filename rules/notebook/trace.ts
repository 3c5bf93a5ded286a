// The rule notebook.trace.

import { defineRule, type RuleContext } from '../../src/index.js';
import { type CellRecord, readVariables, type Trace } from './comparing/variables.js';
import { type Notebook, openNotebook } from './reading/document.js';
import { errorLine } from './records.js';
import type { CellEnd } from './running/kernel.js';
import { endingOf, NotebookPass } from './running/run-cells.js';
import { NotebookRunner, type OpenKernel, RUN_RULE_FIELDS, type RunSettings } from './running/runner.js';

interface Settings extends RunSettings {
  readonly seed: number;
  readonly control: boolean;
}

const VARIABLES_FILES = ['./comparing/values.py', './comparing/variables.py'].map(
  (name) => new URL(name, import.meta.url),
);

export const trace = defineRule<Settings>({
  description: 'Runs a notebook with fixed seeds, and records its variables after each cell',
  revision: 2,
  data: VARIABLES_FILES,
  ...RUN_RULE_FIELDS,
  settings: {
    ...RUN_RULE_FIELDS.settings,
    seed: {
      description: "Random numbers are seeded before each cell, with this plus the cell's number.",
      type: 'integer',
      minimum: 0,
      maximum: 2 ** 31,
      default: 0,
    },
    control: {
      description: 'Runs it twice, so that variables which vary from run to run are not compared.',
      type: 'boolean',
      default: false,
    },
  },
  // A repaired notebook comes from a target, and has to be put where the original was.
  inputs: {
    ...RUN_RULE_FIELDS.inputs,
    edited: {
      description: 'Give it a repaired notebook, to be run in the place of the original.',
      optional: true,
    },
  },
  out: ['trace.json'],

  async run(step) {
    const file = step.file('notebook');
    const reading = await openNotebook(step.files('edited').length > 0 ? step.file('edited') : file);
    if ('unreadable' in reading) throw new Error(`${file.name} cannot be read: ${reading.unreadable}`);
    const runner = new NotebookRunner(step, file, reading);
    const first = await traceRun(step, runner, reading.notebook);
    const control = step.settings.control ? await traceRun(step, runner, reading.notebook) : undefined;
    const found: Trace = {
      notebook: file.name,
      cells: reading.notebook.cells.length,
      cut_short: first.reason ?? control?.reason ?? null,
      moments: first.moments,
      control: control?.moments ?? null,
    };
    step.write('trace.json', `${JSON.stringify(found)}\n`);
  },
});

async function traceRun(
  step: RuleContext<Settings>,
  runner: NotebookRunner,
  notebook: Notebook,
): Promise<{ moments: CellRecord[]; reason: string | null }> {
  const moments: CellRecord[] = [];
  const pass = new NotebookPass(notebook.cells, (text) => step.log(text));
  const runWatching = async ({ runCell, kernel }: OpenKernel): Promise<CellEnd | undefined> => {
    await kernel.load(...VARIABLES_FILES);
    return pass.run(async (code, onMessage) => {
      // Seeded for each cell, so that a plot which now draws more random numbers does not affect later cells.
      await kernel.run(`__cmbuild_variables__.seed(${step.settings.seed + pass.position})`, { silent: true });
      const end = await runCell(code, onMessage);
      if (end.kind !== 'done') return end;
      const report = await kernel.ask('__cmbuild_variables__.tell()');
      if (report.end.kind !== 'done') return report.end;
      if (typeof report.answer !== 'string')
        throw new Error(
          `the variables after cell ${pass.position} could not be read: ${report.end.error?.message}`,
        );
      const error = end.error ? errorLine(end.error).slice(0, 300) : null;
      moments.push({ cell: pass.position, code, error, changed: readVariables(report.answer) });
      return end;
    });
  };
  const opened = await runner.open(false);
  const value = 'kind' in opened ? opened : await runWatching(opened).finally(() => opened.close(false));
  const { reason, limit } = endingOf(step.limits, value, pass);
  if (limit !== undefined) step.limitedBy(limit);
  return { moments, reason };
}
