// Finds the package for a module that packages.yaml does not list. A guessed name can be a stranger's package, so
// a name counts only if it had a release by the code's date, and the files of that release provide the module.

import { Fault, type Workspace } from '../../../src/index.js';
import { parseRequirement } from '../locking/requirement.js';
import { compareVersions, exactVersion, isPreRelease, satisfies } from '../locking/versions.js';
import { canonicalName } from '../package-name.js';
import { knownPackages } from '../packages.js';
import type { DeclaredPackage } from '../project-files/declared-packages.js';
import { UnreadableArchive } from '../releases/archive-contents.js';
import type { Release } from '../releases/archives.js';
import { dependenciesOfRelease } from '../releases/dependencies.js';
import type { DateSource } from '../releases/release-dates.js';
import { isReleasedBy, Releases } from '../releases/releases.js';
import { mappedPackages } from './import-map.js';
import { archiveToRead, modulesOf } from './release-files.js';

export interface Evidence {
  /** When the code last ran, as YYYY-MM-DD, if that is known. */
  readonly day: string | undefined;
  readonly declared: readonly DeclaredPackage[];
  readonly source: DateSource;
}

export interface FoundPackage {
  readonly name: string;
  /** The release that was read. */
  readonly version: string;
  /** How it was chosen, in words for the report. */
  readonly reason: string;
}

export interface Candidate {
  readonly name: string;
  /** Where the name comes from. */
  readonly origin: string;
  readonly declared?: DeclaredPackage;
  /** Nothing links it to this module, so it is not worth a mention if it fails. */
  readonly unlikely?: boolean;
}

/** For code with no date. A name that was taken long ago was not taken to catch those who run old code today. */
export const ASSUMED_DAY = '2020-12-31';
/** Of the project's packages whose names are unlike the module's, so many are read, each up to this size. */
const UNLIKELY = { most: 40, bytes: 30_000_000 };

export class PackageFinder {
  private readonly releases: Releases;

  constructor(
    private readonly workspace: Workspace,
    private readonly evidence: Evidence,
  ) {
    this.releases = new Releases(workspace, evidence.source, evidence.day);
  }

  /** Gives the reason if there is none. `named` are tried first. */
  async find(module: string, named: readonly Candidate[] = []): Promise<FoundPackage | string> {
    const reasons: string[] = [];
    const tried = new Set<string>();
    for await (const candidate of this.candidates(module, named)) {
      if (tried.has(candidate.name)) continue;
      tried.add(candidate.name);
      const found = await this.prove(candidate, module);
      if (typeof found === 'object') return found;
      if (found !== undefined && !candidate.unlikely) reasons.push(found);
    }
    if (reasons.length > 0) return reasons.join('; ');
    return knownPackages().generic.has(module)
      ? `a package called ${module} is seldom what code means by that name, so none is taken`
      : `the package index has no ${canonicalName(module)}`;
  }

  /** Gives the reason if it is refused, and undefined if there is no such package. */
  async prove(candidate: Candidate, module: string | undefined): Promise<FoundPackage | string | undefined> {
    const { name, origin, declared, unlikely } = candidate;
    const all = await this.datedReleases(name);
    if (!all?.length) return undefined;
    const { day } = this.evidence;
    const pin = exactVersion(declared?.specifier ?? '');
    // An index never reuses a version, so a pinned one is the very release that the author had.
    const pinned = all.filter(({ version }) => pin !== undefined && compareVersions(version, pin) === 0);
    const limit = day ?? (declared ? undefined : ASSUMED_DAY);
    const inTime = [...pinned, ...all.filter(({ time, yanked }) => !yanked && isReleasedBy(time, limit))];
    if (inTime.length === 0) return tooRecent(name, all, day);

    const release = inTime.find(archiveToRead);
    const archive = release && archiveToRead(release);
    if (!release || !archive) return `${name} had no files for Linux${limit ? ` by ${limit}` : ''}`;
    if (unlikely && (archive.size ?? 0) > UNLIKELY.bytes) return undefined;
    const which = `${name} ${release.version}${release.time ? ` of ${release.time.slice(0, 10)}` : ''}`;
    if (module !== undefined && !(await modulesOf(name, archive, this.workspace)).includes(module))
      return `${which} does not provide the module ${module}`;
    const age =
      pinned.includes(release) || limit === undefined
        ? 'is on the index'
        : day === undefined
          ? `was out by ${limit}, the limit for code with no date`
          : `was out by ${limit}`;
    const provides = module === undefined ? '' : `, and has the module ${module}`;
    return { name, version: release.version, reason: `${origin}; ${which} ${age}${provides}` };
  }

