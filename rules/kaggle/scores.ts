import { defineRule, type GatheredItem, type RuleContext } from '../../src/index.js';
import { readRecord, writeJson } from '../lib/json.js';
import { cutEnd, cutMiddle, formatShare, toCsv, toTerminal } from '../lib/tables.js';
import { listNotebooks, type Run } from '../notebook/index.js';
import type { Grade } from './grade.js';
import { readInfo } from './study/notebook-info.js';
import {
  type After,
  type ArmSummary,
  afterRepair,
  afterTable,
  armsOf,
  strategyTable,
} from './study/repair-outcomes.js';
import { type Finding, judge, type Summary, summarise, type Verdict, wordFor } from './study/replication.js';
import { findingOf, TOLERANCE_SCHEMA } from './verdict.js';

interface Settings {
  readonly tolerance: number;
}

interface Findings {
  readonly found: ReadonlyMap<string, Finding>;
  /** Notebooks that count in no rate, since what kept them from running was not their doing. */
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
  revision: 2,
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
    const { found, notRun } = step.files('figures').length > 0 ? await onRecord(step) : await measured(step);
    const verdicts = [...found].map(([name, finding]) => [name, judge(finding, tolerance)] as const);
    const summary = summarise(
      verdicts.map(([, verdict]) => verdict),
      tolerance,
    );
    const arms = await repairsOf(step, new Map(verdicts));
    const summaries = arms.map(([label, repaired]): [string, ArmSummary] => {
      const now = verdicts.map(([name, verdict]) => repaired.get(name) ?? verdict);
      const untried = [...repaired.values()].filter(({ repair }) => repair === 'not_run');
      return [label, { ...summarise(now, tolerance), not_tried: untried.length }];
    });
    const afterOf = (name: string): Record<string, After | undefined> | undefined =>
      arms.length > 0
        ? Object.fromEntries(arms.map(([label, repaired]) => [label, repaired.get(name)]))
        : undefined;
    const rows = verdicts.map(
      ([notebook, verdict]): Record<string, unknown> => ({
        notebook,
        ...verdict,
        interval_low: verdict.interval?.[0],
        interval_high: verdict.interval?.[1],
        ...Object.fromEntries(
          arms.flatMap(([label, repaired]) =>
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
      ...(arms.length > 0 && { after: Object.fromEntries(summaries) }),
      not_run: notRun,
    });
    const added = arms.flatMap(([label]) => AFTER_COLUMNS.map((column) => `${label} ${column}`));
    step.write('scores.csv', toCsv([...COLUMNS, ...added], rows));
    const parts = [table(verdicts), rates(summary, notRun)];
    if (arms.length > 0) {
      const all: [string, ArmSummary][] = [['baseline', { ...summary, not_tried: 0 }], ...summaries];
      const lines = all.map(([strategy, each]) => ({ strategy, ...each, run_time: each.run_time?.total }));
      step.write('strategies.csv', toCsv(STRATEGY_COLUMNS, lines));
      parts.push(...arms.map(([label, repaired]) => afterTable(label, [...repaired])), strategyTable(all));
    }
    step.write('scores.txt', parts.join('\n'));
  },
});

/** For each way of repairing: what became of the notebooks that did not replicate. */
async function repairsOf(
  step: RuleContext<Settings>,
  verdicts: ReadonlyMap<string, Verdict>,
): Promise<[label: string, repaired: Map<string, After>][]> {
  const metadata = step.gathered('metadata');
  const own = Object.keys(metadata[0]?.dimensions ?? {});
  const arms = [
    ...armsOf('upgrade', { repairs: step.gathered('repairs'), regrades: step.gathered('regrades') }, own),
    ...armsOf(
      'downgrade',
      { repairs: step.gathered('downgrades'), regrades: step.gathered('downgrade_grades') },
      own,
    ),
  ];
  const notebooks = arms.length > 0 ? await listNotebooks(metadata) : [];
  const found: [string, Map<string, After>][] = [];
  for (const arm of arms) {
    const repaired = new Map<string, After>();
    for (const listed of notebooks) {
      const before = verdicts.get(listed.name);
      const after = before && (await afterRepair(listed, before, arm, step.settings.tolerance));
      if (after) repaired.set(listed.name, after);
    }
    found.push([arm.label, repaired]);
  }
  return found;
}

async function measured(step: RuleContext<Settings>): Promise<Findings> {
  const [notebooks, runs, grades] = [
    step.gathered('metadata'),
    step.gathered('runs'),
    step.gathered('grades'),
  ];
  if (notebooks.length === 0 || runs.length === 0 || grades.length === 0)
    throw new Error(
      'the rule "kaggle.scores" needs metadata, runs and grades under `gather`, or figures under `in`',
    );
  const found = new Map<string, Finding>();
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
    found.set(name, findingOf(metadata, run, all));
  }
  return { found, notRun };
}

/** Judges another run's figures afresh. Its own verdicts are not taken over. */
async function onRecord(step: RuleContext<Settings>): Promise<Findings> {
  const unknown = {
    status: null,
    trivial: null,
    interval: null,
    score_range: null,
    reason: null,
    wall_time: null,
  };
  const entries = [...(await readInfo(step.file('figures')))].map(([name, info]): [string, Finding] => {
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
        ...unknown,
      },
    ];
  });
  return { found: new Map(entries), notRun: {} };
}

function table(verdicts: readonly (readonly [string, Verdict])[]): string {
  const rows = verdicts.map(([name, verdict]) => [
    cutMiddle(name.replace(/\.ipynb$/, ''), 60),
    verdict.measured_score,
    verdict.reported_score,
    verdict.thrus === null ? null : `${(100 * verdict.thrus).toFixed(1)}%`,
    wordFor(verdict),
    verdict.errors,
    cutEnd((verdict.status === 'error' ? null : verdict.reason) ?? verdict.first_error ?? '', 70),
  ]);
  return toTerminal(
    ['NOTEBOOK', 'MEASURED', 'REPORTED', 'OFF BY', 'VERDICT', 'ERRORS', 'NOTE'],
    rows,
    'scores.csv',
  );
}

function rates(summary: Summary, notRun: Findings['notRun']): string {
  const { notebooks, passed, passed_clean, replicated, within_sampling, run_time: time, tolerance } = summary;
  const omitted = Object.values(notRun).filter((status) => status === 'omitted').length;
  const failed = Object.keys(notRun).length - omitted;
  const lines = [
    `Pass rate:   ${formatShare(passed, notebooks)}; with no error and a submission of their own, ${formatShare(passed_clean, notebooks)}`,
    `Replicated:  ${formatShare(replicated, notebooks)} within ${Number((100 * tolerance).toPrecision(6))}%`,
    within_sampling > 0 &&
      `             * ${within_sampling} more differ by no more than sampling of the test set could explain`,
    time && `Run time:    ${time.total} s in all, ${time.mean} s on average, median ${time.median} s`,
    omitted + failed > 0 &&
      `Not counted: ${omitted} omitted (such as for want of data), ${failed} whose steps failed. summary.json names them`,
  ];
  return `${lines.filter(Boolean).join('\n')}\n`;
}
