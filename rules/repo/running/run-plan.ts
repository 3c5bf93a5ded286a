// Runs a plan once, in a new folder in the sandbox.

import { posix } from 'node:path';
import picomatch from 'picomatch';
import {
  Fault,
  type Finished,
  printable,
  type RuleContext,
  readPackFile,
  type Workspace,
} from '../../../src/index.js';
import { fileSignatures } from '../../lib/files/file-signatures.js';
import { shortened } from '../../lib/llm-text.js';
import { findUv, sandboxIndexVariables, uvErrorMessage } from '../../python/index.js';
import type { CommandLog, Plan, PlanStep, RunLog, StepLog } from '../records.js';
import { ARCHIVE } from '../source-archive.js';

export const SCRIPTS = ['shell.sh', 'prepare.sh'].map((name) => new URL(`./${name}`, import.meta.url));

interface RunOptions {
  readonly environment: Pick<Workspace, 'run'>;
  /** Installs only releases made up to this date. */
  readonly date: string | undefined;
  /** Gives the steps the network too. The set-up always has it. */
  readonly network: boolean;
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
const NETWORK_ERROR =
  /Temporary failure in name resolution|Failed to establish a new connection|error sending request|Network is unreachable|ProxyError|CERTIFICATE_VERIFY_FAILED|Read timed out|cmbuild cannot reach/;
/** The exit status that a shell gives for a killed command. */
const KILLED_EXIT_CODE = 137;

export class PlanRunner {
  private constructor(
    private readonly step: RuleContext<unknown>,
    private readonly folder: string,
    private readonly options: RunOptions,
    private readonly programs: Readonly<Record<string, string>>,
  ) {}

  /** Unpacks the repository and makes its virtual environment. For a `date`, may give an error message. */
  static async open(
    step: RuleContext<unknown>,
    folder: string,
    options: RunOptions,
  ): Promise<PlanRunner | string> {
    if (step.offline) throw new Fault('--offline, and setting a repository up needs the network');
    const mamba = step.host.which('micromamba');
    const programs = {
      CMBUILD_UV: step.host.realPath(await findUv(step)),
      ...(mamba && { CMBUILD_MAMBA: step.host.realPath(mamba) }),
    };
    await step.file('repository', ARCHIVE).copy(`${folder}/${ARCHIVE}`);
    for (const script of SCRIPTS)
      step.write(`${folder}/${posix.basename(script.pathname)}`, readPackFile(script));
    step.write(`${folder}/repo/.git/description`, '');
    const runner = new PlanRunner(step, folder, options, programs);
    const done = await runner.shell('source "$cmbuild_root/prepare.sh"', true);
    if (done.exitCode === 0) return runner;
    const reason = uvErrorMessage(done);
    if (options.date === undefined) throw new Fault(`cannot prepare the sandbox: ${reason}`);
    return reason;
  }

  async run({ env, steps }: Plan): Promise<RunLog> {
    const before = fileSignatures(this.step.fs, `${this.folder}/repo`);
    const env_logs: CommandLog[] = [];
    for (const command of env.setup_commands) {
      this.step.progress(`setting up: ${command}`);
      const log = await this.command(command, true);
      if (log.returncode !== 0 && NETWORK_ERROR.test(log.stderr)) await this.requireIndex();
      env_logs.push(log);
    }
    const step_logs: StepLog[] = [];
    for (const each of steps) {
      this.step.progress(`running: ${each.commands[0] ?? each.id}`);
      const commands: CommandLog[] = [];
      for (const command of each.commands)
        commands.push(
          await this.command(
            command,
            this.options.network,
            commands.length === 0 ? each.working_dir : undefined,
          ),
        );
      step_logs.push({
        id: each.id,
        description: each.description,
        commands,
        ...this.artifactsOf(each, before),
      });
    }
    const python = /^\d\.\d+/.exec(
      (await this.shell('python -c "import sys; print(sys.version)"', false, '.')).stdout,
    )?.[0];
    return { env_logs, step_logs, python };
  }

