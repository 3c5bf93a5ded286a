// The folder in which a rule works, and the commands that it runs there.

import { appendFileSync } from 'node:fs';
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
import type { KeptAnswer } from '../../store/results.js';
import { withLogins } from '../../text/logins.js';
import type { KnownLogin } from '../credentials/input-logins.js';
import { hiddenInLogs } from '../credentials/redaction.js';
import { CredentialGuard } from '../credentials/sandbox-credentials.js';
import { readSecrets } from '../credentials/secrets.js';
import type { Entered } from '../environments/environments.js';
import type { Job } from '../keys/prepare-step.js';
import type { Site } from './command-context.js';
import { Mounts } from './input-mounts.js';
import { type Launched, launch } from './launch-command.js';
import { readTail, redact } from './logs.js';
import { StepFiles } from './step-files.js';

const STDERR_BYTES = 64 * 1024;

export class StepWorkspace implements Workspace {
  /** Whether the work rests on an answer from the outside world. */
  asked = false;
  readonly answers = new Map<string, KeptAnswer>();
  /** Whether a command that asked for the sandbox was let off. */
  letOff = false;
  readonly guard = new CredentialGuard((text) => this.log(text));
  readonly fs: StepFiles;
  readonly host = host;
  private readonly mounts: Mounts;
  private logins: Promise<readonly KnownLogin[]> | undefined;
  /** Moved on by the time that its commands spend in a cluster's queue. */
  private began = performance.now();
  private readonly open = new Set<() => Promise<Exit>>();

  constructor(
    private readonly site: Site,
    readonly signal: AbortSignal,
    private readonly job?: Job,
    private readonly findLogins: () => Promise<readonly KnownLogin[]> = async () => [],
  ) {
    this.fs = new StepFiles(site.folder);
    this.mounts = new Mounts(site, job);
  }

  get folder(): string {
    return this.site.folder;
  }

  get offline(): boolean {
    return this.site.build.options.offline ?? false;
  }

  /** How long it has been at work. */
  get seconds(): number {
    return (performance.now() - this.began) / 1000;
  }

  write(path: string, data: string | Uint8Array): void {
    this.fs.write(path, data);
  }

  log(text: string): void {
    appendFileSync(this.site.log, text.endsWith('\n') ? text : `${text}\n`);
  }

  async run(command: Command, entered?: Entered): Promise<Finished> {
    const start = statIfAny(this.site.log)?.size ?? 0;
    const { running, close } = await this.start(command, false, entered);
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
      readTail(this.site.log, STDERR_BYTES, start),
      hiddenInLogs(this.site.build.project, this.site.target ?? { secrets: [] }, this.site.secretsRead),
    ).toString();
    return {
      ...exit,
      stopped: size > LIMITS.capturedBytes ? 'output' : exit.stopped,
      stdout: this.guard.withRealAddresses(Buffer.concat(chunks).toString()),
      stderr: this.guard.withRealAddresses(stderr),
    };
  }

  async session(command: Command, entered?: Entered): Promise<Session> {
    const { running, root, close } = await this.start(command, true, entered);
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
    return this.site.build.answers.ask(
      question,
      find,
      kind === 'bulk',
      (kept) => this.answers.set(kept.name, kept),
      () => this.knownLogins(),
    );
  }

  async withLogins(text: string): Promise<string> {
    return text.includes('://') ? withLogins(text, await this.knownLogins()) : text;
  }

  secret(name: string): string | undefined {
    const value = readSecrets(this.site.build.project, [name])[name] || undefined;
    if (value !== undefined) this.site.secretsRead[name] = value;
    return value;
  }

  credential(request: CredentialRequest): Credential {
    return this.site.build.credentials.find(request);
  }

  async tool(name: string, install: (folder: string) => Promise<void>): Promise<string> {
    const allowAndInstall = (folder: string): Promise<void> => {
      this.fs.allow(folder);
      return install(folder);
    };
    const folder = await installTool(name, allowAndInstall, this.signal);
    this.fs.allow(folder);
    return folder;
  }

  /** Ends whatever is still running. */
  async close(): Promise<void> {
    await Promise.allSettled([...this.open].map((close) => close()));
    await this.guard.close();
  }

  knownLogins(): Promise<readonly KnownLogin[]> {
    this.logins ??= this.findLogins();
    return this.logins;
  }

  private async start(
    command: Command,
    interactive: boolean,
    entered: Entered | undefined,
  ): Promise<Launched & { close(): Promise<Exit> }> {
    const { target, log } = this.site;
    this.signal.throwIfAborted();
    const whole = this.job?.limits.timeout ?? target?.timeout;
    const bounds = (): Bounds => ({
      signal: this.signal,
      seconds: command.timeout ?? (whole === undefined ? undefined : whole - this.seconds),
      memory: this.job?.limits.memory ?? target?.memory,
      log,
    });
    const launched = await launch(
      { ...this.site, ...entered },
      this.mounts,
      this.guard,
      command,
      bounds,
      interactive,
    );
    const { running, sandboxed, temporary } = launched;
    this.began += launched.queued ?? 0;
    this.letOff ||= !!command.sandbox && !sandboxed;
    const close = async (): Promise<Exit> => {
      running.stop();
      const { stopped, exitCode } = await running.ended;
      if (this.open.delete(close) && temporary) removeTree(temporary);
      this.signal.throwIfAborted();
      await this.mounts.verify();
      return { stopped: stopped === 'interrupted' ? undefined : stopped, exitCode };
    };
    this.open.add(close);
    // The step may have been given up while a container was being made.
    if (this.signal.aborted) await close();
    return { ...launched, close };
  }
}
