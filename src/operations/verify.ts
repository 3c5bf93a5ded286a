// `cmbuild verify`: builds or restores what the lock names, and compares each file with the lock.

import { dirname, relative, resolve } from 'node:path';
import type { Mismatch } from '../api/pack.js';
import type { Build } from '../engine/build-state.js';
import type { BuildOptions, BuildReport } from '../engine/options-and-events.js';
import { admits, select } from '../engine/plan/selection.js';
import { type StaleLock, UNEXPLAINED } from '../engine/rebuilder/stale-lock.js';
import { manualLabels } from '../engine/results/adopt.js';
import { copiesOf } from '../engine/results/copy-paths.js';
import { runBuild } from '../engine/run-build.js';
import type { Services } from '../engine/services.js';
import { idOf, isReport, type Step } from '../engine/step.js';
import { readUpstream } from '../engine/stored/upstream-files.js';
import { usageError } from '../errors.js';
import { fieldsOf, LARGEST_COMPARED, mismatches, mismatchesByPack, TITLE } from '../lock/fields.js';
import { digestWithout, isListed, listsFieldsOf } from '../lock/ignored-fields.js';
import { lineEndingChange } from '../lock/line-endings.js';
import { LOCK_NAME, type LockedFile, type LockedStep, LockFile } from '../lock/lock-file.js';
import { digestWithoutIds } from '../lock/svg-ids.js';
import { loadPipeline } from '../pipeline/load.js';
import type { Target } from '../pipeline/model.js';
import { copyFromStore, readBlob } from '../store/blobs.js';
import { digestFile, isFolderEntry } from '../store/digest.js';
import { makeFolder, readIfAny, removeTree } from '../store/disk/files.js';
import { statIfAny } from '../store/disk/signature.js';
import { locateProject } from '../store/project.js';
import { Sources } from '../store/working-copy/sources.js';

export interface Artifact {
  readonly step: string;
  /** Empty where it is the step as a whole that is wrong. */
  readonly file: string;
  /** `copy` is a file that `copy_to` put in the project. */
  readonly how: 'recomputed' | 'restored' | 'copy' | 'not built';
  /** `adopted` and `accepted`, if its result was. */
  readonly labels: readonly string[];
  readonly verdict:
    | 'identical'
    | 'same but for timings'
    | 'same but for ids'
    | 'within tolerance'
    | 'ignored'
    | 'differs';
  readonly problem?: string | undefined;
  readonly mismatches?: readonly Mismatch[] | undefined;
}

export interface Verification {
  readonly build: BuildReport;
  readonly artifacts: readonly Artifact[];
  /** What has changed in the project since the lock was written, each with the steps that it concerns. */
  readonly stale: readonly { readonly change: string; readonly steps: readonly string[] }[];
}

type Finding = Pick<Artifact, 'verdict' | 'problem' | 'mismatches'>;

const EXACT = { relative: 0, absolute: 0 };

