// The entry point of a build. It loads the planner only if something has changed.

import { locateProject } from '../store/project.js';
import { openFastPath } from './fast-path/fast-path.js';
import type { BuildOptions, BuildReport } from './options-and-events.js';

/**
 * Brings targets up to date. A step that fails is in the report; a bad pipeline or bad options
 * throw a `PipelineError`.
 */
export async function build(options: BuildOptions = {}): Promise<BuildReport> {
  const project = locateProject(options);
  const fastPath = openFastPath(project, options);
  const unchanged = fastPath.unchangedBuild();
  if (unchanged) return unchanged;
  const { Sources } = await import('../store/working-copy/sources.js');
  const { runBuild } = await import('./run-build.js');
  return (await runBuild(new Sources(project), options, { fastPath, forecasts: options.dryRun })).report;
}
