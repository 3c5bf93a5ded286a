// The way into a build. It loads the planner only if something has changed.

import { locateProject } from '../store/project.js';
import { replaySnapshot } from './fast-path/snapshot.js';
import type { BuildOptions, BuildReport } from './options-and-events.js';

/**
 * Brings targets up to date. A step that fails is in the report; a bad pipeline or bad options
 * throw a `PipelineError`.
 */
export async function build(options: BuildOptions = {}): Promise<BuildReport> {
  const project = locateProject(options);
  const insists = options.force || options.accept || options.refresh || options.retry?.length;
  const checked = insists ? undefined : replaySnapshot(project, options);
  if (checked && 'ok' in checked) return checked;
  const { Sources } = await import('../store/working-copy/sources.js');
  const { runBuild } = await import('./run-build.js');
  return (await runBuild(new Sources(project), options, { checked })).report;
}