  /** The installed packages, as `name==version`. */
  async freeze(): Promise<string[]> {
    const { stdout } = await this.shell(
      '"$CMBUILD_UV" --no-config --quiet pip freeze --exclude-editable',
      false,
      '.',
    );
    return stdout.match(/^[\w.-]+==[\w.!+-]+$/gm) ?? [];
  }

  /** Throws a `Fault` if the package index is down. Any other dead link is the repository's fault. */
  private async requireIndex(): Promise<void> {
    const done = await this.shell(
      '"$CMBUILD_UV" --no-config --no-cache pip install --dry-run --reinstall wheel',
      true,
    );
    if (done.exitCode !== 0) uvErrorMessage(done);
  }

  private async command(command: string, network: boolean, folder?: string): Promise<CommandLog> {
    this.step.log(`$ ${command}`);
    const start = performance.now();
    const sent =
      this.options.date === undefined
        ? command
        : command.replace(/\bpython[\d.]* -m pip install\b/g, 'pip install');
    const { exitCode, stdout, stderr, stopped } = await this.shell(sent, network, folder);
    if (/No space left on device/.test(stderr))
      throw new Fault('the disk filled up. Free some space and build again');
    if (stopped === 'timeout' || stopped === 'memory')
      this.step.limitedBy(stopped === 'memory' ? stopped : 'command_timeout');
    const clip = (text: string): string => shortened(printable(text), MAX_OUTPUT_LENGTH);
    return {
      command,
      cwd: folder ?? '.',
      returncode: stopped ? KILLED_EXIT_CODE : exitCode,
      stdout: clip(stdout),
      stderr: clip(stopped ? `${stderr}\ncmbuild ended it at the ${stopped} limit`.trim() : stderr),
      duration_sec: Math.round(performance.now() - start) / 1000,
      ...(stopped && { stopped }),
    };
  }

  private async shell(command: string, network: boolean, folder?: string): Promise<Finished> {
    const { step, options, programs } = this;
    return options.environment.run({
      argv: ['bash', 'shell.sh', command, ...(folder === undefined ? [] : [folder])],
      env: {
        ...programs,
        ...(await sandboxIndexVariables(step)),
        ...(options.date && { UV_EXCLUDE_NEWER: `${options.date}T23:59:59Z` }),
        UV_LINK_MODE: 'copy',
        PIP_DISABLE_PIP_VERSION_CHECK: '1',
        PIP_PROGRESS_BAR: 'off',
        PIP_RETRIES: '2',
        MPLBACKEND: 'Agg',
        QT_QPA_PLATFORM: 'offscreen',
      },
      passEnv: [...INDEX_VARIABLES, 'SSL_CERT_FILE'],
      timeout: step.limits.command_timeout,
      sandbox: {
        folder: this.folder,
        at: '/workspace',
        network,
        expose: [...new Set([...Object.values(programs), ...step.host.certificateFiles()])],
      },
    });
  }

  /**
   * An artifact may be a file, a folder or a glob, relative to the step's `working_dir` or to the
   * repository's root.
   */
  private artifactsOf(
    step: PlanStep,
    before: ReadonlyMap<string, string>,
  ): Pick<StepLog, 'artifacts' | 'made'> {
    const now =
      step.expected_artifacts.length > 0 ? [...fileSignatures(this.step.fs, `${this.folder}/repo`)] : [];
    const matching = (artifact: string): [string, string][] => {
      const paths = [posix.normalize(artifact), posix.join(step.working_dir, artifact)].map((path) =>
        path.replace(/\/$/, ''),
      );
      const matchesGlob = picomatch(
        paths.flatMap((path) => [path, `${path}/**`]),
        { dot: true },
      );
      return now.filter(([path]) => paths.includes(path) || matchesGlob(path));
    };
    const each = (test: (found: [string, string][]) => boolean): Record<string, boolean> =>
      Object.fromEntries(step.expected_artifacts.map((artifact) => [artifact, test(matching(artifact))]));
    return {
      artifacts: each((found) => found.length > 0),
      // An empty file does not count, since a redirection creates one even if the command writes nothing.
      made: each((found) =>
        found.some(
          ([path, signature]) =>
            before.get(path) !== signature && this.step.fs.stat(`${this.folder}/repo/${path}`)?.size !== 0,
        ),
      ),
    };
  }
}
