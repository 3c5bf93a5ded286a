// `cmbuild diff`: the steps whose inputs or results differ from those at a git revision. Both sides are dry runs.

import type { BuiltSteps } from '../../engine/build-hooks.js';
import { listChanges } from '../../engine/keys/explain.js';
import { treesOf } from '../../engine/keys/prepared-step.js';
import type { BuildOptions } from '../../engine/options-and-events.js';
import { idOf, type Step, UNLISTED } from '../../engine/step.js';
import { PipelineError } from '../../errors.js';
import { compareItems, type NumberReader, numberReader } from '../../metrics/metrics-table.js';
import { mayHoldNumbers, type Numbers } from '../../metrics/numbers.js';
import { loadPipeline } from '../../pipeline/load.js';
import { type FileEntry, isFolderEntry } from '../../store/digest.js';
import { locateProject, type Project } from '../../store/project.js';
import type { Fingerprint } from '../../store/results.js';
import { Sources } from '../../store/working-copy/sources.js';
import { readStored, withDryRun } from './planned-results.js';
import { Revision } from './revision-copy.js';

export interface Diff {
  readonly revision: string;
  readonly commit: string;
  /** How many steps are the same on both sides. The others are listed. */
  readonly same: number;
  readonly steps: readonly StepDiff[];
  readonly notes: readonly string[];
}

export interface StepDiff {
  readonly id: string;
  /** `added` and `removed` are about the step itself. */
  readonly inputs: 'same' | 'differ' | 'added' | 'removed' | 'unknown';
  readonly result: 'same' | 'differs' | 'added' | 'removed' | 'unknown';
  /** Why one of those is unknown. */
  readonly reason?: string;
  /** Each field and file of the key that differs. */
  readonly changes: readonly string[];
  readonly files: readonly FileDiff[];
}

export interface FileDiff {
  readonly path: string;
  readonly status: 'added' | 'removed' | 'changed';
  /** A side is null where it lacks the number. */
  readonly numbers: readonly {
    name: string;
    before: number | null;
    after: number | null;
    change: number | null;
  }[];
  /** Why its numbers could not be read. */
  readonly unread?: string;
}

interface Side {
  readonly built: BuiltSteps;
  /** By id, without the omitted ones. */
  readonly steps: ReadonlyMap<string, Step>;
  /** The targets whose items cannot be listed. */
  readonly unlisted: ReadonlySet<string>;
  readonly fingerprints: ReadonlyMap<Step, Fingerprint>;
  readonly trees: ReadonlyMap<string, string>;
}

export function diffWith(name: string, options: BuildOptions): Promise<Diff> {
  const project = locateProject(options);
  const revision = new Revision(project, name);
  return withSide(project, options, undefined, async (now) => {
    const plan = (withUntracked: boolean): Promise<Side> =>
      revision.withCopy(withUntracked, (copy) => withSide(copy, options, now, async (side) => side));
    // A file that git does not track may be new, or may be data that was there all along. The store tells which.
    const without = await plan(false).catch(asPipelineError);
    const lacking = (side: Side | PipelineError): number =>
      side instanceof PipelineError
        ? Infinity
        : [...side.steps.values()].filter(({ outcome }) => !outcome?.files).length;
    const other =
      revision.untracked.length > 0 && lacking(without) > 0
        ? await plan(true).catch(asPipelineError)
        : without;
    const then = lacking(other) < lacking(without) ? other : without;
    if (then instanceof PipelineError)
      throw new PipelineError([{ message: `the pipeline at ${name} cannot be planned:` }, ...then.problems]);
    const notes =
      then === without
        ? []
        : [`the files that git does not track are taken to have been the same at ${name}`];
    const isSliced = options.targets?.some((selector) => selector.includes(':'));
    const ids = new Set([...now.steps.keys(), ...(isSliced ? [] : then.steps.keys())]);
    const targets = [...new Set([...ids].map((id) => id.split(':')[0]))];
    const rank = (id: string): number => targets.indexOf(id.split(':')[0]);
    const read = numberReader('all', (file) => readStored(now.built, file));
    const steps: StepDiff[] = [];
    for (const id of [...ids].sort((a, b) => rank(a) - rank(b) || compareItems(a, b))) {
      const diff = await compareStep(id, then, now, name, read);
      if (diff) steps.push(diff);
    }
    return { revision: name, commit: revision.commit, same: ids.size - steps.length, steps, notes };
  });
}

function asPipelineError(error: unknown): PipelineError {
  if (error instanceof PipelineError) return error;
  throw error;
}

