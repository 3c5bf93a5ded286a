import { defineRule, type RuleContext } from '../../src/index.js';
import { type Moment, readVariables, type Trace } from './comparing/variables.js';
import { type Notebook, openNotebook } from './reading/document.js';
import { firstLineOf } from './records.js';
import type { CellEnd } from './running/kernel.js';
import { endingOf, Pass } from './running/run-cells.js';
import { type Room, RUNNING, Runner, type RunSettings } from './running/runner.js';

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
  ...RUNNING,
  settings: {
    ...RUNNING.settings,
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
    ...RUNNING.inputs,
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
    const runner = new Runner(step, file, reading);
    const first = await follow(step, runner, reading.notebook);
    const control = step.settings.control ? await follow(step, runner, reading.notebook) : undefined;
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

async function follow(
  step: RuleContext<Settings>,
  runner: Runner,
  notebook: Notebook,
): Promise<{ moments: Moment[]; reason: string | null }> {
  const moments: Moment[] = [];
  const pass = new Pass(notebook.cells, (text) => step.log(text));
  const watch = async ({ runCell, kernel }: Room): Promise<CellEnd | undefined> => {
    await kernel.load(...VARIABLES_FILES);
    return pass.run(async (code, hear) => {
      // Afresh for each cell: a plot that draws more random numbers than it used to must not shift the rest.
      await kernel.run(`__cmbuild_variables__.seed(${step.settings.seed + pass.position})`, { silent: true });
      const end = await runCell(code, hear);
      if (end.kind !== 'done') return end;
      const told = await kernel.ask('__cmbuild_variables__.tell()');
      if (told.end.kind !== 'done') return told.end;
      if (typeof told.answer !== 'string')
        throw new Error(
          `the variables after cell ${pass.position} could not be read: ${told.end.error?.message}`,
        );
      const error = end.error ? firstLineOf(end.error).slice(0, 300) : null;
      moments.push({ cell: pass.position, code, error, changed: readVariables(told.answer) });
      return end;
    });
  };
  const room = await runner.open(false);
  const value = 'kind' in room ? room : await watch(room).finally(() => room.close(false));
  const { reason, limit } = endingOf(step.limits, value, pass);
  if (limit !== undefined) step.limitedBy(limit);
  return { moments, reason };
}
