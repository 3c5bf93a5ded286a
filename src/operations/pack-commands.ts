// What a pack's command or service gets from the engine: the folder that it runs in, and builds of its pipeline.

import { randomUUID } from 'node:crypto';
import { copyFileSync, existsSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Folder } from '../api/host.js';
import type { CommandCall } from '../api/pack.js';
import type { PipelineDeclaration } from '../api/pipeline.js';
import type { Value } from '../api/value.js';
import type { BuildOptions, BuildReport } from '../engine/options-and-events.js';
import { PipelineError } from '../errors.js';
import { commandHost } from '../runtime/host.js';
import { isTrusted, locateUntrusted } from '../store/cache-origin.js';
import { makeFolder, readIfAny, writeAtomically } from '../store/disk/files.js';
import { locateProject } from '../store/project.js';

export function folderOf(options: BuildOptions): Folder {
  return { pipelineFile: locateProject(options).pipeline, trusted: isTrusted(options), host: commandHost };
}

/** Files that came with an untrusted folder are not read. */
export function keptFiles(command: string, options: BuildOptions): CommandCall['kept'] {
  const pathOf = (name: string): string =>
    join(dirname(locateUntrusted(options).index), 'kept', command, basename(name));
  return {
    read: (name) => readIfAny(pathOf(name))?.toString(),
    write: (name, text) => writeAtomically(pathOf(name), text, `${pathOf(name)}-${randomUUID()}`),
    folder: pathOf,
    addFiles(name, paths) {
      makeFolder(pathOf(name));
      for (const path of paths) {
        const temporary = `${pathOf(name)}-${randomUUID()}`;
        copyFileSync(path, temporary);
        renameSync(temporary, join(pathOf(name), basename(path)));
      }
    },
  };
}

/** Lists the files of an untrusted folder that are ignored. `more` are those that the pack ignores. */
export function ignoredFilesNotice(options: BuildOptions, more: readonly string[]): string | undefined {
  const { root, index, isUntrusted } = locateUntrusted(options);
  const unread = [
    ...more,
    ...['.env', 'cmbuild.lock'].filter((name) => existsSync(`${root}/${name}`)),
    ...(index === locateProject(options).index ? [] : ['what was in cache/']),
  ];
  return isUntrusted && unread.length > 0
    ? `not used, since this folder may be a stranger's: ${unread.join(', ')}. If it is your own, pass --trust-folder`
    : undefined;
}

/**
 * Builds `pipeline` in the project's folder, beside whatever the project's own pipeline has built. With
 * `ownFolder`, its store, index and outputs are in that folder, and it waits for no other build. Unless the user
 * trusts the project's folder, no rule, key, lock or result that came with it is used.
 */
export async function buildPackPipeline(
  command: string,
  pipeline: PipelineDeclaration | Value,
  options: BuildOptions,
  ownFolder?: string,
): Promise<BuildReport> {
  const [{ Sources }, { readDeclaration }, { compilePipeline }, { runBuild }] = await Promise.all([
    import('../store/working-copy/sources.js'),
    import('../pipeline/file/declaration.js'),
    import('../pipeline/load.js'),
    import('../engine/run-build.js'),
  ]);
  const name = `cmbuild ${command}`;
  const project = locateUntrusted(options);
  const { root } = project;
  const places = ownFolder !== undefined && locateProject({ directory: ownFolder });
  const sources = new Sources({ ...project, ...places, root, pipeline: `${root}/${name}` });
  const json = Buffer.from(JSON.stringify(pipeline, null, 1));
  const compile = async () => compilePipeline(readDeclaration(name, json, options.set ?? []), sources, true);
  const compiled = await compile().catch((error) => {
    throw error instanceof PipelineError ? withoutPlacesIn(name, error) : error;
  });
  return (await runBuild(sources, { ...options, targets: [], keepGoing: true }, { loaded: compiled })).report;
}

/** The user cannot open a pack's pipeline, so a problem in it names the variable on its line, and no line number. */
function withoutPlacesIn(file: string, { problems }: PipelineError): PipelineError {
  const restated = new Map<string, PipelineError['problems'][number]>();
  for (const problem of problems) {
    const isOwn = problem.place?.file === file;
    const variable = isOwn ? /\$\{\{ (vars\.[\w-]+)/.exec(problem.place?.text ?? '')?.[1] : undefined;
    const message = variable ? `--set ${variable}: ${problem.message}` : problem.message;
    // A variable may be used in several places.
    if (!restated.has(variable ?? message))
      restated.set(variable ?? message, isOwn ? { message, fix: problem.fix } : problem);
  }
  return new PipelineError([...restated.values()]);
}
