// The rule `bugs.leaderboard`: ranks generators and reviewers, and exports the pairs as a benchmark.

import { defineRule, type GatheredItem } from '../../src/index.js';
import { readRecord } from '../lib/json.js';
import { groupsOf, OVER_SCHEMA } from '../lib/setup-groups.js';
import { roundedMean } from '../lib/statistics.js';
import { cutEnd, type Entry, toCsv, toTerminal } from '../lib/tables.js';
import { parseLock } from '../python/index.js';
import { skippedPostsNote } from './reading/post-inputs.js';
import { type GeneratedProgram, type Pair, SIDES, totalUsage } from './records.js';
import type { Similarity } from './similarity.js';

interface PostResult {
  readonly setup: string;
  readonly post: string;
  /** Undefined if a step failed. */
  readonly pair: Pair | undefined;
  readonly similarity: Similarity | undefined;
}

const MAX_POSTS_SHOWN = 10;

export const leaderboard = defineRule<{ over: string }>({
  description: 'Ranks generators and reviewers, and exports the pairs as a benchmark',
  revision: 1,
  settings: { over: { ...OVER_SCHEMA, default: 'post' } },
  inputs: {
    pairs: { description: 'Gather pair.json from the target that uses bugs.pair.' },
    similarity: { description: 'Gather the target that uses bugs.similarity.', optional: true },
    skipped: {
      description: 'Give it skipped.csv from bugs.posts, to have those posts mentioned.',
      optional: true,
    },
  },
  out: ['leaderboard.csv', 'leaderboard.txt', 'posts.csv', 'benchmark.jsonl'],
  show: 'leaderboard.txt',

  async run(step) {
    const { over } = step.settings;
    const similar = new Map(step.gathered('similarity').map((each) => [each.item, each]));
    const read = async <T>(
      item: GatheredItem | undefined,
      name: string,
      field: keyof T & string,
    ): Promise<T | undefined> => (item?.status === 'ok' ? readRecord<T>(item.files, name, field) : undefined);
    const groups = groupsOf(step.gathered('pairs'), over);
    const results: PostResult[] = [];
    for (const [setup, items] of groups)
      for (const item of items)
        results.push({
          setup,
          post: item.dimensions[over] ?? '',
          pair: await read<Pair>(item, 'pair.json', 'check'),
          similarity: await read<Similarity>(similar.get(item.item), 'similarity.json', 'by_tokens'),
        });

    const rows = [...groups.keys()]
      .map((setup) =>
        setupRow(
          setup,
          results.filter((each) => each.setup === setup),
        ),
      )
      .sort(
        (a, b) =>
          Number(b.checked) - Number(a.checked) ||
          Number(b.buggy_success) +
            Number(b.patched_success) -
            Number(a.buggy_success) -
            Number(a.patched_success),
      );
    const posts = results.map(postRow);
    step.write('leaderboard.csv', toCsv(Object.keys(setupRow('', [])), rows));
    step.write('posts.csv', toCsv(['post', 'setup', 'buggy', 'patched', 'checked', 'reason'], posts));
    step.write(
      'benchmark.jsonl',
      results
        .flatMap(benchmarkRows)
        .map((row) => `${JSON.stringify(row)}\n`)
        .join(''),
    );
    const each = posts.map(({ post, buggy, patched, checked, reason }) => [
      post,
      buggy,
      patched,
      checked,
      cutEnd(reason, 80),
    ]);
    const parts = [
      ...(posts.length <= MAX_POSTS_SHOWN
        ? [toTerminal(['POST', 'BUGGY', 'PATCHED', 'CHECKED', 'REASON'], each, 'posts.csv')]
        : []),
      leaderboardText(rows),
      ...(await skippedPostsNote(step)),
    ];
    step.write('leaderboard.txt', parts.join('\n'));
  },
});

