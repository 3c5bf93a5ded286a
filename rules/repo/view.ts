// The web view of `repo.scores`: each repository's scores, checklist and logs.

import type { Block, Datum, View, Viewed } from '../../src/index.js';
import { code, folded, numberIn, plain, prose, recordIn, rowsIn, table } from '../lib/views.js';
import type { CommandLog, RunLog } from './records.js';
import { ROUTE_COLUMNS, routeBadge, routeBlocks } from './routes-view.js';
import { hasFailed, wasMade } from './scoring/default-scoring.js';
import { formatScore } from './scoring/report-and-badge.js';
import type { Score } from './scoring/score-repository.js';
import { ROUTES } from './scoring/what-runs.js';

/** A score with the log of its run, if it had one. */
export interface ScoreWithLog extends Score {
  readonly log: RunLog | null;
  /** The text of each of `runs.files`, by its path. */
  readonly fix_files?: Readonly<Record<string, string>>;
}

const SCORES = ['Checklist (static)', 'Run (dynamic)', 'Score'].map((name) => ({
  name,
  unit: 'score' as const,
}));
export const SCALE = 'Lower is better: 0 is easy to reproduce, and 1 is hard.';
const TERMS: Block = {
  kind: 'terms',
  terms: [
    ['Score', '0.4 × the checklist + 0.6 × the run.'],
    [
      'Checklist (static)',
      'The weighted share of the items that it does not meet. None of its code runs for this.',
    ],
    ['Run (dynamic)', 'The weighted share of its set-up commands, steps and expected files that failed.'],
    ['Published scoring', "The same, without cmbuild's corrections to the ReProCode paper's formulas."],
  ],
};
const OUTCOMES: Readonly<Record<Score['outcome'], string>> = {
  scored: 'scored',
  unavailable: 'cannot be read',
  could_not_plan: 'no way to run it was found',
  sandbox_failed: 'cannot run in the sandbox',
  not_run: 'checklist only',
};
const MAX_OUTPUT_SHOWN = 3000;

export const scoresView: View = async (result) => {
  if (!result.paths.includes('repro_scores.json')) {
    const rows = (await rowsIn(result, 'repro_scores.csv')).map(({ paper_id = '', ...scores }) => [
      paper_id,
      ...Object.values(scores).map(numberIn),
    ]);
    return [prose(`By the published scoring. ${SCALE}`, 'quiet'), table(['Paper', ...SCORES], rows), TERMS];
  }
  const all = (await readScores(result)).sort((a, b) => (a.scores.final ?? 2) - (b.scores.final ?? 2));
  const [only] = all;
  if (only && all.length === 1) return [plain(titleOf(only), scoreDetails(only))];
  const hasRuns = all.some(({ runs }) => runs);
  const rows = all.map(({ paper_id, title, scores, published, outcome, runs }) => [
    paper_id,
    title,
    outcomeBadge(outcome),
    ...(hasRuns ? ROUTES.map((name) => (runs ? routeBadge(runs[name]) : null)) : []),
    ...[scores.static, scores.dynamic, scores.final, published.final],
  ]);
  const each = all.map((score) => folded(titleOf(score), scoreDetails(score), scoreBadge(score)));
  return [
    prose(SCALE, 'quiet'),
    table(
      [
        'Paper',
        'Title',
        'Outcome',
        ...(hasRuns ? ROUTE_COLUMNS : []),
        ...SCORES,
        { name: 'Published scoring', unit: 'score' },
      ],
      rows,
    ),
    TERMS,
    plain('The evidence', each),
  ];
};

function titleOf({ paper_id, title }: Score): string {
  return [paper_id, title].filter(Boolean).join(': ');
}

export async function readScores(result: Pick<Viewed, 'bytes'>): Promise<ScoreWithLog[]> {
  const all: ScoreWithLog[] = [];
  for (const score of (await recordIn<{ papers: Score[] }>(result, 'repro_scores.json')).papers) {
    const log = await result.bytes(`runtime_logs/${score.paper_id}.json`);
    const fix_files: Record<string, string> = {};
    for (const path of Object.values(score.runs?.files ?? {}))
      if (path) fix_files[path] = (await result.bytes(path))?.toString() ?? '';
    all.push({ ...score, log: log ? JSON.parse(log.toString()) : null, fix_files });
  }
  return all;
}

