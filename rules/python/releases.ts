// A package's releases and their days. Each package is asked for once, and the answer is kept.

import { Fault, type InputFile, parseTable, type Workspace } from '../../src/index.js';
import { isJson, objectsIn } from '../notebook/document.js';
import { isoDate } from '../outside/dates.js';
import { request } from '../outside/request.js';
import { type Archive, isForLinux, readFilename } from './archives.js';
import { type Listed, listFiles, type Patience, utcTime } from './package-index.js';
import { canonicalName } from './packages.js';
import { compareVersions, normalVersion, versionKey } from './versions.js';

export type Dated = {
  readonly version: string;
  /** When its first file came, in UTC, as ISO 8601 or as a day. */
  readonly time: string | null;
  readonly yanked: boolean;
};

export type Release = Dated & {
  /** Some platform has a wheel of its own, so there is something to compile. */
  readonly compiled: boolean;
  /** Those that could serve on Linux. */
  readonly archives: readonly Archive[];
};

/** Where days come from, if not from the index. */
export type DateSource = 'index' | 'libraries.io' | ReadonlyMap<string, readonly Dated[]>;

export const SOURCES = ['index', 'libraries.io'] as const;
const LIBRARIES_IO_PER_MINUTE = 60;

export class Releases {
  private readonly patience: Patience;

  /** `day` is the last that matters: an answer from before its end is not enough. */
  constructor(
    private readonly workspace: Workspace,
    private readonly source: DateSource,
    private readonly day: string | undefined,
    seconds?: number,
  ) {
    this.patience = { signal: workspace.signal, seconds };
  }

  /** Highest first. Undefined if there is no such package. */
  async dated(name: string): Promise<readonly Dated[] | undefined> {
    if (this.source === 'libraries.io')
      return this.kept('Libraries.io', name, () => this.fromLibrariesIo(name));
    if (this.source !== 'index') return this.source.get(name);
    const releases = await this.listed(name);
    if (this.day !== undefined && releases?.length && releases.every(({ time }) => time === null)) {
      throw new Fault(
        `the package index gives no upload times for ${name}, so nothing says what was current on ${this.day}. ` +
          'Use an index that does, such as PyPI, or `dates: libraries.io`, or a table under the input `releases`. ' +
          'After changing the index, pass --refresh',
      );
    }
    return releases;
  }

  /** The same, with their files. */
  async installable(name: string): Promise<readonly Release[] | undefined> {
    const [listed, dated] = [await this.listed(name), await this.dated(name)];
    if (!listed || this.source === 'index') return listed;
    // A table need not have every dependency, if the index has times for the rest.
    if (!dated && listed.some(({ time }) => time !== null)) return listed;
    if (!dated)
      throw new Error(`there are no release dates for ${name}, from the index or from the other source`);
    const known = new Map(dated.map((release) => [versionKey(release.version), release]));
    return listed.map((release) => {
      const { time = null, yanked = false } = known.get(versionKey(release.version)) ?? {};
      return { ...release, time, yanked: yanked || release.yanked };
    });
  }

  /** As the index has them, with or without times. */
  listed(name: string): Promise<readonly Release[] | undefined> {
    return this.kept('the index', name, async () => {
      const files = await listFiles(name, this.patience);
      return files && group(name, files);
    });
  }

  private async kept<T extends Dated>(
    source: string,
    name: string,
    find: () => Promise<T[] | undefined>,
  ): Promise<T[] | undefined> {
    const today = new Date().toISOString().slice(0, 10);
    const ask = (until: string | null) =>
      this.workspace.ask(
        { ask: 'the releases of a Python package', source, name, until },
        async () => ({
          asked: today,
          releases: (await find())?.sort((a, b) => compareVersions(b.version, a.version)) ?? null,
        }),
        'bulk',
      );
    const first = await ask(null);
    const outdated = this.day !== undefined && first.asked <= this.day && first.asked < today;
    return (outdated ? await ask(this.day ?? null) : first).releases ?? undefined;
  }

