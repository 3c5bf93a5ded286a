// The Meta Kaggle tables run to gigabytes, so each is read as a stream, once, for the rows that matter.

import { pipeline } from 'node:stream/promises';
import { parse } from 'csv-parse';
import { Unzip, UnzipInflate } from 'fflate';
import { defineRule, type InputFile } from '../../src/index.js';
import { isoDate } from '../lib/dates.js';
import { writeJson } from '../lib/json.js';
import { namingFileInErrors } from '../lib/loose-values.js';
import { SLUG_SCHEMA } from './fetching/api.js';
import { versionName } from './study/notebook-names.js';

interface Version {
  readonly kernel: string;
  readonly number: string;
  readonly date: string | null;
  readonly run_time: number | null;
  score?: { readonly submission: number; readonly value: number };
}

const LONGEST_ROW = 16 * 1024 * 1024;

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
    const tables = new Tables(step.files('tables'));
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

class Tables {
  constructor(private readonly files: readonly InputFile[]) {}

  /** Calls `take` with each row's cells in the named columns. */
  async read(table: string, columns: readonly string[], take: (...cells: string[]) => void): Promise<void> {
    const file = this.files.find(({ name }) => new RegExp(`(^|/)${table}\\.csv(\\.zip)?$`, 'i').test(name));
    if (!file) throw new Error(`the input "tables" has no ${table}.csv`);
    const parser = parse({
      bom: true,
      relax_quotes: true,
      relax_column_count: true,
      skip_empty_lines: true,
      max_record_size: LONGEST_ROW,
    });
    let positions: number[] | undefined;
    const each = async (rows: AsyncIterable<string[]>): Promise<void> => {
      for await (const row of rows) {
        // Ids come as 123.0 from a table that has been through pandas.
        if (positions) take(...positions.map((at) => (row[at] ?? '').trim().replace(/^(\d+)\.0$/, '$1')));
        else {
          positions = columns.map((name) =>
            row.findIndex((cell) => cell.trim().toLowerCase() === name.toLowerCase()),
          );
          if (positions.includes(-1)) throw new Error(`it has no column ${columns[positions.indexOf(-1)]}`);
        }
      }
    };
    await namingFileInErrors(file, async () => {
      await pipeline(
        file.name.endsWith('.zip') ? unzipped(file.chunks()) : file.chunks(),
        withoutNulls,
        parser,
        each,
      );
      if (!positions) throw new Error('it is empty');
    });
  }
}

async function* withoutNulls(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  for await (const chunk of chunks) yield chunk.includes(0) ? chunk.filter((byte) => byte !== 0) : chunk;
}

/** The first member of a zip. */
async function* unzipped(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  let [members, ended] = [0, false];
  const zip = new Unzip((member) => {
    if (members++ > 0) return;
    member.ondata = (error, data, last) => {
      if (error) throw error;
      ready.push(data);
      ended = last;
    };
    member.start();
  });
  zip.register(UnzipInflate);
  for await (const chunk of chunks) {
    zip.push(chunk);
    yield* ready.splice(0);
  }
  zip.push(new Uint8Array(), true);
  yield* ready;
  if (!ended) throw new Error('the archive is cut short');
}