export function scoreDetails(score: ScoreWithLog): Block[] {
  const { scores, published, counts, runs, url, commit, date, findings, fixes, log } = score;
  if (score.outcome === 'unavailable')
    return [prose(`There is no score, because the repository cannot be read: ${score.reason}`, 'bad')];
  const checklist = findings.map(({ item, met, weight, evidence, contradicted }): Datum[] => [
    item,
    contradicted
      ? { text: 'yes, but', tone: 'warn', note: contradicted }
      : met
        ? { text: 'yes', tone: 'good' }
        : { text: 'no', tone: 'bad' },
    weight,
    evidence,
  ]);
  const met = findings.filter((finding) => finding.met).length;
  const figures = [
    {
      label: 'Score',
      value: scores.final,
      unit: 'score',
      note: `0.4 × ${formatScore(scores.static)} + 0.6 × ${formatScore(scores.dynamic)}`,
    },
    {
      label: 'Checklist (static)',
      value: scores.static,
      unit: 'score',
      note: `${met} of ${findings.length} items met`,
    },
    {
      label: 'Run (dynamic)',
      value: scores.dynamic,
      unit: 'score',
      note: counts ? `${counts.steps} steps failed` : undefined,
    },
    { label: 'Published scoring', value: published.final, unit: 'score' },
  ] as const;
  return [
    prose(SCALE),
    { kind: 'figures', figures: figures.filter(({ value }) => value !== null) },
    ...(runs ? routeBlocks(runs, score.fix_files) : []),
    {
      kind: 'facts',
      facts: [
        ['Outcome', outcomeBadge(score.outcome)],
        ['Reason', score.reason],
        ['Repository', url && { text: url, url }],
        ['Commit', commit && `${commit.slice(0, 12)} of ${date}`],
        ['Stars', score.stars],
        ['Licence', score.licence],
        ['Set-up commands that failed', counts?.set_up ?? null],
        ['Expected files not made', counts?.artifacts ?? null],
        ['Note', score.note],
      ],
    },
    TERMS,
    ...(fixes.length > 0 ? [plain('What to fix, in this order', [{ kind: 'list', items: fixes }])] : []),
    ...(findings.length > 0
      ? [
          plain('The checklist', [
            table(['Item', 'Met', { name: 'Weight', unit: 'score' }, 'Evidence'], checklist),
          ]),
        ]
      : []),
    ...(log ? runSections(log) : []),
  ];
}

function runSections({ env_logs, step_logs }: RunLog): Block[] {
  const artifacts = step_logs.flatMap((step) =>
    Object.keys(step.artifacts).map((path) => [path, step.id, wasMade(step, path)]),
  );
  const commands = step_logs.flatMap((step) => step.commands);
  return [
    ...(env_logs.length > 0 ? [plain('The set-up, as documented', env_logs.map(commandSection))] : []),
    ...(commands.length > 0 ? [plain('The steps, as documented', commands.map(commandSection))] : []),
    ...(artifacts.length > 0 ? [table(['Expected file', 'Step', 'Made'], artifacts)] : []),
  ];
}

function commandSection(log: CommandLog): Block {
  const { command, stdout, stderr, returncode, stopped } = log;
  const printed = [stdout, stderr].flatMap((text) =>
    text.trim() ? code(text.slice(-MAX_OUTPUT_SHOWN)) : [],
  );
  const badge: Datum = hasFailed(log)
    ? { text: stopped ?? `exit ${returncode}`, tone: 'bad' }
    : { text: 'ok', tone: 'good' };
  return folded(
    command.slice(0, 200),
    printed.length > 0 ? printed : [prose('It printed nothing.', 'quiet')],
    badge,
  );
}

function outcomeBadge(outcome: Score['outcome']): Datum {
  return {
    text: OUTCOMES[outcome],
    tone: outcome === 'scored' ? 'good' : outcome === 'not_run' ? 'quiet' : 'warn',
  };
}

export function scoreBadge({ scores, outcome }: Score): Datum {
  const score = scores.final ?? scores.static;
  if (score === null) return outcomeBadge(outcome);
  const tone = score < 0.25 ? 'good' : score < 0.75 ? 'warn' : 'bad';
  return { text: formatScore(score), tone, note: scores.final === null ? 'checklist only' : undefined };
}
