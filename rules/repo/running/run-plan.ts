// One run of a plan, in a fresh folder of the sandbox.

import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { posix } from 'node:path';
import picomatch from 'picomatch';
import { Fault, type Finished, printable, type RuleContext, type Workspace } from '../../../src/index.js';
import { shortened } from '../../lib/llm-text.js';
import { survey } from '../../notebook/index.js';
import { complaint, findUv, onPath, sandboxIndexVariables } from '../../python/index.js';
import type { CommandLog, Log, Plan, PlanStep, StepLog } from '../records.js';
import { ARCHIVE } from '../source-archive.js';

export const SCRIPTS = ['shell.sh', 'prepare.sh'].map((name) => new URL(`./${name}`, import.meta.url));

interface Terms {
  readonly environment: Pick<Workspace, 'run'>;
  /** Packages are held to this day. */
  readonly date: string | undefined;
  /** Steps get the network too, and not the set-up alone. */
  readonly network: boolean;
}

const KEPT = 20_000;
const INDEX_SETTINGS = [
  'PIP_*INDEX*',
  'PIP_CERT',
  'PIP_TRUSTED_HOST',
  'PIP_*TIMEOUT',
  'UV_*INDEX*',
  'UV_NATIVE_TLS',
  'UV_SYSTEM_CERTS',
  'UV_HTTP_*',
];
const UNREACHABLE =
  /Temporary failure in name resolution|Failed to establish a new connection|error sending request|Network is unreachable|ProxyError|CERTIFICATE_VERIFY_FAILED|Read timed out|cmbuild cannot reach/;
/** How a shell reports a command that it has ended. */
const ENDED = 137;

export class Bench {
  private constructor(
    private readonly step: RuleContext<unknown>,
    private readonly folder: string,
    private readonly terms: Terms,
    private readonly programs: Readonly<Record<string, string>>,
  ) {}

  /** Gives why not, if there are no tools of that date. */
  static async open(step: RuleContext<unknown>, folder: string, terms: Terms): Promise<Bench | string> {
    if (step.offline) throw new Fault('--offline, and setting a repository up needs the network');
    const mamba = onPath('micromamba');
    const programs = {
      CMBUILD_UV: realpathSync(await findUv(step)),
      ...(mamba && { CMBUILD_MAMBA: realpathSync(mamba) }),
    };
    await step.file('repository', ARCHIVE).copy(`${folder}/${ARCHIVE}`);
    for (const script of SCRIPTS)
      step.write(`${folder}/${posix.basename(script.pathname)}`, readFileSync(script));
    step.write(`${folder}/repo/.git/description`, '');
    const bench = new Bench(step, folder, terms, programs);
    const done = await bench.shell('source "$cmbuild_root/prepare.sh"', true);
    if (done.exitCode === 0) return bench;
    const reason = complaint(done);
    if (terms.date === undefined) throw new Fault(`cannot prepare the sandbox: ${reason}`);
    return reason;
  }

