// The folder in which a rule works, and the commands that it runs there.

import { appendFileSync } from 'node:fs';
import type { Files } from '../../api/files.js';
import type {
  Command,
  Credential,
  CredentialRequest,
  Exit,
  Finished,
  Session,
  Workspace,
} from '../../api/rule.js';
import type { Value } from '../../api/value.js';
import { LIMITS } from '../../limits.js';
import { host } from '../../runtime/host.js';
import { linesOf } from '../../runtime/process.js';
import type { Bounds } from '../../runtime/supervise.js';
import { removeTree } from '../../store/disk/files.js';
import { statIfAny } from '../../store/disk/signature.js';
import { installTool } from '../../store/installed-tools.js';
import type { RecordedAnswer } from '../../store/results.js';
import { withLogins } from '../../text/logins.js';
import { hiddenInLogs } from '../credentials/redaction.js';
import type { KnownLogin } from '../credentials/sandbox-credentials.js';
import { SandboxCredentials } from '../credentials/sandbox-credentials.js';
import { readSecrets } from '../credentials/secrets.js';
import type { StepInputFile } from '../keys/inputs.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import type { DataFile } from '../sources/data-files.js';
import { idOf } from '../step.js';
import { readTail, redact } from '../stored/step-logs.js';
import type { ActivatedEnvironment, CommandContext } from './command-context.js';
import { Mounts } from './input-mounts.js';
import { copyInput } from './inputs/copy-inputs.js';
import { type Launched, launchCommand } from './launch-command.js';
import { RecordedCommand } from './resume/recorded-command.js';
import { RecordedFiles } from './resume/recorded-files.js';
import { copyDataFile } from './rules/data-inputs.js';
import { StepFiles } from './step-files.js';

const STDERR_BYTES = 64 * 1024;

export class StepWorkspace implements Workspace {
  /** Whether `ask` was called, so the result depends on the outside world. */
  asked = false;
  readonly answers = new Map<string, RecordedAnswer>();
  /** Whether a command that asked for the sandbox ran without it. */
  ranUnsandboxed = false;
  readonly sandboxCredentials = new SandboxCredentials((text) => this.log(text));
  /** The names of the GPUs that its batch jobs ran on. */
  gpus: readonly string[] | undefined;
  readonly fs: Files;
  readonly host = host;
  private readonly files: StepFiles;
  private readonly mounts: Mounts;
  private logins: Promise<readonly KnownLogin[]> | undefined;
  /** Moved forward by the time that its commands wait in a cluster's queue. */
  private began = performance.now();
  private isClosed = false;
  private readonly open = new Set<() => Promise<Exit>>();

  constructor(
    private readonly commandContext: CommandContext,
    readonly signal: AbortSignal,
    private readonly prepared?: PreparedStep,
    private readonly findLogins: () => Promise<readonly KnownLogin[]> = async () => [],
  ) {
    const { folder, journal } = commandContext;
    this.files = new StepFiles(folder);
    this.fs = journal ? new RecordedFiles(this.files, journal) : this.files;
    this.mounts = new Mounts(commandContext, prepared);
  }

  get folder(): string {
    return this.commandContext.folder;
  }

  get offline(): boolean {
    return this.commandContext.build.options.offline ?? false;
  }

  /** The time since the step started. */
  get seconds(): number {
    return Math.max(0, performance.now() - this.began) / 1000;
  }

  write(path: string, data: string | Uint8Array): void {
    this.fs.write(path, data);
  }

  /** Lets the body also use a folder that cmbuild has made for it. */
  allow(folder: string): void {
    this.files.allow(folder);
  }

  async copyInput(file: StepInputFile | DataFile, to: string): Promise<void> {
    const { build, journal } = this.commandContext;
    const action = journal?.begin(['copyInput', file.path, to]);
    if (action?.isReplayed) return;
    const path = this.files.freePath(to);
    await ('from' in file ? copyDataFile(file, path) : copyInput(build, file, path));
    if (action) journal?.end(action, undefined);
  }

  progress(activity: string): void {
    this.commandContext.build.emit({
      type: 'progress',
      id: this.prepared ? idOf(this.prepared.step) : '',
      activity,
    });
  }

  log(text: string): void {
    if (this.commandContext.journal?.isReplaying) return;
    appendFileSync(this.commandContext.log, text.endsWith('\n') ? text : `${text}\n`);
  }

  async run(command: Command, environment?: ActivatedEnvironment): Promise<Finished> {
    const { build, executor, journal, log, target } = this.commandContext;
    const logSize = statIfAny(log)?.size ?? 0;
    if (!journal || !target) return this.runToEnd(command, environment, logSize);

    // These are not in the key, and decide how a command ends.
    const conditions = [this.prepared?.limits, target.timeout, target.memory, target.network, target.trusted];
    const action = journal.begin(['run', command, environment, conditions, !!build.options.unsandboxed]);
    if (!action) return this.runToEnd(command, environment, logSize);
    const recorded = new RecordedCommand(journal, action, await executor.cluster(), target.name, logSize);
    const before = this.seconds;
    try {
      const live = await this.runToEnd(command, environment, recorded.logStart, recorded);
      const { finished, seconds, gpus } = recorded.finish(live, Math.max(0, this.seconds - before));
      this.began = performance.now() - (before + seconds) * 1000;
      if (gpus.length > 0) this.gpus = gpus;
      return finished;
    } catch (error) {
      // It may have changed the folder, and has no result.
      journal.abandon();
      throw error;
    }
  }

