// Installs the environment of a target, or of a step of a pack's command, for the user to work in.

import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { Activation, OpenEnvironment } from '../../api/pack.js';
import type { TargetDeclaration } from '../../api/pipeline.js';
import type { BuildHooks, BuiltSteps } from '../../engine/build-hooks.js';
import { blankedSettings } from '../../engine/credentials/sandbox-credentials.js';
import { EnvironmentInstaller } from '../../engine/environments/environment-installer.js';
import { installers } from '../../engine/environments/environment-locks.js';
import type { ActivatedEnvironment } from '../../engine/execute/command-context.js';
import { prepareStep } from '../../engine/keys/prepare-step.js';
import type { BuildOptions, BuildReport } from '../../engine/options-and-events.js';
import { runBuild } from '../../engine/run-build.js';
import type { Step } from '../../engine/step.js';
import { Fault, usageError } from '../../errors.js';
import { readDeclaration } from '../../pipeline/file/declaration.js';
import { compilePipeline, readPipelineFile } from '../../pipeline/load.js';
import { constantText } from '../../pipeline/targets/references.js';
import { runAttached } from '../../runtime/attached.js';
import { SANDBOX_PATH } from '../../runtime/sandbox.js';
import { readBlob } from '../../store/blobs.js';
import { locateUntrusted } from '../../store/cache-origin.js';
import { digestOf } from '../../store/digest.js';
import { discardTree, readIfAny } from '../../store/disk/files.js';
import { locateProject, type Project } from '../../store/project.js';
import { Store } from '../../store/store.js';
import { OutputIndex } from '../../store/working-copy/output-index.js';
import { Sources } from '../../store/working-copy/sources.js';
import { targetNames } from '../target-names.js';
import { buildOf, findPackSteps } from './pack-steps.js';

type Build = (work: (options: BuildOptions) => Promise<BuildReport>) => Promise<BuildReport>;

interface Found {
  readonly project: Project;
  readonly activated: ActivatedEnvironment;
  readonly isSandboxed: boolean;
  /** Where to start, and what a sandbox shows. */
  readonly folder: string;
  readonly visible: readonly string[];
}

/** A target that is omitted, so that only its environment is built. */
const TARGET = 'cmbuild.shell';
const OMITTED = { run: 'true', if: false };

export async function openEnvironment(
  name: string,
  options: BuildOptions,
  build: Build,
): Promise<OpenEnvironment> {
  const isOwn = targetNames(options).includes(name.split(':')[0] ?? '');
  const { project, activated, isSandboxed, folder, visible } = await (isOwn ? ofTarget : ofPackStep)(
    name,
    options,
    build,
  );
  const { activation, image } = activated;
  if (image !== undefined)
    throw usageError(`the environment of ${name} is an image`, `Start a container of ${image} yourself.`);
  if (!activation)
    throw usageError(`${name} has no environment`, 'Its steps use the programs of this machine.');

  const sandboxed = isSandboxed && !options.unsandboxed;
  const { variable, folders = [] } = activation.search ?? {};
  const variables = {
    ...activation.env,
    ...(variable && { [variable]: folders.map((each) => resolve(project.root, each)).join(':') }),
    PATH: [...activation.path, sandboxed ? SANDBOX_PATH : process.env.PATH].join(':'),
  };
  const here = process.cwd();
  const cwd = visible.some((path) => `${here}/`.startsWith(`${path}/`)) ? here : folder;
  const sandbox = {
    writable: visible,
    hidden: [dirname(locateProject(options).index), project.store],
    binds: (empty: string) => bindsFor(activation, empty),
  };
  return {
    run: (command, how) =>
      runAttached(command, { cwd, variables, sandbox: sandboxed ? sandbox : undefined }, how),
  };
}

function bindsFor({ expose }: Activation, empty: string) {
  return [...expose.map((path) => ({ from: path, to: path })), ...blankedSettings(expose, () => empty)];
}

