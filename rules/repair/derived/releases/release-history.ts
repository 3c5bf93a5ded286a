// The releases of a package before the installed one, and a search for the last that has something.

import type { Workspace } from '../../../../src/index.js';
import { compareVersions, isPreRelease, pythonParser, Releases, sourcesOf } from '../../../python/index.js';
import { ReleaseApi } from './release-api.js';

/** The last release of a series, such as 1.5.3 of 1.5. */
export interface Series {
  /** Such as `1.5`. */
  readonly name: string;
  readonly version: string;
  /** The day of the first release of the series, if the index gives it. */
  readonly began: string | undefined;
}

export interface LastRelease<Found> {
  readonly api: ReleaseApi;
  readonly found: Found;
  /** The first series without it. */
  readonly removedIn: string;
}

/** Of the releases that are read to find one with a name, when the code's date does not lead to it. */
const MAX_SAMPLES = 6;
const MAX_KEPT = 8;

export class ReleaseHistory {
  private readonly kept = new Map<string, ReleaseApi>();

  private constructor(
    private readonly workspace: Workspace,
    readonly name: string,
    readonly installed: string,
    /** Oldest first, and without that of the installed release. */
    readonly series: readonly Series[],
    readonly installedSince: string | undefined,
  ) {}

  /** Without `installed`, that is taken to be the newest release. */
  static async open(workspace: Workspace, name: string, installed?: string): Promise<ReleaseHistory> {
    const listed = (await new Releases(workspace, 'index', undefined).listed(name)) ?? [];
    const final = listed.filter(({ version, yanked }) => !yanked && !isPreRelease(version));
    const newest = installed ?? final[0]?.version ?? '0';
    const series = new Map<string, Series>();
    for (const { version, time } of final.toReversed()) {
      const own = seriesOf(version);
      if (own === seriesOf(newest) || compareVersions(version, newest) > 0) continue;
      series.set(own, { name: own, version, began: series.get(own)?.began ?? time?.slice(0, 10) });
    }
    const since = final.findLast(({ version }) => seriesOf(version) === seriesOf(newest))?.time?.slice(0, 10);
    return new ReleaseHistory(workspace, name, newest, [...series.values()], since);
  }

  async read(version: string): Promise<ReleaseApi> {
    const api =
      this.kept.get(version) ??
      new ReleaseApi(await pythonParser(), version, await sourcesOf(this.name, version, this.workspace));
    this.kept.delete(version);
    this.kept.set(version, api);
    for (const oldest of [...this.kept.keys()].slice(0, -MAX_KEPT)) this.kept.delete(oldest);
    return api;
  }

  /** The release that was current on a day. Undefined if that is the installed one, or there was none. */
  async on(day: string | undefined): Promise<ReleaseApi | undefined> {
    const series = this.series[this.indexOn(day)];
    return series && this.read(series.version);
  }

  private indexOn(day: string | undefined): number {
    if (day === undefined || (this.installedSince !== undefined && this.installedSince <= day)) return -1;
    return this.series.findLastIndex(({ began }) => began !== undefined && began <= day);
  }

  /** The last series in which `find` finds something. The search starts at that of `day`, if there is one. */
  async lastWith<Found>(
    find: (api: ReleaseApi) => Found | undefined,
    day: string | undefined,
  ): Promise<LastRelease<Found> | undefined> {
    const findAt = async (index: number) => {
      const api = await this.read(this.series[index]?.version ?? '');
      const found = find(api);
      return found === undefined ? undefined : { api, found };
    };
    const without = [this.series.length];
    for (let low of this.startingPoints(day)) {
      let last = await findAt(low);
      if (!last) {
        without.push(low);
        continue;
      }
      let high = Math.min(...without.filter((index) => index > low));
      while (high - low > 1) {
        const middle = (low + high) >> 1;
        const here = await findAt(middle);
        if (here) [low, last] = [middle, here];
        else high = middle;
      }
      return { ...last, removedIn: this.series[high]?.name ?? seriesOf(this.installed) };
    }
    return undefined;
  }

  /** Code is often older than its date, and an earlier edit may have made it newer, so others are tried too. */
  private startingPoints(day: string | undefined): number[] {
    const step = Math.max(1, this.series.length / (MAX_SAMPLES + 0.5));
    const spread = Array.from({ length: MAX_SAMPLES }, (_each, index) =>
      Math.round(this.series.length - 1 - index * step),
    );
    return [...new Set([this.indexOn(day), ...spread])].filter((index) => index >= 0);
  }
}

export function seriesOf(version: string): string {
  const [major = '0', minor = '0'] = version.match(/\d+/g) ?? [];
  return `${major}.${minor}`;
}
