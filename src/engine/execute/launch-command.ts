// Starting one of a step's commands: as it is, in bubblewrap, or in a container; here, or on a cluster.

import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import type { Command } from '../../api/rule.js';
import { usesApptainer } from '../../pipeline/model.js';
import { apptainerLaunch } from '../../runtime/apptainer/command.js';
import { withWait } from '../../runtime/background-processes.js';
import { networkMode } from '../../runtime/docker/network.js';
import { type Launch, Process, type Running } from '../../runtime/process.js';
import {
  type Bind,
  requireSandbox,
  SANDBOX_HOME,
  SANDBOX_PATH,
  SANDBOX_ROOT,
  sandboxPrefix,
  withoutNetwork,
} from '../../runtime/sandbox.js';
import type { Bounds } from '../../runtime/supervise.js';
import {
  FIXED,
  FOR_NETWORK,
  hostVariables,
  matchingVariables,
  type Variables,
} from '../../runtime/variables.js';
import { makeFolder } from '../../store/disk/files.js';
import { sourcePath } from '../../store/project.js';
import { SourceChanged } from '../../store/working-copy/sources.js';
import { quoteWord } from '../../text/shell-quote.js';
import type { Build } from '../build-state.js';
import {
  blankedSettings,
  isCredential,
  type SandboxCredentials,
  type SandboxVariables,
} from '../credentials/sandbox-credentials.js';
import { type CommandContext, readOnlyDataPrefix, variablesFor } from './command-context.js';
import type { Mounts } from './input-mounts.js';
import type { RecordedCommand } from './resume/recorded-command.js';

export interface Launched {
  readonly running: Running;
  /** The path at which it sees its folder. */
  readonly root: string;
  readonly sandboxed: boolean;
  /** A folder to remove when it has ended. */
  readonly temporary: string | undefined;
  /** The milliseconds that it waited in a cluster's queue. */
  readonly queued?: number;
  /** Throws `SourceChanged` if its image is a file that is no longer the one in the key. */
  checkImage?(): Promise<void>;
}

