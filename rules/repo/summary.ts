// The top of the first page, where repositories were scored: one sentence, and a row for each.

import type { Block, Datum, Summariser, ViewedStep } from '../../src/index.js';
import { prose, stackedTable } from '../lib/views.js';
import { ROUTE_COLUMNS, routeBadge } from './routes-view.js';
import type { Score } from './scoring/score-repository.js';
import { ROUTES } from './scoring/what-runs.js';
import { SCALE, scoreBadge } from './view.js';

const WORKS = {
  documented: 'as documented',
  patched: 'after our patch',
  dated: 'only on old libraries',
} as const;

export const summariseRepositories: Summariser = async (steps) => {
  const tables = [];
  for (const step of steps.filter(({ rule, isWithheld }) => rule === 'repo.scores' && !isWithheld)) {
    const papers = (await step.record<{ papers: Score[] }>('repro_scores.json'))?.papers ?? [];
    if (papers.length > 0) tables.push({ step, papers, hasRuns: papers.some(({ runs }) => runs) });
  }
  const [best] = tables.sort(
    (a, b) => Number(b.hasRuns) - Number(a.hasRuns) || (b.step.at ?? 0) - (a.step.at ?? 0),
  );
  return { blocks: best ? blocksFor(best.step, best.papers, best.hasRuns) : [], pages: new Map() };
};

function blocksFor(step: ViewedStep, papers: readonly Score[], hasRuns: boolean): Block[] {
  const rows = papers.map((score): Datum[] => [
    { text: score.paper_id, step: step.id, note: score.title ?? undefined },
    ...(hasRuns ? ROUTES.map((name) => (score.runs ? routeBadge(score.runs[name]) : null)) : []),
    scoreBadge(score),
  ]);
  const isCurrent = step.state === 'fresh' || step.state === 'built';
  return [
    { kind: 'answer', text: sentenceFor(papers) },
    ...(isCurrent ? [] : [prose(`This is outdated: ${step.reason?.split('\n')[0] ?? step.state}`, 'warn')]),
    stackedTable(['Repository', ...(hasRuns ? ROUTE_COLUMNS : []), 'Score'], rows),
    { kind: 'terms', terms: [['Score', SCALE]] },
  ];
}

function sentenceFor(papers: readonly Score[]): string {
  const standings = papers.map(standingOf);
  const clauses = [...new Set(standings)].map((standing) => {
    const count = standings.filter((each) => each === standing).length;
    const words = standing.replace(/\((\w*)\|(\w*)\)/, count === 1 ? '$1' : '$2');
    return `${count} ${words}`;
  });
  const all = papers.length === 1 ? '1 repository' : `${papers.length} repositories`;
  return `Of ${all}, ${new Intl.ListFormat('en-GB').format(clauses)}.`;
}

/** With the verb's singular and plural in brackets. */
function standingOf({ runs }: Score): string {
  if (!runs) return '(was|were) not run';
  const route = (['documented', 'patched', 'dated'] as const).find((name) => runs[name].verdict === 'yes');
  if (route) return `(runs|run) ${WORKS[route]}`;
  const verdicts = ROUTES.map((name) => runs[name].verdict);
  if (verdicts.includes('partly')) return '(runs|run) only in part';
  return verdicts.includes('no') ? '(does|do) not run' : '(was|were) not run';
}