  async run({ env, steps }: Plan): Promise<Log> {
    const before = survey(`${this.step.folder}/${this.folder}/repo`);
    const env_logs: CommandLog[] = [];
    for (const command of env.setup_commands) {
      const log = await this.command(command, true);
      if (log.returncode !== 0 && UNREACHABLE.test(log.stderr)) await this.requireIndex();
      env_logs.push(log);
    }
    const step_logs: StepLog[] = [];
    for (const each of steps) {
      const commands: CommandLog[] = [];
      for (const command of each.commands)
        commands.push(
          await this.command(
            command,
            this.terms.network,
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

  /** What is installed, as pins. */
  async freeze(): Promise<string[]> {
    const { stdout } = await this.shell(
      '"$CMBUILD_UV" --no-config --quiet pip freeze --exclude-editable',
      false,
      '.',
    );
    return stdout.match(/^[\w.-]+==[\w.!+-]+$/gm) ?? [];
  }

  /** A dead address of the repository's is its own fault, and an index that is down is not. */
  private async requireIndex(): Promise<void> {
    const done = await this.shell(
      '"$CMBUILD_UV" --no-config --no-cache pip install --dry-run --reinstall wheel',
      true,
    );
    if (done.exitCode !== 0) complaint(done);
  }

  private async command(command: string, network: boolean, folder?: string): Promise<CommandLog> {
    this.step.log(`$ ${command}`);
    const began = performance.now();
    const sent =
      this.terms.date === undefined
        ? command
        : command.replace(/\bpython[\d.]* -m pip install\b/g, 'pip install');
    const { exitCode, stdout, stderr, stopped } = await this.shell(sent, network, folder);
    if (/No space left on device/.test(stderr))
      throw new Fault('the disk filled up. Free some space and build again');
    if (stopped === 'timeout' || stopped === 'memory')
      this.step.limitedBy(stopped === 'memory' ? stopped : 'command_timeout');
    const kept = (text: string): string => shortened(printable(text), KEPT);
    return {
      command,
      cwd: folder ?? '.',
      returncode: stopped ? ENDED : exitCode,
      stdout: kept(stdout),
      stderr: kept(stopped ? `${stderr}\ncmbuild ended it at the ${stopped} limit`.trim() : stderr),
      duration_sec: Math.round(performance.now() - began) / 1000,
      ...(stopped && { stopped }),
    };
  }

  private shell(command: string, network: boolean, folder?: string): Promise<Finished> {
    const { step, terms, programs } = this;
    const certificates = [
      process.env.SSL_CERT_FILE,
      process.env.PIP_CERT,
      process.env.REQUESTS_CA_BUNDLE,
    ].flatMap((path) => (path && existsSync(path) ? path : []));
    return terms.environment.run({
      argv: ['bash', 'shell.sh', command, ...(folder === undefined ? [] : [folder])],
      env: {
        ...programs,
        ...sandboxIndexVariables(step),
        ...(terms.date && { UV_EXCLUDE_NEWER: `${terms.date}T23:59:59Z` }),
        UV_LINK_MODE: 'copy',
        PIP_DISABLE_PIP_VERSION_CHECK: '1',
        PIP_PROGRESS_BAR: 'off',
        PIP_RETRIES: '2',
        MPLBACKEND: 'Agg',
        QT_QPA_PLATFORM: 'offscreen',
      },
      passEnv: [...INDEX_SETTINGS, 'SSL_CERT_FILE'],
      timeout: step.limits.command_timeout,
      sandbox: {
        folder: this.folder,
        at: '/workspace',
        network,
        expose: [...new Set([...Object.values(programs), ...certificates])],
      },
    });
  }

  /** An artifact may be a file, a folder or a glob, from the step's folder or from the root. */
  private artifactsOf(
    step: PlanStep,
    before: ReadonlyMap<string, string>,
  ): Pick<StepLog, 'artifacts' | 'made'> {
    const now =
      step.expected_artifacts.length > 0 ? [...survey(`${this.step.folder}/${this.folder}/repo`)] : [];
    const matching = (artifact: string): [string, string][] => {
      const paths = [posix.normalize(artifact), posix.join(step.working_dir, artifact)].map((path) =>
        path.replace(/\/$/, ''),
      );
      const fits = picomatch(
        paths.flatMap((path) => [path, `${path}/**`]),
        { dot: true },
      );
      return now.filter(([path]) => paths.includes(path) || fits(path));
    };
    const each = (test: (found: [string, string][]) => boolean): Record<string, boolean> =>
      Object.fromEntries(step.expected_artifacts.map((artifact) => [artifact, test(matching(artifact))]));
    return {
      artifacts: each((found) => found.length > 0),
      // A shell makes the file of a redirection even if the command then writes nothing.
      made: each((found) =>
        found.some(([path, mark]) => before.get(path) !== mark && mark.split(' ')[1] !== '0'),
      ),
    };
  }
}
