// The scoring exactly as ReProCode has it, traps and all.

import type { CommandLog, Dossier, Log, Metadata } from '../records.js';
import type { Snapshot } from '../source-archive.js';
import { finalOf, rounded, type Scores, shareOf } from './default-scoring.js';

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

/** What the paper asks of GitHub is taken from the files, if GitHub said nothing. */
export function publishedItems(
  { paths, readme }: Snapshot,
  metadata: Metadata,
  age: number | undefined,
): string[] {
  const inRoot = (form: RegExp): boolean => paths.some((path) => form.test(path.split('/', 1)[0] ?? ''));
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

export function publishedScores({ inspection: { published }, attempt }: Dossier): Scores {
  const weight = published.reduce((sum, name) => sum + (PUBLISHED_WEIGHTS[name] ?? 0), 0);
  const fixed = published.includes('code_accessible') ? Math.max(0, 1 - weight) : 1;
  if (attempt.obstacle?.outcome === 'not_run') return { static: rounded(fixed), dynamic: null, final: null };
  const dynamic = attempt.log ? dynamicOf(attempt.log) : 1;
  return { static: rounded(fixed), dynamic: rounded(dynamic), final: rounded(finalOf(fixed, dynamic)) };
}

function dynamicOf({ env_logs, step_logs }: Log): number {
  const failed = ({ returncode, stderr }: CommandLog): boolean => returncode !== 0 && stderr.trim() !== '';
  const setUp = shareOf(env_logs.map(failed)) ?? 0;
  const steps = shareOf(step_logs.map(({ commands }) => commands.some(failed))) ?? 1;
  const missing =
    shareOf(step_logs.flatMap(({ artifacts }) => Object.values(artifacts).map((there) => !there))) ?? 0;
  return Math.min(1, 0.2 * setUp + 0.4 * steps + 0.4 * missing);
}
