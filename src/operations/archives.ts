// `cmbuild cache export` and `import`.

import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { BuildOptions } from '../engine/options-and-events.js';
import { idOf, type Step } from '../engine/step.js';
import { isPublished, withoutSecrets } from '../engine/stored/publishing.js';
import { Fault, usageError } from '../errors.js';
import { LOCK_NAME } from '../lock/lock-file.js';
import { type FileEntry, isFolderEntry } from '../store/digest.js';
import { statIfAny } from '../store/disk/signature.js';
import { locateProject } from '../store/project.js';
import { holdsFiles, type Result, readResult } from '../store/results.js';
import { Store } from '../store/store.js';
import { isManual, type Moved } from './cache-transfer.js';
import { dryRun } from './queries.js';

export interface Exported extends Moved {
  readonly bytes: number;
  /** Files of earlier steps that are in it, since a build has to read them to know its steps. */
  readonly for_planning: readonly string[];
  /** Those that a reader needs in order to recompute or copy, and that are not in it. */
  readonly left_out: readonly string[];
}

/** Packs the files and logs of the targets that are published, and the records of the steps before them. */
export async function exportArchive(options: BuildOptions, file: string): Promise<Exported> {
  const project = locateProject(options);
  const { steps, goals, readToPlan } = await dryRun(options);
  const store = new Store(project.store, true);
  try {
    const needed = steps.filter(({ outcome }) => outcome?.status !== 'omitted');
    const isWhole = (step: Step): boolean => isPublished(step.target, goals.has(step));
    const results = new Map<string, Result>();
    const blobs = new Set<string>();
    const planning: string[] = [];
    // Whole ones last, so that a step with the same key does not take their logs away.
    for (const step of [...needed].sort((a, b) => Number(isWhole(a)) - Number(isWhole(b)))) {
      const key = step.outcome?.files && step.outcome.key;
      const stored = key ? readResult(store, key) : undefined;
      if (!key || !stored || (goals.has(step) && !holdsFiles(store, stored)))
        throw new Fault(`${idOf(step)} has no result here that is up to date. Build it first`);
      const isWanted = (each: FileEntry): boolean =>
        !isFolderEntry(each) && (isWhole(step) || !!readToPlan.get(step)?.has(each.path));
      const files = stored.files.filter(isWanted);
      const result = await withoutSecrets(
        { ...stored, log: isWhole(step) ? stored.log : undefined },
        step.target,
        { project, store },
        files,
      );
      results.set(key, result);
      if (!isWhole(step)) planning.push(...files.map(({ path }) => `${idOf(step)}/${path}`));
      for (const digest of [...files.map((each) => each.digest), result.log ?? []].flat())
        if (statIfAny(store.pathOf('blobs', digest))) blobs.add(digest);
    }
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
    };
  } finally {
    store.close();
  }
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
