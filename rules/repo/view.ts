// Repositories' scores in a browser, each with its evidence.

import type { Block, Datum, View, Viewed } from '../../src/index.js';
import { code, folded, numberIn, plain, prose, recordIn, rowsIn, table } from '../lib/views.js';
import type { CommandLog, Log } from './records.js';
import { hasFailed, wasMade } from './scoring/default-scoring.js';
import { type Score, two } from './scoring/score-repository.js';

/** A score with the log of its run, if it had one. */
export interface Evidenced extends Score {
  readonly log: Log | null;
}

const SCORES = ['Static', 'Dynamic', 'Final'].map((name) => ({ name, unit: 'score' as const }));
const SCALE = '0 is easy to reproduce, and 1 is hard.';
const PRINTED = 3000;

export const scoresView: View = async (result) => {
  if (!result.paths.includes('repro_scores.json')) {
    const rows = (await rowsIn(result, 'repro_scores.csv')).map(({ paper_id = '', ...scores }) => [
      paper_id,
      ...Object.values(scores).map(numberIn),
    ]);
    return [prose(`By the published scoring. ${SCALE}`, 'quiet'), table(['Paper', ...SCORES], rows)];
  }
  const all = (await scoresIn(result)).sort((a, b) => (a.scores.final ?? 2) - (b.scores.final ?? 2));
  const [only] = all;
  if (only && all.length === 1) return evidenceOf(only);
  const rows = all.map(({ paper_id, title, scores, published, outcome }) => [
    paper_id,
    title,
    outcomeOf(outcome),
    ...[scores.static, scores.dynamic, scores.final, published.final],
  ]);
  const each = all.map((score) =>
    folded([score.paper_id, score.title].filter(Boolean).join(': '), evidenceOf(score), badgeOf(score)),
  );
  return [
    prose(SCALE, 'quiet'),
    table(['Paper', 'Title', 'Outcome', ...SCORES, { name: 'Published scoring', unit: 'score' }], rows),
    plain('The evidence', each),
  ];
};

export async function scoresIn(result: Viewed): Promise<Evidenced[]> {
  const all: Evidenced[] = [];
  for (const score of (await recordIn<{ papers: Score[] }>(result, 'repro_scores.json')).papers) {
    const log = await result.bytes(`runtime_logs/${score.paper_id}.json`);
    all.push({ ...score, log: log ? JSON.parse(log.toString()) : null });
  }
  return all;
}

export function evidenceOf(score: Evidenced): Block[] {
  const { scores, published, counts, as_of_commit: dated, url, commit, date, findings, fixes, log } = score;
  const checklist = findings.map(({ item, met, weight, evidence }): Datum[] => [
    item,
    met ? { text: 'yes', tone: 'good' } : { text: 'no', tone: 'bad' },
    weight,
    evidence,
  ]);
  const met = findings.filter((finding) => finding.met).length;
  const figures = [
    { label: 'Final', value: scores.final, unit: 'score' },
    {
      label: 'Static',
      value: scores.static,
      unit: 'score',
      note: `${met} of ${findings.length} items met`,
    },
    {
      label: 'Dynamic',
      value: scores.dynamic,
      unit: 'score',
      note: counts ? `${counts.steps} steps failed` : undefined,
    },
    { label: 'By the published scoring', value: published.final, unit: 'score' },
  ] as const;
  return [
    { kind: 'figures', figures: figures.filter(({ value }) => value !== null) },
    {
      kind: 'facts',
      facts: [
        ['Scale', '0 is easy, 1 is hard'],
        ['Outcome', outcomeOf(score.outcome)],
        ['Reason', score.reason],
        ['Repository', url && { text: url, url }],
        ['Commit', commit && `${commit.slice(0, 12)} of ${date}`],
        ['Stars', score.stars],
        ['Licence', score.licence],
        ['Set-up commands that failed', counts?.set_up ?? null],
        ['Artifacts not made', counts?.artifacts ?? null],
        [
          "On its day's packages",
          dated &&
            (dated.reason ?? `${dated.rescued ? '' : 'not '}rescued, with dynamic ${two(dated.dynamic)}`),
        ],
        ['Note', score.note],
      ],
    },
    ...(fixes.length > 0 ? [plain('What to fix, in this order', [{ kind: 'list', items: fixes }])] : []),
    ...(findings.length > 0
      ? [
          plain('The checklist', [
            table(['Item', 'Met', { name: 'Weight', unit: 'score' }, 'Evidence'], checklist),
          ]),
        ]
      : []),
    ...(log ? runOf(log) : []),
  ];
}

function runOf({ env_logs, step_logs }: Log): Block[] {
  const artifacts = step_logs.flatMap((step) =>
    Object.keys(step.artifacts).map((path) => [path, step.id, wasMade(step, path)]),
  );
  const commands = step_logs.flatMap((step) => step.commands);
  return [
    ...(env_logs.length > 0 ? [plain('The set-up', env_logs.map(commandOf))] : []),
    ...(commands.length > 0 ? [plain('The steps', commands.map(commandOf))] : []),
    ...(artifacts.length > 0 ? [table(['Artifact', 'Step', 'Made'], artifacts)] : []),
  ];
}

function commandOf(log: CommandLog): Block {
  const { command, stdout, stderr, returncode, stopped } = log;
  const printed = [stdout, stderr].flatMap((text) => (text.trim() ? code(text.slice(-PRINTED)) : []));
  const badge: Datum = hasFailed(log)
    ? { text: stopped ?? `exit ${returncode}`, tone: 'bad' }
    : { text: 'ok', tone: 'good' };
  return folded(
    command.slice(0, 200),
    printed.length > 0 ? printed : [prose('It printed nothing.', 'quiet')],
    badge,
  );
}

function outcomeOf(outcome: Score['outcome']): Datum {
  return {
    text: outcome.replaceAll('_', ' '),
    tone: outcome === 'scored' ? 'good' : outcome === 'not_run' ? 'quiet' : 'warn',
  };
}

function badgeOf({ scores: { final }, outcome }: Score): Datum {
  return final === null
    ? outcomeOf(outcome)
    : { text: two(final), tone: final < 0.25 ? 'good' : final < 0.75 ? 'warn' : 'bad' };
}
