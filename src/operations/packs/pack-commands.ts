// What a pack's command or service gets from the engine: the folder that it runs in, and builds of its pipeline.

import { randomUUID } from 'node:crypto';
import { chmodSync, copyFileSync, existsSync, renameSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Folder } from '../../api/host.js';
import type { CommandCall, NamedStep } from '../../api/pack.js';
import type { PipelineDeclaration } from '../../api/pipeline.js';
import type { Value } from '../../api/value.js';
import type { BuildEvent, BuildOptions, BuildReport } from '../../engine/options-and-events.js';
import type { Step } from '../../engine/step.js';
import { PipelineError } from '../../errors.js';
import type { Pipeline } from '../../pipeline/model.js';
import { commandHost } from '../../runtime/host.js';
import { isTrusted, locateUntrusted } from '../../store/cache-origin.js';
import { makeFolder, readIfAny, writeAtomically } from '../../store/disk/files.js';
import { statIfAny } from '../../store/disk/signature.js';
import { locateProject, realPathOf } from '../../store/project.js';
import type { Sources } from '../../store/working-copy/sources.js';
import type { PackBuild } from './pack-steps.js';

export function folderOf(options: BuildOptions): Folder {
  return { pipelineFile: locateProject(options).pipeline, trusted: isTrusted(options), host: commandHost };
}

/** What a pack's command gets, whether a user or an agent started it. `notify` shows a line that is not its output. */
export function folderAccess(
  command: string,
  options: BuildOptions,
  notify: (message: string) => void,
): Omit<CommandCall, 'words' | 'flags' | 'print' | 'build' | 'environmentOf'> {
  return {
    ...folderOf(options),
    directory: resolve(options.directory ?? '.'),
    kept: keptFiles(command, options),
    program: [process.execPath, realPathOf(process.argv[1] ?? '')],
    writeFile: writeUserFile,
    reportIgnoredFiles(things) {
      const notice = ignoredFilesNotice(options, things);
      if (notice) notify(notice);
    },
  };
}

/** Files that came with an untrusted folder are not read. */
function keptFiles(command: string, options: BuildOptions): CommandCall['kept'] {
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

function writeUserFile(path: string, data: string | Uint8Array): void {
  const mode = statIfAny(path)?.mode;
  writeAtomically(path, data, join(dirname(path), `.cmbuild-${randomUUID()}`), mode);
  if (mode !== undefined) chmodSync(path, mode);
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
  { ownFolder, named = [] }: { ownFolder?: string; named?: readonly NamedStep[] | undefined } = {},
): Promise<BuildReport> {
  const [{ runBuild }, { idOf, parseId }, { subjectOf }, { rememberSteps }] = await Promise.all([
    import('../../engine/run-build.js'),
    import('../../engine/step.js'),
    import('../../engine/status/subjects.js'),
    import('./pack-steps.js'),
  ]);
  const { sources, loaded } = await loadPackPipeline({ command, pipeline }, options, ownFolder);
  const { store, isTrustedByUser: trustFolder } = sources.project;
  const { set, unsandboxed, cacheDir } = options;
  const build = {
    command,
    pipeline,
    options: { set, unsandboxed, trustFolder, cacheDir: cacheDir && store },
  };
  const { root } = sources.project;
  const paths = new Map(named.map(({ step, path }) => [step, relative(root, path)]));
  const remember = (ids: readonly string[], goals: Iterable<Step> = []): void => {
    if (ownFolder !== undefined || options.dryRun) return;
    const subjects = [...goals].flatMap((goal) => {
      const subject = subjectOf(goal, root);
      return subject === undefined ? [] : [[idOf(goal), paths.get(idOf(goal)) ?? subject]];
    });
    rememberSteps(sources.project, build, ids, named, Object.fromEntries(subjects));
  };
  // So that `cmbuild log PATH` finds a step while it runs. When one starts, the build has made `cache/`.
  let isRemembered = named.length === 0;
  const onEvent = (event: BuildEvent): void => {
    if (event.type === 'started' && !isRemembered)
      remember([...paths.keys()].filter((id) => loaded.defaults.includes(parseId(id).target)));
    isRemembered ||= event.type === 'started';
    options.onEvent?.(event);
  };
  const { report, steps, goals } = await runBuild(
    sources,
    { ...options, targets: [], keepGoing: true, onEvent },
    { loaded },
  );
  remember(steps.map(idOf), goals);
  return report;
}

export async function loadPackPipeline(
  { command, pipeline }: Pick<PackBuild, 'command' | 'pipeline'>,
  options: BuildOptions,
  ownFolder?: string,
): Promise<{ sources: Sources; loaded: Pipeline }> {
  const [{ Sources }, { readDeclaration }, { compilePipeline }] = await Promise.all([
    import('../../store/working-copy/sources.js'),
    import('../../pipeline/file/declaration.js'),
    import('../../pipeline/load.js'),
  ]);
  const name = `cmbuild ${command}`;
  const project = locateUntrusted(options);
  const { root } = project;
  const places = ownFolder !== undefined && locateProject({ directory: ownFolder });
  const sources = new Sources({ ...project, ...places, root, pipeline: `${root}/${name}` });
  const json = Buffer.from(JSON.stringify(pipeline, null, 1));
  const compile = async () => compilePipeline(readDeclaration(name, json, options.set ?? []), sources, true);
  const loaded = await compile().catch((error) => {
    throw error instanceof PipelineError ? withoutPlacesIn(name, error) : error;
  });
  return { sources, loaded };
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
