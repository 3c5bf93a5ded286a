// Whether this machine and this project have what a build needs. Each thing is tried, not assumed.

import { existsSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { execa } from 'execa';
import type { Check } from '../api/pack.js';
import { loadPacks } from '../api/pack-registry.js';
import type { BuildOptions } from '../engine/options-and-events.js';
import { messageOf } from '../errors.js';
import { commandHost } from '../runtime/host.js';
import { sandboxProblem } from '../runtime/sandbox.js';
import { locateProject, type Project, pipelineName } from '../store/project.js';
import { STORE_FORMAT, Store } from '../store/store.js';
import { formatSize, plural } from '../text/units.js';
import { readPipeline } from './queries.js';

export interface Finding {
  readonly name: string;
  readonly ok: boolean;
  readonly detail: string;
}

const LITTLE_SPACE = 100 * 1024 * 1024;

export async function runChecks(options: BuildOptions): Promise<Finding[]> {
  const project = locateProject(options);
  const packed = await Promise.all((await loadPacks()).map((pack) => pack.checks?.() ?? []));
  const checks: Check[] = [
    { name: 'node', run: async () => ({ ok: true, detail: process.version }) },
    { name: 'bash', run: checkBash },
    { name: 'sandbox', run: checkSandbox },
    { name: 'store', run: async () => checkStore(project) },
    { name: 'pipeline', run: () => checkPipeline(project, options) },
    ...((await wantsDocker(options)) ? [{ name: 'docker', run: checkDocker }] : []),
    ...packed.flat(),
  ];
  return Promise.all(
    checks.map(async ({ name, run }) => ({
      name,
      ...(await run(commandHost).catch((error) => ({ ok: false, detail: messageOf(error) }))),
    })),
  );
}

async function checkBash(): ReturnType<Check['run']> {
  const { failed, stdout } = await execa('bash', ['--norc', '-c', 'echo $BASH_VERSION'], {
    reject: false,
    stdin: 'ignore',
  });
  return { ok: !failed, detail: failed ? 'not found. Install bash, which runs every command.' : stdout };
}

async function checkSandbox(): ReturnType<Check['run']> {
  const trouble = await sandboxProblem();
  return { ok: trouble === undefined, detail: trouble ?? 'bubblewrap works' };
}

async function wantsDocker(options: BuildOptions): Promise<boolean> {
  const pipeline = await readPipeline(options).catch(() => undefined);
  return [...(pipeline?.targets.values() ?? [])].some(
    ({ runtime, environment }) => runtime === 'docker' || (!runtime && environment && 'image' in environment),
  );
}

async function checkDocker(): ReturnType<Check['run']> {
  const { version, socket } = await (await import('../runtime/docker/daemon.js')).connect();
  return { ok: true, detail: `version ${version}, at ${socket}` };
}

function checkStore({ store: folder }: Project): Omit<Finding, 'name'> {
  let existing = folder;
  while (!existsSync(existing)) existing = dirname(existing);
  const { bavail, bsize } = statfsSync(existing);
  const free = `${formatSize(bavail * bsize)} free`;
  if (existing !== folder)
    return {
      ok: bavail * bsize > LITTLE_SPACE,
      detail: `${folder} will be made by the first build, ${free}`,
    };
  const store = new Store(folder, true);
  try {
    store.locks.temporaryPath();
    return { ok: bavail * bsize > LITTLE_SPACE, detail: `${folder}, format ${STORE_FORMAT}, ${free}` };
  } finally {
    store.close();
  }
}

async function checkPipeline(project: Project, options: BuildOptions): ReturnType<Check['run']> {
  if (!existsSync(project.pipeline))
    return { ok: true, detail: `no ${pipelineName(project)} here; \`cmbuild init\` writes one` };
  return {
    ok: true,
    detail: `${pipelineName(project)}, ${plural((await readPipeline(options)).targets.size, 'target')}`,
  };
}
