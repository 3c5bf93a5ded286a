// The scoring exactly as ReProCode published it, including its known flaws.

import type { CommandLog, Metadata, PaperResults, RunLog } from '../records.js';
import type { SourceFiles } from '../source-archive.js';
import { finalScore, fractionTrue, roundScore, type Scores } from './default-scoring.js';

export const PUBLISHED_WEIGHTS: Readonly<Record<string, number>> = {
  code_accessible: 0.1,
  has_readme: 0.15,
  has_requirements: 0.15,
  has_tests: 0.1,
  mentions_dataset: 0.15,
  has_license: 0.1,
  recently_updated: 0.1,
  example_usage: 0.15,
};

/**
 * The items that are met. ReProCode asks GitHub for the licence; without GitHub's reply, the files decide.
 */
export function publishedItems(
  { paths, readme }: SourceFiles,
  metadata: Metadata,
  age: number | undefined,
): string[] {
  const inRoot = (pattern: RegExp): boolean =>
    paths.some((path) => pattern.test(path.split('/', 1)[0] ?? ''));
  const met = {
    code_accessible: true,
    has_readme: readme !== undefined,
    has_requirements: inRoot(/requirements/i),
    has_tests: inRoot(/test/i),
    mentions_dataset: /dataset|data\//i.test(readme?.text ?? ''),
    has_license: metadata.stars === null ? inRoot(/^(licen[cs]e|copying)/i) : metadata.licence !== null,
    recently_updated: age !== undefined && age <= 180,
    example_usage: /usage|example/i.test(readme?.text ?? ''),
  };
  return Object.entries(met).flatMap(([name, is]) => (is ? name : []));
}

export function publishedScores({ inspection: { published }, attempt }: PaperResults): Scores {
  const weight = published.reduce((sum, name) => sum + (PUBLISHED_WEIGHTS[name] ?? 0), 0);
  const checklist = published.includes('code_accessible') ? Math.max(0, 1 - weight) : 1;
  if (attempt.obstacle?.outcome === 'not_run')
    return { static: roundScore(checklist), dynamic: null, final: null };
  const dynamic = attempt.log ? publishedDynamicScore(attempt.log) : 1;
  return {
    static: roundScore(checklist),
    dynamic: roundScore(dynamic),
    final: roundScore(finalScore(checklist, dynamic)),
  };
}

function publishedDynamicScore({ env_logs, step_logs }: RunLog): number {
  const failed = ({ returncode, stderr }: CommandLog): boolean => returncode !== 0 && stderr.trim() !== '';
  const setUp = fractionTrue(env_logs.map(failed)) ?? 0;
  const steps = fractionTrue(step_logs.map(({ commands }) => commands.some(failed))) ?? 1;
  const missing =
    fractionTrue(step_logs.flatMap(({ artifacts }) => Object.values(artifacts).map((exists) => !exists))) ??
    0;
  return Math.min(1, 0.2 * setUp + 0.4 * steps + 0.4 * missing);
}
