import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { defineRule, type InputFile, parseTable, type RuleContext, type Table } from '../../src/index.js';
import { writeJson } from '../lib/json.js';
import { type Columns, METRICS, type MetricName, samplingInterval } from './grading/metrics.js';
import { Answers, Invalid, trivialKind } from './grading/submission.js';

interface Competition {
  readonly metric?: MetricName;
  readonly id?: string;
  readonly columns?: readonly string[];
  readonly answers?: string;
  readonly exact?: boolean;
  readonly unscored?: number;
}

interface Settings extends Pick<Competition, 'metric' | 'id' | 'columns' | 'answers'> {
  readonly competition?: string;
  readonly command?: string;
}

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

type Step = RuleContext<Settings>;
/** Throws `Invalid`. */
type Judge = (file: InputFile) => Promise<Pick<Grade, 'score' | 'interval' | 'trivial'>>;

const COMPETITIONS_FILE = new URL('./competitions.yaml', import.meta.url);
const MOST_CANDIDATES = 20;
const LARGEST_TABLE = 500 * 1024 * 1024;

export const grade = defineRule<Settings>({
  description: 'Checks the submission that a notebook wrote, and scores it',
  revision: 2,
  data: [COMPETITIONS_FILE],
  settings: {
    competition: {
      description: "One of MLE-bench's 22 lite competitions, whose metric and columns are known.",
      type: 'string',
    },
    metric: {
      description: 'The metric, for another competition; with several columns it is their mean.',
      enum: Object.keys(METRICS),
    },
    id: {
      description: "The column by which rows are matched; by default the competition's, or else the first.",
      type: 'string',
    },
    columns: {
      description: "The columns to score; by default the competition's, or else all but the id.",
      type: 'array',
      items: { type: 'string' },
      minItems: 1,
    },
    answers: {
      description:
        "The name of the answers' file under private/; by default the competition's, or else answers.csv or test.csv.",
      type: 'string',
    },
    command: {
      description:
        'Your own grading command, which reads $SUBMISSION and $ANSWERS and prints the score or "invalid: REASON" last.',
      type: 'string',
    },
  },
  inputs: {
    submission: { description: 'The files that the notebook wrote, as in ":execute/files".' },
    data: { description: 'The competition\'s tables, as in "COMPETITION/prepared/*/*.csv".' },
    grader: { description: 'The files that your own command needs.', optional: true },
  },
  out: ['grade.json'],

  async run(step) {
    const known = new Map<string, Competition>(
      Object.entries(parse(readFileSync(COMPETITIONS_FILE, 'utf8'))),
    );
    const usual = known.get(step.settings.competition ?? '');
    const competition: Competition = { ...(usual && { answers: 'test.csv' }), ...usual, ...step.settings };
    const { command } = step.settings;
    const { answers, sample } = dataFiles(step, competition);
    const judge =
      command === undefined
        ? await byMetric(step, competition, answers, sample)
        : byCommand(step, command, answers, sample);

    // Notebooks name their submissions freely. The first that is valid and the notebook's own counts.
    const metric = command === undefined ? (competition.metric ?? '') : 'command';
    const invalid = (reason: string, file: string | null): Grade => ({
      valid: false,
      reason,
      file,
      metric,
      score: null,
      interval: null,
      trivial: null,
    });
    const grades: Grade[] = [];
    for (const file of candidates(step.files('submission'))) {
      try {
        grades.push({ valid: true, reason: null, file: file.name, metric, ...(await judge(file)) });
        if (!grades.at(-1)?.trivial || file.name === 'submission.csv') break;
      } catch (error) {
        if (!(error instanceof Invalid)) throw error;
        grades.push(invalid(`${file.name}: ${error.message}`, file.name));
      }
    }
    const chosen =
      grades.find((each) => each.valid && !each.trivial) ?? grades.find((each) => each.valid) ?? grades[0];
    writeJson(step, 'grade.json', chosen ?? invalid('it wrote no CSV file', null));
  },
});