/** The sandbox is for the targets whose own steps use it, or may: those that use a rule. */
async function ofTarget(name: string, options: BuildOptions, build: Build): Promise<Found> {
  const [wanted = '', item] = name.split(/:(.*)/s);
  const project = locateProject(options);
  const sources = new Sources(project);
  const declaration = readPipelineFile(sources, options.set ?? []);
  const target = (await compilePipeline(declaration, sources, false)).targets.get(wanted);
  const lockFiles = (await installers()).map(({ lockFile }) => lockFile);
  const isEnvironment =
    !target?.environment && target?.out.some(({ path }) => lockFiles.includes(constantText(path) ?? ''));
  const { environment, runtime } = declaration.targets.get(wanted) ?? {};
  const chosen = isEnvironment ? `:${wanted}` : environment;
  const added: TargetDeclaration = {
    ...OMITTED,
    ...(chosen && { environment: chosen }),
    ...(runtime && { runtime }),
  };
  const targets = new Map([...declaration.targets, [TARGET, added]]);
  const loaded = await compilePipeline({ ...declaration, targets }, sources, true);

  // Its environment may have fewer dimensions than it has.
  const own = loaded.targets.get(TARGET)?.dimensions.map((dimension) => dimension.name) ?? [];
  const parts = (item?.split(/,(?=[\w-]+=)/) ?? []).filter((part) =>
    (target?.dimensions.length ?? 0) > 1 ? own.includes(part.split('=')[0] ?? '') : own.length > 0,
  );
  const selector = parts.length > 0 ? `${TARGET}:${parts.join(',')}` : TARGET;
  const activated = await activateIn(build, sources, { loaded }, selector, async (built, step) => {
    const context = built.environments.keyContext(() => undefined);
    let prepared = prepareStep(step, context);
    for (; prepared instanceof Promise; prepared = prepareStep(step, context)) await prepared;
    if (built.goals.size > 1)
      throw usageError(
        `${wanted} has an environment for each of several items`,
        `Name one, as in ${wanted}:${step.item}.`,
      );
    return new EnvironmentInstaller(built.services.executor, built.environments).activate(prepared);
  });
  const isSandboxed = !(target?.trusted ?? target?.recipe.kind !== 'rule');
  return { project, activated, isSandboxed, folder: project.root, visible: [project.root] };
}

async function ofPackStep(name: string, options: BuildOptions, build: Build): Promise<Found> {
  const steps = findPackSteps({ ...options, targets: [name] });
  const path = resolve(options.directory ?? '.', name);
  const step = steps.find(({ named }) => named?.path === path) ?? (steps.length === 1 ? steps[0] : undefined);
  if (!step)
    throw steps.length > 0
      ? usageError(`${name} stands for several steps`, `Name one, as in ${steps[0]?.id}.`)
      : usageError(
          `${name} is not a target, and has not been revived here`,
          'Run `cmbuild revive` on it first, from this folder.',
        );
  const project = locateUntrusted({
    ...options,
    cacheDir: options.cacheDir ?? buildOf(step)?.options.cacheDir,
  });
  const lockFiles = (await installers()).map(({ lockFile }) => lockFile);
  const file = new OutputIndex(project)
    .get(step.target, step.item)
    ?.files.find((each) => lockFiles.includes(each.path));
  const copy = file && readIfAny(join(project.outputs, step.target, step.item, file.path));
  const lock =
    copy && digestOf(copy) === file.digest
      ? copy
      : file && readBlob(new Store(project.store, false), file.digest);
  if (!file || !lock)
    throw usageError(`${step.id} has left no environment`, `See \`cmbuild log ${step.id}\`.`);

  // In a folder of its own, the build waits for no other.
  const scratch = mkdtempSync(join(tmpdir(), 'cmbuild-'));
  try {
    const sources = new Sources({
      ...locateProject({ directory: scratch }),
      store: project.store,
      isUntrusted: true,
    });
    const text = Buffer.from(JSON.stringify({ targets: { [TARGET]: OMITTED } }));
    const loaded = await compilePipeline(readDeclaration(TARGET, text, []), sources, true);
    const activated = await activateIn(
      build,
      sources,
      { loaded },
      TARGET,
      ({ services, environments }, goal) =>
        new EnvironmentInstaller(services.executor, environments).activateOwn(
          basename(file.path),
          lock.toString(),
          goal,
        ),
    );
    const { folder = '/tmp', visible = [] } = step.named ?? {};
    return { project, activated, isSandboxed: true, folder, visible };
  } finally {
    discardTree(scratch);
  }
}

async function activateIn(
  build: Build,
  sources: Sources,
  hooks: BuildHooks,
  selector: string,
  activate: (built: BuiltSteps, goal: Step) => Promise<ActivatedEnvironment>,
): Promise<ActivatedEnvironment> {
  let activated: ActivatedEnvironment | undefined;
  const onDone = async (built: BuiltSteps): Promise<void> => {
    const [goal] = built.goals;
    if (built.ok && goal) activated = await activate(built, goal);
  };
  const { steps } = await build(
    async (options) =>
      (await runBuild(sources, { ...options, targets: [selector] }, { ...hooks, onDone })).report,
  );
  if (activated) return activated;
  const failed = steps.find(({ status }) => status === 'failed');
  throw new Fault(`there is no environment, since ${failed ? `${failed.id} failed` : 'it was not built'}`);
}
