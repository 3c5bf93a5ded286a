// Running a notebook within a step, any number of times, each in a fresh kernel and a fresh folder.

import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { Fault, type InputFile, type Rule, type RuleContext } from '../../src/index.js';
import { codeOf, type Notebook, type Reading } from './document.js';
import { type CellEnd, Kernel } from './kernel.js';
import { asOnKaggle, besideItsFiles, keepWritten, survey } from './layout.js';
import { endingOf, Pass, type RunCell } from './pass.js';
import { type CellError, type Run, writeJson } from './records.js';

export interface RunSettings {
  readonly layout: 'beside' | 'kaggle';
  readonly competition?: string;
}

export interface Execution {
  readonly run: Run;
  readonly log: string;
  /** With its new outputs. */
  readonly notebook: Notebook;
  /** The limit that ended it, if one did. */
  readonly limit?: string | undefined;
  /** The folder, within the step's, that holds the files which it wrote. */
  readonly written?: string;
}

type Step = RuleContext<RunSettings>;

const NO_LIMIT = Number.MAX_SAFE_INTEGER;
const DISK_FULL = /\[Errno (28|122)\]/;

/** What a rule that runs notebooks takes. */
export const RUNNING = {
  settings: {
    layout: { enum: ['beside', 'kaggle'], default: 'beside' },
    competition: { type: 'string', title: "a competition's name", pattern: '^\\w[\\w.-]*$' },
  },
  inputs: {
    notebook: { description: 'Give it a notebook or a script.' },
    files: { optional: true },
    data: { optional: true },
  },
  limits: { timeout: 3600, cell_timeout: NO_LIMIT, memory: 8 * 1024 ** 3 },
} as const satisfies Partial<Rule>;

export class Runner {
  private runs = 0;

  constructor(
    private readonly step: Step,
    private readonly file: InputFile,
    private readonly reading: Extract<Reading, { notebook: Notebook }>,
  ) {
    if (step.settings.layout === 'beside' && step.files('data').length > 0)
      throw new Error('the input "data" is for `layout: kaggle`. Otherwise put it under "files"');
  }

  /** Goes on after errors, except those for which `stopsAt` is true. */
  async execute(notebook: Notebook, stopsAt?: (error: CellError) => boolean): Promise<Execution> {
    const { step } = this;
    const pass = new Pass(notebook.cells, (text) => step.log(text));
    const written = `written-${this.runs}`;
    const { value, files } = await this.withKernel((runCell) => pass.run(runCell, stopsAt), written);
    if (pass.errors.some(({ message }) => DISK_FULL.test(message)))
      throw new Fault('the disk filled up while the notebook ran. Free some space and build again');
    const { limit, ...ending } = endingOf(step.limits, value, pass);
    const [first] = pass.errors;
    const run: Run = {
      notebook: this.file.name,
      ...ending,
      wall_time: Number(pass.seconds.toFixed(2)),
      code_cells: codeOf(notebook).filter((code) => code.trim() !== '').length,
      cells_run: pass.finished,
      errors: pass.errors,
      first_error: first ? `${first.type}: ${first.message.split('\n')[0]}` : null,
      files,
    };
    return { run, log: pass.log, notebook: { ...notebook, cells: pass.cells }, limit, written };
  }

  /**
   * Gives what `work` gives, or how the kernel ended if it never got ready. The files that the
   * kernel wrote are moved into the folder `keep`, if there is one.
   */
  async withKernel<T>(
    work: (runCell: RunCell, kernel: Kernel) => Promise<T>,
    keep?: string,
  ): Promise<{ value: T | CellEnd; files: string[] }> {
    const { step, file, reading } = this;
    const folder = this.runs++ === 0 ? 'run' : `run-${this.runs}`;
    const onKaggle = step.settings.layout === 'kaggle';
    const layout = onKaggle
      ? await asOnKaggle(step, folder, step.settings.competition, codeOf(reading.notebook).join('\n'))
      : await besideItsFiles(step, folder, file);
    const before = survey(`${step.folder}/${layout.writable}`);
    const kernel = await Kernel.start(step, layout);
    if (!(kernel instanceof Kernel)) return { value: kernel, files: [] };

    const isScript = reading.format === 'script';
    // Without the sandbox there is no /kaggle, so paths into it are pointed at its stand-in.
    const relocate = (code: string): string =>
      onKaggle && kernel.root !== '/kaggle'
        ? code.replace(/(?<![\w./])\/kaggle\/(?=input|working)/g, '../')
        : code;
    const runCell: RunCell = async (code, hear) => {
      const end = await kernel.run(relocate(code), { timeout: step.limits.cell_timeout }, hear);
      const exited =
        isScript &&
        end.kind === 'done' &&
        end.error?.type === 'SystemExit' &&
        /^(0|None|)$/.test(end.error.message);
      return exited ? { ...end, error: undefined } : end;
    };
    if (isScript) {
      const name = JSON.stringify(file.name.slice(file.name.lastIndexOf('/') + 1));
      await kernel.run(`__file__ = ${name}; __import__("sys").argv[:] = [__file__]`, { silent: true });
    }
    const value = await work(runCell, kernel).finally(() => kernel.close());
    const files = keep === undefined ? [] : keepWritten(step, layout, before, keep);
    this.discard(folder);
    return { value, files };
  }

  /** Makes room for later runs. What cannot be removed here goes with the step's folder. */
  discard(folder: string | undefined): void {
    try {
      if (folder) rmSync(`${this.step.folder}/${folder}`, { recursive: true, force: true });
    } catch {
      // The notebook took away the right to.
    }
  }
}

export function unreadable(name: string, reason: string): Omit<Execution, 'notebook'> {
  const nothing = {
    exit_status: null,
    wall_time: null,
    code_cells: 0,
    cells_run: 0,
    errors: [],
    first_error: null,
    files: [],
  };
  return { run: { notebook: name, status: 'unreadable', reason, ...nothing }, log: `${reason}\n` };
}

/** Leaves `run.json`, `log.txt` and `files/`. */
export function record(step: Step, { run, log, limit, written }: Omit<Execution, 'notebook'>): void {
  if (limit !== undefined) step.limitedBy(limit);
  if (run.status !== 'ok') step.tag('errored');
  if (run.status !== 'ok' && run.status !== 'error') step.tag(run.status);
  if (run.reason) step.log(run.reason);
  if (written && existsSync(`${step.folder}/${written}`))
    renameSync(`${step.folder}/${written}`, `${step.folder}/files`);
  else mkdirSync(`${step.folder}/files`);
  step.write('log.txt', log);
  writeJson(step, 'run.json', run);
}
