// `cmbuild record`: runs a command in the project's folder, appends a target for it, and stores what it wrote.

import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { TargetDeclaration } from '../../api/pipeline.js';
import type { BuiltSteps } from '../../engine/build-hooks.js';
import { EnvironmentInstaller } from '../../engine/environments/environment-installer.js';
import { variablesFor } from '../../engine/execute/command-context.js';
import type { StepInput } from '../../engine/keys/inputs.js';
import { type KeyContext, prepareStep } from '../../engine/keys/prepare-step.js';
import { filesOf, type PreparedStep } from '../../engine/keys/prepared-step.js';
import type { BuildOptions, BuildReport } from '../../engine/options-and-events.js';
import type { RecordedRun } from '../../engine/results/recorded-run.js';
import { runBuild } from '../../engine/run-build.js';
import { idOf } from '../../engine/step.js';
import { Fault, usageError } from '../../errors.js';
import { loadPipelineFrom } from '../../pipeline/load.js';
import { hostVariables } from '../../runtime/variables.js';
import { writeAtomically } from '../../store/disk/files.js';
import { locateProject, pipelineName, realPathOf } from '../../store/project.js';
import { Sources } from '../../store/working-copy/sources.js';
import { decodeLossy, decodeProjectFile } from '../../text/decode.js';
import { dryRun, readPipeline } from '../queries.js';
import { targetNames } from '../target-names.js';
import { appendTarget } from './append-target.js';
import { type Code, recordedTarget } from './recorded-target.js';
import { findStrace, traceCommand } from './trace-command.js';
import { usedFiles } from './used-files.js';

export interface Recorded {
  readonly target: TargetDeclaration;
  readonly notes: readonly string[];
  /** Why its result was not stored, if it was not. The next build then runs it. */
  readonly notStored: string | undefined;
}

interface Watched extends Recorded {
  readonly run: RecordedRun;
}

export async function record(options: BuildOptions, name: string, command: string): Promise<Recorded> {
  const project = locateProject(options);
  const file = pipelineName(project);
  const readText = (): string =>
    existsSync(project.pipeline) ? decodeProjectFile(readFileSync(project.pipeline), file) : '';
  if (targetNames(options).includes(name))
    throw usageError(
      `${file} already has a target "${name}"`,
      'Choose another name, or remove that target first.',
    );
  if (command.includes('${{'))
    throw usageError(
      'the command holds ${{, which a pipeline reads as a lookup',
      'Write this target by hand.',
    );
  findStrace();

  const forTarget = { ...options, targets: [name] };
  const { run, ...watched } = await watch(
    forTarget,
    appendTarget(readText(), name, { run: command, if: false }),
    command,
  );
  // The user may have edited the file while the command ran.
  const text = appendTarget(readText(), name, watched.target);
  const path = existsSync(project.pipeline) ? realPathOf(project.pipeline) : project.pipeline;
  writeAtomically(path, text, `${path}.${process.pid}`, existsSync(path) ? statSync(path).mode : undefined);

  const notStored =
    watched.notStored ?? (await whyOutdated(forTarget, name)) ?? (await store(forTarget, run));
  const { defaults } = await readPipeline(options);
  const note = `\`default\` does not list it, so build it with \`cmbuild ${name}\`, or add it there`;
  return { ...watched, notes: [...watched.notes, ...(defaults.includes(name) ? [] : [note])], notStored };
}

/** Builds the target as one that is omitted, which gives it the environment that it would have, and runs the command in that. */
async function watch(options: BuildOptions, pipeline: string, command: string): Promise<Watched> {
  const sources = new Sources(locateProject(options));
  const loaded = await loadPipelineFrom(Buffer.from(pipeline), sources, options.set ?? []);
  let watched: Watched | undefined;
  const onDone = async (built: BuiltSteps): Promise<void> => {
    if (built.ok) watched = await runAndDescribe(built, command);
  };
  const { report } = await runBuild(sources, options, { loaded, onDone });
  if (watched) return watched;
  throw new Fault(`the command was not run: ${firstProblem(report) ?? 'the build was interrupted'}`);
}

