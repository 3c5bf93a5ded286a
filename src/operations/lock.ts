// `cmbuild lock`: builds, and records the results in cmbuild.lock.

import type { BuiltSteps } from '../engine/build-hooks.js';
import type { Build } from '../engine/build-state.js';
import { secretIn, secretsOf } from '../engine/credentials/redaction.js';
import { profilesOf } from '../engine/keys/step-profiles.js';
import type { BuildOptions, BuildReport } from '../engine/options-and-events.js';
import { manualLabels } from '../engine/results/adopt.js';
import { runBuild } from '../engine/run-build.js';
import { dataField } from '../engine/sources/data-sets.js';
import { idOf, isReport, type Step } from '../engine/step.js';
import {
  isPublished,
  keysWithReplies,
  notUploaded,
  sharedFiles,
  withoutSecrets,
} from '../engine/stored/publishing.js';
import { readUpstream } from '../engine/stored/upstream-files.js';
import { Fault, usageError } from '../errors.js';
import { type Fields, fieldsOf, LARGEST_COMPARED } from '../lock/fields.js';
import { digestWithout, listsFieldsOf } from '../lock/ignored-fields.js';
import {
  LOCK_NAME,
  type Locked,
  type LockedFile,
  type LockedStep,
  lockText,
  SHORT_DIGEST,
} from '../lock/lock-file.js';
import { digestWithoutIds, isSvg } from '../lock/svg-ids.js';
import { type FileEntry, isFolderEntry } from '../store/digest.js';
import { writeAtomically } from '../store/disk/files.js';
import { locateProject } from '../store/project.js';
import { holdsFiles, readResult } from '../store/results.js';
import { Sources } from '../store/working-copy/sources.js';
import { withoutLogins } from '../text/logins.js';
import { bytewise, canonicalJson } from '../text/order.js';
import { LockedSources } from './locked-sources.js';

/** The most values of one file that the lock holds. With a tolerance it holds more, since a digest is then not enough. */
const VALUES = {
  exact: { count: 100, bytes: 8 * 1024 },
  tolerant: { count: 5_000, bytes: LARGEST_COMPARED },
};

export async function lock(options: BuildOptions): Promise<BuildReport> {
  if (options.shard)
    throw usageError(
      'a lock of one shard would lack the other steps',
      'Build with --shard, and then run `cmbuild lock` without it.',
    );
  const project = locateProject(options);
  const sources = new LockedSources();
  const { report } = await runBuild(new Sources(project), options, {
    onPrepared: (prepared, staleLock) => sources.note(prepared, staleLock),
    beforeUploads: uploadLocked,
    async onDone(built) {
      const { build } = built.services;
      if (!built.ok || options.dryRun) return;
      await refuseEdited(build);
      const locked = await describe(built, sources);
      writeAtomically(`${project.root}/${LOCK_NAME}`, lockText(locked), build.locks.temporaryPath());
      build.notify(`wrote ${LOCK_NAME}, with ${Object.keys(locked.steps).length} of the pipeline's steps`);
    },
  });
  return report;
}

/** Uploads the locked results, replacing any others for their keys. Without them the lock is of no use elsewhere. */
async function uploadLocked({ services: { build, results }, steps, goals, ok }: BuiltSteps): Promise<void> {
  const { remoteSync, store } = build;
  const { locked } = results;
  const owners = new Map<string, Step>();
  const built = remoteSync.uploads ? steps.filter(({ outcome }) => outcome?.files && outcome.key) : [];
  for (const step of built) owners.set(step.outcome?.key ?? '', step);
  const withReplies = keysWithReplies(built, goals, store);
  for (const { outcome: { key = '', files = [], status } = {} } of built)
    if (locked.differs(key, files) ? !ok : status === 'ran' && !withReplies.has(key)) owners.delete(key);
  await Promise.all(
    [...owners].map(async ([key, { target }]) => {
      const result = readResult(store, key);
      if (
        !result ||
        !holdsFiles(store, result) ||
        manualLabels(result).length > 0 ||
        (!withReplies.has(key) && (await remoteSync.holds(key, result)))
      )
        return;
      if (result.marks.private) build.notifyOnce(notUploaded(result));
      else
        remoteSync.send(
          key,
          await withoutSecrets(result, target, build, sharedFiles(result, withReplies.has(key))),
          withReplies.has(key),
        );
    }),
  );
}

/** Throws if a source changed during the build, since the lock would then not match the project. */
async function refuseEdited({ sources }: Build): Promise<void> {
  for (const path of sources.observations.keys())
    if (path !== LOCK_NAME && (await sources.contentChanged(path)))
      throw new Fault(
        `${path} changed during the build, so ${LOCK_NAME} was not written. Run \`cmbuild lock\` again`,
      );
}

