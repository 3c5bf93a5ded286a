// Running a notebook within a step, any number of times, each in a fresh kernel and a fresh folder.

import { posix } from 'node:path';
import { Fault, type InputFile, type Rule, type RuleContext, type Workspace } from '../../../src/index.js';
import { fileSignatures } from '../../lib/files/file-signatures.js';
import { writeJson } from '../../lib/json.js';
import { type DownloadSettings, Downloads } from '../downloads/downloads.js';
import { codeOf, type Notebook, type ReadResult } from '../reading/document.js';
import { hidePointer, keepIfWritten, lfsPointers } from '../reading/lfs-pointers.js';
import { projectPathOf, withoutUnusedCode } from '../reading/referenced-files.js';
import { type CellError, errorLine, type Run } from '../records.js';
import { COMMANDS_FILE } from './failed-commands.js';
import { type CellEnd, Kernel } from './kernel.js';
import { endingOf, NotebookPass, type OnCell, type RunCell, runWithCommands } from './run-cells.js';
import { RUN_SEED_SCHEMA, seedKernel } from './seeding.js';
import { addEarlierFiles, keepWritten, setUpKaggleFolder, setUpOwnFolder } from './working-folder.js';

export interface RunSettings extends DownloadSettings {
  readonly layout: 'beside' | 'kaggle';
  readonly competition?: string;
  readonly seed?: number;
  readonly earlier_at?: readonly { readonly from: string; readonly to: string }[];
}

export interface Execution {
  readonly run: Run;
  readonly log: string;
  /** With its new outputs. */
  readonly notebook: Notebook;
  /** How many of the notebook's cells it got through, if a limit or a crash stopped it. */
  readonly reached?: number | undefined;
  /** With starting and ending its kernel, where that was measured. */
  readonly seconds?: number;
  /** The limit that ended it, if one did. */
  readonly limit?: string | undefined;
  /** The folder, within the step's, that holds the files which it wrote. */
  readonly written?: string;
  /** The files that it left outside its folder. Undefined if they could not be listed. */
  readonly outside?: readonly string[] | undefined;
}

/** A kernel in a fresh folder. */
export interface OpenKernel {
  readonly kernel: Kernel;
  readonly runCell: RunCell;
  /** With `keep`, the files that the kernel wrote are moved into a folder of their own. */
  close(keep: boolean): Promise<WrittenFiles | undefined>;
}

export interface WrittenFiles {
  readonly folder: string;
  readonly files: readonly string[];
  readonly outside?: Execution['outside'];
}

/** What a run has in place of the step's own files and environment. */
export interface Overlay {
  /** By their paths, as `pathOf` gives them. */
  readonly files?: ReadonlyMap<string, string | Uint8Array>;
  readonly environment?: Pick<Workspace, 'run' | 'session'> | undefined;
}

type Step = RuleContext<RunSettings>;

export const NO_LIMIT = Number.MAX_SAFE_INTEGER;
const DISK_FULL = /\[Errno (28|122)\]/;

/** The settings, inputs and limits shared by the rules that run notebooks. */
export const RUN_RULE_FIELDS = {
  settings: {
    layout: {
      description:
        'beside runs it among its own files; kaggle runs it in /kaggle/working, with the data in /kaggle/input.',
      enum: ['beside', 'kaggle'],
      default: 'beside',
    },
    competition: {
      description: 'Under the layout kaggle, the data also appears in a folder of this name.',
      type: 'string',
      title: "a competition's name",
      pattern: '^\\w[\\w.-]*$',
    },
    seed: RUN_SEED_SCHEMA,
    earlier_at: {
      description:
        'Puts the folders `from` of the input earlier, in turn, at the paths `to` among its files.',
      type: 'array',
      items: {
        type: 'object',
        properties: { from: { type: 'string' }, to: { type: 'string' } },
        required: ['from', 'to'],
      },
    },
  },
  inputs: {
    notebook: { description: 'Give it a notebook or a script.' },
    files: {
      description:
        'Give it the files that the notebook reads; other notebooks and scripts count only if it names them.',
      optional: true,
    },
    earlier: {
      description:
        'Give it files that other notebooks wrote, which take the place of those of the same name.',
      optional: true,
    },
    data: { description: "Under the layout kaggle, give it the competition's data.", optional: true },
  },
  limits: { timeout: 3600, cell_timeout: NO_LIMIT, memory: 8 * 1024 ** 3 },
  narrow: ({ notebook, files = [] }) => ({ files: withoutUnusedCode(notebook?.[0], files) }),
} as const satisfies Partial<Rule>;

