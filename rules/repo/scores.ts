// The rule `repo.scores`: gathers the checklist and run results into scores, reports and badges.

import { defineRule, printable, type RuleContext } from '../../src/index.js';
import { gitHubName } from '../lib/git.js';
import { jsonIn, objectsIn, readRecord, writeJson } from '../lib/json.js';
import { cutEnd, toCsv, toTerminal } from '../lib/tables.js';
import {
  NO_METADATA,
  NO_REPOSITORY,
  type PaperResults,
  type RunResult,
  type StaticResult,
  unscoredRun,
} from './records.js';
import { CHECKLIST_FILE, readChecklist } from './scoring/checklist.js';
import { formatScore, svgBadge, textReport } from './scoring/report-and-badge.js';
import { readReprocodeResults } from './scoring/reprocode-files.js';
import { type Score, scoreRepository } from './scoring/score-repository.js';
import { overallResults, ROUTES } from './scoring/what-runs.js';

type Step = RuleContext<{ scoring: 'both' | 'published' }>;

const FAILED = 'a step failed, and its log says why';
const COLUMNS = [
  ...['paper_id', 'title', 'outcome', 'static_score', 'dynamic_score', 'final_score'],
  ...['published_static', 'published_dynamic', 'published_final', 'rescued', 'dynamic_as_of_commit'],
  ...['reason', 'url', 'commit', 'stars', 'forks', 'open_issues', 'licence'],
  ...['runs_as_documented', 'runs_on_old_libraries', 'runs_after_patch', 'results', 'contradicted'],
];

export const scores = defineRule<Step['settings']>({
  description: 'Scores repositories, by the default scoring and the published one',
  revision: 4,
  data: [CHECKLIST_FILE],
  settings: {
    scoring: {
      description:
        "both gives the two scorings, with reports and badges; published gives only the paper's table.",
      enum: ['both', 'published'],
      default: 'both',
    },
  },
  inputs: {
    papers: { description: 'Name the target that uses repo.papers, for the titles.', optional: true },
    static: { description: 'Gather the target that uses repo.static.', optional: true },
    runs: { description: 'Gather run.json from the target that uses repo.run.', optional: true },
    recorded: {
      description: 'Give it a folder that ReProCode wrote, to be scored in place of static and runs.',
      optional: true,
    },
    checklist: {
      description: 'Give it a checklist of your own, for the weights to use with `recorded`.',
      optional: true,
    },
  },
  out: [
    'repro_scores.csv',
    'repro_scores.txt',
    'repro_scores.json?',
    'reports?',
    'badges?',
    'runtime_logs?',
    'fixes?',
  ],
  show: 'repro_scores.txt',

  async run(step) {
    const recorded = step.files('recorded');
    const papers =
      recorded.length > 0
        ? await readReprocodeResults(recorded, await readChecklist(step.files('checklist')[0]))
        : await readGathered(step);
    const all = papers.map(scoreRepository);
    if (step.settings.scoring === 'published') return writePublished(step, all);

    writeJson(step, 'repro_scores.json', { papers: all });
    step.write('repro_scores.csv', toCsv(COLUMNS, all.map(csvRow)));
    for (const score of all) {
      step.write(`reports/${score.paper_id}.txt`, printable(textReport(score)));
      step.write(`badges/${score.paper_id}.svg`, svgBadge(score));
    }
    for (const { paper_id, inspection, attempt } of recorded.length > 0 ? [] : papers) {
      const names = { paper_id, repo_name: gitHubName(inspection.url ?? '') ?? inspection.url ?? paper_id };
      if (attempt.log) writeJson(step, `runtime_logs/${paper_id}.json`, { ...names, ...attempt.log });
      if (attempt.dated?.log)
        writeJson(step, `runtime_logs/as_of_commit/${paper_id}.json`, { ...names, ...attempt.dated.log });
      if (attempt.patched?.log)
        writeJson(step, `runtime_logs/patched/${paper_id}.json`, { ...names, ...attempt.patched.log });
    }
    for (const [
      at,
      {
        attempt: { dated, patched },
      },
    ] of papers.entries()) {
      const { patch, lock, old_lock } = all[at]?.runs?.files ?? {};
      if (patch) step.write(patch, Buffer.from(patched?.patch_base64 ?? '', 'base64'));
      if (lock) step.write(lock, patched?.lock ?? '');
      if (old_lock) step.write(old_lock, dated?.lock ?? '');
    }
    const [only] = all;
    step.write('repro_scores.txt', printable(only && all.length === 1 ? textReport(only) : scoreTable(all)));
  },
});