async function runAndDescribe(
  { services, environments, goals }: BuiltSteps,
  command: string,
): Promise<Watched> {
  const { build, executor, tools } = services;
  const { root } = build.project;
  const context = environments.keyContext(() => undefined);
  const [step] = goals;
  if (!step) throw new Error('the new target has no step');
  let prepared = prepareStep(step, context);
  for (; prepared instanceof Promise; prepared = prepareStep(step, context)) await prepared;
  const { activation, image } = await new EnvironmentInstaller(executor, environments).activate(prepared);
  if (image !== undefined)
    throw usageError('record cannot follow a command inside a container', 'Write this target by hand.');
  const surroundings = {
    build,
    target: step.target,
    activation,
    image,
    env: {},
    secrets: {},
    gpus: [],
    tools: undefined,
    folder: root,
  };
  // No GPU is reserved for it, so it sees those that the user's shell does.
  const { CUDA_VISIBLE_DEVICES: _none, ...variables } = variablesFor(surroundings, false, root);

  const log = build.locks.temporaryPath();
  writeFileSync(log, '');
  const trace = await traceCommand(command, realPathOf(root), { ...hostVariables(), ...variables }, log);
  build.signal.throwIfAborted();
  if (trace.exitCode !== 0)
    throw new Fault(
      `the command failed with exit status ${trace.exitCode}, so nothing was recorded\nLike a step, it gets only a few of your shell's variables. To set one, write NAME=VALUE before it.`,
    );
  const used = usedFiles(trace, { ...build.project, root: realPathOf(root) }, tools.languages);
  // They were looked at before the command changed them.
  for (const path of used.written) build.sources.forget(path);
  return {
    target: await recordedTarget(command, used, codeAmong(used.read, command, prepared, context), build),
    notes: used.notes,
    notStored: used.obstacle,
    run: { began: trace.began, seconds: trace.seconds, outside: used.outside },
  };
}

/** A script has to be listed, and the files that it imports do not. */
function codeAmong(
  read: readonly string[],
  command: string,
  prepared: PreparedStep,
  { imports, build }: KeyContext,
): Code {
  const foundGiven = (paths: readonly string[]): string[] => {
    const files = paths.map((path) => ({ path, name: path, origin: path, entry: undefined }));
    const given: StepInput = { files, value: paths };
    const found = imports.find(prepared.step, { command, env: {} }, { given })?.input;
    return found?.files.map(({ path }) => path) ?? [];
  };
  const shellScripts = read.filter((path) => /\.(ba)?sh$/.test(path));
  const text = [
    command,
    ...shellScripts.map((path) => decodeLossy(readFileSync(`${build.project.root}/${path}`))),
  ].join('\n');
  const named = read.filter((path) => text.includes(basename(path)));
  const fromEnvironment = filesOf(prepared).flatMap(({ origin }) =>
    typeof origin === 'string' ? origin : [],
  );
  const found = new Set([...foundGiven(named), ...fromEnvironment].filter((path) => !named.includes(path)));
  const scripts = named.filter((path) => prepared.languages?.some(({ mayRun }) => mayRun(basename(path))));
  return { found, all: new Set([...found, ...scripts]) };
}

/** The command read what an earlier target had made before, so its result does not follow from what that would make now. */
async function whyOutdated(options: BuildOptions, name: string): Promise<string | undefined> {
  const { steps } = await dryRun({ ...options, onEvent: undefined });
  const stale = steps.find(
    ({ target, outcome }) => target.name !== name && !outcome?.files && outcome?.status !== 'omitted',
  );
  return (
    stale && `it needs ${idOf(stale)}, which is not up to date (${stale.outcome?.reason.split('\n')[0]})`
  );
}

async function store(options: BuildOptions, recorded: RecordedRun): Promise<string | undefined> {
  const { report } = await runBuild(
    new Sources(locateProject(options)),
    { ...options, onEvent: undefined },
    { recorded },
  );
  return firstProblem(report);
}

function firstProblem({ steps }: BuildReport): string | undefined {
  return steps.find(({ status }) => status === 'failed')?.reason;
}
