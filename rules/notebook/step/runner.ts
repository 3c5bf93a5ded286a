// The target field `notebook`: it runs the user's own notebook or Jupytext script, with parameters.

import { type EndedCommand, type Params, printable, type Runner, type Texts } from '../../../src/index.js';
import { portableSource } from '../../python/index.js';
import {
  type Cell,
  LARGEST_NOTEBOOK,
  type Notebook,
  readNotebook,
  writeNotebook,
} from '../reading/document.js';
import { COMMANDS_FILE, HARMLESS } from '../running/failed-commands.js';
import { readJupytext } from './jupytext.js';
import { checkParameters, hasTag, injectionPlace, withParameters } from './parameters.js';
import { MESSAGES, readRun } from './recorded-run.js';

const EXECUTED = 'executed.ipynb';
const PAGE = 'executed.html';
const DRIVER = '.cmbuild-driver';
const REQUEST = '.cmbuild-cells';
/** Metadata that describes an earlier run. */
const OF_A_RUN = ['papermill', 'widgets', 'execution', 'ExecuteTime', 'executionInfo', 'outputId'];

export const runner: Runner = {
  revision: 1,
  script: `if command -v python >/dev/null; then python in/${DRIVER}; else python3 in/${DRIVER}; fi`,
  executed: EXECUTED,
  renderings: [PAGE],

  open({ path, folder, bytes }) {
    const notebook = withoutOutputs(read(path, bytes));
    const { at, replaces } = injectionPlace(notebook.cells);
    const runs = notebook.cells.filter(isRun);
    const injection = [notebook.cells.slice(0, at).filter(isRun).length, replaces];
    return {
      code: JSON.stringify([injection, runs.map((cell) => [cell.source.trimEnd(), mayRaise(cell)])]),
      program: { extension: '.ipynb', text: JSON.stringify({ cells: runs }) },
      source: runs.map(({ source }) => source.replace(/^\s*!(.*)/gm, 'system("$1")')).join('\n'),
      prepare: async (params) => ({
        warnings: checkParameters(path, notebook, params),
        files: await driverFiles(withParameters(notebook, params), folder),
      }),
      finish: (params, ended) => finish(path, notebook, params, ended),
      async refresh(params, executed) {
        const earlier = readNotebook(EXECUTED, executed);
        const merged =
          'notebook' in earlier && withOutputsOf(earlier.notebook, withParameters(notebook, params));
        return merged ? outputsOf(path, merged) : undefined;
      },
    };
  },
};

function read(path: string, bytes: Buffer): Notebook {
  if (bytes.length > LARGEST_NOTEBOOK) throw new Error('it is larger than 200 MiB, the limit for a notebook');
  if (/\.(md|[rq]md|r|jl)$/i.test(path))
    throw new Error(
      'only .ipynb files and Python scripts can be run. Convert it with `jupytext --to py:percent`',
    );
  const reading = readNotebook(path, bytes);
  if ('unreadable' in reading) throw new Error(reading.unreadable);
  const { notebook, format } = reading;
  return format === 'script' ? readJupytext(notebook.cells[0]?.source ?? '') : notebook;
}

function withoutOutputs(notebook: Notebook): Notebook {
  const own = (metadata: Cell['metadata']): Cell['metadata'] =>
    Object.fromEntries(Object.entries(metadata).filter(([name]) => !OF_A_RUN.includes(name)));
  const cells = notebook.cells.map((cell) => ({
    ...cell,
    metadata: own(cell.metadata),
    ...(cell.cell_type === 'code' && { execution_count: null, outputs: [] }),
  }));
  // Both ways of making the executed notebook must give its fields in one order.
  return { ...notebook, cells, metadata: { language_info: {}, ...own(notebook.metadata) } };
}

function isRun(cell: Cell): boolean {
  return cell.cell_type === 'code' && cell.source.trim() !== '' && !hasTag(cell, 'skip-execution');
}

function mayRaise(cell: Cell): boolean {
  return hasTag(cell, 'raises-exception');
}

async function driverFiles({ cells }: Notebook, folder: string): Promise<Texts> {
  const files = [
    new URL('../running/driver.py', import.meta.url),
    new URL('./step_driver.py', import.meta.url),
  ];
  const [commands, ...sources] = await Promise.all([COMMANDS_FILE, ...files].map(portableSource));
  const request = {
    folder: folder || '.',
    messages: MESSAGES,
    setup: `exec(compile(${JSON.stringify(commands)}, "<cmbuild>", "exec"), {"__name__": "cmbuild"})`,
    harmless: HARMLESS.source,
    cells: cells.flatMap((cell, index) =>
      isRun(cell) ? { index, source: cell.source, may_raise: mayRaise(cell) } : [],
    ),
  };
  // Python puts a script's folder on its search path, and the notebook must not find modules in `in/`.
  const isolate = 'import os, sys; sys.path[:] = [p for p in sys.path if p != os.path.realpath("in")]';
  return {
    [DRIVER]: [isolate, ...sources, `sys.exit(run_step("in/${REQUEST}"))\n`].join('\n'),
    [REQUEST]: JSON.stringify(request),
  };
}

async function finish(path: string, written: Notebook, params: Params, ended: EndedCommand) {
  const given = withParameters(written, params);
  const run = await readRun(given, ended);
  if (!run) return { outputs: {}, failure: whyNoKernel(ended) };
  const cell = run.index === undefined ? undefined : given.cells[run.index];
  const place = cell && describeCell(path, written.cells.indexOf(cell), cell);
  const failure = run.error && `${place} failed: ${printable(run.error).trim().slice(0, 2000)}`;
  const unfinished = run.hasEnded ? undefined : `it ended early${place ? `, in ${place}` : ''}`;
  return { outputs: await outputsOf(path, run.notebook), failure: failure || unfinished, place };
}

function describeCell(path: string, index: number, { source }: Cell): string {
  if (index < 0) return `the cell that sets the parameters of ${path}`;
  const [first = ''] = printable(source).trim().split('\n', 1);
  return `cell ${index + 1} of ${path} (${first.length > 50 ? `${first.slice(0, 50)}…` : first})`;
}

function whyNoKernel({ log, hasEnvironment }: EndedCommand): string {
  if (/python3: (command )?not found/.test(log))
    return 'there is no Python to run the notebook. Give the target `environment: { requirements: [ipykernel] }`';
  if (!/No module named '?(jupyter_client|ipykernel)/.test(log)) return 'the Jupyter kernel did not start';
  return hasEnvironment
    ? "the target's environment has no Jupyter kernel. Add ipykernel to its packages"
    : "this machine's Python has no Jupyter kernel. Run `python -m pip install ipykernel`, or give the target an `environment` that has ipykernel";
}

/** `current` with the outputs of a run of the same code. */
function withOutputsOf(earlier: Notebook, current: Notebook): Notebook | undefined {
  const ran = earlier.cells.filter(isRun);
  if (ran.length !== current.cells.filter(isRun).length) return undefined;
  const cells = current.cells.map((cell) => {
    const { execution_count = null, outputs = [] } = (isRun(cell) && ran.shift()) || {};
    return isRun(cell) ? { ...cell, execution_count, outputs } : cell;
  });
  const { language_info = {} } = earlier.metadata;
  return { ...current, cells, metadata: { ...current.metadata, language_info } };
}

async function outputsOf(path: string, notebook: Notebook): Promise<Texts> {
  const { notebookPage } = await import('./page.js');
  return { [EXECUTED]: writeNotebook(notebook), [PAGE]: notebookPage(path.replace(/.*\//, ''), notebook) };
}
