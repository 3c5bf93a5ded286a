import { defineRule, type GatheredItem, type RuleContext } from '../../src/index.js';
import { listNotebooks, type Run, readRecord, writeJson } from '../notebook/records.js';
import { cutEnd, cutMiddle, share, toCsv, toTerminal } from '../notebook/tables.js';
import { type After, afterRepair, afterTable } from './after.js';
import { findingOf } from './finding.js';
import type { Grade } from './grade.js';
import { readInfo } from './info.js';
import { type Finding, judge, type Summary, summarise, type Verdict, wordFor } from './verdict.js';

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

export const scores = defineRule<Settings>({
  description: 'Says which notebooks pass, and which give their reported score',
  revision: 1,
  settings: { tolerance: { type: 'number', minimum: 0, default: 0.05 } },
  inputs: {
    metadata: { optional: true },
    runs: { optional: true },
    grades: { optional: true },
    figures: { optional: true },
    repairs: { optional: true },
    regrades: { optional: true },
  },
  out: ['scores.json', 'scores.csv', 'summary.json', 'scores.txt'],
  show: 'scores.txt',

  async run(step) {
    const { tolerance } = step.settings;
    const { found, notRun } = step.files('figures').length > 0 ? await onRecord(step) : await measured(step);
    const verdicts = [...found].map(([name, finding]) => [name, judge(finding, tolerance)] as const);
    const summary = summarise(
      verdicts.map(([, verdict]) => verdict),
      tolerance,
    );
    const repaired = await repairsOf(step, new Map(verdicts));
    const after =
      repaired &&
      summarise(
        verdicts.map(([name, verdict]) => repaired.get(name) ?? verdict),
        tolerance,
      );
    const rows = verdicts.map(([notebook, verdict]) => ({
      notebook,
      ...verdict,
      repair: repaired?.get(notebook)?.repair,
      repaired_score: repaired?.get(notebook)?.measured_score,
      repaired_replicable: repaired?.get(notebook)?.replicable,
      interval_low: verdict.interval?.[0],
      interval_high: verdict.interval?.[1],
    }));

    writeJson(
      step,
      'scores.json',
      Object.fromEntries(
        verdicts.map(([name, verdict]) => [name, { ...verdict, after: repaired?.get(name) }]),
      ),
    );
    writeJson(step, 'summary.json', { ...summary, after, not_run: notRun });
    step.write(
      'scores.csv',
      toCsv(after ? [...COLUMNS, 'repair', 'repaired_score', 'repaired_replicable'] : COLUMNS, rows),
    );
    step.write(
      'scores.txt',
      `${table(verdicts)}\n${rates(summary, notRun)}${after ? `\n${afterTable([...repaired], summary, after)}` : ''}`,
    );
  },
});

async function repairsOf(
  step: RuleContext<Settings>,
  verdicts: ReadonlyMap<string, Verdict>,
): Promise<Map<string, After> | undefined> {
  const gathered = { repairs: step.gathered('repairs'), regrades: step.gathered('regrades') };
  if (gathered.repairs.length === 0) return undefined;
  const found = new Map<string, After>();
  for (const listed of await listNotebooks(step.gathered('metadata'))) {
    const before = verdicts.get(listed.name);
    const after = before && (await afterRepair(listed, before, gathered, step.settings.tolerance));
    if (after) found.set(listed.name, after);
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
    `Pass rate:   ${share(passed, notebooks)}; with no error and a submission of their own, ${share(passed_clean, notebooks)}`,
    `Replicated:  ${share(replicated, notebooks)} within ${Number((100 * tolerance).toPrecision(6))}%`,
    within_sampling > 0 &&
      `             * ${within_sampling} more differ by no more than sampling of the test set could explain`,
    time && `Run time:    ${time.total} s in all, ${time.mean} s on average, median ${time.median} s`,
    omitted + failed > 0 &&
      `Not counted: ${omitted} omitted (such as for want of data), ${failed} whose steps failed. summary.json names them`,
  ];
  return `${lines.filter(Boolean).join('\n')}\n`;
}
