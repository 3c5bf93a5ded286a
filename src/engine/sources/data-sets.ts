// Data that is named by `{ path, version }`: which data it is, and whether it was edited after a result was made.

import { basename, dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Fault } from '../../errors.js';
import { type Resolver, renderText, textOf } from '../../pipeline/expressions/template.js';
import type { VersionedInput } from '../../pipeline/model.js';
import { ANY } from '../../pipeline/targets/copy-overlap.js';
import { digestOf } from '../../store/digest.js';
import { Journal } from '../../store/disk/journal.js';
import { statIfAny } from '../../store/disk/signature.js';
import { onThisMachine } from '../../store/machine.js';
import { realPathOf, sourcePath } from '../../store/project.js';
import type { DataTimes, Marks } from '../../store/results.js';
import type { Build } from '../build-state.js';
import { idOf, type Step } from '../step.js';
import type { LockedResults } from '../stored/locked-results.js';
import {
  type DataPlace,
  type DataScan,
  describePlace,
  isAsScanned,
  sampleData,
  scanData,
} from './data-scan.js';

export interface DataSet {
  /** The name of the input. */
  readonly name: string;
  /** Its value in the key, besides its version. */
  readonly identity: string;
  /** Its value in the key if nothing is known but its path. */
  readonly unseen: string;
  /** The items that its path is made from. */
  readonly label: string;
  /** Undefined where the data is absent. */
  readonly found: Found | undefined;
}

interface StepWithData {
  readonly step: Step;
  readonly key: string;
  readonly data: readonly DataSet[];
}

/** How a step asks for the data. */
interface Request extends DataPlace {
  readonly namesOnly: boolean;
}

interface Found extends DataPlace {
  readonly real: string;
  readonly skipped: readonly string[];
  readonly scan: DataScan;
  readonly sample: string;
  /** Digests of its location: its path, and for a folder also its inode, which stays the same after a move. */
  readonly places: readonly string[];
  /** When this working copy last saw its time stamps change while its sample stayed the same. */
  readonly edited: number;
}

/** What this working copy last saw at a path. */
type LastSeen = [sample: string, isSmall: boolean, times: string, edited: number, isFile?: boolean];

export function dataField(input: string): string {
  return `data of ${input}`;
}

export class DataSets {
  isSettled = true;
  private readonly found = new Map<string, Found | undefined>();
  /** For each key of data that was only sampled: the first step with that key, and the paths of its data. */
  private readonly users = new Map<string, { step: Step; paths: string }>();
  private journal: Journal | undefined;

  constructor(
    private readonly build: Build,
    private readonly locked: LockedResults,
  ) {}

  identify(
    step: Step,
    input: VersionedInput,
    given: { readonly linked?: DataPlace; readonly namesOnly?: boolean } | undefined,
    resolve: Resolver,
  ): DataSet {
    const { name } = input;
    const request = { path: '', pattern: undefined, ...given?.linked, namesOnly: !!given?.namesOnly };
    const items = input.path.flatMap((part) =>
      typeof part === 'object' && part.scope === 'each' ? [part] : [],
    );
    const label = items.map((lookup) => basename(textOf(resolve(lookup)))).join(',');
    const unseen = `not seen at ${renderText(input.path, resolve)}`;
    // Two large data sets may differ only where they are not sampled, so their items tell them apart.
    // A rule is told the name of a single file, and a command is not.
    const named = (sample: string, isSmall: boolean, isFile = false): string =>
      (isSmall || label === '' ? sample : `${sample} ${label}`) +
      (isFile && step.target.recipe.kind === 'rule' ? ` ${basename(request.path)}` : '');
    const found = this.look(step, request);
    if (found)
      return {
        name,
        identity: named(found.sample, found.scan.isSmall, !found.scan.isFolder),
        unseen,
        label,
        found,
      };
    const last = this.lastSeen(request);
    const identity =
      this.locked.dataOf(idOf(step), name) ?? (last ? named(last[0], last[1], last[4]) : unseen);
    return { name, identity, unseen, label, found };
  }

  /** Throws if another step of this build has the same key for data that only seems the same. */
  checkDistinct({ step, key, data }: StepWithData): void {
    const paths = data.flatMap(({ found }) => (found && !found.scan.isSmall ? found.real : [])).join(' and ');
    if (paths === '') return;
    const first = this.users.get(key) ?? { step, paths };
    this.users.set(key, first);
    if (first.paths !== paths)
      throw new Fault(
        `it would share the result of ${idOf(first.step)}, since ${paths} cannot be told from ${first.paths} without reading both whole. Give each its own version`,
      );
  }

