// Changes the lock during a repair, and keeps what the report has to say about packages.

import { Fault, type RuleContext, type Workspace } from '../../../src/index.js';
import { readRecord } from '../../lib/json.js';
import { type CellError, errorLine, type Metadata, type PackageSearch } from '../../notebook/index.js';
import {
  canonicalName,
  changeLock,
  compareVersions,
  failedBuildsIn,
  isLock,
  knownPackages,
  LOCK_FILE,
  PackageFinder,
  parseLock,
  prefixesOf,
  versionsIn,
} from '../../python/index.js';
import type { Setup } from '../setup.js';
import type { Installed } from './installed-packages.js';
import { changesBy, type PackageChange, type PackageMove } from './package-changes.js';

type Step = RuleContext<unknown>;
type Commands = Pick<Workspace, 'run'>;

export interface Applied {
  readonly changes: Pick<Setup, 'lock' | 'packages'>;
  readonly environment: Commands;
}

export class PackageMoves {
  /** Seconds spent on resolving, installing and trying out packages. */
  seconds = 0;
  /** By package, why it could not be installed. */
  private readonly failures: Map<string, string>;
  /** By the first line of an exception, what it lacks and why that was not installed. */
  private readonly refusals = new Map<string, string>();

  private readonly remembered = new Map<string, Promise<unknown>>();

  private constructor(
    private readonly step: Step,
    private readonly start: string,
    readonly search: PackageSearch,
    /** The environment has the code's original packages, not today's. */
    readonly isOld: boolean,
    private readonly unbuilt: ReadonlyMap<string, string>,
  ) {
    this.failures = new Map(unbuilt);
  }