export async function launchCommand(
  commandContext: CommandContext,
  mounts: Mounts,
  guard: SandboxCredentials,
  command: Command,
  limits: () => Bounds,
  interactive: boolean,
  recorded?: RecordedCommand,
): Promise<Launched> {
  const { build, target, folder } = commandContext;
  // An environment may hold strangers' programs, which must not stand in for the machine's.
  const activation = command.onHost ? undefined : commandContext.activation;
  const image = command.onHost ? undefined : commandContext.image;
  const request = typeof command.sandbox === 'object' ? command.sandbox : {};
  const confined = !build.options.unsandboxed && target?.trusted !== true;
  const sandboxed = confined && (!!command.sandbox || target?.trusted === false);
  const network = !confined || (request.network ?? target?.network ?? !sandboxed);
  if (image === undefined && (sandboxed || !network)) await requireSandbox();

  const isolated = sandboxed || image !== undefined;
  // Strangers' code ends when its first process does, so background processes are waited for only in the user's own.
  const waits = !!target && !interactive && !command.sandbox && !command.onHost;
  const words = waits ? withWait(command.argv, isolated) : command.argv;
  if (waits && image === undefined && commandContext.activation === undefined)
    commandContext.tools?.note(command.argv.map(quoteWord).join(' '));
  const view = request.folder ? `${folder}/${request.folder}` : folder;
  const root = isolated ? (request.at ?? SANDBOX_ROOT) : view;
  if (recorded?.isStaged) mounts.assumePrepared(request, sandboxed);
  const checkImage = (): Promise<void> => requireUnchanged(image, build);
  const earlier = recorded?.pickUp({ ...limits(), folders: sandboxed ? [view, recorded.home] : undefined });
  if (earlier) return { running: earlier, root, sandboxed, temporary: undefined, checkImage };
  makeFolder(`${view}/${command.cwd ?? ''}`);
  const inputs = await mounts.prepare(request, view, sandboxed ? root : undefined);
  const cwd = command.cwd ? `${root}/${command.cwd}` : root;
  const declared = variablesFor({ ...commandContext, activation }, sandboxed, root);
  for (const [name, value] of Object.entries(sandboxed ? declared : {}))
    if (target && isCredential(name, value))
      build.notifyOnce(
        `${name} looks like a credential, so the sandbox of ${target.name} does not get it. If you trust the code, set \`trusted: true\``,
      );
  /** Every command's variables are put together here, so that strangers' code can never get a credential. */
  const withUsual = async (usual: Variables): Promise<SandboxVariables> => {
    const all = { ...usual, ...matchingVariables(command.passEnv ?? []), ...declared, ...command.env };
    if (!sandboxed && !command.sandbox) return { variables: all, relayed: false };
    // Code that the user has exempted from the sandbox gets its target's variables unchanged.
    const kept = Object.entries(sandboxed ? {} : declared).filter(([name, value]) => all[name] === value);
    const { variables, relayed } = await guard.variables(all, network);
    return { variables: { ...variables, ...Object.fromEntries(kept) }, relayed };
  };
  const start = async ({
    relayed,
    ...what
  }: Launch & SandboxVariables): Promise<Pick<Launched, 'running' | 'queued'>> => {
    if (target?.runtime !== 'slurm' || command.onHost) return { running: new Process(what, interactive) };
    const { startOnCluster } = await import('./resume/on-cluster.js');
    const there = relayed ? guard.onNode(what) : what;
    return startOnCluster(commandContext, target, { ...there, sandboxed, interactive, relayed }, recorded);
  };
  if (!isolated) {
    const argv = [
      ...(command.onHost ? [] : readOnlyDataPrefix(commandContext)),
      ...(network ? [] : withoutNetwork()),
      ...words,
    ];
    const started = await start({ argv, cwd, ...(await withUsual(hostVariables())), bounds: limits() });
    return { ...started, root, sandboxed, temporary: undefined };
  }

  const temporary = recorded ? `${recorded.home}/tmp` : build.locks.temporaryPath();
  mkdirSync(`${temporary}/home`, { recursive: true });
  const shown = [
    ...(activation?.expose ?? []),
    ...(request.expose ?? []),
    ...mounts.linkedData(request, sandboxed),
  ];
  const binds: Bind[] = [
    { from: view, to: root, writable: true },
    ...(sandboxed ? inputs : []),
    ...shown.map((path) => ({ from: path, to: path })),
    ...blankedSettings(sandboxed ? (activation?.expose ?? []) : [], () => {
      writeFileSync(`${temporary}/.empty`, '');
      return `${temporary}/.empty`;
    }),
  ];
  const bounds = { ...limits(), folders: sandboxed ? [view, temporary] : undefined };
  const fixed = { ...FIXED, HOME: SANDBOX_HOME, USER: 'sandbox' };
  if (image === undefined) {
    const hidden = [build.project.root, build.project.store, homedir()];
    const argv = [
      ...sandboxPrefix({ binds, temporary, hidden, cwd, network, gpus: !command.onHost && !!target?.gpus }),
      ...words,
    ];
    const usual = { ...matchingVariables(network ? FOR_NETWORK : []), ...fixed, PATH: SANDBOX_PATH };
    return {
      ...(await start({ argv, cwd: '/', ...(await withUsual(usual)), bounds })),
      root,
      sandboxed,
      temporary,
    };
  }

  // The host's certificate settings name files that the image does not have.
  const proxies = FOR_NETWORK.filter((name) => network && /proxy/i.test(name));
  const { variables, relayed } = await withUsual({
    ...matchingVariables(proxies),
    ...fixed,
    LANG: 'C.UTF-8',
  });
  if (usesApptainer(target?.runtime)) {
    await checkImage();
    const gpus = !!target?.gpus;
    const launch = apptainerLaunch({ image, argv: words, cwd, variables, binds, temporary, network, gpus });
    return { ...(await start({ ...launch, relayed, bounds })), root, sandboxed, temporary, checkImage };
  }
  const { Container } = await import('../../runtime/docker/container.js');
  const running = await Container.start({
    image,
    argv: words,
    cwd,
    variables,
    binds,
    temporary,
    bounds,
    network: networkMode(network, relayed),
    sandboxed,
    interactive,
    gpus: commandContext.gpus.map(({ id }) => id),
  });
  return { running, root, sandboxed, temporary };
}

async function requireUnchanged(image: string | undefined, { project, sources }: Build): Promise<void> {
  const path = image?.startsWith('/') ? sourcePath(project, image) : undefined;
  if (path && sources.observations.has(path) && (await sources.contentChanged(path)))
    throw new SourceChanged(path);
}
