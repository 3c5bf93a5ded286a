// The rule `kaggle.scores`: gathers every notebook's run and grade into the study's tables.

import { defineRule, type RuleContext } from '../../src/index.js';
import { writeJson } from '../lib/json.js';
import { NOTHING_SPENT } from '../lib/study/effort.js';
import { measureSchema, STUDY_TABLES, STUDY_TIMINGS, writeStudyTables } from '../lib/study/study-tables.js';
import { toCsv } from '../lib/tables.js';
import { type GatheredStudy, type Outcome, readStudy } from './study/arm-outcomes.js';
import { firstRepeats, MEASURES, observationsOf, summaryOf } from './study/arm-summaries.js';
import { readInfo } from './study/notebook-info.js';
import type { RepairedVerdict } from './study/repair-outcomes.js';
import { TOLERANCE_SCHEMA, type Verdict, verdictFor } from './study/replication.js';
import { notebookTable, ratesText, repairTable, strategyTable } from './study/text-tables.js';

interface Settings {
  readonly tolerance: number;
  readonly measure: keyof typeof MEASURES;
}

type Variants = readonly (readonly [name: string, repaired: ReadonlyMap<string, RepairedVerdict>])[];

const COLUMNS = [
  ...([
    'notebook',
    'is_buggy',
    'passed',
    'measured_score',
    'reported_score',
    'replicable',
    'thrus',
    'creation',
  ] as const),
  ...([
    'status',
    'trivial',
    'errors',
    'first_error',
    'reason',
    'interval_low',
    'interval_high',
    'wall_time',
    'reported_time',
    'results',
  ] as const),
];

const AFTER_COLUMNS = ['repair', 'measured_score', 'replicable'] as const;
const STRATEGY_COLUMNS = [
  'strategy',
  'notebooks',
  'pass_rate',
  'clean_pass_rate',
  'replication_rate',
  'run_time',
  'not_tried',
] as const;

export const scores = defineRule<Settings>({
  description: 'Says which notebooks write a submission, and which give their reported score',
  revision: 4,
  settings: { tolerance: TOLERANCE_SCHEMA, measure: measureSchema(MEASURES, 'replicated') },
  inputs: {
    metadata: {
      description: "Each notebook's metadata.json, gathered from notebook.metadata.",
      optional: true,
    },
    runs: { description: "Each notebook's run.json, gathered from notebook.execute.", optional: true },
    grades: { description: "Each notebook's grade.json, gathered from kaggle.grade.", optional: true },
    figures: {
      description:
        'A JSON or CSV file with the figures of an earlier run, to judge in place of metadata, runs and grades.',
      optional: true,
    },
    repairs: {
      description: 'The JSON files of each upgraded notebook, gathered from repair.notebook.',
      optional: true,
      prices: true,
    },
    reruns: {
      description:
        "The run.json of each upgraded notebook, gathered from notebook.execute, to use in place of the repair's own.",
      optional: true,
    },
    regrades: { description: 'The grade.json of each upgraded notebook, gathered.', optional: true },
    downgrades: {
      description: 'The JSON files of each downgraded notebook, gathered from repair.notebook.',
      optional: true,
      prices: true,
    },
    downgrade_runs: { description: 'The same as reruns, for each downgraded notebook.', optional: true },
    downgrade_grades: {
      description: 'The grade.json of each downgraded notebook, gathered.',
      optional: true,
    },
  },
  out: ['scores.json', 'scores.csv', 'summary.json', 'strategies.csv?', 'scores.txt', ...STUDY_TABLES],
  timings: [
    'scores.json#*.wall_time',
    'scores.csv#wall_time',
    'summary.json#*run_time.*',
    'strategies.csv#run_time',
    'scores.txt',
    ...STUDY_TIMINGS,
  ],
  show: 'scores.txt',

  async run(step) {
    const { tolerance, measure } = step.settings;
    const { baselines, repaired, notRun } =
      step.files('figures').length > 0 ? await readEarlierFigures(step) : await readStudy(step);
    const [baseline] = baselines;
    if (!baseline) throw new Error('no runs were gathered');
    const arms = [...baselines, ...repaired];
    writeStudyTables(step, {
      unit: 'notebook',
      measures: MEASURES,
      mainMeasure: measure,
      observations: arms.flatMap(observationsOf),
    });

    const verdicts = [...firstRepeats(baseline, ({ verdict }) => verdict)];
    const variants = repaired.map((arm) => [arm.name, firstRepeats(arm, ({ after }) => after)] as const);
    writeScores(step, verdicts, variants);

    const summary = summaryOf(baseline, tolerance);
    const summaries = arms.map((arm) => [arm.name, summaryOf(arm, tolerance)] as const);
    writeJson(step, 'summary.json', {
      ...summary,
      ...(repaired.length > 0 && { after: Object.fromEntries(summaries.slice(baselines.length)) }),
      not_run: notRun,
    });
    const parts = [notebookTable(verdicts), ratesText(summary, notRun)];
    if (arms.length > 1) {
      const lines = summaries.map(([strategy, each]) => ({
        strategy,
        ...each,
        run_time: each.run_time?.total,
      }));
      step.write('strategies.csv', toCsv(STRATEGY_COLUMNS, lines));
      parts.push(...variants.map(([name, found]) => repairTable(name, [...found])), strategyTable(summaries));
    }
    step.write('scores.txt', parts.join('\n'));
  },
});

