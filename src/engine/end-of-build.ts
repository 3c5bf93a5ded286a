// What a build tells the user and writes down once its steps are done.

import { existsSync } from 'node:fs';
import { isFault, messageOf } from '../errors.js';
import { addSavings } from '../store/results.js';
import { listSome } from '../text/units.js';
import type { Build } from './build-state.js';
import type { Restorer } from './results/restore.js';
import type { Services } from './services.js';
import type { Step } from './step.js';
import { listKeysInUse } from './stored/store-users.js';
import { outputPath } from './stored/upstream-files.js';

/** Whether the same request is sure to have the same answer while nothing that was looked at changes. */
export function isRepeatable({ copies, results, dataSets }: Services): boolean {
  return copies.areUnedited && results.differingFromLock.size === 0 && dataSets.isSettled;
}

export async function warnOfChanges(
  { build, results }: Services,
  noneFailed: boolean,
  isPlain: boolean,
): Promise<void> {
  const { sources, changedSources } = build;
  const some = (names: Iterable<string>): string => listSome([...names], 1);
  if (changedSources.size > 0 && noneFailed)
    build.notify(
      `${some(changedSources)} kept changing, so the build could not see one version. Build again`,
    );
  // Every step got the same version, so the results are right for their keys, but no longer for the project.
  const edited: string[] = [];
  for (const path of sources.givenToSteps) if (await sources.contentChanged(path)) edited.push(path);
  if (edited.length > 0 && changedSources.size === 0)
    build.notify(
      `${some(edited)} changed during the build. The results are of the earlier version; build again for the new one`,
    );
  if (results.differingFromLock.size > 0 && isPlain)
    build.notify(
      `the result of ${some(results.differingFromLock)} is not the one in cmbuild.lock, which no cache has. \`cmbuild lock\` takes this one`,
    );
}

/** Saves the index and the snapshot. They only make the next build faster, so a failure to write them is only a notice. */
export function keepRecords(
  { build, queue, results, executor }: Services,
  { savings }: Restorer,
  record: (files: readonly string[]) => void,
): void {
  try {
    // Every build writes this first, so without it the index was deleted meanwhile.
    const isIndexWhole = existsSync(`${build.project.index}/clock`);
    build.sources.close();
    queue.save();
    const journals = build.index.close();
    if (savings.steps > 0 && build.store.writable) addSavings(build.store, savings.steps, savings.seconds);
    if (!build.sources.changedDuringBuild && isIndexWhole)
      record([...journals, ...executor.lookups.paths(), ...results.superseding]);
  } catch (error) {
    if (!isFault(error)) throw error;
    build.notify(
      `the next build will be slower, since the index could not be brought up to date: ${messageOf(error)}`,
    );
  }
}

export function saveKeysInUse(build: Build): void {
  try {
    listKeysInUse(build);
  } catch (error) {
    build.notify(
      `another project's \`cache gc\` may remove this one's results, which could not be listed: ${messageOf(error)}`,
    );
  }
}

export function filesToShow(build: Build, goals: ReadonlySet<Step>): string[] {
  return [...goals].flatMap((step) => {
    const { recipe } = step.target;
    const show = recipe.kind === 'rule' ? recipe.loaded.rule.show : undefined;
    return show !== undefined && step.outcome?.files?.some((file) => file.path === show)
      ? [outputPath(build, step, show)]
      : [];
  });
}
