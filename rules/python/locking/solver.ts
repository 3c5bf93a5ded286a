// One set of releases that install together on one Python, each as near to its day as can be.
//
// uv cannot do this: it knows no Python before 3.6, and it dates files where releases are wanted,
// since most old wheels came years after their release.

import type { Workspace } from '../../../src/index.js';
import { minorOf } from '../history.js';
import { type Archive, type Release, soundArchiveFor } from '../releases/archives.js';
import { needsOf } from '../releases/dependencies.js';
import { isOutBy, type Releases } from '../releases/releases.js';
import { applies, type Requirement } from './requirement.js';
import { compareVersions, exactVersion, isPreRelease, satisfies } from './versions.js';

export interface Demand extends Requirement {
  /** The package that needs it. Undefined for what the user asked for. */
  readonly by?: string;
  readonly day: string | undefined;
  /** A version to come as near to as can be, in place of the day's. */
  readonly near?: string | undefined;
}

export interface Choice {
  readonly release: Release;
  readonly archive: Archive;
  /** The day that it was chosen for. */
  readonly day: string | undefined;
}

export type Solution = { readonly chosen: ReadonlyMap<string, Choice> } | { readonly conflict: string };

/** The packages of which another release might have helped. */
type Blame = Set<string>;

const MOST_TRIES = 600;
const YEARS_LATE = 4;

export class Solver {
  /** A package is chosen after those that need it, so that it is the one to give way. */
  private readonly depths = new Map<string, number>();
  private readonly offered = new Map<string, Promise<readonly Omit<Choice, 'day'>[] | undefined>>();
  private tries = 0;
  private late = false;
  private conflict: string | undefined;

  /** `python` is a full version. */
  constructor(
    private readonly python: string,
    private readonly releases: Releases,
    private readonly workspace: Workspace,
  ) {}

  /** With `late`, a release from after its day may settle a conflict. */
  async solve(wanted: readonly Demand[], late: boolean): Promise<Solution> {
    [this.tries, this.late, this.conflict] = [0, late, undefined];
    await Promise.all(wanted.map((demand) => this.survey(demand, [])));
    const found = await this.search(new Map(), wanted);
    return found instanceof Map ? { chosen: found } : { conflict: this.conflict ?? 'no set was found' };
  }

  /** Follows the likeliest releases, which also fetches side by side what the search will ask for. */
  private async survey(demand: Demand, above: readonly string[]): Promise<void> {
    if (above.includes(demand.name) || (this.depths.get(demand.name) ?? -1) >= above.length) return;
    this.depths.set(demand.name, above.length);
    const [likeliest] = await this.candidates([demand]);
    const needs = (likeliest && (await this.demandsOf(demand.name, likeliest, ['', ...demand.extras]))) ?? [];
    for (const each of needs) this.offers(each.name).catch(() => undefined);
    for (const each of needs) await this.survey(each, [...above, demand.name]);
  }

  private async search(
    chosen: ReadonlyMap<string, Choice>,
    demands: readonly Demand[],
  ): Promise<Map<string, Choice> | Blame> {
    const depth = (name: string): number => this.depths.get(name) ?? 0;
    const [name] = demands
      .flatMap((demand) => (chosen.has(demand.name) ? [] : demand.name))
      .sort((a, b) => depth(a) - depth(b) || (a < b ? -1 : 1));
    if (name === undefined) return new Map(chosen);
    const own = demands.filter((demand) => demand.name === name);
    const blame: Blame = new Set(own.flatMap(({ by }) => by ?? []));

    for (const choice of await this.candidates(own)) {
      if (++this.tries > MOST_TRIES) return new Set();
      const added = await this.demandsOf(name, choice, ['', ...own.flatMap(({ extras }) => extras)]);
      if (!added) continue;
      const next = new Map(chosen).set(name, choice);
      // A package that has been chosen may now be wanted with an extra.
      for (const { name: other, extras } of [...added]) {
        const held = extras.length > 0 && next.get(other);
        if (held) added.push(...((await this.demandsOf(other, held, extras)) ?? []));
      }
      const clash = added.find(
        (each) =>
          !satisfies(next.get(each.name)?.release.version ?? '', next.has(each.name) ? each.specifier : ''),
      );
      if (clash) {
        this.conflict ??= await this.describe(
          [...demands.filter((each) => each.name === clash.name), clash],
          next,
        );
        blame.add(clash.name);
        continue;
      }
      const found = await this.search(next, [...demands, ...added]);
      if (found instanceof Map || !found.has(name)) return found;
      for (const other of found) blame.add(other);
    }
    this.conflict ??= await this.describe(own, chosen);
    blame.delete(name);
    return blame;
  }

