// The rule `kaggle.grade`: finds the submission among the files that a notebook wrote, and scores it.

import { parse } from 'yaml';
import { defineRule, type InputFile, type RuleContext, readPackFile } from '../../src/index.js';
import { writeJson } from '../lib/json.js';
import { type Competition, commandGrader, type Grade, metricGrader } from './grading/graders.js';
import { METRICS } from './grading/metrics.js';
import { InvalidTable } from './grading/submission.js';

interface Settings extends Pick<Competition, 'metric' | 'id' | 'columns' | 'answers'> {
  readonly competition?: string;
  readonly command?: string;
}

type Step = RuleContext<Settings>;
const COMPETITIONS_FILE = new URL('./competitions.yaml', import.meta.url);
const MAX_CANDIDATES = 20;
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
    const known = new Map<string, Competition>(Object.entries(parse(readPackFile(COMPETITIONS_FILE))));
    const builtIn = known.get(step.settings.competition ?? '');
    const competition: Competition = {
      ...(builtIn && { answers: 'test.csv' }),
      ...builtIn,
      ...step.settings,
    };
    const { command } = step.settings;
    const { answers, sample } = dataFiles(step, competition);
    const grader =
      command === undefined
        ? await metricGrader(step.settings.competition, competition, answers, sample)
        : commandGrader(step, command, answers, sample);

    // A submission may have any name. The first file that is valid and not trivial is the one graded.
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
    for (const file of candidateFiles(step.files('submission'))) {
      try {
        grades.push({ valid: true, reason: null, file: file.name, metric, ...(await grader(file)) });
        if (!grades.at(-1)?.trivial || file.name === 'submission.csv') break;
      } catch (error) {
        if (!(error instanceof InvalidTable)) throw error;
        grades.push(invalid(`${file.name}: ${error.message}`, file.name));
      }
    }
    const chosen =
      grades.find((each) => each.valid && !each.trivial) ?? grades.find((each) => each.valid) ?? grades[0];
    writeJson(step, 'grade.json', chosen ?? invalid('it wrote no CSV file', null));
  },
});

/** The CSV files, those most likely to be the submission first. */
function candidateFiles(files: readonly InputFile[]): InputFile[] {
  const rank = ({ name }: InputFile): number =>
    (name === 'submission.csv' ? 0 : /sample/i.test(name) ? 2 : /sub|pred/i.test(name) ? 1 : 3) +
    (name.includes('/') ? 4 : 0);
  return files
    .filter((file) => /\.csv$/i.test(file.name))
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MAX_CANDIDATES);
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
