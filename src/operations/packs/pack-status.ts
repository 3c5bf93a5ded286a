// The status of the steps that a pack's command, such as `revive`, has built here.

import { relative } from 'node:path';
import type { BuildOptions } from '../../engine/options-and-events.js';
import { byTarget, targetEntry } from '../../engine/status/collect-status.js';
import { idOf, type Step, UNLISTED } from '../../engine/step.js';
import type { StepEntry, TargetEntry } from '../../pages/status-model.js';
import { locateUntrusted } from '../../store/cache-origin.js';
import type { Project } from '../../store/project.js';
import type { Sources } from '../../store/working-copy/sources.js';
import { quoteIfNeeded } from '../../text/shell-quote.js';
import { dryRunPackSteps } from '../queries.js';
import { shownPackSteps } from './pack-steps.js';

interface PlannedPackSteps {
  readonly targets: ReadonlyMap<string, TargetEntry>;
  /** By target. One is deeper than all that it needs. */
  readonly depths: ReadonlyMap<string, number>;
  /** By id, also for steps that could not be planned. */
  readonly subjects: ReadonlyMap<string, string | undefined>;
  /** What planning has read. */
  readonly sources: readonly Sources[];
}

export function commandLine(words: readonly string[]): string {
  return ['cmbuild', ...words.map(quoteIfNeeded)].join(' ');
}

/** Plans them as `cmbuild list PATH` does. One whose pipeline can no longer be planned keeps its last result. */
export async function planPackSteps(
  options: BuildOptions,
  { root, index }: Project,
  entryOf: (step: Step) => StepEntry,
): Promise<PlannedPackSteps> {
  const { shown: all, buildFileOf } = shownPackSteps(options);
  // In a folder that came with a cache of its own, a pack's command keeps its results apart.
  const shown = locateUntrusted(options).index === index ? all : [];
  const subjects = new Map(shown.map(({ id, subject }) => [id, subject]));
  const operands = new Map(
    shown.map(({ id, named }) => [id, named && [relative(root, named.path) || '.', ...(named.flags ?? [])]]),
  );
  const targets = new Map<string, TargetEntry>();
  const depths = new Map<string, number>();
  const sources: Sources[] = [];
  // The user's --set is for the pipeline file.
  const given = { ...options, set: [], remote: options.remote ?? 'none' };
  for (const file of new Set(shown.map(({ build }) => build))) {
    const own = shown.filter(({ build }) => build === file);
    for (const build of await dryRunPackSteps(given, own).catch(() => [])) {
      sources.push(build.sources);
      const describe = (step: Step): StepEntry => {
        const [entry, words] = [entryOf(step), operands.get(idOf(step))];
        const command = words && commandLine([build.command, ...words]);
        return { ...entry, subject: subjects.get(entry.id) ?? entry.subject, command };
      };
      // A step that a later build asked for again is planned with that one.
      const latest = build.steps.filter(
        (step) => step.item !== UNLISTED && (buildFileOf(idOf(step)) ?? file) === file,
      );
      for (const [target, steps] of byTarget(latest)) {
        depths.set(target.name, target.depth);
        const entry = targetEntry(target, steps, describe);
        targets.set(target.name, {
          ...entry,
          steps: [...(targets.get(target.name)?.steps ?? []), ...entry.steps],
        });
      }
    }
  }
  return { targets, depths, subjects, sources };
}