  private async runToEnd(
    command: Command,
    environment: ActivatedEnvironment | undefined,
    start: number,
    recorded?: RecordedCommand,
  ): Promise<Finished> {
    const { running, close } = await this.start(command, false, environment, recorded);
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of running.chunks()) {
      size += chunk.length;
      if (size > LIMITS.capturedBytes) running.stop('output');
      else chunks.push(chunk);
    }
    await running.ended;
    const exit = await close();
    const stderr = redact(
      readTail(this.commandContext.log, STDERR_BYTES, start),
      hiddenInLogs(
        this.commandContext.build.project,
        this.commandContext.target ?? { secrets: [] },
        this.commandContext.secretsRead,
      ),
    ).toString();
    return {
      ...exit,
      stopped: size > LIMITS.capturedBytes ? 'output' : exit.stopped,
      stdout: this.sandboxCredentials.withRealAddresses(Buffer.concat(chunks).toString()),
      stderr: this.sandboxCredentials.withRealAddresses(stderr),
    };
  }

  async session(command: Command, environment?: ActivatedEnvironment): Promise<Session> {
    const { journal } = this.commandContext;
    // A process that is talked to ends with the build, and what it held is in no file.
    if (journal?.begin(['session'])) journal.abandon();
    const { running, root, close } = await this.start(command, true, environment);
    const lines = linesOf(running);
    return {
      root,
      send: (line) => running.write(`${line}\n`),
      receive: async () => (await lines.next()).value ?? undefined,
      close: async () => {
        const exit = await close();
        void lines.return(undefined);
        return exit;
      },
    };
  }

  ask<Answer extends Value>(question: Value, find: () => Promise<Answer>, kind?: 'bulk'): Promise<Answer> {
    this.asked = true;
    return this.commandContext.executor.lookups.ask(
      question,
      () => this.unrecorded(find),
      kind === 'bulk',
      (kept) => this.answers.set(kept.name, kept),
      () => this.knownLogins(),
    );
  }

  async withLogins(text: string): Promise<string> {
    return text.includes('://') ? withLogins(text, await this.knownLogins()) : text;
  }

  secret(name: string): string | undefined {
    const value = readSecrets(this.commandContext.build.project, [name])[name] || undefined;
    if (value !== undefined) this.commandContext.secretsRead[name] = value;
    return value;
  }

  credential(request: CredentialRequest): Credential {
    return this.commandContext.executor.credentials.find(request);
  }

  async tool(name: string, install: (folder: string) => Promise<void>): Promise<string> {
    const allowAndInstall = (folder: string): Promise<void> => {
      this.allow(folder);
      return this.unrecorded(() => install(folder));
    };
    const folder = await installTool(name, allowAndInstall, this.signal);
    this.allow(folder);
    return folder;
  }

  /** Ends whatever is still running. */
  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.allSettled([...this.open].map((close) => close()));
    await this.sandboxCredentials.close();
  }

  knownLogins(): Promise<readonly KnownLogin[]> {
    this.logins ??= this.findLogins();
    return this.logins;
  }

  private unrecorded<T>(work: () => T): T {
    const { journal } = this.commandContext;
    return journal ? journal.withoutRecording(work) : work();
  }

  private async start(
    command: Command,
    interactive: boolean,
    environment: ActivatedEnvironment | undefined,
    recorded?: RecordedCommand,
  ): Promise<Launched & { close(): Promise<Exit> }> {
    const { target, log } = this.commandContext;
    this.signal.throwIfAborted();
    const whole = this.prepared?.limits.timeout ?? target?.timeout;
    const bounds = (): Bounds => ({
      signal: this.signal,
      seconds: command.timeout ?? (whole === undefined ? undefined : whole - this.seconds),
      memory: this.prepared?.limits.memory ?? target?.memory,
      log,
    });
    const launched = await launchCommand(
      { ...this.commandContext, ...environment },
      this.mounts,
      this.sandboxCredentials,
      command,
      bounds,
      interactive,
      recorded,
    );
    const { running, sandboxed, temporary } = launched;
    this.began += launched.queued ?? 0;
    this.ranUnsandboxed ||= !!command.sandbox && !sandboxed;
    const close = async (): Promise<Exit> => {
      running.stop();
      const { stopped, exitCode } = await running.ended;
      if (this.open.delete(close) && temporary) removeTree(temporary);
      this.signal.throwIfAborted();
      await this.mounts.verify();
      await launched.checkImage?.();
      return { stopped: stopped === 'interrupted' ? undefined : stopped, exitCode };
    };
    this.open.add(close);
    // The step may have ended while its container was being created.
    if (this.signal.aborted || this.isClosed) await close();
    return { ...launched, close };
  }
}