  /** The data's time stamps, to record with a result that is made, adopted or accepted now. */
  timesOf({ data }: StepWithData): Marks['data'] {
    const large = data.flatMap(({ name, found }): [string, DataTimes][] =>
      found && !found.scan.isSmall
        ? [[name, { places: found.places, times: found.scan.times, at: Date.now() }]]
        : [],
    );
    return large.length > 0 ? Object.fromEntries(large) : undefined;
  }

  /** Says which data has been edited since a result was made, if any has. */
  editSince({ data }: StepWithData, marks: Marks): string | undefined {
    const edited = data.find(({ name, found }) => {
      const then = marks.data?.[name];
      if (!found || found.scan.isSmall || then?.times === found.scan.times) return false;
      return then?.places.some((place) => found.places.includes(place)) || found.edited > (then?.at ?? 0);
    });
    return edited && `a file in ${this.shown(edited)} was changed`;
  }

  /** Waits until an edit would show, and gives a check that throws if there has been one. */
  async guard({ data }: StepWithData): Promise<() => void> {
    const check = (): void => {
      const edited = data.find(
        ({ found }) =>
          found && !isAsScanned([found.path, found.skipped, found.scan.times, found.pattern ?? '']),
      );
      if (edited) throw new Fault(`its data at ${this.shown(edited)} changed during the build`);
    };
    const wait = Math.max(0, ...data.map(({ found }) => (found?.scan.settled ?? 0) - Date.now()));
    if (wait > 0) await sleep(Math.min(wait, 2000));
    return check;
  }

  close(): void {
    this.journal?.close();
  }

  private look({ target }: Step, request: Request): Found | undefined {
    const { path, pattern, namesOnly } = request;
    const { project, sources, options } = this.build;
    const own = [project.outputs, project.store, dirname(project.index), `${project.root}/cmbuild.lock`];
    const copies = target.ownCopies.map((copy) => copy.path).filter((copy) => !copy.includes(ANY));
    const skipped = [...own, ...copies].filter((each) => each.startsWith(`${path}/`));
    const name = [journalName(request), ...skipped].join('\0');
    if (this.found.has(name)) return this.found.get(name);

    const scanned = scanData(request, skipped);
    // The names are all that such an input gives, so they are the whole of its sample.
    const scan = scanned && namesOnly ? { ...scanned, isSmall: true } : scanned;
    sources.scans.push([path, skipped, scan?.times ?? '', pattern ?? '']);
    // An edit within the same tick of the disk's clock would not show in these times.
    if (scan && Date.now() < scan.settled) this.isSettled = false;
    let found: Found | undefined;
    if (scan) {
      const last = this.lastSeen(request);
      const isUnchanged = last?.[2] === scan.times && !scan.isSmall;
      const sample = isUnchanged
        ? last[0]
        : namesOnly
          ? digestOf(JSON.stringify(scan.files.map((file) => file.name)))
          : sampleData(path, scan);
      const edited = isUnchanged ? last[3] : last?.[0] === sample && !scan.isSmall ? Date.now() : 0;
      const [real, stats] = [realPathOf(path), statIfAny(path)];
      const inode =
        stats?.isDirectory() && stats.birthtimeMs > 0 ? [`${stats.ino} ${stats.birthtimeMs}`] : [];
      found = {
        path,
        pattern,
        real,
        skipped,
        scan,
        sample,
        places: [real, ...inode].map((each) => onThisMachine(each)),
        edited,
      };
      const lastSeen: LastSeen = [sample, scan.isSmall, scan.times, edited, !scan.isFolder];
      if (!options.dryRun && last?.[2] !== scan.times)
        this.lastSeenJournal().set(journalName(request), JSON.stringify(lastSeen));
    }
    this.found.set(name, found);
    return found;
  }

  private lastSeen(request: Request): LastSeen | undefined {
    return JSON.parse(this.lastSeenJournal().get(journalName(request)) ?? 'null') ?? undefined;
  }

  private lastSeenJournal(): Journal {
    this.journal ??= new Journal(`${this.build.project.index}/data.log`);
    return this.journal;
  }

  private shown({ found }: DataSet): string {
    return sourcePath(this.build.project, found ? describePlace(found) : '') || '.';
  }
}

function journalName({ path, pattern, namesOnly }: Request): string {
  return JSON.stringify(pattern === undefined && !namesOnly ? path : [path, pattern, namesOnly]);
}
