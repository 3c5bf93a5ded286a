// Where a project keeps things.

import { basename, dirname, resolve } from 'node:path';

export interface Project {
  /** The folder of the pipeline file. All paths here are absolute. */
  readonly root: string;
  readonly pipeline: string;
  readonly outputs: string;
  readonly store: string;
  /** What this working copy knows of its own files. It stays here whichever store is used. */
  readonly index: string;
  /** Checkpoints, and the folders of jobs on a cluster. It stays here too. */
  readonly work: string;
}

export interface ProjectOptions {
  /** The folder to work in. Default: the current one. */
  readonly directory?: string | undefined;
  /** The pipeline file, from that folder. Default: `pipeline.yaml`. */
  readonly file?: string | undefined;
  /** The store, from that folder. Default: `cache` beside the pipeline file. */
  readonly cacheDir?: string | undefined;
}

export function locateProject({ directory = '.', file, cacheDir }: ProjectOptions): Project {
  const pipeline = resolve(directory, file ?? 'pipeline.yaml');
  const root = dirname(pipeline);
  return {
    root,
    pipeline,
    outputs: resolve(root, 'outputs'),
    store: cacheDir === undefined ? resolve(root, 'cache') : resolve(directory, cacheDir),
    index: resolve(root, 'cache/index'),
    work: resolve(root, 'cache/work'),
  };
}

export function pipelineName(project: Project): string {
  return basename(project.pipeline);
}

/** A source's path is relative to the root if it lies within it, and absolute otherwise. */
export function absolute(project: Project, path: string): string {
  return path.startsWith('/') ? path : `${project.root}/${path}`;
}
