import { defineRule, type GatheredItem, parseTable, type RuleContext } from '../../src/index.js';
import { readRecord } from '../lib/json.js';
import { groupsOf, OVER_SCHEMA } from '../lib/setup-groups.js';
import { roundedMean } from '../lib/statistics.js';
import { cutEnd, type Entry, toCsv, toTerminal } from '../lib/tables.js';
import { parseLock } from '../python/index.js';
import { type Generated, type Pair, SIDES, total } from './records.js';
import type { Similarity } from './similarity.js';

interface Attempt {
  readonly setup: string;
  readonly post: string;
  /** Undefined if a step failed. */
  readonly pair: Pair | undefined;
  readonly similarity: Similarity | undefined;
}

const POSTS_SHOWN = 10;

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
    const attempts: Attempt[] = [];
    for (const [setup, items] of groups)
      for (const item of items)
        attempts.push({
          setup,
          post: item.dimensions[over] ?? '',
          pair: await read<Pair>(item, 'pair.json', 'check'),
          similarity: await read<Similarity>(similar.get(item.item), 'similarity.json', 'by_tokens'),
        });

    const rows = [...groups.keys()]
      .map((setup) =>
        rowOf(
          setup,
          attempts.filter((each) => each.setup === setup),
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
    const posts = attempts.map(outcomeOf);
    step.write('leaderboard.csv', toCsv(Object.keys(rowOf('', [])), rows));
    step.write('posts.csv', toCsv(['post', 'setup', 'buggy', 'patched', 'checked', 'reason'], posts));
    step.write(
      'benchmark.jsonl',
      attempts
        .flatMap(exported)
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
      ...(posts.length <= POSTS_SHOWN
        ? [toTerminal(['POST', 'BUGGY', 'PATCHED', 'CHECKED', 'REASON'], each, 'posts.csv')]
        : []),
      tableOf(rows),
      ...(await skippedIn(step)),
    ];
    step.write('leaderboard.txt', parts.join('\n'));
  },
});

/** Rates are over all posts, those that came to nothing included. */
function rowOf(setup: string, attempts: readonly Attempt[]): Record<string, Entry> {
  const pairs = attempts.flatMap(({ pair }) => pair ?? []);
  const rate = (test: (pair: Pair) => unknown): number | null =>
    roundedMean(attempts.map(({ pair }) => (pair && test(pair) ? 1 : 0)));
  const programs = pairs.flatMap((pair) => SIDES.map((side) => pair[side]));
  const works = programs
    .flatMap((each) => [each, ...each.guidance])
    .filter(({ rounds }) => rounds.length > 0);
  const { seconds, ...cost } = total(programs);
  return {
    setup,
    posts: attempts.length,
    buggy_execution: rate(({ buggy }) => buggy.evidence?.ran),
    patched_execution: rate(({ patched }) => patched.evidence?.ran),
    buggy_success: rate(({ buggy }) => buggy.outcome === 'accepted'),
    patched_success: rate(({ patched }) => patched.outcome === 'accepted'),
    checked: rate(({ check }) => check.passed),
    token_similarity: roundedMean(attempts.flatMap(({ similarity }) => similarity?.by_tokens ?? [])),
    embedding_similarity: roundedMean(attempts.flatMap(({ similarity }) => similarity?.by_embeddings ?? [])),
    rounds: roundedMean(works.map(({ rounds }) => rounds.length)),
    seconds: Math.round(seconds),
    ...cost,
    failed_steps: attempts.length - pairs.length,
  };
}

function tableOf(rows: readonly Record<string, Entry>[]): string {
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

function outcomeOf({ post, setup, pair }: Attempt) {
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

/** In the form that bugs.posts reads, so that an export can be rerun or serve as a reference. */
function exported({ setup, pair }: Attempt): object[] {
  if (!pair?.buggy.evidence?.ran || !pair.patched.evidence?.ran) return [];
  const { buggy, patched, check, ...post } = pair;
  const sideOf = ({ program, evidence, rounds }: Generated): object => {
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

export async function skippedIn(step: RuleContext<unknown>): Promise<string[]> {
  const [file] = step.files('skipped');
  const { rows = [] } = file ? parseTable(await file.bytes(), 'post') : {};
  const more = rows.length > 1 ? `, and ${rows.length - 1} more: see skipped.csv beside the posts` : '';
  return rows.slice(0, 1).map(([post, reason]) => `Skipped ${post} (${reason})${more}\n`);
}
