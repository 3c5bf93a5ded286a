import { mkdirSync } from 'node:fs';
import { constants } from 'node:os';
import { defineRule, Fault, printable, type RuleContext } from '../../src/index.js';
import { type Cell, codeOf, openNotebook, writeNotebook } from './document.js';
import { type CellEnd, Kernel } from './kernel.js';
import { asOnKaggle, besideItsFiles, keepWritten, survey } from './layout.js';
import { withoutUnusedCode } from './neighbours.js';
import { type CellError, type Run, writeJson } from './records.js';
import { Transcript } from './transcript.js';

interface Settings {
  readonly layout: 'beside' | 'kaggle';
  readonly competition?: string;
}

type Step = RuleContext<Settings>;
type Ending = Pick<Run, 'status' | 'reason' | 'exit_status'>;

const NO_LIMIT = Number.MAX_SAFE_INTEGER;
const DISK_FULL = /\[Errno (28|122)\]/;

export const execute = defineRule<Settings>({
  description: 'Runs a notebook in a fresh kernel, going on after errors',
  revision: 1,
  settings: {
    layout: { enum: ['beside', 'kaggle'], default: 'beside' },
    competition: { type: 'string', title: "a competition's name", pattern: '^\\w[\\w.-]*$' },
  },
  inputs: {
    notebook: { description: 'Give it a notebook or a script.' },
    files: { optional: true },
    data: { optional: true },
  },
  out: ['run.json', 'log.txt', 'executed.ipynb?', 'files'],
  limits: { timeout: 3600, cell_timeout: NO_LIMIT, memory: 8 * 1024 ** 3 },

  narrow: ({ notebook, files = [] }) => ({ files: withoutUnusedCode(notebook?.[0], files) }),

  async run(step) {
    const { layout: kind, competition } = step.settings;
    if (kind === 'beside' && step.files('data').length > 0)
      throw new Error('the input "data" is for `layout: kaggle`. Otherwise put it under "files"');
    const file = step.file('notebook');
    const reading = await openNotebook(file);
    mkdirSync(`${step.folder}/files`);
    if ('unreadable' in reading) {
      const nothing = {
        exit_status: null,
        wall_time: null,
        code_cells: 0,
        cells_run: 0,
        errors: [],
        first_error: null,
        files: [],
      };
      return record(
        step,
        { notebook: file.name, status: 'unreadable', reason: reading.unreadable, ...nothing },
        `${reading.unreadable}\n`,
      );
    }

    const { notebook } = reading;
    const layout =
      kind === 'kaggle'
        ? await asOnKaggle(step, competition, codeOf(notebook).join('\n'))
        : await besideItsFiles(step, file);
    const before = survey(`${step.folder}/${layout.writable}`);
    const kernel = await Kernel.start(step, layout);
    const pass = new Pass(step, notebook.cells, reading.format === 'script' ? file.name : undefined);
    const end = kernel instanceof Kernel ? await pass.runOn(kernel).finally(() => kernel.close()) : kernel;
    const [first] = pass.errors;
    if (pass.errors.some(({ message }) => DISK_FULL.test(message)))
      throw new Fault('the disk filled up while the notebook ran. Free some space and build again');

    step.write('executed.ipynb', writeNotebook({ ...notebook, cells: pass.cells }));
    const run: Run = {
      notebook: file.name,
      ...endingOf(step, end, pass),
      wall_time: Number(pass.seconds.toFixed(2)),
      code_cells: codeOf(notebook).filter((code) => code.trim() !== '').length,
      cells_run: pass.finished,
      errors: pass.errors,
      first_error: first ? `${first.type}: ${first.message.split('\n')[0]}` : null,
      files: keepWritten(step, layout, before),
    };
    return record(step, run, pass.log);
  },
});

function record(step: Step, run: Run, log: string): void {
  if (run.status !== 'ok') step.tag('errored');
  if (run.status !== 'ok' && run.status !== 'error') step.tag(run.status);
  if (run.reason) step.log(run.reason);
  step.write('log.txt', log);
  writeJson(step, 'run.json', run);
}

