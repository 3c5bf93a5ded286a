// One run through a notebook's cells, from top to bottom.

import { constants } from 'node:os';
import { printable, type Workspace } from '../../../src/index.js';
import type { FailedCommand } from '../../compare/index.js';
import type { Json } from '../../lib/json.js';
import { joinLines } from '../../lib/loose-values.js';
import type { Cell } from '../reading/document.js';
import { type CellError, errorLine, type Run } from '../records.js';
import { COMMAND_ERROR, COMMANDS_FILE, errorOf, showsFailure } from './failed-commands.js';
import { type CellEnd, Kernel, type Placement } from './kernel.js';
import { OutputCollector } from './kernel-messages.js';

export type RunCell = (
  code: string,
  onMessage?: (kind: string, content: Json) => void,
  timeout?: number,
) => Promise<CellEnd>;
/** A cell is about to run. Its position is counted from 1. */
export type OnCell = (position: number, cells: number, source: string) => void;
type Limits = Readonly<Record<string, number>>;
type Ending = Pick<Run, 'status' | 'reason' | 'exit_status'> & { readonly limit?: string };

const QUOTED_CHARACTERS = 1500;

export class NotebookPass {
  readonly cells: Cell[];
  readonly errors: CellError[] = [];
  readonly failedCommands: FailedCommand[] = [];
  log = '';
  seconds = 0;
  finished = 0;
  /** The cell that is running, counted from 1. */
  position = 0;

  constructor(
    private readonly saved: readonly Cell[],
    private readonly onLog: (text: string) => void,
    /** The limit on the outputs that are kept. */
    private readonly outputMebibytes?: number,
  ) {
    this.cells = saved.map((cell) =>
      cell.cell_type === 'code' ? { ...cell, execution_count: null, outputs: [] } : cell,
    );
  }

  /** If a cell could not finish, stops there and gives how it ended. */
  async run(
    runCell: RunCell,
    stopsAt?: (error: CellError) => boolean,
    onCell?: OnCell,
  ): Promise<CellEnd | undefined> {
    const collector = new OutputCollector((text) => this.appendLog(text), this.outputMebibytes);
    const began = performance.now();
    for (const [index, cell] of this.saved.entries()) {
      if (cell.cell_type !== 'code' || cell.source.trim() === '') continue;
      this.position = index + 1;
      this.appendLog(`${this.log === '' || this.log.endsWith('\n') ? '' : '\n'}--- cell ${this.position}\n`);
      onCell?.(this.position, this.saved.length, cell.source);
      const outputs = collector.beginCell();
      const end = await runCell(cell.source, (kind, content) => collector.onMessage(kind, content));
      this.seconds = (performance.now() - began) / 1000;
      this.cells[index] = { ...cell, execution_count: end.kind === 'done' ? end.count : null, outputs };
      if (end.kind !== 'done') return end;
      this.finished++;
      for (const { command, status, is_harmless } of end.commands)
        this.failedCommands.push({ cell: this.position, command, status, is_harmless });
      if (!end.error) continue;
      const error = {
        cell: this.position,
        type: end.error.type,
        message: printable(end.error.message).trim().slice(0, 2000),
        saved: wasSavedWith(cell, end.error, false),
      };
      this.errors.push(error);
      if (stopsAt?.(error)) break;
    }
    return undefined;
  }

  private appendLog(text: string): void {
    this.log += text;
    this.onLog(text);
  }
}

/** Runs the cells in a new kernel, up to the first error that they were not saved with. */
export async function runToFirstError(
  workspace: Pick<Workspace, 'folder' | 'session' | 'log'>,
  placement: Placement,
  cells: readonly Cell[],
): Promise<{ pass: NotebookPass; end: CellEnd | undefined }> {
  const pass = new NotebookPass(cells, (text) => workspace.log(text));
  const kernel = await Kernel.start(workspace, placement, false);
  if (!(kernel instanceof Kernel)) return { pass, end: kernel };
  await kernel.load(COMMANDS_FILE);
  const end = await pass.run(
    (code, onMessage) => runWithCommands(kernel, code, undefined, onMessage),
    ({ saved }) => !saved,
  );
  await kernel.close();
  return { pass, end };
}

/** A shell command that fails counts as the cell's error. The kernel must have loaded `COMMANDS_FILE`. */
export async function runWithCommands(
  kernel: Kernel,
  code: string,
  timeout: number | undefined,
  onMessage: Parameters<RunCell>[1],
): Promise<CellEnd> {
  let printed = '';
  const end = await kernel.run(code, { timeout }, (kind, content) => {
    if (kind === 'stream') printed = `${printed}${content.text}`.slice(-QUOTED_CHARACTERS);
    onMessage?.(kind, content);
  });
  const failure = end.kind === 'done' && !end.error && errorOf(end.commands, printed);
  if (!failure) return end;
  onMessage?.('error', { ename: failure.type, evalue: failure.message, traceback: [errorLine(failure)] });
  return { ...end, error: failure };
}

/** Errors whose type has become more specific: today's type, to the one that an old notebook saved. */
const FORMER_ERROR_TYPES: Readonly<Record<string, string>> = {
  ModuleNotFoundError: 'ImportError',
  FileNotFoundError: 'IOError',
  OSError: 'IOError',
  UnsortedIndexError: 'KeyError',
  InvalidIndexError: 'KeyError',
  UFuncTypeError: 'TypeError',
  AxisError: 'ValueError',
  InvalidParameterError: 'ValueError',
};

/**
 * Whether the author saved the cell with this error in it. Messages get reworded, so unless `exactly` is set,
 * only the name that the error is about has to match.
 */
export function wasSavedWith(
  cell: Cell | undefined,
  { type, message }: Pick<CellError, 'type' | 'message'>,
  exactly: boolean,
): boolean {
  if (type === COMMAND_ERROR)
    return showsFailure((cell?.outputs ?? []).map(({ text }) => joinLines(text)).join(''), message);
  const subject = (text: string): string | undefined =>
    /^(Name|Attribute|Import|ModuleNotFound)Error$/.test(type)
      ? text
          .split(/ from | is not defined|\n/, 1)[0]
          ?.match(/\w+/g)
          ?.at(-1)
      : /^Missing parentheses/.exec(text)?.[0];
  return (cell?.outputs ?? []).some(({ ename, evalue }) => {
    const savedMessage = String(evalue).trim();
    if (ename !== type && (ename === undefined || ename !== FORMER_ERROR_TYPES[type])) return false;
    return exactly ? savedMessage === message.trim() : subject(savedMessage) === subject(message.trim());
  });
}

export function endingOf(
  limits: Limits,
  end: CellEnd | undefined,
  { errors, position }: NotebookPass,
): Ending {
  const where = position > 0 ? `in cell ${position}` : 'as the kernel started';
  const limited = (status: Run['status'], limit: string, words: string): Ending => ({
    status,
    reason: `reached ${words} ${where}`,
    exit_status: null,
    limit,
  });
  const { timeout, cell_timeout, memory = 0 } = limits;
  if (!end || end.kind === 'done')
    return {
      status: errors.length > 0 ? 'error' : 'ok',
      reason: null,
      exit_status: errors.length > 0 ? 1 : 0,
    };
  if (end.kind === 'cell_timeout')
    return limited('timeout', 'cell_timeout', `the limit of ${cell_timeout} s for one cell`);
  if (end.kind === 'unobserved')
    return {
      status: 'kernel_died',
      reason: `could not be recorded ${where} (${end.reason})`,
      exit_status: null,
    };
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