/** Writes scores.json and scores.csv, which have one entry for each notebook. */
function writeScores(
  step: RuleContext<Settings>,
  verdicts: readonly (readonly [string, Verdict])[],
  variants: Variants,
): void {
  const afterOf = (name: string): Record<string, RepairedVerdict | undefined> | undefined =>
    variants.length > 0
      ? Object.fromEntries(variants.map(([label, repaired]) => [label, repaired.get(name)]))
      : undefined;
  writeJson(
    step,
    'scores.json',
    Object.fromEntries(verdicts.map(([name, verdict]) => [name, { ...verdict, after: afterOf(name) }])),
  );
  const rows = verdicts.map(
    ([notebook, verdict]): Record<string, unknown> => ({
      notebook,
      ...verdict,
      interval_low: verdict.interval?.[0],
      interval_high: verdict.interval?.[1],
      ...Object.fromEntries(
        variants.flatMap(([label, repaired]) =>
          AFTER_COLUMNS.map((column) => [`${label} ${column}`, repaired.get(notebook)?.[column]]),
        ),
      ),
    }),
  );
  const added = variants.flatMap(([label]) => AFTER_COLUMNS.map((column) => `${label} ${column}`));
  step.write('scores.csv', toCsv([...COLUMNS, ...added], rows));
}

/** Takes only the figures of an earlier run. Its verdicts are ignored, and computed again. */
async function readEarlierFigures(step: RuleContext<Settings>): Promise<GatheredStudy> {
  const notRecorded = {
    status: null,
    results: null,
    trivial: null,
    interval: null,
    score_range: null,
    reason: null,
    wall_time: null,
  };
  const outcomes = [...(await readInfo(step.file('figures')))].map(([notebook, info]): Outcome => {
    const { passed, measured_score, reported_score, date, errors, first_error, run_time } = info;
    const measurement = {
      passed: passed ?? measured_score !== null,
      measured_score,
      reported_score,
      date,
      errors,
      first_error,
      reported_time: run_time,
      ...notRecorded,
    };
    const verdict = verdictFor(measurement, step.settings.tolerance);
    return { notebook, repeat: 1, status: 'ok', verdict, spent: NOTHING_SPENT };
  });
  return {
    baselines: [{ name: 'baseline', labels: { strategy: 'baseline' }, outcomes }],
    repaired: [],
    notRun: {},
  };
}
