// A backtracking solver: finds releases that install together on one Python, each as close to its date as possible.
//
// uv cannot do this. It supports no Python before 3.6, and it filters by each file's upload date, while most
// old wheels were uploaded years after their release.

import type { Workspace } from '../../../src/index.js';
import { history, minorOf } from '../history.js';
import {
  type Archive,
  buildableArchiveFor,
  type Release,
  sourceOnlyArchiveFor,
} from '../releases/archives.js';
import { dependenciesOfRelease } from '../releases/dependencies.js';
import { isReleasedBy, type Releases } from '../releases/releases.js';
import { markerApplies, type Requirement } from './requirement.js';
import { compareVersions, exactVersion, isPreRelease, satisfies } from './versions.js';

export interface Constraint extends Requirement {
  /** The package that needs it. Undefined for what the user asked for. */
  readonly by?: string;
  readonly day: string | undefined;
  /** Choose the version closest to this one, instead of the date's. */
  readonly near?: string | undefined;
}

export interface Choice {
  readonly release: Release;
  readonly archive: Archive;
  /** Its source may well not build, and is taken only because no other release is of that time. */
  readonly hardToBuild?: boolean;
  /** The day that it was chosen for. */
  readonly day: string | undefined;
}

export type Solution = { readonly chosen: ReadonlyMap<string, Choice> } | { readonly conflict: string };

/** After a dead end: the packages for which another release might resolve the conflict. */
type ConflictingPackages = Set<string>;

const MAX_TRIES = 600;
const MAX_YEARS_LATE = 4;

export class Solver {
  /** Depth in the dependency tree. Deeper packages are chosen later, so they change first in a conflict. */
  private readonly depths = new Map<string, number>();
  private readonly installable = new Map<string, Promise<readonly Omit<Choice, 'day'>[] | undefined>>();
  private tries = 0;
  private late = false;
  private conflict: string | undefined;

  /** `python` is a full version. `near` is like a constraint's, for any package that turns out to be needed. */
  constructor(
    private readonly python: string,
    private readonly releases: Releases,
    private readonly workspace: Workspace,
    private readonly near: ReadonlyMap<string, string> = new Map(),
  ) {}

  /** With `late`, a release from after its date may be used to resolve a conflict. */
  async solve(wanted: readonly Constraint[], late: boolean): Promise<Solution> {
    [this.tries, this.late, this.conflict] = [0, late, undefined];
    await Promise.all(wanted.map((constraint) => this.findDepths(constraint, [])));
    const found = await this.search(new Map(), wanted);
    return found instanceof Map ? { chosen: found } : { conflict: this.conflict ?? 'no set was found' };
  }

  /** Finds depths by following each package's best candidate. This also prefetches what the search needs. */
  private async findDepths(constraint: Constraint, above: readonly string[]): Promise<void> {
    if (above.includes(constraint.name) || (this.depths.get(constraint.name) ?? -1) >= above.length) return;
    this.depths.set(constraint.name, above.length);
    const [best] = await this.candidates([constraint]);
    const needs =
      (best && (await this.dependenciesOf(constraint.name, best, ['', ...constraint.extras]))) ?? [];
    for (const each of needs) this.installableReleases(each.name).catch(() => undefined);
    for (const each of needs) await this.findDepths(each, [...above, constraint.name]);
  }

  private async search(
    chosen: ReadonlyMap<string, Choice>,
    constraints: readonly Constraint[],
  ): Promise<Map<string, Choice> | ConflictingPackages> {
    const depth = (name: string): number => this.depths.get(name) ?? 0;
    const [name] = constraints
      .flatMap((constraint) => (chosen.has(constraint.name) ? [] : constraint.name))
      .sort((a, b) => depth(a) - depth(b) || (a < b ? -1 : 1));
    if (name === undefined) return new Map(chosen);
    const own = constraints.filter((constraint) => constraint.name === name);
    const conflicting: ConflictingPackages = new Set(own.flatMap(({ by }) => by ?? []));

    for (const choice of await this.candidates(own)) {
      if (++this.tries > MAX_TRIES) return new Set();
      const added = await this.dependenciesOf(name, choice, ['', ...own.flatMap(({ extras }) => extras)]);
      if (!added) continue;
      const next = new Map(chosen).set(name, choice);
      // A package that has been chosen may now be wanted with an extra.
      for (const { name: other, extras } of [...added]) {
        const chosenEarlier = extras.length > 0 && next.get(other);
        if (chosenEarlier) added.push(...((await this.dependenciesOf(other, chosenEarlier, extras)) ?? []));
      }
      const conflict = added.find(
        (each) =>
          !satisfies(next.get(each.name)?.release.version ?? '', next.has(each.name) ? each.specifier : ''),
      );
      if (conflict) {
        this.conflict ??= await this.describeConflict(
          [...constraints.filter((each) => each.name === conflict.name), conflict],
          next,
        );
        conflicting.add(conflict.name);
        continue;
      }
      const found = await this.search(next, [...constraints, ...added]);
      if (found instanceof Map || !found.has(name)) return found;
      for (const other of found) conflicting.add(other);
    }
    this.conflict ??= await this.describeConflict(own, chosen);
    conflicting.delete(name);
    return conflicting;
  }

