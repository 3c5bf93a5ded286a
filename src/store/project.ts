// Where a project keeps things.

import { realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';

export interface Project {
  /** The folder of the pipeline file. All paths here are absolute. */
  readonly root: string;
  readonly pipeline: string;
  readonly outputs: string;
  readonly store: string;
  /** What this working copy knows of its own files. It stays here whichever store is used. */
  readonly index: string;
  /** The builds that are running here, with their steps' folders. Unlike the index, it must not be deleted under them. */
  readonly builds: string;
  /** Checkpoints, and the folders of jobs on a cluster. It stays here too. */
  readonly work: string;
  /** For a copy of the project at another revision: the root of the working copy. */
  readonly copyOf?: string;
  /** The folder may be a stranger's, so its `.env`, `cmbuild.lock` and `rules/` are not read. */
  readonly isUntrusted?: true;
  /** The user has said that the folder is their own, with what its `cache/` holds. */
  readonly isTrustedByUser?: true;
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
    ...placesIn(resolve(root, 'cache')),
    ...(cacheDir !== undefined && { store: resolve(directory, cacheDir) }),
  };
}

export function placesIn(cache: string): Pick<Project, 'store' | 'index' | 'builds' | 'work'> {
  return { store: cache, index: `${cache}/index`, builds: `${cache}/builds`, work: `${cache}/work` };
}

export function pipelineName(project: Project): string {
  return basename(project.pipeline);
}

/** A source's path is relative to the root if it lies within it, and absolute otherwise. */
export function absolute(project: Project, path: string): string {
  return path.startsWith('/') ? path : `${project.root}/${path}`;
}

/** The form in which sources are named, for a normalised path. */
export function sourcePath({ root, copyOf }: Project, path: string): string {
  const leaves = (text: string): boolean => /^(\/|\.\.(\/|$))/.test(text);
  if (!leaves(path)) return path;
  const full = resolve(root, path);
  const within = relative(path.startsWith(`${copyOf}/`) ? (copyOf ?? root) : root, full);
  return leaves(within) ? full : within;
}

/** With its links resolved, as far as it exists. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path === '/' ? path : join(realPathOf(dirname(path)), basename(path));
  }
}