/** With `now`, this is the revision's side. It uses today's remote cache, and those of the targets that it has. */
async function withSide<T>(
  project: Project,
  options: BuildOptions,
  now: Side | undefined,
  use: (side: Side) => Promise<T>,
): Promise<T> {
  const sources = new Sources(project);
  const loaded = await loadPipeline(sources, options.set ?? []);
  const named = options.targets ?? [];
  const today = new Set(now?.built.steps.map(({ target }) => target.name));
  const all = [...loaded.targets.keys()];
  const targets = named.length === 0 ? all : now ? all.filter((target) => today.has(target)) : named;
  const [fingerprints, trees] = [new Map<Step, Fingerprint>(), new Map<string, string>()];
  const remote = now?.built.services.build.remoteSync.remote;
  return withDryRun(
    sources,
    { ...options, targets, fastPath: false, ...(now && { remote: 'none', onEvent: undefined }) },
    {
      loaded,
      remote,
      takesAnyResult: true,
      onPrepared(prepared) {
        fingerprints.set(prepared.step, prepared.fingerprint);
        for (const [short, full] of treesOf(prepared)) trees.set(short, full);
      },
    },
    (built) => {
      // With no targets, a build takes the default ones.
      const wanted =
        targets.length === 0 ? [] : built.steps.filter(({ outcome }) => outcome?.status !== 'omitted');
      const unlisted = new Set(
        wanted.filter(({ item }) => item === UNLISTED).map(({ target }) => target.name),
      );
      return use({
        built,
        steps: new Map(wanted.map((step) => [idOf(step), step])),
        unlisted,
        fingerprints,
        trees,
      });
    },
  );
}

/** Undefined if it is the same. */
async function compareStep(
  id: string,
  then: Side,
  now: Side,
  name: string,
  read: NumberReader,
): Promise<StepDiff | undefined> {
  const [old, current] = [then.steps.get(id), now.steps.get(id)];
  const target = (current ?? old)?.target.name ?? '';
  const [before, after] = [old?.outcome?.files, current?.outcome?.files];
  const lacks = [
    ...((old ? !before : then.unlisted.has(target)) ? [`at ${name}: ${whyNoResult(old)}`] : []),
    ...((current ? !after : now.unlisted.has(target)) ? [`now: ${whyNoResult(current)}`] : []),
  ];
  const files = lacks.length > 0 ? [] : await compareFiles(before ?? [], after ?? [], read);
  const unknown =
    lacks.length > 0 && ({ result: 'unknown', reason: `no result ${lacks.join('; ')}` } as const);
  if (!old || !current) {
    const isListed = !(old ? now : then).unlisted.has(target) && (old ?? current)?.item !== UNLISTED;
    const status = old ? 'removed' : 'added';
    return { id, inputs: isListed ? status : 'unknown', result: status, changes: [], files, ...unknown };
  }
  const [a, b] = [then.fingerprints.get(old), now.fingerprints.get(current)];
  const trees = a && b && old.outcome?.key !== current.outcome?.key ? both(then.trees, now.trees) : undefined;
  const changes = a && b && trees ? listChanges(a, b, now.built.services.build.store, trees) : [];
  const inputs = !a || !b ? 'unknown' : changes.length > 0 ? 'differ' : 'same';
  if (inputs === 'same' && files.length === 0) return undefined;
  return { id, inputs, result: files.length > 0 ? 'differs' : 'same', changes, files, ...unknown };
}

const joined = new WeakMap<object, ReadonlyMap<string, string>>();

function both(
  first: ReadonlyMap<string, string>,
  second: ReadonlyMap<string, string>,
): ReadonlyMap<string, string> {
  const all = joined.get(first) ?? new Map([...first, ...second]);
  joined.set(first, all);
  return all;
}

function whyNoResult(step: Step | undefined): string {
  const { status, reason = '', key } = step?.outcome ?? {};
  if (!step || step.item === UNLISTED) return 'its items come from a step that has none';
  if (status === 'failed') return reason.split('\n')[0] ?? '';
  if (key !== undefined) return 'it has not been built, or is no longer in the store';
  return step.parents.length + step.groups.length > 0 ? 'a step before it has none' : reason;
}

async function compareFiles(
  before: readonly FileEntry[],
  after: readonly FileEntry[],
  read: NumberReader,
): Promise<FileDiff[]> {
  const byPath = (files: readonly FileEntry[]) =>
    new Map(files.filter((file) => !isFolderEntry(file)).map((file) => [file.path, file]));
  const [old, current] = [byPath(before), byPath(after)];
  const diffs: FileDiff[] = [];
  for (const path of new Set([...current.keys(), ...old.keys()])) {
    const [a, b] = [old.get(path), current.get(path)];
    if (a?.digest === b?.digest) continue;
    const numbersOf = (file: FileEntry | undefined) =>
      file && mayHoldNumbers(path) ? read(file) : new Map<string, number>();
    const [x, y] = [await numbersOf(a), await numbersOf(b)];
    const status = !a ? 'added' : !b ? 'removed' : 'changed';
    if (typeof x === 'string' || typeof y === 'string')
      diffs.push({ path, status, numbers: [], unread: String(typeof x === 'string' ? x : y) });
    else diffs.push({ path, status, numbers: compareNumbers(x, y) });
  }
  return diffs;
}

function compareNumbers(old: Numbers, current: Numbers): FileDiff['numbers'] {
  return [...new Set([...current.keys(), ...old.keys()])].flatMap((name) => {
    const [before, after] = [old.get(name) ?? null, current.get(name) ?? null];
    if (before === after || Object.is(before, after)) return [];
    // Rounding gives 0.02 for 0.93 - 0.91.
    const change = before === null || after === null ? null : Number((after - before).toPrecision(12));
    return { name, before, after, change };
  });
}
