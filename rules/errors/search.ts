import { defineRule, Fault, isRecord, type RuleContext } from '../../src/index.js';
import { fromGitHub } from '../lib/github.js';
import { objectsIn } from '../lib/json.js';
import { toCsv } from '../lib/tables.js';
import { DAY_SCHEMA } from '../python/index.js';
import { ranksBelow, SEED_SCHEMA } from './seeded-sample.js';

interface Settings {
  readonly languages: readonly string[];
  readonly licences: readonly string[];
  readonly stars: number;
  readonly pushed_since: string;
  readonly sample: number;
  readonly seed: number;
  readonly requests_per_minute: number;
}

type Found = {
  readonly id: string;
  readonly url: string;
  readonly stars: number;
  readonly licence: string;
  readonly language: string;
  readonly pushed: string;
};

type Step = RuleContext<Settings>;

/** A search gives no more than this, so a wider one is split by the day of creation. */
const MOST_RESULTS = 1000;
const PAGE = 100;
const DAY_MS = 86_400_000;
/** In days since 1970: from before GitHub to far ahead, so that no question depends on today's date. */
const ALWAYS = [13_500, 29_884] as const;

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
    for (const query of queries) totals.push((await page(step, query, ALWAYS, 1)).total);
    const total = totals.reduce((sum, each) => sum + each, 0);
    step.log(`${total} repositories pass the filters`);

    let ranks = ranksBelow(total, sample, seed);
    const found = new Map<string, Found>();
    for (const [index, query] of queries.entries()) {
      const [own, rest] = split(ranks, totals[index] ?? 0);
      for (const each of await pick(step, query, ALWAYS, own)) found.set(each.id, each);
      ranks = rest;
    }
    step.write(
      'repositories.csv',
      toCsv(['id', 'url', 'stars', 'licence', 'language', 'pushed'], [...found.values()]),
    );
  },
});

function split(ranks: readonly number[], at: number): [number[], number[]] {
  return [ranks.filter((rank) => rank < at), ranks.flatMap((rank) => (rank < at ? [] : rank - at))];
}

/** The repositories at these ranks, among those that were made on these days. */
async function pick(
  step: Step,
  query: string,
  days: readonly [number, number],
  ranks: readonly number[],
): Promise<Found[]> {
  if (ranks.length === 0) return [];
  const [first, last] = days;
  if (first < last && (await page(step, query, days, 1)).total > MOST_RESULTS) {
    const middle = Math.floor((first + last) / 2);
    const [early, late] = split(ranks, (await page(step, query, [first, middle], 1)).total);
    return [
      ...(await pick(step, query, [first, middle], early)),
      ...(await pick(step, query, [middle + 1, last], late)),
    ];
  }
  const found: Found[] = [];
  for (const rank of ranks.filter((each) => each < MOST_RESULTS)) {
    const { items } = await page(step, query, days, Math.floor(rank / PAGE) + 1);
    found.push(...items.slice(rank % PAGE, (rank % PAGE) + 1));
  }
  return found;
}

function page(
  step: Step,
  query: string,
  days: readonly number[],
  number: number,
): Promise<{ total: number; items: Found[] }> {
  const created = days.map((day) => new Date(day * DAY_MS).toISOString().slice(0, 10)).join('..');
  const fields = {
    q: `${query} created:${created}`,
    sort: 'stars',
    per_page: String(PAGE),
    page: String(number),
  };
  const path = `search/repositories?${new URLSearchParams(fields)}`;
  const find = async (): Promise<{ total: number; items: Found[] }> => {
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
