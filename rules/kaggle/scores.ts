// The rule `kaggle.scores`: gathers every notebook's run and grade into the study's tables.

import { defineRule, type GatheredItem, type RuleContext } from '../../src/index.js';
import { readRecord, writeJson } from '../lib/json.js';
import { toCsv } from '../lib/tables.js';
import { listNotebooks, type Run } from '../notebook/index.js';
import type { Grade } from './grading/graders.js';
import { readInfo } from './study/notebook-info.js';
import {
  afterRepair,
  type RepairedVerdict,
  type VariantSummary,
  variantsOf,
} from './study/repair-outcomes.js';
import {
  type Measurement,
  measurementOf,
  summarise,
  TOLERANCE_SCHEMA,
  type Verdict,
  verdictFor,
} from './study/replication.js';
import { notebookTable, ratesText, repairTable, strategyTable } from './study/text-tables.js';

interface Settings {
  readonly tolerance: number;
}

interface Measurements {
  readonly found: ReadonlyMap<string, Measurement>;
  /**
   * Notebooks whose steps failed or were omitted. They count in no rate, since the notebook was not at fault.
   */
  readonly notRun: Readonly<Record<string, GatheredItem['status']>>;
}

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
  description: 'Says which notebooks pass, and which give their reported score',
  revision: 3,
  settings: { tolerance: TOLERANCE_SCHEMA },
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
      description: 'The repair.json and run.json of each upgraded notebook, gathered from repair.notebook.',
      optional: true,
    },
    regrades: { description: 'The grade.json of each upgraded notebook, gathered.', optional: true },
    downgrades: {
      description: 'The repair.json and run.json of each downgraded notebook, gathered from repair.notebook.',
      optional: true,
    },
    downgrade_grades: {
      description: 'The grade.json of each downgraded notebook, gathered.',
      optional: true,
    },
  },
  out: ['scores.json', 'scores.csv', 'summary.json', 'strategies.csv?', 'scores.txt'],
  show: 'scores.txt',

  async run(step) {
    const { tolerance } = step.settings;
    const { found, notRun } =
      step.files('figures').length > 0 ? await readEarlierFigures(step) : await readGathered(step);
    const verdicts = [...found].map(
      ([name, measurement]) => [name, verdictFor(measurement, tolerance)] as const,
    );
    const summary = summarise(
      verdicts.map(([, verdict]) => verdict),
      tolerance,
    );
    const variants = await readRepairs(step, new Map(verdicts));
    const summaries = variants.map(([label, repaired]): [string, VariantSummary] => {
      const now = verdicts.map(([name, verdict]) => repaired.get(name) ?? verdict);
      const untried = [...repaired.values()].filter(({ repair }) => repair === 'not_run');
      return [label, { ...summarise(now, tolerance), not_tried: untried.length }];
    });
    const afterOf = (name: string): Record<string, RepairedVerdict | undefined> | undefined =>
      variants.length > 0
        ? Object.fromEntries(variants.map(([label, repaired]) => [label, repaired.get(name)]))
        : undefined;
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

    writeJson(
      step,
      'scores.json',
      Object.fromEntries(verdicts.map(([name, verdict]) => [name, { ...verdict, after: afterOf(name) }])),
    );
    writeJson(step, 'summary.json', {
      ...summary,
      ...(variants.length > 0 && { after: Object.fromEntries(summaries) }),
      not_run: notRun,
    });
    const added = variants.flatMap(([label]) => AFTER_COLUMNS.map((column) => `${label} ${column}`));
    step.write('scores.csv', toCsv([...COLUMNS, ...added], rows));
    const parts = [notebookTable(verdicts), ratesText(summary, notRun)];
    if (variants.length > 0) {
      const all: [string, VariantSummary][] = [['baseline', { ...summary, not_tried: 0 }], ...summaries];
      const lines = all.map(([strategy, each]) => ({ strategy, ...each, run_time: each.run_time?.total }));
      step.write('strategies.csv', toCsv(STRATEGY_COLUMNS, lines));
      parts.push(
        ...variants.map(([label, repaired]) => repairTable(label, [...repaired])),
        strategyTable(all),
      );
    }
    step.write('scores.txt', parts.join('\n'));
  },
});

/** For each repair variant, the results of the notebooks that did not replicate. */
async function readRepairs(
  step: RuleContext<Settings>,
  verdicts: ReadonlyMap<string, Verdict>,
): Promise<[label: string, repaired: Map<string, RepairedVerdict>][]> {
  const metadata = step.gathered('metadata');
  const notebookDimensions = Object.keys(metadata[0]?.dimensions ?? {});
  const variants = [
    ...variantsOf(
      'upgrade',
      { repairs: step.gathered('repairs'), regrades: step.gathered('regrades') },
      notebookDimensions,
    ),
    ...variantsOf(
      'downgrade',
      { repairs: step.gathered('downgrades'), regrades: step.gathered('downgrade_grades') },
      notebookDimensions,
    ),
  ];
  const notebooks = variants.length > 0 ? await listNotebooks(metadata) : [];
  const found: [string, Map<string, RepairedVerdict>][] = [];
  for (const variant of variants) {
    const repaired = new Map<string, RepairedVerdict>();
    for (const listed of notebooks) {
      const before = verdicts.get(listed.name);
      const after = before && (await afterRepair(listed, before, variant, step.settings.tolerance));
      if (after) repaired.set(listed.name, after);
    }
    found.push([variant.label, repaired]);
  }
  return found;
}

async function readGathered(step: RuleContext<Settings>): Promise<Measurements> {
  const [notebooks, runs, grades] = [
    step.gathered('metadata'),
    step.gathered('runs'),
    step.gathered('grades'),
  ];
  if (notebooks.length === 0 || runs.length === 0 || grades.length === 0)
    throw new Error(
      'the rule "kaggle.scores" needs metadata, runs and grades under `gather`, or figures under `in`',
    );
  const found = new Map<string, Measurement>();
  const notRun = Object.fromEntries(
    notebooks.filter(({ status }) => status !== 'ok').map(({ item, status }) => [item, status]),
  );
  for (const { name, metadata, among } of await listNotebooks(notebooks)) {
    const [ran] = among(runs);
    const graded = among(grades);
    if (ran?.status !== 'ok' || graded[0]?.status !== 'ok') {
      notRun[name] = (ran?.status === 'ok' ? graded[0]?.status : ran?.status) ?? 'omitted';
      continue;
    }
    const run = await readRecord<Run>(ran.files, 'run.json', 'wall_time');
    const all = await Promise.all(
      graded
        .filter(({ status }) => status === 'ok')
        .map(({ files }) => readRecord<Grade>(files, 'grade.json', 'valid')),
    );
    found.set(name, measurementOf(metadata, run, all));
  }
  return { found, notRun };
}

/** Takes only the figures of an earlier run. Its verdicts are ignored, and computed again. */
async function readEarlierFigures(step: RuleContext<Settings>): Promise<Measurements> {
  const notRecorded = {
    status: null,
    results: null,
    trivial: null,
    interval: null,
    score_range: null,
    reason: null,
    wall_time: null,
  };
  const entries = [...(await readInfo(step.file('figures')))].map(([name, info]): [string, Measurement] => {
    const { passed, measured_score, reported_score, date, errors, first_error, run_time } = info;
    return [
      name,
      {
        passed: passed ?? measured_score !== null,
        measured_score,
        reported_score,
        date,
        errors,
        first_error,
        reported_time: run_time,
        ...notRecorded,
      },
    ];
  });
  return { found: new Map(entries), notRun: {} };
}
