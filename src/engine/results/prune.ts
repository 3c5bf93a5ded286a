// Taking results out of outputs/ once they no longer belong there. The store keeps them.

import type { Target } from '../../pipeline/model.js';
import { pipelineName } from '../../store/project.js';
import type { Build } from '../build-state.js';
import type { TargetSteps } from '../plan/expand.js';

export async function removeResult(build: Build, target: string, item: string): Promise<void> {
  const row = build.index.get(target, item);
  if (!row) return;
  await build.outputs.remove(build.outputs.folderOf(target, item), row.files);
  build.index.delete(target, item);
}

/** `table` must hold all of the target's steps. */
export async function pruneItems(build: Build, target: Target, table: TargetSteps): Promise<void> {
  const gone = new Set(build.index.items(target.name));
  for (const step of table.steps) gone.delete(step.item);
  for (const item of gone) await removeResult(build, target.name, item);
}

/** Removes the results of targets that this pipeline file used to have. */
export async function pruneTargets(build: Build): Promise<void> {
  for (const target of build.index.targets()) {
    if (build.pipeline.targets.has(target) || build.index.pipelineOf(target) !== pipelineName(build.project))
      continue;
    for (const item of [...build.index.items(target)]) await removeResult(build, target, item);
    build.index.removeTarget(target);
  }
}