/** Undefined for a file that is not text, or is larger than `most`. */
async function valuesOf(
  build: Build,
  step: Step,
  file: FileEntry,
  most: number,
): Promise<Fields | undefined> {
  return file.size > most
    ? undefined
    : fieldsOf(file.path, await build.remoteSync.withDownloads(() => readUpstream(build, step, file)));
}

/** So that a clone can tell that only the timings differ, without the locked file. */
async function digestWithoutTimings(build: Build, step: Step, file: FileEntry): Promise<string | undefined> {
  const { timings } = step.target.verify;
  const values = listsFieldsOf(timings, file.path)
    ? await valuesOf(build, step, file, LARGEST_COMPARED)
    : undefined;
  return values && digestWithout(timings, file.path, values);
}

async function digestOfSvg(build: Build, step: Step, file: FileEntry): Promise<string | undefined> {
  return isSvg(file.path) && file.size <= LARGEST_COMPARED
    ? digestWithoutIds(await build.remoteSync.withDownloads(() => readUpstream(build, step, file)))
    : undefined;
}

/** The address that profiles without one of their own were given, if it is in any key. */
function usualUrlOf(steps: readonly Step[], build: Build): string | null | undefined {
  for (const step of steps.filter(({ outcome }) => outcome?.files))
    for (const { usualUrl, withoutRevision } of Object.values(profilesOf(step, build)))
      if (usualUrl && !withoutRevision)
        return usualUrl.url === undefined ? null : withoutLogins(usualUrl.url);
  return undefined;
}

async function describe(
  { services, steps: all, goals, environments }: BuiltSteps,
  sources: LockedSources,
): Promise<Locked> {
  const { build } = services;
  const answers = new Map(services.executor.lookups.lockable);
  const used = new Map<string, string>();
  const steps: [string, LockedStep][] = [];
  for (const step of all) {
    const key = step.outcome?.files && step.outcome.key;
    const result = key ? readResult(build.store, key) : undefined;
    if (!key || isReport(step.target)) continue;
    if (!result) throw new Error(`the result of ${idOf(step)} is not in the store. Build it with --force`);
    for (const each of result.answers ?? []) answers.set(each.name, each);
    const { environment, 'llm model': model } = result.fingerprint.fields;
    if (environment && !used.has(environment))
      used.set(environment, await environments.describe(environment));
    const data = step.target.versioned.map(({ name }) => [
      name,
      result.fingerprint.fields[dataField(name)] ?? '',
    ]);
    const files: [string, LockedFile][] = [];
    const { count, bytes } = VALUES[step.target.verify.tolerance ? 'tolerant' : 'exact'];
    const hasValues = isPublished(step.target, goals.has(step)) && !result.marks.private;
    const secrets = hasValues ? secretsOf(build.project, step.target) : [];
    for (const file of result.files.filter((each) => !isFolderEntry(each))) {
      const read = hasValues ? await valuesOf(build, step, file, bytes) : undefined;
      const values = read && !secretIn(Buffer.from(JSON.stringify(read)), secrets) ? read : undefined;
      const few =
        values && Object.keys(values).length <= count && JSON.stringify(values).length <= 100 * count;
      files.push([
        file.path,
        {
          sha256: file.digest,
          size: file.size,
          executable: file.executable || undefined,
          without_timings: few ? undefined : await digestWithoutTimings(build, step, file),
          without_ids: await digestOfSvg(build, step, file),
          values: few ? values : undefined,
        },
      ]);
    }
    steps.push([
      idOf(step),
      {
        key,
        ...sources.partsOf(idOf(step)),
        finished: result.finished.replace(/\.\d+Z$/, 'Z'),
        seconds: result.seconds,
        environment: environment?.slice(0, SHORT_DIGEST),
        model: model && JSON.parse(model),
        gpus: result.gpus,
        labels: result.marks.tags,
        data: data.length > 0 ? Object.fromEntries(data) : undefined,
        files: Object.fromEntries(files),
      },
    ]);
  }
  const sorted = <T>(entries: Iterable<readonly [string, T]>): Record<string, T> =>
    Object.fromEntries([...entries].sort(([a], [b]) => bytewise(a, b)));
  return {
    targets: [...(build.options.targets ?? [])].sort(bytewise),
    openai_base_url: usualUrlOf(all, build),
    answers: [...answers.values()]
      .map(({ question, answer }) => ({ question: JSON.parse(canonicalJson(question)), answer }))
      .sort((a, b) => bytewise(canonicalJson(a.question), canonicalJson(b.question))),
    active: environments.activeAsLocked(),
    environments: sorted([...used].map(([digest, text]) => [digest.slice(0, SHORT_DIGEST), text] as const)),
    sources: sorted(sources.listAndWarn(build)),
    steps: sorted(steps),
  };
}
