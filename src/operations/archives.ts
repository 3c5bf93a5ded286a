// `cmbuild cache export` and `import`.

import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { openListing } from '../engine/keys/explain.js';
import { parseListing } from '../engine/keys/input-listing.js';
import type { BuildOptions } from '../engine/options-and-events.js';
import { idOf, type Step } from '../engine/step.js';
import { isPublished, withoutSecrets } from '../engine/stored/publishing.js';
import { Fault, usageError } from '../errors.js';
import { LOCK_NAME } from '../lock/lock-file.js';
import { type FileEntry, isFolderEntry } from '../store/digest.js';
import { statIfAny } from '../store/disk/signature.js';
import { locateProject } from '../store/project.js';
import { holdsFiles, type Result, readResult, repliesOf } from '../store/results.js';
import { Store } from '../store/store.js';
import { isManual, type Moved } from './cache-transfer.js';
import { dryRun } from './queries.js';

export interface Exported extends Moved {
  readonly bytes: number;
  /** Files of earlier steps that are in it, since a build has to read them to know its steps. */
  readonly for_planning: readonly string[];
  /** Those that a reader needs in order to recompute or copy, and that are not in it. */
  readonly left_out: readonly string[];
  /** How many replies of models it holds, by target. */
  readonly replies: Readonly<Record<string, number>>;
  /** The targets that called a model and whose replies are not in it. */
  readonly replies_left_out: readonly string[];
}

/**
 * Packs the files, logs and replies of the targets that are published, and the records of the steps before them.
 * With `withInputs` it also packs the files that those targets read from earlier steps.
 */
export async function exportArchive(
  options: BuildOptions,
  file: string,
  withInputs = false,
): Promise<Exported> {
  const project = locateProject(options);
  const { steps, goals, readToPlan } = await dryRun(options);
  const store = new Store(project.store, true);
  try {
    const needed = steps.filter(({ outcome }) => outcome?.status !== 'omitted');
    const isWhole = (step: Step): boolean => isPublished(step.target, goals.has(step));
    const results = new Map<string, Result>();
    const blobs = new Set<string>();
    const planning: string[] = [];
    const inputs = withInputs
      ? digestsReadBy(
          needed.filter((step) => isWhole(step) && step.outcome?.key),
          store,
        )
      : undefined;
    const replies = new Map<string, { target: string; count: number }>();
    const called = new Map<string, string>();
    // Whole ones last, so that a step with the same key does not take their logs away.
    for (const step of [...needed].sort((a, b) => Number(isWhole(a)) - Number(isWhole(b)))) {
      const key = step.outcome?.files && step.outcome.key;
      const stored = key ? readResult(store, key) : undefined;
      if (!key || !stored || (goals.has(step) && !holdsFiles(store, stored)))
        throw new Fault(`${idOf(step)} has no result here that is up to date. Build it first`);
      const isForPlanning = ({ path }: FileEntry): boolean => !!readToPlan.get(step)?.has(path);
      const isWanted = (each: FileEntry): boolean =>
        !isFolderEntry(each) && (isWhole(step) || isForPlanning(each) || !!inputs?.has(each.digest));
      const own = isWhole(step) ? repliesOf(stored) : [];
      const files = [...stored.files.filter(isWanted), ...own];
      const result = await withoutSecrets(
        { ...stored, log: isWhole(step) ? stored.log : undefined },
        step.target,
        { project, store },
        files,
      );
      results.set(key, result);
      if (!isWhole(step))
        planning.push(...files.filter(isForPlanning).map(({ path }) => `${idOf(step)}/${path}`));
      for (const digest of [...files.map((each) => each.digest), result.log ?? []].flat())
        if (statIfAny(store.pathOf('blobs', digest))) blobs.add(digest);
      if (stored.cost) called.set(key, step.target.name);
      if (stored.replies && own.some(({ digest }) => blobs.has(digest)))
        replies.set(key, { target: step.target.name, count: stored.replies.count });
    }
    const counts: Record<string, number> = Object.create(null);
    for (const { target, count } of replies.values()) counts[target] = (counts[target] ?? 0) + count;
    const restsOnAnswers = [...results.values()].some(
      ({ marks, fingerprint }) => marks.answers ?? fingerprint.fields.environment,
    );
    if (restsOnAnswers && !statIfAny(`${project.root}/${LOCK_NAME}`)) {
      const message = `these results rest on versions that were resolved here. Run \`cmbuild lock\`, and ship ${LOCK_NAME} with the archive`;
      options.onEvent?.({ type: 'notice', message });
    }
    const path = resolve(options.directory ?? '.', file);
    await (await import('../remote/archive.js')).writeArchive(path, store, results, blobs);

    const read = needed.flatMap((step) =>
      step.target.verify.rerun
        ? [...step.parents, ...step.groups.flatMap((group) => group.steps)]
        : step.target.copies.length > 0
          ? [step]
          : [],
    );
    const filesOf = (step: Step): string[] =>
      (step.outcome?.files ?? [])
        .filter((each) => !isFolderEntry(each) && !blobs.has(each.digest))
        .map((each) => `${idOf(step)}/${each.path}`);
    return {
      ok: true,
      results: results.size,
      vouched: [...results.values()].filter(isManual).length,
      absent: [],
      failed: [],
      bytes: statSync(path).size,
      for_planning: planning,
      left_out: [...new Set(read)].flatMap(filesOf),
      replies: { ...counts },
      replies_left_out: [
        ...new Set([...called].flatMap(([key, target]) => (replies.has(key) ? [] : target))),
      ],
    };
  } finally {
    store.close();
  }
}

/** The digests of the files that these steps read, and of their environments' locks. */
function digestsReadBy(steps: readonly Step[], store: Store): Set<string> {
  const fingerprints = steps.flatMap(
    ({ outcome }) => readResult(store, outcome?.key ?? '')?.fingerprint ?? [],
  );
  const listings = new Set(fingerprints.flatMap(({ inputs }) => Object.values(inputs)));
  const entries = [...listings].flatMap((each) => [
    ...parseListing(openListing(each, store, new Map()) ?? '').values(),
  ]);
  return new Set([
    ...entries.map(({ digest }) => digest),
    ...fingerprints.flatMap(({ fields }) => fields.environment ?? []),
  ]);
}

export async function importArchive(
  options: BuildOptions,
  file: string,
): Promise<{ results: number; files: number }> {
  const path = resolve(options.directory ?? '.', file);
  if (!statIfAny(path)?.isFile())
    throw usageError(`there is no archive ${file}`, 'Give a file that `cmbuild cache export` wrote.');
  const store = new Store(locateProject(options).store, true);
  try {
    return await (await import('../remote/archive.js')).readArchive(path, store);
  } finally {
    store.close();
  }
}
