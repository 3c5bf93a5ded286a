// The rule `kaggle.meta`: joins the Meta Kaggle tables to find each notebook version's date, run time and
// score.

import { defineRule } from '../../src/index.js';
import { isoDate } from '../lib/dates.js';
import { writeJson } from '../lib/json.js';
import { SLUG_SCHEMA } from './fetching/api.js';
import { MetaTables } from './fetching/meta-tables.js';
import { versionName } from './study/notebook-names.js';

interface Version {
  readonly kernel: string;
  readonly number: string;
  readonly date: string | null;
  readonly run_time: number | null;
  score?: { readonly submission: number; readonly value: number };
}

export const meta = defineRule<{ readonly competitions: readonly string[] }>({
  description: "Reads notebooks' dates, run times and scores from the Meta Kaggle tables",
  revision: 1,
  settings: {
    competitions: {
      description: "The competitions whose notebooks to look up, named as in Kaggle's addresses.",
      type: 'array',
      items: SLUG_SCHEMA,
      minItems: 1,
    },
  },
  required: ['competitions'],
  inputs: { tables: { description: "The folder of Meta Kaggle's CSV files, plain or zipped." } },
  out: ['info.json'],

  async run(step) {
    const tables = new MetaTables(step.files('tables'), step.fs);
    const competitions = new Map<string, string>();
    await tables.read('Competitions', ['Id', 'Slug'], (id, slug) => {
      if (step.settings.competitions.includes(slug)) competitions.set(id, slug);
    });
    const unknown = step.settings.competitions.filter((slug) => ![...competitions.values()].includes(slug));
    if (unknown.length > 0) throw new Error(`Competitions.csv has no ${unknown.join(', ')}`);

    const sources = new Map<string, string[]>();
    await tables.read(
      'KernelVersionCompetitionSources',
      ['KernelVersionId', 'SourceCompetitionId'],
      (id, source) => {
        const competition = competitions.get(source);
        if (competition !== undefined) sources.set(id, [...(sources.get(id) ?? []), competition]);
      },
    );
    const versions = new Map<string, Version>();
    const columns = ['Id', 'ScriptId', 'VersionNumber', 'CreationDate', 'RunningTimeInMilliseconds'];
    await tables.read('KernelVersions', columns, (id, kernel, number, created, milliseconds) => {
      if (!sources.has(id) || number === '') return;
      const date = created === '' ? null : isoDate(created, `the version ${id}`);
      versions.set(id, {
        kernel,
        number,
        date,
        run_time: milliseconds === '' ? null : Number(milliseconds) / 1000,
      });
    });
    await tables.read(
      'Submissions',
      ['Id', 'SourceKernelVersionId', 'PrivateScoreFullPrecision'],
      (id, source, score) => {
        const version = versions.get(source);
        if (version && score !== '' && Number(id) > (version.score?.submission ?? -1))
          version.score = { submission: Number(id), value: Number(score) };
      },
    );

    const wanted = new Set([...versions.values()].map(({ kernel }) => kernel));
    const kernels = new Map<string, { author: string; slug: string }>();
    await tables.read('Kernels', ['Id', 'AuthorUserId', 'CurrentUrlSlug'], (id, author, slug) => {
      if (wanted.has(id)) kernels.set(id, { author, slug });
    });
    const users = new Map<string, string>([...kernels.values()].map(({ author }) => [author, '']));
    await tables.read('Users', ['Id', 'UserName'], (id, name) => {
      if (users.has(id)) users.set(id, name);
    });

    const entries = [...versions].flatMap(([id, { kernel, number, date, run_time, score }]) => {
      const { author = '', slug } = kernels.get(kernel) ?? {};
      const user = users.get(author);
      const info = { date, run_time, reported_score: score?.value ?? null };
      return user && slug
        ? (sources.get(id) ?? []).map((each) => [versionName(each, user, slug, number), info] as const)
        : [];
    });
    step.log(`${versions.size} versions, and ${entries.length} names for them`);
    writeJson(step, 'info.json', Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1))));
  },
});