export class NotebookRunner {
  /** For the kernels that start from now on, if the setting `seed` is not given. */
  usualSeed: number | undefined;
  /** For the kernels that start from now on. */
  overlay: Overlay = {};
  /** Set by `prepareData`. */
  downloads: Downloads | undefined;
  /** The paths of the files that are only Git LFS pointers. Set by `prepareData`. */
  pointers: readonly string[] = [];
  private runs = 0;

  constructor(
    private readonly step: Step,
    private readonly file: InputFile,
    private readonly reading: Extract<ReadResult, { notebook: Notebook }>,
  ) {
    if (step.settings.layout === 'beside' && step.files('data').length > 0)
      throw new Error('the input "data" is for `layout: kaggle`. Otherwise put it under "files"');
  }

  /** From now on, downloads use the recordings in these inputs, and a Git LFS pointer cannot be read as data. */
  async prepareData(recordingInputs: readonly string[]): Promise<void> {
    this.downloads = await Downloads.open(this.step, recordingInputs);
    this.pointers = (await lfsPointers(this.step.files('files'))).map((file) => this.pathOf(file));
  }

  /** Where a file is put, below the folder that the notebook may write in. */
  pathOf(file: InputFile): string {
    return this.step.settings.layout === 'kaggle' ? file.name : projectPathOf(file);
  }

  /** The folder that the notebook starts in, below the same one. */
  get home(): string {
    return this.step.settings.layout === 'kaggle' ? '.' : posix.dirname(projectPathOf(this.file));
  }

  /** The cell that any of its runs started last, counted from 1. */
  lastCell: number | undefined;