/** Rates are over all posts, including those that gave no program. */
function setupRow(setup: string, results: readonly PostResult[]): Record<string, Entry> {
  const pairs = results.flatMap(({ pair }) => pair ?? []);
  const rate = (test: (pair: Pair) => unknown): number | null =>
    roundedMean(results.map(({ pair }) => (pair && test(pair) ? 1 : 0)));
  const programs = pairs.flatMap((pair) => SIDES.map((side) => pair[side]));
  const drafted = programs
    .flatMap((each) => [each, ...each.guidance])
    .filter(({ rounds }) => rounds.length > 0);
  const { seconds, ...cost } = totalUsage(programs);
  return {
    setup,
    posts: results.length,
    buggy_execution: rate(({ buggy }) => buggy.evidence?.ran),
    patched_execution: rate(({ patched }) => patched.evidence?.ran),
    buggy_success: rate(({ buggy }) => buggy.outcome === 'accepted'),
    patched_success: rate(({ patched }) => patched.outcome === 'accepted'),
    checked: rate(({ check }) => check.passed),
    token_similarity: roundedMean(results.flatMap(({ similarity }) => similarity?.by_tokens ?? [])),
    embedding_similarity: roundedMean(results.flatMap(({ similarity }) => similarity?.by_embeddings ?? [])),
    rounds: roundedMean(drafted.map(({ rounds }) => rounds.length)),
    seconds: Math.round(seconds),
    ...cost,
    failed_steps: results.length - pairs.length,
  };
}

function leaderboardText(rows: readonly Record<string, Entry>[]): string {
  const percent = (rate: Entry | undefined): string => `${Math.round(100 * Number(rate))}%`;
  const short = (value: Entry | undefined): string => (typeof value === 'number' ? value.toFixed(2) : '-');
  const header = [
    'SETUP',
    'POSTS',
    'RUN',
    'ACCEPTED',
    'CHECKED',
    'SIMILARITY',
    'ROUNDS',
    'SECONDS',
    'DOLLARS',
  ];
  const lines = rows.map((row) => [
    String(row.setup),
    String(row.posts),
    `${percent(row.buggy_execution)} / ${percent(row.patched_execution)}`,
    `${percent(row.buggy_success)} / ${percent(row.patched_success)}`,
    percent(row.checked),
    `${short(row.token_similarity)} / ${short(row.embedding_similarity)}`,
    short(row.rounds),
    String(row.seconds),
    short(row.dollars),
  ]);
  return `${toTerminal(header, lines, 'leaderboard.csv')}Rates are buggy / patched, and similarity is by tokens / by embeddings.\n`;
}

function postRow({ post, setup, pair }: PostResult) {
  if (!pair)
    return {
      post,
      setup,
      buggy: 'failed',
      patched: 'failed',
      checked: false,
      reason: 'a step failed: its log says why',
    };
  const { buggy, patched, check } = pair;
  const reason = [buggy, patched].find(({ outcome }) => outcome !== 'accepted')?.reason ?? check.reason;
  return {
    post,
    setup,
    buggy: buggy.outcome,
    patched: patched.outcome,
    checked: check.passed,
    reason: reason.split('\n')[0] ?? '',
  };
}

/** Uses the format that `bugs.posts` reads, so that an export can be rerun or used as a reference. */
function benchmarkRows({ setup, pair }: PostResult): object[] {
  if (!pair?.buggy.evidence?.ran || !pair.patched.evidence?.ran) return [];
  const { buggy, patched, check, ...post } = pair;
  const sideOf = ({ program, evidence, rounds }: GeneratedProgram): object => {
    const lock = evidence?.lock ? parseLock(evidence.lock) : undefined;
    return {
      code: program?.code,
      python_version: lock?.python,
      requirements: lock?.lines ?? [],
      stdout: evidence?.stdout,
      exception: evidence?.exception,
      model_label: rounds.at(-1)?.label,
    };
  };
  return [{ ...post, setup, buggy: sideOf(buggy), patched: sideOf(patched), check }];
}