function candidates(files: readonly InputFile[]): InputFile[] {
  const rank = ({ name }: InputFile): number =>
    (name === 'submission.csv' ? 0 : /sample/i.test(name) ? 2 : /sub|pred/i.test(name) ? 1 : 3) +
    (name.includes('/') ? 4 : 0);
  return files
    .filter((file) => /\.csv$/i.test(file.name))
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MOST_CANDIDATES);
}

function dataFiles(
  step: Step,
  competition: Competition,
): { answers: InputFile; sample: InputFile | undefined } {
  const files = step.files('data');
  const names = competition.answers === undefined ? ['answers.csv', 'test.csv'] : [competition.answers];
  const isAnswers = (file: InputFile, name: string): boolean =>
    file.name === name || `/${file.name}`.endsWith(`/private/${name}`);
  const [answers] = names.flatMap((name) => files.filter((file) => isAnswers(file, name)));
  if (!answers)
    throw new Error(
      `the input "data" has no private/${names.join(' or private/')}. It should hold a competition's prepared/ folder`,
    );
  return { answers, sample: files.find((file) => /sample_?submission[^/]*\.csv$/i.test(file.name)) };
}

async function byMetric(
  step: Step,
  competition: Competition,
  answersFile: InputFile,
  sampleFile: InputFile | undefined,
): Promise<Judge> {
  if (!competition.metric) {
    throw new Error(
      `cmbuild has no metric for "${step.settings.competition ?? 'this competition'}". Give \`metric\` (${Object.keys(METRICS).join(', ')}) or \`command\``,
    );
  }
  const metric = METRICS[competition.metric];
  // Trouble with the competition's own files fails the step: it is not the notebook's doing.
  const blame =
    (file: InputFile) =>
    (error: Error): never => {
      throw error instanceof Invalid ? new Error(`cannot use ${file.name}: ${error.message}`) : error;
    };
  const table = await readTable(answersFile, competition.id).catch(blame(answersFile));
  const example = sampleFile && (await readTable(sampleFile, competition.id).catch(blame(sampleFile)));
  const header = (example ?? table).columns;
  const id = competition.id ?? header[0] ?? 'id';
  const columns = competition.columns ?? header.filter((name) => table.find(name) !== table.find(id));
  const answers = await (async () =>
    new Answers(table, { id, columns, exact: competition.exact ?? false, takes: metric.takes }))().catch(
    blame(answersFile),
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
      throw new Invalid(`its ${competition.metric} is not defined on these answers`);
    const interval = samplingInterval(metric, truth, guesses);
    return {
      score: rounded(score),
      interval: interval ? [rounded(interval[0]), rounded(interval[1])] : null,
      trivial: trivialKind(predicted, sample),
    };
  };
}

/** The command's last line is the score, or `invalid: REASON`. If it exits nonzero, the step fails. */
function byCommand(step: Step, command: string, answers: InputFile, sample: InputFile | undefined): Judge {
  return async (file) => {
    const { exitCode, stdout } = await step.run({
      argv: ['bash', '-eo', 'pipefail', '-c', command],
      env: { SUBMISSION: file.path, ANSWERS: answers.path },
    });
    const last = stdout.trim().split('\n').at(-1)?.trim() ?? '';
    if (exitCode !== 0) throw new Error(`the grading command ended with exit status ${exitCode}`);
    if (/^invalid\b/i.test(last))
      throw new Invalid(last.replace(/^invalid:?\s*/i, '') || 'the grading command refused it');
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
  if (file.size > LARGEST_TABLE) throw new Invalid('it is larger than 500 MiB, the limit for a table');
  const bytes = await file.bytes();
  try {
    return parseTable(bytes, id);
  } catch (error) {
    throw new Invalid(error instanceof Error ? error.message : String(error));
  }
}

/** To five decimals, as MLE-bench reports scores. */
function rounded(score: number): number {
  return Number(score.toFixed(5));
}