  private async fromLibrariesIo(name: string): Promise<Dated[] | undefined> {
    const key = this.workspace.secret('LIBRARIES_IO_API_KEY');
    if (!key) throw new Fault('Libraries.io needs a key. Export LIBRARIES_IO_API_KEY, or put it in .env');
    const base = (process.env.LIBRARIES_IO_URL ?? 'https://libraries.io/api').replace(/\/$/, '');
    return request({
      ...this.patience,
      service: 'Libraries.io',
      url: `${base}/pypi/${name}?${new URLSearchParams({ api_key: key })}`,
      perMinute: LIBRARIES_IO_PER_MINUTE,
      read: async (response) => {
        if (response.status === 404) return undefined;
        const project = response.ok ? await response.json().catch(() => undefined) : undefined;
        if (!isJson(project))
          throw new Fault(
            `Libraries.io answered ${response.status} with no project. Check LIBRARIES_IO_API_KEY`,
          );
        if (project.status === 'Removed') return undefined;
        return objectsIn(project.versions).map(({ number, published_at, status }) => ({
          version: String(number),
          time: utcTime(published_at),
          yanked: status === 'Removed',
        }));
      },
    });
  }
}

function group(name: string, files: readonly Listed[]): Release[] {
  const byVersion = new Map<string, { version: string; files: Listed[] }>();
  for (const file of files) {
    const version = normalVersion(readFilename(name, file.filename)?.version ?? '');
    if (version === undefined) continue;
    const release = byVersion.get(versionKey(version)) ?? { version, files: [] };
    byVersion.set(versionKey(version), release);
    release.files.push(file);
  }
  return [...byVersion.values()].map(({ version, files: own }) => {
    const yanked = own.every((file) => file.yanked);
    return {
      version,
      time: own.flatMap(({ uploaded }) => uploaded ?? []).sort()[0] ?? null,
      yanked,
      compiled: own.some(({ filename }) => /(?<!-any)\.whl$/.test(filename)),
      archives: own
        .filter((file) => isForLinux(file.filename) && (yanked || !file.yanked))
        .map(({ filename, size, uploaded, requiresPython }) => ({
          filename,
          size,
          uploaded,
          requiresPython,
        })),
    };
  });
}

/** A table with the columns `package`, `version` and `date`, and perhaps `yanked`. */
export async function readReleases(file: InputFile): Promise<DateSource> {
  try {
    const table = parseTable(await file.bytes(), 'version');
    const [name = -1, version = -1, date = -1, yanked = -1] = ['package', 'version', 'date', 'yanked'].map(
      table.find,
    );
    if (Math.min(name, version, date) < 0)
      throw new Error(`it needs the columns package, version and date, and has ${table.columns.join(', ')}`);
    const releases = new Map<string, Dated[]>();
    for (const [index, cells] of table.rows.entries()) {
      const cell = (column: number): string => cells[column]?.trim() ?? '';
      if (!/^[A-Za-z0-9][\w.-]*$/.test(cell(name)) || !/^[\w.!+-]+$/.test(cell(version)))
        throw new Error(`row ${index + 1} has no package's name and version`);
      const time = /^\d{4}-\d\d-\d\dT/.test(cell(date)) ? utcTime(cell(date)) : null;
      const own = releases.get(canonicalName(cell(name))) ?? [];
      releases.set(canonicalName(cell(name)), own);
      own.push({
        version: cell(version),
        time: time ?? isoDate(cell(date), `${cell(name)} ${cell(version)}`),
        yanked: /^(true|yes|1)$/i.test(cell(yanked)),
      });
    }
    for (const own of releases.values()) own.sort((a, b) => compareVersions(b.version, a.version));
    return releases;
  } catch (error) {
    throw new Error(`cannot read ${file.name}: ${error instanceof Error ? error.message : error}`, {
      cause: error,
    });
  }
}

/** Whether it was out by the end of a day, in UTC. Without a day, everything is. */
export function isOutBy(time: string | null, day: string | undefined): boolean {
  return day === undefined || (time !== null && time.slice(0, 10) <= day);
}
