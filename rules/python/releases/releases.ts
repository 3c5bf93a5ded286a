// A package's releases and their dates. Each package is looked up once, and the answer is cached.

import { Fault, type Workspace } from '../../../src/index.js';
import { compareVersions, normalVersion, versionKey } from '../locking/versions.js';
import { isForLinux, type Release, readFilename } from './archives.js';
import { type IndexFile, listFiles } from './package-index.js';
import { type DatedRelease, type DateSource, fromLibrariesIo } from './release-dates.js';

export const SOURCES = ['index', 'libraries.io'] as const;

export class Releases {
  /** `day` is the latest date of interest. An answer cached before the end of that day is looked up again. */
  constructor(
    private readonly workspace: Workspace,
    private readonly source: DateSource,
    private readonly day: string | undefined,
    private readonly seconds?: number,
  ) {}

  /** Highest first. Undefined if there is no such package. */
  async dated(name: string): Promise<readonly DatedRelease[] | undefined> {
    if (this.source === 'libraries.io')
      return this.cached('Libraries.io', name, () => fromLibrariesIo(name, this.workspace, this.seconds));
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

  /** Like `dated`, with each release's files. */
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

  /** The releases as the index lists them, with or without upload times. */
  listed(name: string): Promise<readonly Release[] | undefined> {
    return this.cached('the index', name, async () => {
      const files = await listFiles(name, this.workspace, this.seconds);
      return files && group(name, files);
    });
  }

  private async cached<T extends DatedRelease>(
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
}

function group(name: string, files: readonly IndexFile[]): Release[] {
  const byVersion = new Map<string, { version: string; files: IndexFile[] }>();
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

/** Whether it was released by the end of a day, in UTC. Always true without a day. */
export function isReleasedBy(time: string | null, day: string | undefined): boolean {
  return day === undefined || (time !== null && time.slice(0, 10) <= day);
}