  /** Downwards from the day's release, and then upwards. All of `demands` are for one package. */
  private async candidates(demands: readonly Demand[]): Promise<Choice[]> {
    const asked = demands.filter(({ by }) => by === undefined);
    const day = (asked.length > 0 ? asked : demands)
      .map((demand) => demand.day)
      .sort()
      .at(-1);
    const near = asked.find((demand) => demand.near !== undefined)?.near;
    const pinned = demands.some(({ specifier }) => exactVersion(specifier) !== undefined);
    const offered = (await this.offers(demands[0]?.name ?? '')) ?? [];
    const fitting = offered.filter(({ release }) =>
      demands.every(({ specifier }) => satisfies(release.version, specifier)),
    );
    const isSound = ({ release }: Pick<Choice, 'release'>): boolean =>
      !release.yanked && !isPreRelease(release.version);
    const inTime = ({ release }: Pick<Choice, 'release'>): boolean =>
      near === undefined ? isOutBy(release.time, day) : compareVersions(release.version, near) <= 0;
    // A pre-release is taken only where a requirement names one, and nothing else would do.
    const named =
      demands.some(({ specifier }) => /\d\.?(a|b|rc|dev)/.test(specifier)) &&
      !fitting.filter(isSound).some(inTime);
    const allowed = fitting.filter((each) => pinned || isSound(each) || (named && !each.release.yanked));
    // A name that is given up can go to a stranger, whose releases all come much later.
    const horizon = day && `${Number(day.slice(0, 4)) + YEARS_LATE}${day.slice(4)}`;
    const existed = offered.some(({ release }) => isOutBy(release.time, horizon));
    const mayBeLate = pinned || (existed && (this.late || !offered.filter(isSound).some(inTime)));
    // An old line's patch can come years after the next line's first release.
    const later = allowed
      .filter((each) => mayBeLate && each.release.time !== null && !inTime(each))
      .sort((a, b) => ((a.release.time ?? '') < (b.release.time ?? '') ? -1 : 1));
    return [...allowed.filter(inTime), ...later].map((each) => ({ ...each, day }));
  }

  /** The releases that this Python can install, highest first. */
  private offers(name: string): Promise<readonly Omit<Choice, 'day'>[] | undefined> {
    const offers =
      this.offered.get(name) ??
      this.releases.installable(name).then((all) =>
        all?.flatMap((release) => {
          const archive = soundArchiveFor(name, release, all, this.python);
          return archive ? { release, archive } : [];
        }),
      );
    this.offered.set(name, offers);
    return offers;
  }

  /** Undefined if its own files say that it is not for this Python. */
  private async demandsOf(
    by: string,
    choice: Choice,
    extras: readonly string[],
  ): Promise<Demand[] | undefined> {
    const { release, archive } = choice;
    const { requirements, requiresPython } = await needsOf(by, release.version, archive, this.workspace);
    if (!satisfies(this.python, requiresPython)) return undefined;
    const day = isOutBy(release.time, choice.day) ? choice.day : (release.time?.slice(0, 10) ?? choice.day);
    return requirements
      .filter((each) => extras.some((extra) => applies(each, this.python, extra)))
      .map((each) => ({ ...each, by, day }));
  }

  private async describe(demands: readonly Demand[], chosen: ReadonlyMap<string, Choice>): Promise<string> {
    const name = demands[0]?.name ?? '';
    const limiting = demands.filter(({ specifier }) => specifier !== '');
    const wants = (limiting.length > 0 ? limiting : demands.slice(0, 1)).map(({ by, specifier }) =>
      by === undefined
        ? `${name}${specifier} is asked for`
        : `${by} ${chosen.get(by)?.release.version} needs ${name}${specifier}`,
    );
    const offered = await this.offers(name);
    const fits = offered?.some(({ release }) =>
      demands.every(({ specifier }) => satisfies(release.version, specifier)),
    );
    const lack = !offered
      ? 'the index has no such package'
      : fits
        ? `no such release of ${name} was out by then`
        : `no release of ${name} for Python ${minorOf(this.python)} on Linux meets ${wants.length > 1 ? 'all of that' : 'that'}`;
    return `${[...new Set(wants)].join(', and ')}, but ${lack}`;
  }
}
