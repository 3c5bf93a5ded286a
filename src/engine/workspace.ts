// The folder in which a rule works, and the commands that it runs there.

import { appendFileSync, existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { LIMITS } from '../limits.js';
import { leavesFolder, tidy } from '../pipeline/glob.js';
import type { Command, Exit, Finished, Session, Value, Workspace } from '../pipeline/rule.js';
import { Process } from '../runtime/process.js';
import {
  enclose,
  requireSandbox,
  SANDBOX_HOME,
  SANDBOX_PATH,
  SANDBOX_ROOT,
  withoutNetwork,
} from '../runtime/sandbox.js';
import { FIXED, FOR_NETWORK, hostVariables, matchingVariables } from '../runtime/variables.js';
import { makeFolder, removeFile, removeTree } from '../store/files.js';
import { statIfAny } from '../store/signature.js';
import { installTool } from '../store/tools.js';
import type { Job } from './job.js';
import { readTail, redact } from './logs.js';
import { Mounts } from './mounts.js';
import { type Site, variablesFor } from './site.js';

const STDERR_BYTES = 64 * 1024;

export class StepWorkspace implements Workspace {
  /** Whether the work rests on an answer from the outside world. */
  asked = false;
  /** Whether a command that asked for the sandbox was let off. */
  letOff = false;
  private readonly mounts: Mounts;
  private readonly began = performance.now();
  private readonly open = new Set<() => Promise<Exit>>();

  constructor(
    private readonly site: Site,
    readonly signal: AbortSignal,
    private readonly job?: Job,
  ) {
    this.mounts = new Mounts(site, job);
  }

  get folder(): string {
    return this.site.folder;
  }

  get offline(): boolean {
    return this.site.build.options.offline ?? false;
  }

  write(path: string, data: string | Uint8Array): void {
    writeFileSync(this.freePath(path), data);
  }

  /** A path in the folder with nothing at it. No link that a command left can lead it outside. */
  freePath(path: string): string {
    const full = `${this.folder}/${tidy(path)}`;
    let parent = dirname(full);
    makeFolder(this.folder);
    while (!existsSync(parent)) parent = dirname(parent);
    if (leavesFolder(tidy(path)) || !`${realpathSync(parent)}/`.startsWith(`${realpathSync(this.folder)}/`)) {
      throw new Error(`the path ${path} leaves the step's folder`);
    }
    makeFolder(dirname(full));
    removeFile(full);
    return full;
  }

  log(text: string): void {
    appendFileSync(this.site.log, text.endsWith('\n') ? text : `${text}\n`);
  }

  async run(command: Command): Promise<Finished> {
    const start = statIfAny(this.site.log)?.size ?? 0;
    const { process, close } = await this.start(command);
    process.endInput();
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of process.chunks()) {
      size += chunk.length;
      if (size > LIMITS.capturedBytes) process.stop('output');
      else chunks.push(chunk);
    }
    await process.ended;
    const exit = await close();
    const stderr = redact(
      readTail(this.site.log, STDERR_BYTES, start),
      Object.values(this.site.secrets),
    ).toString();
    return {
      ...exit,
      stopped: size > LIMITS.capturedBytes ? 'output' : exit.stopped,
      stdout: Buffer.concat(chunks).toString(),
      stderr,
    };
  }

  async session(command: Command): Promise<Session> {
    const { process, root, close } = await this.start(command);
    const lines = process.lines();
    return {
      root,
      send: (line) => process.write(`${line}\n`),
      receive: async () => (await lines.next()).value ?? undefined,
      close: async () => {
        const exit = await close();
        void lines.return(undefined);
        return exit;
      },
    };
  }

  ask<Answer extends Value>(question: Value, find: () => Promise<Answer>): Promise<Answer> {
    this.asked = true;
    return this.site.build.answers.ask(question, find);
  }

  tool(name: string, install: (folder: string) => Promise<void>): Promise<string> {
    return installTool(name, install, this.signal);
  }

  /** Ends whatever is still running. */
  async close(): Promise<void> {
    await Promise.allSettled([...this.open].map((close) => close()));
  }

  private async start(command: Command): Promise<{ process: Process; root: string; close(): Promise<Exit> }> {
    const { build, target, folder, log, activation } = this.site;
    this.signal.throwIfAborted();
    const request = typeof command.sandbox === 'object' ? command.sandbox : {};
    const confined = !build.options.unsandboxed && target?.trusted !== true;
    const sandboxed = confined && (!!command.sandbox || target?.trusted === false);
    const network = request.network ?? target?.network ?? !sandboxed;
    if (sandboxed || (confined && !network)) await requireSandbox();
    this.letOff ||= !!command.sandbox && !sandboxed;

    const view = request.folder ? `${folder}/${request.folder}` : folder;
    const root = sandboxed ? (request.at ?? SANDBOX_ROOT) : view;
    makeFolder(`${view}/${command.cwd ?? ''}`);
    const binds = await this.mounts.prepare(request, view, sandboxed ? root : undefined);
    const cwd = command.cwd ? `${root}/${command.cwd}` : root;
    const temporary = sandboxed ? build.local.draft() : undefined;
    let prefix = confined && !network ? withoutNetwork() : [];
    let base = hostVariables();
    if (temporary) {
      mkdirSync(temporary);
      const shown = [...(activation?.expose ?? []), ...(request.expose ?? [])].map((path) => ({
        from: path,
        to: path,
      }));
      const hidden = [build.project.root, build.project.store, homedir()];
      prefix = enclose({
        binds: [{ from: view, to: root, writable: true }, ...binds, ...shown],
        temporary,
        hidden,
        cwd,
        network,
      });
      base = {
        ...(network ? matchingVariables(FOR_NETWORK) : {}),
        ...FIXED,
        PATH: SANDBOX_PATH,
        HOME: SANDBOX_HOME,
        USER: 'sandbox',
      };
    }

    const whole = this.job?.limits.timeout ?? target?.timeout;
    const process = new Process({
      argv: [...prefix, ...command.argv],
      cwd: sandboxed ? '/' : cwd,
      variables: {
        ...base,
        ...matchingVariables(command.passEnv ?? []),
        ...variablesFor(this.site, sandboxed),
        ...command.env,
      },
      bounds: {
        signal: this.signal,
        seconds:
          command.timeout ??
          (whole === undefined ? undefined : whole - (performance.now() - this.began) / 1000),
        memory: this.job?.limits.memory ?? target?.memory,
        log,
        folders: temporary ? [view, temporary] : undefined,
      },
    });
    const close = async (): Promise<Exit> => {
      process.stop();
      const { stopped, exitCode } = await process.ended;
      if (this.open.delete(close) && temporary) removeTree(temporary);
      this.signal.throwIfAborted();
      await this.mounts.verify();
      return { stopped: stopped === 'interrupted' ? undefined : stopped, exitCode };
    };
    this.open.add(close);
    return { process, root, close };
  }
}
