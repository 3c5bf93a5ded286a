// The way into a build. It loads the planner only if something has changed.

import { locateProject } from '../store/project.js';
import type { BuildOptions, BuildReport } from './request.js';
import { replaySnapshot } from './snapshot.js';

/**
 * Brings targets up to date. A step that fails is in the report; a bad pipeline or bad options
 * throw a `PipelineError`.
 */
export async function build(options: BuildOptions = {}): Promise<BuildReport> {
  const project = locateProject(options);
  const insists = options.force || options.refresh || options.retry?.length;
  const unchanged = insists ? undefined : replaySnapshot(project, options);
  if (unchanged) return unchanged;
  const { Sources } = await import('../store/sources.js');
  const { conduct } = await import('./conduct.js');
  return (await conduct(new Sources(project), options)).report;
}