  /** Undefined unless the step has a plain lock, and metadata that was made with `find_packages`. */
  static async open(step: Step, isOld: boolean): Promise<PackageMoves | undefined> {
    const lock = await step.files('lock')[0]?.text();
    if (lock === undefined || !isLock(lock) || /^# (local|index):/m.test(lock)) return undefined;
    if (step.files('metadata').length === 0) return undefined;
    const { search } = await readRecord<Metadata>(step.files('metadata'), 'metadata.json', 'packages');
    return search && new PackageMoves(step, lock, search, isOld, await failedBuildsIn(step));
  }

  get python(): string {
    return parseLock(this.start).python;
  }

  /** `day` replaces the code's date if it is later. */
  finder(day?: string): PackageFinder {
    const { date, declared } = this.search;
    const latest = day !== undefined && day > (date ?? '') ? day : (date ?? undefined);
    return new PackageFinder(this.step, { day: latest, declared, source: 'index' });
  }

  /** The package that is known to provide a module, or else an installed one of its name. */
  packageOf(module: string, installed: Installed): string | undefined {
    const { packages, removed } = knownPackages();
    const prefixes = prefixesOf(module);
    const top = prefixes.at(-1) ?? module;
    return (
      prefixes.flatMap((prefix) => packages.get(prefix) ?? [])[0] ??
      removed.get(top) ??
      this.search.found.find((each) => each.module === top)?.name ??
      (installed.has(canonicalName(top)) ? canonicalName(top) : undefined)
    );
  }

  /** When the installed release of a module's package came out. */
  async releaseDayOf(module: string, installed: Installed): Promise<string | undefined> {
    const name = this.packageOf(module, installed);
    const version = name && installed.get(name);
    if (!name || !version) return undefined;
    const releases = await this.finder().stableReleases(name);
    return releases.find((each) => compareVersions(each.version, version) === 0)?.time?.slice(0, 10);
  }

  /** Makes and installs the lock. Gives the reason if that fails. `limits` are further requirements. */
  async apply(setup: Setup, move: PackageMove, limits: readonly string[] = []): Promise<Applied | string> {
    const isReplaced = ({ name, atMost }: PackageMove): boolean => name === move.name && atMost !== undefined;
    const packages = [...(setup.packages ?? []).filter((each) => !isReplaced(each)), move];
    // A resolver passes over a pre-release unless it is asked for exactly.
    const lines = packages.map(({ name, atMost }) =>
      atMost === undefined ? name : `${name}${/\d\.?(a|b|rc|dev)/.test(atMost) ? '==' : '<='}${atMost}`,
    );
    const day = this.isOld ? (this.search.date ?? undefined) : undefined;
    const install = async (): Promise<Applied | string> => {
      const lock = await changeLock(
        setup.lock ?? this.start,
        [...lines.reverse(), ...limits],
        day,
        this.step,
      );
      const environment = await this.step.install(LOCK_FILE, lock);
      for (const [name, cause] of await failedBuildsIn(environment))
        if (name === move.name || !this.unbuilt.has(name)) return `the build of ${name} failed: ${cause}`;
      return { changes: { lock, packages }, environment };
    };
    return this.once(['apply', setup.lock, packages, limits], () => this.attempt(install));
  }

  /** Whether to try a release that only a run can judge. Such tries must leave time for the rest of the repair. */
  hasTimeToGuess(): boolean {
    const hasTime = this.seconds < (this.step.limits.timeout ?? Infinity) / 3;
    if (!hasTime) this.step.limitedBy('timeout');
    return hasTime;
  }

  /** An exception that is left comes up again in each trial. One key must always have one type of result. */
  once<Result>(key: unknown, work: () => Promise<Result>): Promise<Result> {
    const text = JSON.stringify(key);
    if (!this.remembered.has(text)) this.remembered.set(text, work());
    return this.remembered.get(text) as Promise<Result>;
  }

  /** Counts the work's time as spent on installing. */
  async timed<Result>(work: () => Promise<Result>): Promise<Result> {
    const startTime = performance.now();
    try {
      return await work();
    } finally {
      this.seconds += (performance.now() - startTime) / 1000;
    }
  }

  /** Like `timed`. An error that is the packages' fault, and not the machine's, is given as text. */
  async attempt<Result>(work: () => Promise<Result>): Promise<Result | string> {
    try {
      return await this.timed(work);
    } catch (error) {
      if (error instanceof Fault || !(error instanceof Error) || this.step.signal.aborted) throw error;
      return error.message
        .replace(/\s+/g, ' ')
        .replace(/(?<![\w.:/])\/[^\s'"`:]*\//g, '')
        .slice(0, 500);
    }
  }

  noteFailure(name: string, reason: string): void {
    this.step.log(`${name} could not be installed: ${reason}`);
    if (!this.unbuilt.has(name)) this.failures.set(name, reason);
  }

  /** Why a package of the starting lock is not installed, if its build failed. */
  failedBuildOf(name: string): string | undefined {
    const cause = this.unbuilt.get(name);
    return cause && `the build of ${name} failed: ${cause}`;
  }

  noteRefusal(message: string, detail: string): void {
    this.refusals.set(message.split('\n', 1)[0] ?? '', detail);
  }

  /** If a package is what this error lacks, why it was not installed. */
  explain(error: CellError): string | undefined {
    const line = errorLine(error);
    const module = /No module named '?(\w+)/.exec(line)?.[1] ?? '';
    const { not_found: reasons } = this.search;
    return (
      this.refusals.get(line) ??
      (Object.hasOwn(reasons, module) ? `it needs the module ${module}, but ${reasons[module]}` : undefined)
    );
  }

  changesIn({ lock = this.start, packages = [] }: Setup): PackageChange[] {
    const [before, after] = [versionsIn(this.start), versionsIn(lock)];
    const moved = new Set(packages.map(({ name }) => name));
    const found = this.search.found.filter(({ name }) => before.has(name) && !this.unbuilt.has(name));
    const failed = [...this.failures].filter(([name]) => !moved.has(name));
    return [
      ...changesBy(found, after, after),
      ...changesBy(packages, before, after),
      ...failed.map(
        ([name, reason]): PackageChange => ({
          action: 'failed',
          name,
          version: after.get(name) ?? null,
          reason: this.failedBuildOf(name) ?? reason,
        }),
      ),
    ];
  }
}
