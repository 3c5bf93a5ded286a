// The rule `bugs.leaderboard`: ranks generators and reviewers, and exports the pairs as a benchmark.

import { defineRule, type GatheredItem } from '../../src/index.js';
import { readRecord } from '../lib/json.js';
import { groupsOf, OVER_SCHEMA } from '../lib/setup-groups.js';
import { roundedMean } from '../lib/statistics.js';
import type { Observation } from '../lib/study/arms.js';
import { type Cost, costOf, recordedCost, totalCost } from '../lib/study/cost.js';
import { measureSchema, placeOf, STUDY_TABLES, writeStudyTables } from '../lib/study/study-tables.js';
import { cutEnd, type Entry, toCsv, toTerminal } from '../lib/tables.js';
import { parseLock } from '../python/index.js';
import { skippedPostsNote } from './reading/post-inputs.js';
import { type GeneratedProgram, type Pair, SIDES } from './records.js';
import type { Similarity } from './similarity.js';

interface PostResult {
  readonly setup: string;
  readonly post: string;
  readonly item: GatheredItem;
  readonly cost: Cost;
  /** Undefined if a step failed. */
  readonly pair: Pair | undefined;
  readonly similarity: Similarity | undefined;
}

const MAX_POSTS_SHOWN = 10;

const MEASURES = {
  buggy_execution: 'Buggy runs',
  patched_execution: 'Patched runs',
  buggy_success: 'Buggy accepted',
  patched_success: 'Patched accepted',
  checked: 'Checked',
};
type Measure = keyof typeof MEASURES;

export const leaderboard = defineRule<{ over: string; measure: Measure }>({
  description: 'Ranks generators and reviewers, and exports the pairs as a benchmark',
  revision: 2,
  settings: { over: { ...OVER_SCHEMA, default: 'post' }, measure: measureSchema(MEASURES, 'checked') },
  inputs: {
    pairs: { description: 'Gather pair.json from the target that uses bugs.pair.' },
    programs: {
      description:
        "Gather a target that uses bugs.program, to have all of a post's calls costed at its models' prices of today.",
      optional: true,
      prices: true,
    },
    similarity: { description: 'Gather the target that uses bugs.similarity.', optional: true },
    skipped: {
      description: 'Give it skipped.csv from bugs.posts, to have those posts mentioned.',
      optional: true,
    },
  },
  out: ['leaderboard.csv', 'leaderboard.txt', 'posts.csv', 'benchmark.jsonl', ...STUDY_TABLES],
  show: 'leaderboard.txt',

  async run(step) {
    const { over, measure } = step.settings;
    const prices = new Map(step.gathered('programs').map((each) => [each.item, each.prices]));
    const similar = new Map(step.gathered('similarity').map((each) => [each.item, each]));
    const read = async <T>(
      item: GatheredItem | undefined,
      name: string,
      field: keyof T & string,
    ): Promise<T | undefined> => (item?.status === 'ok' ? readRecord<T>(item.files, name, field) : undefined);
    const groups = groupsOf(step.gathered('pairs'), over);
    const results: PostResult[] = [];
    for (const [setup, items] of groups)
      for (const item of items) {
        const pair = await read<Pair>(item, 'pair.json', 'check');
        results.push({
          setup,
          post: item.dimensions[over] ?? '',
          item,
          pair,
          cost: costOfPair(pair, prices.get(item.item)),
          similarity: await read<Similarity>(similar.get(item.item), 'similarity.json', 'by_tokens'),
        });
      }
    const observations = results.map((result) => observationOf(result, over));
    writeStudyTables(step, { unit: 'post', measures: MEASURES, mainMeasure: measure, observations });

    const rows = [...groups.keys()]
      .map((setup) =>
        setupRow(
          setup,
          results.filter((each) => each.setup === setup),
        ),
      )
      .sort(
        (a, b) =>
          Number(b.checked ?? -1) - Number(a.checked ?? -1) ||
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

function successesOf({ buggy, patched, check }: Pair): Record<Measure, boolean> {
  return {
    buggy_execution: buggy.evidence?.ran ?? false,
    patched_execution: patched.evidence?.ran ?? false,
    buggy_success: buggy.outcome === 'accepted',
    patched_success: patched.outcome === 'accepted',
    checked: check.passed,
  };
}

function costOfPair(pair: Pair | undefined, prices: GatheredItem['prices']): Cost {
  const programs = pair ? SIDES.map((side) => pair[side]) : [];
  return totalCost(
    programs.map((program) => {
      const parts = [program, ...program.guidance].filter(({ outcome }) => outcome !== 'not_tried');
      if (!parts.every(({ usage }) => usage)) return recordedCost(program);
      const cost = totalCost(parts.map(({ usage = {} }) => costOf(usage, prices)));
      return prices ? cost : { ...cost, dollars: program.dollars };
    }),
  );
}

function observationOf({ item, pair, similarity, cost }: PostResult, over: string): Observation {
  return {
    ...placeOf(item, over),
    counts: true,
    successes: pair ? successesOf(pair) : {},
    details: {
      token_similarity: similarity?.by_tokens ?? null,
      embedding_similarity: similarity?.by_embeddings ?? null,
    },
    cost,
    times: {},
  };
}

/** Rates are over all posts, including those that gave no program. If a step failed, there are none. */
function setupRow(setup: string, results: readonly PostResult[]): Record<string, Entry> {
  const pairs = results.flatMap(({ pair }) => pair ?? []);
  const rate = (measure: Measure): number | null =>
    pairs.length < results.length
      ? null
      : roundedMean(pairs.map((pair) => Number(successesOf(pair)[measure])));
  const programs = pairs.flatMap((pair) => SIDES.map((side) => pair[side]));
  const drafted = programs
    .flatMap((each) => [each, ...each.guidance])
    .filter(({ rounds }) => rounds.length > 0);
  const { seconds, tokens, dollars } = totalCost(results.map(({ cost }) => cost));
  return {
    setup,
    posts: results.length,
    buggy_execution: rate('buggy_execution'),
    patched_execution: rate('patched_execution'),
    buggy_success: rate('buggy_success'),
    patched_success: rate('patched_success'),
    checked: rate('checked'),
    token_similarity: roundedMean(results.flatMap(({ similarity }) => similarity?.by_tokens ?? [])),
    embedding_similarity: roundedMean(results.flatMap(({ similarity }) => similarity?.by_embeddings ?? [])),
    rounds: roundedMean(drafted.map(({ rounds }) => rounds.length)),
    seconds: Math.round(seconds ?? 0),
    tokens,
    dollars: dollars === null ? null : Number(dollars.toFixed(6)),
    failed_steps: results.length - pairs.length,
  };
}

function leaderboardText(rows: readonly Record<string, Entry>[]): string {
  const percent = (rate: Entry | undefined): string =>
    typeof rate === 'number' ? `${Math.round(100 * rate)}%` : '-';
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
  const notes = [
    'Rates are buggy / patched, and similarity is by tokens / by embeddings. summary.md has intervals.',
    ...rows
      .filter((row) => row.failed_steps)
      .map(
        (row) =>
          `${row.setup} has no rates: ${row.failed_steps} missing, whose steps failed or were blocked.`,
      ),
  ];
  return `${toTerminal(header, lines, 'leaderboard.csv')}${notes.join('\n')}\n`;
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
