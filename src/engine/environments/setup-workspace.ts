// A workspace for work that belongs to no step: locking or installing an environment, or getting an image.

import { Fault, messageOf, PipelineError } from '../../errors.js';
import { removeFile, removeTree } from '../../store/disk/files.js';
import { SourceChanged } from '../../store/working-copy/sources.js';
import type { Executor } from '../execute/executor.js';
import type { StepWorkspace } from '../execute/workspace.js';
import type { Logins } from '../keys/prepared-step.js';
import { LookupNeeded } from '../stored/external-lookups.js';
import type { Images } from './images.js';

export const NO_ENVIRONMENT = { activation: undefined, image: undefined };

/** `purpose` completes the sentence "cannot …". */
export async function inWorkspace<T>(
  executor: Executor,
  purpose: string,
  work: (workspace: StepWorkspace) => Promise<T>,
  logins?: Logins,
  signal = executor.build.signal,
): Promise<T> {
  const { build } = executor;
  const { StepWorkspace } = await import('../execute/workspace.js');
  // A dry run stops at the first lookup that has no stored answer, so it needs no folder.
  const folder = build.options.dryRun ? undefined : build.locks.temporaryPath();
  const context = {
    build,
    executor,
    target: undefined,
    folder: folder ?? '/dev/null',
    log: folder ? `${folder}.log` : '/dev/null',
    ...NO_ENVIRONMENT,
    env: {},
    secrets: {},
    secretsRead: {},
    gpus: [],
    links: [],
    tools: undefined,
  };
  const workspace = new StepWorkspace(context, signal, undefined, logins);
  try {
    return await work(workspace);
  } catch (error) {
    throw error instanceof LookupNeeded || error instanceof PipelineError || error instanceof SourceChanged
      ? error
      : new Fault(`cannot ${purpose}: ${messageOf(error)}`, { cause: error });
  } finally {
    await workspace.close();
    if (folder) {
      removeTree(folder);
      removeFile(context.log);
    }
  }
}

export function withImages<T>(
  executor: Executor,
  purpose: string,
  work: (images: Images) => Promise<T>,
  logins?: Logins,
): Promise<T> {
  return inWorkspace(
    executor,
    purpose,
    async (workspace) => work(new (await import('./images.js')).Images(executor.build, workspace)),
    logins,
  );
}