export async function verify(options: BuildOptions, rerun: readonly string[]): Promise<Verification> {
  const sources = new Sources(locateProject(options));
  const pipeline = await loadPipeline(sources, options.set ?? []);
  const locked = new LockFile(sources).read();
  if (!locked)
    throw usageError(
      `there is no ${LOCK_NAME} to verify against`,
      'Run `cmbuild lock` where the results were made, and commit it.',
    );
  const named = options.targets?.length ? options.targets : undefined;
  const reruns = rerun.length > 0 ? select(pipeline, rerun).goals : [];
  const isForced = ({ target, values }: Step): boolean =>
    target.verify.rerun ||
    reruns.some((goal) => goal.target === target && admits(goal.slice, target, values));
  const targets = [...(named ?? (locked.targets.length > 0 ? locked.targets : pipeline.defaults))];
  const beyond = reruns.find(({ target }) => !select(pipeline, targets).slices.has(target));
  if (beyond)
    throw usageError(
      `"${beyond.target.name}" is not among what is verified`,
      'Name it to `cmbuild lock` too.',
    );

  const artifacts: Artifact[] = [];
  let stale: Verification['stale'] = [];
  const { report } = await runBuild(
    sources,
    { ...options, targets, keepGoing: true, readOnly: true },
    {
      loaded: pipeline,
      isForced,
      verifying: true,
      onPrepared: (prepared, staleLock) => staleLock.compare(prepared, isForced(prepared.step)),
      async onDone({ services, staleLock, steps, ran }) {
        const { build } = services;
        const built = new Map(
          steps
            .filter(({ outcome, target }) => outcome?.status !== 'omitted' && !isReport(target))
            .map((step) => [idOf(step), step]),
        );
        artifacts.length = 0;
        for (const id of [
          ...new Set([...built.keys(), ...(named || options.shard ? [] : Object.keys(locked.steps))]),
        ].sort()) {
          const own = Object.hasOwn(locked.steps, id) ? locked.steps[id] : undefined;
          artifacts.push(...(await checkStep(services, id, built.get(id), own, ran.has(id))));
        }
        stale = groupChanges(staleLock, artifacts);
        await keepDiffering(build, built, artifacts);
        for (const { step, file, to } of steps.flatMap((each) =>
          each.outcome?.files ? copiesOf(each, each.outcome.files, build.project) : [],
        )) {
          const expected = locked.steps[idOf(step)]?.files[file.path];
          const path = resolve(build.project.root, to);
          if (!expected || !statIfAny(path)?.isFile()) continue;
          const { digest, size } = await digestFile(path);
          const read = async (): Promise<Buffer | undefined> =>
            size > LARGEST_COMPARED ? undefined : readIfAny(path);
          artifacts.push({
            step: idOf(step),
            file: to,
            how: 'copy',
            labels: [],
            ...(await compare(build, step.target, file.path, expected, digest, read)),
          });
        }
      },
    },
  );
  return { build: report, artifacts, stale };
}

function groupChanges({ changes }: StaleLock, artifacts: readonly Artifact[]): Verification['stale'] {
  const notFound = new Set(
    artifacts.flatMap(({ step, how, verdict }) =>
      how === 'recomputed' || verdict === 'differs' ? step : [],
    ),
  );
  const steps = new Map<string, string[]>();
  for (const id of [...changes.keys()].sort()) {
    const own = changes.get(id) ?? [];
    // The locked result may have been found under the key that an earlier cmbuild gave the step.
    if (own.includes(UNEXPLAINED) && !notFound.has(id)) continue;
    for (const change of own) if (!steps.get(change)?.push(id)) steps.set(change, [id]);
  }
  return [...steps].map(([change, ids]) => ({ change, steps: ids }));
}

/** Saves the recomputed files that differ where the user can look at them, until the next `verify`. */
async function keepDiffering(
  build: Build,
  built: ReadonlyMap<string, Step>,
  artifacts: readonly Artifact[],
): Promise<void> {
  const folder = `${build.project.index}/verify`;
  removeTree(folder);
  const differing = artifacts.filter(({ how, verdict }) => how === 'recomputed' && verdict === 'differs');
  for (const { step: id, file: path } of differing) {
    const file = built.get(id)?.outcome?.files?.find((each) => each.path === path);
    const to = `${folder}/${id.replace(':', '/')}/${path}`;
    if (file) makeFolder(dirname(to));
    if (file) await copyFromStore(build.store, file, to);
  }
  if (statIfAny(folder))
    build.notify(`the recomputed files that differ are in ${relative(process.cwd(), folder)}`);
}