  /** The date's release, then older ones, then newer ones. All of `constraints` are for one package. */
  private async candidates(constraints: readonly Constraint[]): Promise<Choice[]> {
    const asked = constraints.filter(({ by }) => by === undefined);
    const day = (asked.length > 0 ? asked : constraints)
      .map((constraint) => constraint.day)
      .sort()
      .at(-1);
    const name = constraints[0]?.name ?? '';
    const near = asked.find((constraint) => constraint.near !== undefined)?.near ?? this.near.get(name);
    const pinned = constraints.some(({ specifier }) => exactVersion(specifier) !== undefined);
    // An abandoned name can be registered by a stranger, whose releases then all come much later.
    const horizon = day && `${Number(day.slice(0, 4)) + MAX_YEARS_LATE}${day.slice(4)}`;
    const isOfItsTime = ({ release }: Pick<Choice, 'release'>): boolean =>
      isReleasedBy(release.time, horizon);
    const all = (await this.installableReleases(name)) ?? [];
    const easy = all.filter(({ hardToBuild }) => !hardToBuild);
    const installable = easy.some(isOfItsTime) || history().firstWheels.has(name) ? easy : all;
    const fitting = installable.filter(({ release }) =>
      constraints.every(({ specifier }) => satisfies(release.version, specifier)),
    );
    const isStable = ({ release }: Pick<Choice, 'release'>): boolean =>
      !release.yanked && !isPreRelease(release.version);
    const inTime = ({ release }: Pick<Choice, 'release'>): boolean =>
      near === undefined ? isReleasedBy(release.time, day) : compareVersions(release.version, near) <= 0;
    // A pre-release is taken only where a requirement names one, and nothing else would do.
    const named =
      constraints.some(({ specifier }) => /\d\.?(a|b|rc|dev)/.test(specifier)) &&
      !fitting.filter(isStable).some(inTime);
    const allowed = fitting.filter(
      (each) =>
        pinned ||
        isStable(each) ||
        each.release.version === this.near.get(name) ||
        (named && !each.release.yanked),
    );
    const existed = installable.some(isOfItsTime);
    const mayBeLate = pinned || (existed && (this.late || !installable.filter(isStable).some(inTime)));
    // Sorted by date, since a patch for 1.x can come years after 2.0.
    const later = allowed
      .filter((each) => mayBeLate && each.release.time !== null && !inTime(each))
      .sort((a, b) => ((a.release.time ?? '') < (b.release.time ?? '') ? -1 : 1));
    return [...allowed.filter(inTime), ...later].map((each) => ({ ...each, day }));
  }

  /** The releases that this Python can install, highest first. */
  private installableReleases(name: string): Promise<readonly Omit<Choice, 'day'>[] | undefined> {
    const found =
      this.installable.get(name) ??
      this.releases.installable(name).then((all) =>
        all?.flatMap((release) => {
          const archive = buildableArchiveFor(name, release, all, this.python);
          if (archive) return { release, archive };
          const source = sourceOnlyArchiveFor(release, this.python);
          return source ? { release, archive: source, hardToBuild: true } : [];
        }),
      );
    this.installable.set(name, found);
    return found;
  }

  /** A release's dependencies. Undefined if its metadata excludes this Python. */
  private async dependenciesOf(
    by: string,
    choice: Choice,
    extras: readonly string[],
  ): Promise<Constraint[] | undefined> {
    const { release, archive } = choice;
    const { requirements, requiresPython } = await dependenciesOfRelease(
      by,
      release.version,
      archive,
      this.workspace,
    );
    if (!satisfies(this.python, requiresPython)) return undefined;
    const day = isReleasedBy(release.time, choice.day)
      ? choice.day
      : (release.time?.slice(0, 10) ?? choice.day);
    return requirements
      .filter((each) => extras.some((extra) => markerApplies(each, this.python, extra)))
      .map((each) => ({ ...each, by, day }));
  }

  private async describeConflict(
    constraints: readonly Constraint[],
    chosen: ReadonlyMap<string, Choice>,
  ): Promise<string> {
    const name = constraints[0]?.name ?? '';
    const limiting = constraints.filter(({ specifier }) => specifier !== '');
    const wants = (limiting.length > 0 ? limiting : constraints.slice(0, 1)).map(({ by, specifier }) =>
      by === undefined
        ? `${name}${specifier} is asked for`
        : `${by} ${chosen.get(by)?.release.version} needs ${name}${specifier}`,
    );
    const installable = await this.installableReleases(name);
    const fitting = installable?.filter(({ release }) =>
      constraints.every(({ specifier }) => satisfies(release.version, specifier)),
    );
    const all = wants.length > 1 ? 'all of that' : 'that';
    const problem = !fitting
      ? 'the index has no such package'
      : fitting.length === 0
        ? `no release of ${name} for Python ${minorOf(this.python)} on Linux meets ${all}`
        : fitting.every(({ hardToBuild }) => hardToBuild)
          ? `the releases of ${name} that meet ${all} have no wheels for Linux, and are too large to build`
          : `no such release of ${name} was out by then`;
    return `${[...new Set(wants)].join(', and ')}, but ${problem}`;
  }
}