  /** Names the running cell in the build's progress. */
  readonly showCell: OnCell = (position, cells, source) => {
    this.lastCell = position;
    const [firstLine = ''] = /^[ \t]*[^#\s].*/m.exec(source) ?? [];
    this.step.progress(cells > 1 ? `cell ${position} of ${cells}: ${firstLine.trim()}` : 'cell 1');
  };

  /** Continues after errors, except those for which `stopsAt` is true. */
  async execute(notebook: Notebook, stopsAt?: (error: CellError) => boolean): Promise<Execution> {
    return this.executeIn(await this.open(false), notebook, stopsAt);
  }

  /** Runs it without the setting `seed`, to see which of its outputs depend on chance. */
  async executeUnseeded(notebook: Notebook): Promise<Execution> {
    return this.executeIn(await this.open(false, 0), notebook);
  }

  private async executeIn(
    opened: OpenKernel | CellEnd,
    notebook: Notebook,
    stopsAt?: (error: CellError) => boolean,
  ): Promise<Execution> {
    const pass = new NotebookPass(notebook.cells, (text) => this.step.log(text));
    if ('kind' in opened)
      return this.outcome(notebook, pass, opened, { folder: 'written-nothing', files: [] });
    const end = await pass.run(opened.runCell, stopsAt, this.showCell);
    return this.outcome(notebook, pass, end, await opened.close(true));
  }

  outcome(
    notebook: Notebook,
    pass: NotebookPass,
    end: CellEnd | undefined,
    written: WrittenFiles | undefined,
  ): Execution {
    if (pass.errors.some(({ message }) => DISK_FULL.test(message)))
      throw new Fault('the disk filled up while the notebook ran. Free some space and build again');
    const { limit, ...ending } = endingOf(this.step.limits, end, pass);
    const [first] = pass.errors;
    const run: Run = {
      notebook: this.file.name,
      ...ending,
      wall_time: Number(pass.seconds.toFixed(2)),
      code_cells: codeOf(notebook).filter((code) => code.trim() !== '').length,
      cells_run: pass.finished,
      errors: pass.errors,
      first_error: first ? errorLine(first) : null,
      failed_commands: pass.failedCommands,
      files: written?.files ?? [],
    };
    return {
      run,
      log: pass.log,
      notebook: { ...notebook, cells: pass.cells },
      reached: end && end.kind !== 'done' ? Math.max(0, pass.position - 1) : undefined,
      limit,
      written: written?.folder,
      outside: written?.outside,
    };
  }

  /**
   * Starts a kernel in a fresh folder. If it never gets ready, gives how it ended. A caller that seeds the
   * kernel itself gives `hashSeed`, and the setting `seed` is then not applied.
   */
  async open(withCheckpoints: boolean, hashSeed?: number): Promise<OpenKernel | CellEnd> {
    const { step, file, reading } = this;
    const seed = hashSeed === undefined ? (step.settings.seed ?? this.usualSeed) : undefined;
    const folder = this.runs++ === 0 ? 'run' : `run-${this.runs}`;
    const onKaggle = step.settings.layout === 'kaggle';
    const layout = onKaggle
      ? await setUpKaggleFolder(step, folder, step.settings.competition, codeOf(reading.notebook).join('\n'))
      : await setUpOwnFolder(step, folder, file);
    await addEarlierFiles(step, layout, step.settings.earlier_at);
    const { files = [], environment = step } = this.overlay;
    for (const [path, content] of files) {
      step.fs.remove(`${layout.writable}/${path}`);
      step.write(`${layout.writable}/${path}`, content);
    }
    const { downloads } = this;
    const pointers = this.pointers.map((path) => `${layout.writable}/${path}`);
    for (const path of pointers) hidePointer(step.fs, path);
    const before = fileSignatures(step.fs, layout.writable);
    const kernel = await Kernel.start(
      { folder: step.folder, session: environment.session },
      downloads ? { ...layout, sandbox: { ...layout.sandbox, expose: [downloads.sharedFolder] } } : layout,
      withCheckpoints,
      hashSeed ?? seed,
    );
    if (!(kernel instanceof Kernel)) return kernel;
    await kernel.load(COMMANDS_FILE);
    await downloads?.attach(kernel);
    if (seed !== undefined) await seedKernel(kernel, seed);

    const isScript = reading.format === 'script';
    // Without the sandbox there is no /kaggle, so paths into it are made relative.
    const relocate = (code: string): string =>
      onKaggle && kernel.root !== '/kaggle'
        ? code.replace(/(?<![\w./])\/kaggle\/(?=input|working)/g, '../')
        : code;
    const runCell: RunCell = async (code, onMessage, timeout = step.limits.cell_timeout) => {
      const end = await runWithCommands(kernel, relocate(code), timeout, onMessage);
      await downloads?.collect(folder);
      const exited =
        isScript &&
        end.kind === 'done' &&
        end.error?.type === 'SystemExit' &&
        /^(0|None|)$/.test(end.error.message);
      return exited ? { ...end, error: undefined, exited: true } : end;
    };
    if (isScript) {
      const name = JSON.stringify(file.name.slice(file.name.lastIndexOf('/') + 1));
      await kernel.run(`__file__ = ${name}; __import__("sys").argv[:] = [__file__]`, { silent: true });
    }
    const close: OpenKernel['close'] = async (keep) => {
      const outside = await kernel.close(!keep);
      await downloads?.collect(folder);
      for (const path of pointers) keepIfWritten(step.fs, path);
      const to = `written-${folder}`;
      const written = keep
        ? { folder: to, files: keepWritten(step, layout, before, to), outside }
        : undefined;
      this.discard(folder);
      return written;
    };
    return { kernel, runCell, close };
  }

  /** Frees disk space for later runs. */
  discard(folder: string | undefined): void {
    try {
      if (folder) this.step.fs.remove(folder);
    } catch {
      // It is removed later, with the step's folder.
    }
  }
}

export function unreadableExecution(name: string, reason: string): Omit<Execution, 'notebook'> {
  const nothing = {
    exit_status: null,
    wall_time: null,
    code_cells: 0,
    cells_run: 0,
    errors: [],
    first_error: null,
    failed_commands: [],
    files: [],
  };
  return { run: { notebook: name, status: 'unreadable', reason, ...nothing }, log: `${reason}\n` };
}

/** Writes `run.json`, `log.txt` and `files/`, and tags the result. */
export function writeRunOutputs(step: Step, { run, log, limit, written }: Omit<Execution, 'notebook'>): void {
  if (limit !== undefined) step.limitedBy(limit);
  if (run.status !== 'ok') step.tag('errored');
  if (run.status !== 'ok' && run.status !== 'error') step.tag(run.status);
  if (run.reason) step.log(run.reason);
  if (written && step.fs.stat(written)) step.fs.move(written, 'files');
  else step.fs.makeFolder('files');
  step.write('log.txt', log);
  writeJson(step, 'run.json', run);
}
