// Runs a plan's notebook, or a document's Python examples, in a Jupyter kernel.

import { Fault, isRecord, type RuleContext } from '../../../src/index.js';
import { joinLines } from '../../lib/loose-values.js';
import {
  type Cell,
  type CellError,
  endingOf,
  LARGEST_NOTEBOOK,
  readNotebook,
  runToFirstError,
} from '../../notebook/index.js';
import { describeStep } from '../planning/describe-plan.js';
import { notebookOfExamples } from '../planning/step-code.js';
import type { CommandLog, PlanStep, StatedResult } from '../records.js';
import { withoutCellFile } from '../scoring/failure-causes.js';
import type { RepositoryShell } from './repository-shell.js';
import { savedOutputResults } from './saved-results.js';
import { compareStatedOutput } from './stated-output.js';

interface KernelRun {
  readonly log: CommandLog;
  readonly results: readonly StatedResult[];
}

export async function runInKernel(
  step: RuleContext<unknown>,
  shell: RepositoryShell,
  planned: PlanStep,
  network: boolean,
): Promise<KernelRun> {
  const { notebook: path, examples = [], document = 'the plan' } = planned;
  const folder = path === undefined ? planned.working_dir : path.replace(/(^|\/)[^/]*$/, '') || '.';
  const title = describeStep(planned);
  const began = performance.now();
  const ended = (stdout: string, error?: string, stopped?: 'timeout' | 'memory'): CommandLog => ({
    ...shell.logOf(title, folder, began, { exitCode: error ? 1 : 0, stdout, stderr: error ?? '', stopped }),
    ...(error && { error }),
  });
  const cells =
    path === undefined ? notebookOfExamples(examples).cells : cellsOf(step, `${shell.repository}/${path}`);
  if (typeof cells === 'string') return { log: ended('', cells), results: [] };

  step.log(`$ ${title}`);
  const workspace = { folder: step.folder, log: step.log, session: shell.sessionIn(folder, network) };
  const done = await runToFirstError(workspace, { cwd: '.', sandbox: {} }, cells).catch((error: unknown) => {
    if (error instanceof Fault && error.message.startsWith('the kernel did not start')) return undefined;
    throw error;
  });
  if (!done) {
    const { stderr } = await shell.run('python -c "import ipykernel.kernelapp, jupyter_client"', false, '.');
    return {
      log: ended(
        '',
        `no Jupyter kernel starts among these packages: ${stderr.trim().split('\n').at(-1) || "the step's log says why"}`,
      ),
      results: [],
    };
  }
  const { pass, end } = done;
  const { reason, limit } = endingOf(
    { ...step.limits, timeout: step.limits.command_timeout ?? 0 },
    end,
    pass,
  );
  const raised = pass.errors.find(({ saved }) => !saved);
  const error =
    reason ??
    (raised && `${path === undefined ? 'example' : 'cell'} ${raised.cell}: ${describeError(raised)}`);
  const log = ended(pass.log, error, limit === 'timeout' || limit === 'memory' ? limit : undefined);
  if (error) return { log, results: [] };
  if (path !== undefined) return { log, results: await savedOutputResults(path, cells, pass) };
  const results = examples.flatMap(({ output = '' }, at) => {
    const compared = compareStatedOutput(output, textShownBy(pass.cells[at]));
    return compared ? { stated_in: `${document}, example ${at + 1}`, ...compared } : [];
  });
  return { log, results };
}

/** Some messages start with a line of stars. */
function describeError({ type, message }: CellError): string {
  return withoutCellFile(`${type}: ${/^.*\w.*/m.exec(message)?.[0].trim() ?? ''}`);
}

/** Or why there are none. */
function cellsOf({ fs }: RuleContext<unknown>, path: string): readonly Cell[] | string {
  const info = fs.stat(path);
  if (info?.kind !== 'file' || info.size > LARGEST_NOTEBOOK) return 'there is no such notebook';
  const reading = readNotebook(path, fs.read(path));
  return 'notebook' in reading
    ? reading.notebook.cells
    : `the notebook cannot be read: ${reading.unreadable}`;
}

function textShownBy(cell: Cell | undefined): string {
  return (cell?.outputs ?? [])
    .map(({ text, data }) => (isRecord(data) ? `${joinLines(data['text/plain'])}\n` : joinLines(text)))
    .join('');
}