/** One run through a notebook's cells, from top to bottom. */
class Pass {
  readonly cells: Cell[];
  readonly errors: CellError[] = [];
  log = '';
  seconds = 0;
  finished = 0;
  /** The cell that is running, counted from 1. */
  position = 0;

  constructor(
    private readonly step: Step,
    private readonly saved: readonly Cell[],
    private readonly script: string | undefined,
  ) {
    this.cells = saved.map((cell) =>
      cell.cell_type === 'code' ? { ...cell, execution_count: null, outputs: [] } : cell,
    );
  }

  /** Gives the end of the cell at which it had to stop, if it did. */
  async runOn(kernel: Kernel): Promise<CellEnd | undefined> {
    const transcript = new Transcript((text) => this.note(text));
    const timeout = this.step.limits.cell_timeout;
    if (this.script !== undefined)
      await kernel.run(`__file__ = ${JSON.stringify(this.script)}; __import__("sys").argv[:] = [__file__]`, {
        silent: true,
      });
    const began = performance.now();
    for (const [index, cell] of this.saved.entries()) {
      if (cell.cell_type !== 'code' || cell.source.trim() === '') continue;
      this.position = index + 1;
      this.note(`${this.log === '' || this.log.endsWith('\n') ? '' : '\n'}--- cell ${this.position}\n`);
      const outputs = transcript.beginCell();
      const end = await kernel.run(this.relocate(cell.source, kernel.root), { timeout }, (kind, content) =>
        transcript.hear(kind, content),
      );
      this.seconds = (performance.now() - began) / 1000;
      this.cells[index] = { ...cell, execution_count: end.kind === 'done' ? end.count : null, outputs };
      if (end.kind !== 'done') return end;
      this.finished++;
      const { error } = end;
      if (
        !error ||
        (this.script !== undefined && error.type === 'SystemExit' && /^(0|None|)$/.test(error.message))
      )
        continue;
      const saved = cell.outputs?.some((output) => output.ename === error.type) ?? false;
      this.errors.push({
        cell: this.position,
        type: error.type,
        message: printable(error.message).trim().slice(0, 2000),
        saved,
      });
    }
    return undefined;
  }

  /** Without the sandbox there is no /kaggle, so paths into it are pointed at its stand-in. */
  private relocate(code: string, root: string): string {
    return this.step.settings.layout === 'kaggle' && root !== '/kaggle'
      ? code.replace(/(?<![\w./])\/kaggle\/(?=input|working)/g, '../')
      : code;
  }

  private note(text: string): void {
    this.log += text;
    this.step.log(text);
  }
}

function endingOf(step: Step, end: CellEnd | undefined, { errors, position }: Pass): Ending {
  const where = position > 0 ? `in cell ${position}` : 'as the kernel started';
  const limited = (status: Run['status'], limit: string, words: string): Ending => {
    step.limitedBy(limit);
    return { status, reason: `reached ${words} ${where}`, exit_status: null };
  };
  const { timeout, cell_timeout, memory = 0 } = step.limits;
  if (!end || end.kind === 'done')
    return {
      status: errors.length > 0 ? 'error' : 'ok',
      reason: null,
      exit_status: errors.length > 0 ? 1 : 0,
    };
  if (end.kind === 'cell_timeout')
    return limited('timeout', 'cell_timeout', `the limit of ${cell_timeout} s for one cell`);
  if (end.kind === 'died') {
    const signal = Object.entries(constants.signals).find(([, number]) => number === end.exitCode - 128)?.[0];
    return {
      status: 'kernel_died',
      reason: `the kernel died ${where} (${signal ?? `exit status ${end.exitCode}`})`,
      exit_status: end.exitCode,
    };
  }
  if (end.limit === 'timeout') return limited('timeout', 'timeout', `the time limit of ${timeout} s`);
  if (end.limit === 'memory')
    return limited('out_of_memory', 'memory', `the memory limit of ${Math.round(memory / 2 ** 20)} MiB`);
  return { status: 'output_limit', reason: `reached the limit on output ${where}`, exit_status: null };
}