async function checkStep(
  { build, results }: Services,
  id: string,
  step: Step | undefined,
  locked: LockedStep | undefined,
  ran: boolean,
): Promise<Artifact[]> {
  const { files, key, reason } = step?.outcome ?? {};
  const how = !files ? 'not built' : ran ? 'recomputed' : 'restored';
  const common = {
    step: id,
    how,
    labels: manualLabels(files && key ? results.read(key) : undefined),
  } as const;
  const wrong = (file: string, problem: string): Artifact => ({
    ...common,
    file,
    verdict: 'differs',
    problem,
  });
  if (!step) return [wrong('', 'the lock has this step, and the pipeline no longer builds it')];
  if (!files) return [wrong('', reason?.split('\n')[0] ?? '')];
  if (!locked) return [wrong('', 'the lock does not have this step. Run `cmbuild lock`')];

  const made = new Map(files.filter((file) => !isFolderEntry(file)).map((file) => [file.path, file]));
  const artifacts: Artifact[] = [];
  for (const path of [...new Set([...Object.keys(locked.files), ...made.keys()])].sort()) {
    const [expected, file] = [
      Object.hasOwn(locked.files, path) ? locked.files[path] : undefined,
      made.get(path),
    ];
    if (expected && file) {
      // A file that was left in the remote cache is not fetched to confirm what its digest says.
      const read = async (): Promise<Buffer | undefined> =>
        file.size > LARGEST_COMPARED || (step.outcome?.notDownloaded && file.digest === expected.sha256)
          ? undefined
          : build.remoteSync.withDownloads(() => readUpstream(build, step, file));
      artifacts.push({
        ...common,
        file: path,
        ...(await compare(build, step.target, path, expected, file.digest, read)),
      });
    } else if (isIgnored(step.target, path)) artifacts.push({ ...common, file: path, verdict: 'ignored' });
    else
      artifacts.push(
        wrong(path, file ? 'the lock does not have this file' : 'the step no longer leaves this file'),
      );
  }
  return artifacts;
}

async function compare(
  build: Build,
  target: Target,
  path: string,
  expected: LockedFile,
  digest: string,
  read: () => Promise<Buffer | undefined>,
): Promise<Finding> {
  const same = digest === expected.sha256;
  if (!same && isIgnored(target, path)) return { verdict: 'ignored' };
  const { tolerance, ignore, timings } = target.verify;
  const bytes = same && !expected.values ? undefined : await read();
  if (!same && bytes && expected.without_ids && digestWithoutIds(bytes) === expected.without_ids)
    return { verdict: 'same but for ids' };
  const now = bytes && (await fieldsOf(path, bytes));
  const hasTimings = !same && now && listsFieldsOf(timings, path);
  if (hasTimings && digestWithout(timings, path, now) === expected.without_timings)
    return { verdict: 'same but for timings' };
  const needsStored = bytes && !same && (tolerance || (now && !expected.values));
  const stored = needsStored ? await storedBytes(build, path, expected) : undefined;
  const locked = now && (expected.values ?? (stored && (await fieldsOf(path, stored))));
  const byFields = now && locked ? mismatches(locked, now, tolerance ?? EXACT) : undefined;
  const byPack =
    bytes &&
    stored &&
    tolerance &&
    (await mismatchesByPack({ path, locked: stored, now: bytes, tolerance, found: byFields }));
  const all = byPack ?? byFields ?? [];
  const found = all.filter(({ field }) => !isIgnored(target, path, field) && !(same && field === TITLE));
  if (found.length > 0) return { verdict: 'differs', mismatches: found };
  if (same) return { verdict: 'identical' };
  if (hasTimings && all.length > 0 && all.every(({ field }) => isListed(timings, path, field)))
    return { verdict: 'same but for timings' };
  if ((locked || byPack) && (tolerance || (ignore.length > 0 && all.length > 0)))
    return { verdict: 'within tolerance' };
  const endings = bytes && lineEndingChange(bytes, expected.sha256);
  if (endings) return { verdict: 'differs', problem: `it differs only in its ${endings}` };
  const unread = now && !locked ? ', and no cache has the locked file to compare values with' : '';
  return {
    verdict: 'differs',
    problem: `its bytes differ (sha256 ${String(expected.sha256).slice(0, 12)} in the lock, ${digest.slice(0, 12)} now)${unread}`,
  };
}

async function storedBytes(
  { store, remoteSync }: Build,
  path: string,
  { sha256: digest, size }: LockedFile,
): Promise<Buffer | undefined> {
  if (size > LARGEST_COMPARED || !/^[0-9a-f]{64}$/.test(digest)) return undefined;
  await remoteSync.fetch([{ path, digest, size, executable: false }]);
  return readBlob(store, digest);
}

function isIgnored({ verify: { ignore, timings } }: Target, path: string, field?: string): boolean {
  return isListed([...ignore, ...timings], path, field);
}