  /** The newest release that provides the module, and whether it is the newest of all. `known` is one that does. */
  async newestWith(
    name: string,
    module: string,
    known: string,
  ): Promise<{ version: string; isNewest: boolean }> {
    const later = (await this.stableReleases(name)).filter(
      ({ version }) => compareVersions(version, known) > 0,
    );
    const provides = async (release: Release | undefined): Promise<boolean> => {
      const archive = release && archiveToRead(release);
      return !!archive && (await modulesOf(name, archive, this.workspace)).includes(module);
    };
    if (later.length === 0 || (await provides(later[0])))
      return { version: later[0]?.version ?? known, isNewest: true };
    let [lacks, has] = [0, later.length];
    while (has - lacks > 1) {
      // The first releases of a package may lack the module too, so the steps from the newest start small.
      const middle = Math.min(2 * lacks + 1, (lacks + has) >> 1);
      if (await provides(later[middle])) has = middle;
      else lacks = middle;
    }
    return { version: later[has]?.version ?? known, isNewest: false };
  }

  /** Whether its newest release provides the module, and allows the newest release of all that it needs. */
  async isUpToDate({ name, version }: FoundPackage, module: string): Promise<boolean> {
    if (!(await this.newestWith(name, module, version)).isNewest) return false;
    const [newest] = await this.stableReleases(name);
    const archive = newest && archiveToRead(newest);
    if (!newest || !archive) return true;
    try {
      const { requirements } = await dependenciesOfRelease(name, newest.version, archive, this.workspace);
      for (const needed of requirements) {
        if (/extra\s*==/.test(needed.marker) || !/<|==|~=/.test(needed.specifier)) continue;
        const [today] = await this.stableReleases(needed.name);
        if (today && !satisfies(today.version, needed.specifier)) return false;
      }
      return true;
    } catch (error) {
      if (error instanceof UnreadableArchive) return false;
      throw error;
    }
  }

  /** Highest first, and only those with a file to read. */
  async stableReleases(name: string): Promise<Release[]> {
    const all = (await this.releases.listed(name)) ?? [];
    return all.filter(
      (release) => !release.yanked && !isPreRelease(release.version) && archiveToRead(release),
    );
  }

  /** Like `stableReleases`, with the pre-release that was the highest on the code's date, which its author may have used. */
  async likelyReleases(name: string): Promise<Release[]> {
    const { day } = this.evidence;
    const all = (await this.releases.listed(name)) ?? [];
    const current = day && all.find(({ time, yanked }) => !yanked && isReleasedBy(time, day));
    const stable = new Set((await this.stableReleases(name)).map(({ version }) => version));
    return all.filter((release) => release === current || stable.has(release.version));
  }

  /** The best evidence first, so that a lookup is made only if the earlier ones found nothing. */
  private async *candidates(module: string, named: readonly Candidate[]): AsyncIterable<Candidate> {
    const known = knownPackages();
    const own = canonicalName(module);
    const isPlain = (name: string): boolean => parseRequirement(name)?.name === name && !name.endsWith('-');
    const listed = new Set(known.packages.values());
    const declared = this.evidence.declared
      .filter(({ name }) => !listed.has(name) && !known.replaced.has(name))
      .map((each) => ({ name: each.name, origin: `${each.file} names it`, declared: each }));
    const isAlike = ({ name }: Candidate): boolean =>
      name.replaceAll('-', '').includes(own.replaceAll('-', ''));
    yield* named;
    yield* declared.filter(isAlike).sort((a, b) => a.name.length - b.name.length);
    yield* declared
      .filter((each) => !isAlike(each))
      .slice(0, UNLIKELY.most)
      .map((each) => ({ ...each, unlikely: true }));
    if (known.generic.has(module) || !/^[a-z]\w*$/i.test(module) || !isPlain(own)) return;
    for (const name of await mappedPackages(module, this.workspace))
      yield { name, origin: "pipreqs' map of import names gives it" };
    yield { name: own, origin: "it has the module's name" };
    if (this.evidence.day === undefined) return;
    const variants = own.startsWith('sk') ? [`scikit-${own.slice(2)}`] : [`python-${own}`, `py${own}`];
    for (const name of variants.filter(isPlain))
      yield { name, origin: "its name is a usual form of the module's", unlikely: true };
  }

  private async datedReleases(name: string): Promise<readonly Release[] | undefined> {
    const listed = await this.releases.listed(name);
    if (!listed || this.evidence.source === 'index') return listed;
    return this.releases.installable(name).catch((error) => {
      if (error instanceof Fault || this.workspace.signal.aborted) throw error;
      return listed;
    });
  }
}

function tooRecent(name: string, all: readonly Release[], day: string | undefined): string {
  const usable = all.filter(({ yanked }) => !yanked);
  const first = usable.flatMap(({ time }) => time?.slice(0, 10) ?? []).sort()[0];
  if (usable.length === 0) return `every release of ${name} has been withdrawn`;
  if (first === undefined)
    return `the index gives no dates for ${name}, so nothing shows that the code could have used it`;
  return day === undefined
    ? `${name} first came out on ${first}, and nothing says that the code is that recent: give its date with --date`
    : `${name} is newer than the code: it first came out on ${first}, and the code is from ${day}`;
}
