// The rule `errors.search`: draws a random sample of repositories from GitHub's search.

import { defineRule, Fault, isRecord, type RuleContext } from '../../src/index.js';
import { fromGitHub } from '../lib/github.js';
import { objectsIn } from '../lib/json.js';
import { toCsv } from '../lib/tables.js';
import { DAY_SCHEMA } from '../python/index.js';
import { SEED_SCHEMA, sampleIndexes } from './seeded-sample.js';

interface Settings {
  readonly languages: readonly string[];
  readonly licences: readonly string[];
  readonly stars: number;
  readonly pushed_since: string;
  readonly sample: number;
  readonly seed: number;
  readonly requests_per_minute: number;
}

type Repository = {
  readonly id: string;
  readonly url: string;
  readonly stars: number;
  readonly licence: string;
  readonly language: string;
  readonly pushed: string;
};

type Step = RuleContext<Settings>;

/** GitHub returns at most this many results, so a wider search is split by creation date. */
const MAX_RESULTS = 1000;
const PAGE_SIZE = 100;
const DAY_MS = 86_400_000;
/**
 * Days since 1970, from before GitHub existed to 2051. The range is fixed so that no cached search depends on
 * today's date.
 */
const ALL_DAYS = [13_500, 29_884] as const;

export const search = defineRule<Settings>({
  description: "Draws a seeded sample of GitHub's repositories, by the filters of Untangling Knots",
  revision: 1,
  settings: {
    languages: {
      description: 'A repository must have one of these as its main language.',
      type: 'array',
      items: { type: 'string', pattern: '^[\\w #+.-]+$' },
      default: ['Python', 'Jupyter Notebook'],
    },
    licences: {
      description: "A repository must have one of these licences, by GitHub's keywords for them.",
      type: 'array',
      items: { type: 'string', pattern: '^[\\w.-]+$' },
      default: ['mit', 'apache-2.0', 'bsd-3-clause'],
    },
    stars: {
      description: 'The fewest stars that a repository may have.',
      type: 'integer',
      minimum: 0,
      default: 10,
    },
    pushed_since: {
      ...DAY_SCHEMA,
      description: 'A repository must have been pushed to on or after this day.',
      default: '2020-01-01',
    },
    sample: {
      description: 'How many repositories to draw.',
      type: 'integer',
      minimum: 1,
      maximum: 100_000,
      default: 100,
    },
    seed: SEED_SCHEMA,
    requests_per_minute: {
      description: 'The most searches that are sent to GitHub in a minute.',
      type: 'number',
      exclusiveMinimum: 0,
      default: 10,
    },
  },
  inputs: {},
  out: ['repositories.csv'],

  async run(step) {
    const { languages, licences, stars, pushed_since, sample, seed } = step.settings;
    const filters = `stars:>=${stars} pushed:>=${pushed_since} fork:false archived:false is:public`;
    const queries = languages.flatMap((language) =>
      licences.map((licence) => `language:"${language}" license:${licence} ${filters}`),
    );
    const totals: number[] = [];
    for (const query of queries) totals.push((await searchPage(step, query, ALL_DAYS, 1)).total);
    const total = totals.reduce((sum, each) => sum + each, 0);
    step.log(`${total} repositories pass the filters`);

    let ranks = sampleIndexes(total, sample, seed);
    const found = new Map<string, Repository>();
    for (const [index, query] of queries.entries()) {
      const [own, rest] = splitRanks(ranks, totals[index] ?? 0);
      for (const each of await fetchAtRanks(step, query, ALL_DAYS, own)) found.set(each.id, each);
      ranks = rest;
    }
    step.write(
      'repositories.csv',
      toCsv(['id', 'url', 'stars', 'licence', 'language', 'pushed'], [...found.values()]),
    );
  },
});

/** The ranks below `at`, and the others counted from `at`. */
function splitRanks(ranks: readonly number[], at: number): [number[], number[]] {
  return [ranks.filter((rank) => rank < at), ranks.flatMap((rank) => (rank < at ? [] : rank - at))];
}

/** The repositories at these positions in the search results, among those created within `days`. */
async function fetchAtRanks(
  step: Step,
  query: string,
  days: readonly [number, number],
  ranks: readonly number[],
): Promise<Repository[]> {
  if (ranks.length === 0) return [];
  const [first, last] = days;
  if (first < last && (await searchPage(step, query, days, 1)).total > MAX_RESULTS) {
    const middle = Math.floor((first + last) / 2);
    const [early, late] = splitRanks(ranks, (await searchPage(step, query, [first, middle], 1)).total);
    return [
      ...(await fetchAtRanks(step, query, [first, middle], early)),
      ...(await fetchAtRanks(step, query, [middle + 1, last], late)),
    ];
  }
  const found: Repository[] = [];
  for (const rank of ranks.filter((each) => each < MAX_RESULTS)) {
    const { items } = await searchPage(step, query, days, Math.floor(rank / PAGE_SIZE) + 1);
    found.push(...items.slice(rank % PAGE_SIZE, (rank % PAGE_SIZE) + 1));
  }
  return found;
}

function searchPage(
  step: Step,
  query: string,
  days: readonly number[],
  number: number,
): Promise<{ total: number; items: Repository[] }> {
  const created = days.map((day) => new Date(day * DAY_MS).toISOString().slice(0, 10)).join('..');
  const fields = {
    q: `${query} created:${created}`,
    sort: 'stars',
    per_page: String(PAGE_SIZE),
    page: String(number),
  };
  const path = `search/repositories?${new URLSearchParams(fields)}`;
  const find = async (): Promise<{ total: number; items: Repository[] }> => {
    const body = await fromGitHub(step, path, step.settings.requests_per_minute);
    if (!isRecord(body) || typeof body.total_count !== 'number' || body.incomplete_results)
      throw new Fault('GitHub did not finish a search. Build again, and it goes on from here');
    const items = objectsIn(body.items).map((item) => ({
      id: String(item.full_name),
      url: String(item.clone_url),
      stars: Number(item.stargazers_count),
      licence: isRecord(item.license) ? String(item.license.spdx_id) : '',
      language: String(item.language),
      pushed: String(item.pushed_at).slice(0, 10),
    }));
    return { total: body.total_count, items };
  };
  return step.ask({ ask: 'a search of GitHub', path }, find, 'bulk');
}
