// A copy of a repository in the sandbox, with a shell whose variables and folder last from one command to the next.

import { posix } from 'node:path';
import {
  type Command,
  Fault,
  type Finished,
  printable,
  quoteWord,
  type RuleContext,
  readPackFile,
  type Workspace,
} from '../../../src/index.js';
import { shortened } from '../../lib/llm-text.js';
import {
  failedBuildsIn,
  findUv,
  LOCK_FILE,
  sandboxIndexVariables,
  uvErrorMessage,
} from '../../python/index.js';
import type { CommandLog } from '../records.js';
import { ARCHIVE } from '../source-archive.js';
import { forLockedEnvironment, LOCKED_INSTALLS } from './locked-commands.js';

export const SCRIPTS = [
  new URL('./shell.sh', import.meta.url),
  new URL('./prepare.sh', import.meta.url),
  LOCKED_INSTALLS,
];

export interface ShellOptions {
  /** The packages to start with. Undefined for the target's own environment. */
  readonly lock: string | undefined;
  /** The lock has all the packages, so commands that install others do nothing. */
  readonly isLocked: boolean;
  /** Applied before anything else. */
  readonly patch?: Buffer;
}

const MAX_OUTPUT_LENGTH = 20_000;
const INDEX_VARIABLES = [
  'PIP_*INDEX*',
  'PIP_CERT',
  'PIP_TRUSTED_HOST',
  'PIP_*TIMEOUT',
  'UV_*INDEX*',
  'UV_NATIVE_TLS',
  'UV_SYSTEM_CERTS',
  'UV_HTTP_*',
];
/** The exit status that a shell gives for a killed command. */
const KILLED_EXIT_CODE = 137;

export class RepositoryShell {
  /** The repository's folder, within the step's. */
  readonly repository: string;

  private constructor(
    private readonly step: RuleContext<unknown>,
    private readonly folder: string,
    private readonly environment: Pick<Workspace, 'run' | 'session'>,
    private readonly programs: Readonly<Record<string, string>>,
    private readonly isLocked: boolean,
  ) {
    this.repository = `${folder}/repo`;
  }

  /** Throws a `Fault` if this machine is the cause of a failure, and a plain error if the lock or the patch is. */
  static async open(
    step: RuleContext<unknown>,
    folder: string,
    { lock, isLocked, patch }: ShellOptions,
  ): Promise<RepositoryShell> {
    if (step.offline) throw new Fault('--offline, and setting a repository up needs the network');
    const environment = lock === undefined ? step : await step.install(LOCK_FILE, lock);
    const mamba = step.host.which('micromamba');
    const programs = {
      CMBUILD_UV: step.host.realPath(await findUv(step)),
      ...(mamba && { CMBUILD_MAMBA: step.host.realPath(mamba) }),
    };
    step.progress('unpacking the repository');
    await step.file('repository', ARCHIVE).copy(`${folder}/${ARCHIVE}`);
    for (const script of SCRIPTS)
      step.write(`${folder}/${posix.basename(script.pathname)}`, readPackFile(script));
    step.write(`${folder}/changes.patch`, patch ?? '');
    step.write(`${folder}/repo/.git/description`, '');
    const shell = new RepositoryShell(step, folder, environment, programs, isLocked);
    const flags = `CMBUILD_INSTALLED=${lock === undefined ? '' : 1} CMBUILD_LOCKED=${isLocked ? 1 : ''}`;
    const done = await shell.run(`${flags}; source "$cmbuild_root/prepare.sh"`, true);
    if (done.exitCode === 0) return shell;
    throw new (isLocked ? Error : Fault)(`cannot prepare the sandbox: ${uvErrorMessage(done)}`);
  }

  /** A line for each package of the lock that is missing because it did not build. */
  async failedBuilds(): Promise<string[]> {
    return [...(await failedBuildsIn(this.environment))].map(
      ([name, reason]) => `${name} does not build: ${reason}`,
    );
  }

  /** Runs a command of the plan. `folder` is within the repository. */
  async command(
    command: string,
    network: boolean,
    folder?: string,
  ): Promise<CommandLog & { printed: string }> {
    this.step.log(`$ ${command}`);
    const began = performance.now();
    const done = await this.run(this.isLocked ? forLockedEnvironment(command) : command, network, folder);
    return { ...this.logOf(command, folder ?? '.', began, done), printed: `${done.stdout}\n${done.stderr}` };
  }

  logOf(
    command: string,
    cwd: string,
    began: number,
    { exitCode, stdout, stderr, stopped }: Finished,
  ): CommandLog {
    if (/No space left on device/.test(stderr))
      throw new Fault('the disk filled up. Free some space and build again');
    if (stopped === 'timeout' || stopped === 'memory')
      this.step.limitedBy(stopped === 'memory' ? stopped : 'command_timeout');
    const clip = (text: string): string => shortened(printable(text), MAX_OUTPUT_LENGTH);
    return {
      command,
      cwd,
      returncode: stopped ? KILLED_EXIT_CODE : exitCode,
      stdout: clip(stdout),
      stderr: clip(stopped ? `${stderr}\ncmbuild ended it at the ${stopped} limit`.trim() : stderr),
      duration_sec: Math.round(performance.now() - began) / 1000,
      ...(stopped && { stopped }),
    };
  }

  async run(command: string, network: boolean, folder?: string): Promise<Finished> {
    return this.environment.run(await this.inSandbox(command, network, folder));
  }

  /** Starts programs that are talked to. A kernel chooses its own way to show figures. */
  sessionIn(folder: string, network: boolean): Workspace['session'] {
    return async ({ argv, env }) => {
      const command = await this.inSandbox(
        `unset MPLBACKEND PYTHONDONTWRITEBYTECODE; exec ${argv.map(quoteWord).join(' ')}`,
        network,
        folder,
      );
      return this.environment.session({ ...command, env: { ...command.env, ...env } });
    };
  }

  private async inSandbox(command: string, network: boolean, folder: string | undefined): Promise<Command> {
    const { step, programs } = this;
    return {
      argv: ['bash', 'shell.sh', command, ...(folder === undefined ? [] : [folder])],
      env: {
        ...programs,
        ...(await sandboxIndexVariables(step)),
        UV_LINK_MODE: 'copy',
        PIP_DISABLE_PIP_VERSION_CHECK: '1',
        PIP_PROGRESS_BAR: 'off',
        PIP_RETRIES: '2',
        // pip reads this as "do not compile". Python compiles the few modules that are imported.
        PIP_COMPILE: '0',
        MPLBACKEND: 'Agg',
        QT_QPA_PLATFORM: 'offscreen',
        OMP_WAIT_POLICY: 'PASSIVE',
        OPENBLAS_THREAD_TIMEOUT: '4',
      },
      passEnv: [...INDEX_VARIABLES, 'SSL_CERT_FILE'],
      timeout: step.limits.command_timeout,
      sandbox: {
        folder: this.folder,
        at: '/workspace',
        network,
        expose: [...new Set([...Object.values(programs), ...step.host.certificateFiles()])],
      },
    };
  }
}
