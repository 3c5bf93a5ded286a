// The top of the first page, where repositories were scored: one sentence, and a row for each.

import type { Block, Datum, Summariser, ViewedStep } from '../../src/index.js';
import { isCurrent, prose, stackedTable } from '../lib/views.js';
import { ROUTE_COLUMNS, routeBadge } from './routes-view.js';
import type { Score } from './scoring/score-repository.js';
import { ROUTES } from './scoring/what-runs.js';
import { SCALE, scoreBadge } from './view.js';

/** What is said of one repository, and of several. */
const STANDINGS = {
  documented: ['runs as documented', 'run as documented'],
  patched: ['runs after our patch', 'run after our patch'],
  dated: ['runs only on old libraries', 'run only on old libraries'],
  partly: ['runs only in part', 'run only in part'],
  no: ['does not run', 'do not run'],
  untried: ['was not run', 'were not run'],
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
  return [
    { kind: 'answer', text: sentenceFor(papers) },
    ...(isCurrent(step)
      ? []
      : [prose(`This is outdated: ${step.reason?.split('\n')[0] ?? step.state}`, 'warn')]),
    stackedTable(['Repository', ...(hasRuns ? ROUTE_COLUMNS : []), 'Score'], rows),
    { kind: 'terms', terms: [['Score', SCALE]] },
  ];
}

function sentenceFor(papers: readonly Score[]): string {
  const standings = papers.map(standingOf);
  const clauses = [...new Set(standings)].map((standing) => {
    const count = standings.filter((each) => each === standing).length;
    return `${count} ${STANDINGS[standing][count === 1 ? 0 : 1]}`;
  });
  const all = papers.length === 1 ? '1 repository' : `${papers.length} repositories`;
  return `Of ${all}, ${new Intl.ListFormat('en-GB').format(clauses)}.`;
}

function standingOf({ runs }: Score): keyof typeof STANDINGS {
  if (!runs) return 'untried';
  const route = (['documented', 'patched', 'dated'] as const).find((name) => runs[name].verdict === 'yes');
  const verdicts = ROUTES.map((name) => runs[name].verdict);
  return route ?? (['partly', 'no'] as const).find((verdict) => verdicts.includes(verdict)) ?? 'untried';
}