async function readGathered(step: Step): Promise<PaperResults[]> {
  const inspections = step.gathered('static');
  if (inspections.length === 0)
    throw new Error('there is nothing to score. Gather "static", or give it the input "recorded"');
  const runs = new Map(step.gathered('runs').map((each) => [each.item, each]));
  const listed = ((await step.files('papers')[0]?.text()) ?? '')
    .split('\n')
    .flatMap((line) => objectsIn([jsonIn(line)]));
  const titles = new Map(listed.map(({ id, title = '' }) => [id, String(title)]));
  const papers: PaperResults[] = [];
  for (const { item, status, files } of inspections) {
    const inspection: StaticResult =
      status === 'ok'
        ? await readRecord<StaticResult>(files, 'static.json', 'findings')
        : { ...NO_REPOSITORY, ...NO_METADATA, note: null, unavailable: FAILED, findings: [], published: [] };
    const run = runs.get(item);
    let attempt = unscoredRun('not_run', 'only the checklist was asked for');
    if (inspection.unavailable !== null) attempt = unscoredRun('unavailable', inspection.unavailable);
    else if (run?.status === 'ok') attempt = await readRecord<RunResult>(run.files, 'run.json', 'obstacle');
    else if (run?.status === 'failed') attempt = unscoredRun('sandbox_failed', FAILED);
    else if (run?.status === 'blocked') attempt = unscoredRun('could_not_plan', FAILED);
    papers.push({ paper_id: item, title: titles.get(item) ?? '', inspection, attempt });
  }
  return papers;
}

function writePublished(step: Step, all: readonly Score[]): void {
  const rows = all.map(({ paper_id, published }) => ({
    paper_id,
    static_score: published.static,
    dynamic_score: published.dynamic,
    final_score: published.final,
  }));
  step.write('repro_scores.csv', toCsv(['paper_id', 'static_score', 'dynamic_score', 'final_score'], rows));
  const lines = all.map(({ paper_id, published }) => [
    paper_id,
    ...Object.values(published).map(formatScore),
  ]);
  step.write(
    'repro_scores.txt',
    toTerminal(['PAPER', 'STATIC', 'DYNAMIC', 'FINAL'], lines, 'repro_scores.csv'),
  );
}

function csvRow(score: Score): Record<string, unknown> {
  const { scores: own, published, as_of_commit: dated, reason, note, runs, findings } = score;
  return {
    ...score,
    static_score: own.static,
    dynamic_score: own.dynamic,
    final_score: own.final,
    published_static: published.static,
    published_dynamic: published.dynamic,
    published_final: published.final,
    rescued: runs?.files.lock ? true : dated?.rescued,
    dynamic_as_of_commit: dated?.dynamic,
    reason: [reason, note].filter(Boolean).join('; '),
    runs_as_documented: runs?.documented.verdict,
    runs_on_old_libraries: runs?.dated.verdict,
    runs_after_patch: runs?.patched.verdict,
    results: runs && overallResults(runs),
    contradicted: findings.flatMap(({ item, contradicted }) => (contradicted ? item : [])).join(' '),
  };
}

function scoreTable(all: readonly Score[]): string {
  const hasRuns = all.some(({ runs }) => runs);
  const lines = all
    .toSorted((a, b) => (a.scores.final ?? 2) - (b.scores.final ?? 2))
    .map(({ paper_id, scores: own, published, outcome, reason, note, runs }) => [
      paper_id,
      ...Object.values(own).map(formatScore),
      formatScore(published.final),
      ...(hasRuns
        ? ROUTES.map((name) => (!runs || runs[name].verdict === 'not_tried' ? '-' : runs[name].verdict))
        : []),
      cutEnd(
        reason && outcome !== 'not_run' ? `${outcome.replaceAll('_', ' ')}: ${reason}` : (note ?? ''),
        90,
      ),
    ]);
  const table = toTerminal(
    [
      'PAPER',
      'STATIC',
      'DYNAMIC',
      'FINAL',
      'PUBLISHED',
      ...(hasRuns ? ['RUNS', 'ON OLD', 'PATCHED'] : []),
      'NOTE',
    ],
    lines,
    'repro_scores.csv',
  );
  const legend = hasRuns
    ? 'RUNS: as documented, today. ON OLD: on the libraries of its date. PATCHED: today, after the patch in fixes/.\n'
    : '';
  return `${table}\n${legend}0 is easy to reproduce, and 1 is hard. reports/ has the evidence, and what to fix first.\n`;
}
