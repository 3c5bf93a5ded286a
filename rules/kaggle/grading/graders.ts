// The two ways to score a submission: by a built-in metric, or by the user's own command.

import { type InputFile, parseTable, type RuleContext, type Table } from '../../../src/index.js';
import { type Columns, METRICS, type MetricName, samplingInterval } from './metrics.js';
import { Answers, InvalidTable, trivialKind } from './submission.js';

/** An entry of competitions.yaml. */
export interface Competition {
  readonly metric?: MetricName;
  readonly id?: string;
  readonly columns?: readonly string[];
  readonly answers?: string;
  readonly exact?: boolean;
  readonly unscored?: number;
}

/** `grade.json`. */
export interface Grade {
  readonly valid: boolean;
  /** Why there is no valid submission. */
  readonly reason: string | null;
  readonly file: string | null;
  readonly metric: string;
  readonly score: number | null;
  readonly interval: readonly [number, number] | null;
  readonly trivial: 'sample' | 'constant' | null;
}

/** Scores one file. Throws `InvalidTable` if it is not a valid submission. */
type Grader = (file: InputFile) => Promise<Pick<Grade, 'score' | 'interval' | 'trivial'>>;

const MAX_TABLE_BYTES = 500 * 1024 * 1024;

export async function metricGrader(
  name: string | undefined,
  competition: Competition,
  answersFile: InputFile,
  sampleFile: InputFile | undefined,
): Promise<Grader> {
  if (!competition.metric) {
    throw new Error(
      `cmbuild has no metric for "${name ?? 'this competition'}". Give \`metric\` (${Object.keys(METRICS).join(', ')}) or \`command\``,
    );
  }
  const metric = METRICS[competition.metric];
  // An error in the competition's own files fails the step, since the notebook is not at fault.
  const failStep =
    (file: InputFile) =>
    (error: Error): never => {
      throw error instanceof InvalidTable ? new Error(`cannot use ${file.name}: ${error.message}`) : error;
    };
  const table = await readTable(answersFile, competition.id).catch(failStep(answersFile));
  const example = sampleFile && (await readTable(sampleFile, competition.id).catch(failStep(sampleFile)));
  const header = (example ?? table).columns;
  const id = competition.id ?? header[0] ?? 'id';
  const columns = competition.columns ?? header.filter((column) => table.find(column) !== table.find(id));
  const answers = await (async () =>
    new Answers(table, { id, columns, exact: competition.exact ?? false, takes: metric.takes }))().catch(
    failStep(answersFile),
  );
  const sample = await (async () => example && answers.align(example))().catch(() => undefined);
  const scored = (all: Columns): Columns =>
    competition.unscored === undefined
      ? all
      : all.map((column) => column.filter((_value, row) => answers.truth[0]?.[row] !== competition.unscored));

  return async (file) => {
    const predicted = answers.align(await readTable(file, id));
    const [truth, guesses] = [scored(answers.truth), scored(predicted)];
    const score = metric.score(truth, guesses);
    if (!Number.isFinite(score))
      throw new InvalidTable(`its ${competition.metric} is not defined on these answers`);
    const interval = samplingInterval(metric, truth, guesses);
    return {
      score: rounded(score),
      interval: interval ? [rounded(interval[0]), rounded(interval[1])] : null,
      trivial: trivialKind(predicted, sample),
    };
  };
}

/** The command's last line is the score, or `invalid: REASON`. If it exits nonzero, the step fails. */
export function commandGrader(
  step: RuleContext<unknown>,
  command: string,
  answers: InputFile,
  sample: InputFile | undefined,
): Grader {
  return async (file) => {
    const { exitCode, stdout } = await step.run({
      argv: ['bash', '-eo', 'pipefail', '-c', command],
      env: { SUBMISSION: file.path, ANSWERS: answers.path },
    });
    const last = stdout.trim().split('\n').at(-1)?.trim() ?? '';
    if (exitCode !== 0) throw new Error(`the grading command ended with exit status ${exitCode}`);
    if (/^invalid\b/i.test(last))
      throw new InvalidTable(last.replace(/^invalid:?\s*/i, '') || 'the grading command refused it');
    if (last === '' || !Number.isFinite(Number(last)))
      throw new Error(
        `the grading command must end by printing a number or "invalid: REASON", and printed "${last.slice(0, 80)}"`,
      );

    const rowsOf = async (csv: InputFile | undefined): Promise<readonly (readonly string[])[]> =>
      (csv && (await readTable(csv).catch(() => undefined))?.rows) ?? [];
    const [rows, example] = [await rowsOf(file), await rowsOf(sample)];
    const constant = rows.length > 1 && new Set(rows.map((cells) => cells.slice(1).join('\0'))).size === 1;
    const trivial =
      rows.length > 0 && JSON.stringify(rows) === JSON.stringify(example)
        ? 'sample'
        : constant
          ? 'constant'
          : null;
    return { score: Number(last), interval: null, trivial };
  };
}

async function readTable(file: InputFile, id?: string): Promise<Table> {
  if (file.size > MAX_TABLE_BYTES) throw new InvalidTable('it is larger than 500 MiB, the limit for a table');
  const bytes = await file.bytes();
  try {
    return parseTable(bytes, id);
  } catch (error) {
    throw new InvalidTable(error instanceof Error ? error.message : String(error));
  }
}

/** To five decimals, as MLE-bench reports scores. */
function rounded(score: number): number {
  return Number(score.toFixed(5));
}
