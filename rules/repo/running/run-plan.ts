// Runs a plan once, in a copy of the repository.

import { posix } from 'node:path';
import picomatch from 'picomatch';
import { quoteIfNeeded, type RuleContext } from '../../../src/index.js';
import { fileSignatures } from '../../lib/files/file-signatures.js';
import { uvErrorMessage } from '../../python/index.js';
import { describeStep } from '../planning/describe-plan.js';
import type { CommandLog, Plan, PlanStep, RunLog, StatedResult, StepLog } from '../records.js';
import { hasFailed } from '../scoring/default-scoring.js';
import { ARCHIVE } from '../source-archive.js';
import { runInKernel } from './kernel-steps.js';
import type { RepositoryShell } from './repository-shell.js';
import { committedFileResults } from './saved-results.js';
import { compareStatedOutput } from './stated-output.js';

type Step = RuleContext<{ readonly step_network: boolean }>;
type Signatures = ReadonlyMap<string, string>;

const NETWORK_ERROR =
  /Temporary failure in name resolution|Failed to establish a new connection|error sending request|Network is unreachable|ProxyError|CERTIFICATE_VERIFY_FAILED|Read timed out|cmbuild cannot reach/;

export class PlanRunner {
  constructor(
    private readonly step: Step,
    private readonly shell: RepositoryShell,
  ) {}

  /** A step that reached a limit in the `earlier` run would only reach it again, so its log is taken over. */
  async run({ env, steps }: Plan, earlier?: RunLog): Promise<RunLog> {
    const before = this.signatures();
    const env_logs = await this.setUp(env);
    const step_logs: StepLog[] = [];
    for (const [at, planned] of steps.entries()) {
      const known = earlier?.step_logs[at];
      step_logs.push(
        known?.commands.some(({ stopped }) => stopped) ? known : await this.runStep(planned, before),
      );
    }
    const { stdout } = await this.shell.run('python -c "import sys; print(sys.version)"', false, '.');
    return { env_logs, step_logs, python: /^\d\.\d+/.exec(stdout)?.[0] };
  }

  async setUp({ setup_commands, packages = [] }: Plan['env']): Promise<CommandLog[]> {
    const logs: CommandLog[] = [];
    for (const command of setup_commands) {
      this.step.progress(`setting up: ${command}`);
      const { printed: _printed, ...log } = await this.shell.command(command, true);
      if (hasFailed(log) && NETWORK_ERROR.test(log.stderr)) await this.requireIndex();
      logs.push(log);
    }
    // The set-up may have changed to an environment of its own, such as conda's.
    if (packages.length > 0 && setup_commands.length > 0)
      await this.shell.run(
        `[ "$(command -v python)" = "$cmbuild_root/venv/bin/python" ] || python -m pip install ${packages.map(quoteIfNeeded).join(' ')}`,
        true,
      );
    return logs;
  }

  /** The installed packages, as `name==version`. */
  async freeze(): Promise<string[]> {
    const { stdout } = await this.shell.run(
      '"$CMBUILD_UV" --no-config --quiet pip freeze --exclude-editable',
      false,
      '.',
    );
    return stdout.match(/^[\w.-]+==[\w.!+-]+$/gm) ?? [];
  }

  private async runStep(planned: PlanStep, beforeSetUp: Signatures): Promise<StepLog> {
    const { step, shell } = this;
    const { id, description, kind, document } = planned;
    step.progress(`running: ${describeStep(planned)}`);
    const before = this.signatures();
    const { logs, results } =
      planned.commands.length > 0
        ? await this.runCommands(planned)
        : await runInKernel(step, shell, planned, step.settings.step_network).then(({ log, results }) => ({
            logs: [log],
            results,
          }));
    const now = this.signatures();
    const rewritten = [...now].flatMap(([path, signature]) =>
      beforeSetUp.has(path) && before.get(path) !== signature ? path : [],
    );
    const place = { fs: step.fs, archive: step.file('repository', ARCHIVE), folder: shell.repository };
    return {
      id,
      description,
      kind: kind ?? (planned.notebook ? 'notebook' : planned.examples && 'examples'),
      document,
      commands: logs,
      ...this.artifactsOf(planned, beforeSetUp, now),
      results: logs.some(hasFailed) ? [] : [...results, ...(await committedFileResults(place, rewritten))],
    };
  }

  private async runCommands(planned: PlanStep): Promise<{ logs: CommandLog[]; results: StatedResult[] }> {
    const logs: CommandLog[] = [];
    let output = '';
    for (const command of planned.commands) {
      const folder = logs.length === 0 ? planned.working_dir : undefined;
      const { printed, ...log } = await this.shell.command(command, this.step.settings.step_network, folder);
      logs.push(log);
      output += `${printed}\n`;
    }
    const compared = compareStatedOutput(planned.stated_output ?? '', output);
    return { logs, results: compared ? [{ stated_in: planned.description || planned.id, ...compared }] : [] };
  }

  /** Throws a `Fault` if the package index is down. Any other dead link is the repository's fault. */
  private async requireIndex(): Promise<void> {
    const done = await this.shell.run(
      'echo wheel | "$CMBUILD_UV" --no-config --no-cache --quiet pip compile --python-version 3.11 -',
      true,
    );
    if (done.exitCode !== 0) uvErrorMessage(done);
  }

  private signatures(): Signatures {
    return fileSignatures(this.step.fs, this.shell.repository);
  }

  /**
   * An artifact may be a file, a folder or a glob, relative to the step's `working_dir` or to the
   * repository's root.
   */
  private artifactsOf(
    step: PlanStep,
    before: Signatures,
    after: Signatures,
  ): Pick<StepLog, 'artifacts' | 'made'> {
    const now = step.expected_artifacts.length > 0 ? [...after] : [];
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
            before.get(path) !== signature &&
            this.step.fs.stat(`${this.shell.repository}/${path}`)?.size !== 0,
        ),
      ),
    };
  }
}
