// Commands that packs supply, and the builds that they ask for.

import { loadPacks, type Pack } from '../pipeline/pack.js';
import type { Value } from '../pipeline/rule.js';
import { locateProject } from '../store/project.js';
import type { BuildOptions, BuildReport } from './request.js';

export type { PackCommand } from '../pipeline/pack.js';

export async function packCommands(): Promise<Map<string, NonNullable<Pack['commands']>[string]>> {
  return new Map((await loadPacks()).flatMap((pack) => Object.entries(pack.commands ?? {})));
}

export async function packServices(): Promise<NonNullable<Pack['service']>[]> {
  return (await loadPacks()).flatMap((pack) => pack.service ?? []);
}

export function pipelineFileOf(options: BuildOptions): string {
  return locateProject(options).pipeline;
}

/**
 * Builds `pipeline` in the project's folder, beside whatever the project's own pipeline has built. With
 * `apart`, its store, index and outputs are in that folder, and it waits for no other build.
 */
export async function buildGiven(
  command: string,
  pipeline: Value,
  options: BuildOptions,
  apart?: string,
): Promise<BuildReport> {
  const [{ Sources }, { readDeclaration }, { compilePipeline }, { conduct }] = await Promise.all([
    import('../store/sources.js'),
    import('../pipeline/declaration.js'),
    import('../pipeline/load.js'),
    import('./conduct.js'),
  ]);
  const name = `cmbuild ${command}`;
  const { root } = locateProject(options);
  const project = locateProject(apart === undefined ? options : { directory: apart });
  const sources = new Sources({ ...project, root, pipeline: `${root}/${name}` });
  const declaration = readDeclaration(
    name,
    Buffer.from(JSON.stringify(pipeline, null, 1)),
    options.set ?? [],
  );
  const compiled = await compilePipeline(declaration, sources, true);
  return (await conduct(sources, { ...options, targets: [], keepGoing: true }, { loaded: compiled })).report;
}
