// A Jupyter kernel in the sandbox, controlled through driver.py. Nothing that comes back from it is trusted.

import {
  type Command,
  type Exit,
  Fault,
  isRecord,
  type Session,
  type Value,
  type Workspace,
} from '../../../src/index.js';
import { type Json, jsonIn } from '../../lib/json.js';
import { portableSource } from '../../python/index.js';
import { type CommandEnd, commandsIn } from './failed-commands.js';

/** Stops the notebook's own modules from shadowing those that the driver imports. */
const ISOLATE_IMPORTS = 'import sys; sys.path[:] = filter(None, sys.path); ';
const ANSWER = 'application/vnd.cmbuild+json';

export interface Placement {
  /** The kernel's working folder, below the sandbox's. */
  readonly cwd: string;
  readonly sandbox: Exclude<Command['sandbox'], true | undefined>;
}

export type CellEnd =
  | {
      readonly kind: 'done';
      readonly count: number | null;
      readonly error: { readonly type: string; readonly message: string } | undefined;
      /** Its shell commands that failed. */
      readonly commands: readonly CommandEnd[];
      /** It is a script, and ended itself with success. */
      readonly exited?: true;
    }
  | { readonly kind: 'cell_timeout' }
  /** In an observed run, cmbuild's own code in the kernel failed. */
  | { readonly kind: 'unobserved'; readonly reason: string }
  | { readonly kind: 'died'; readonly exitCode: number }
  | { readonly kind: 'stopped'; readonly limit: NonNullable<Exit['stopped']> };

export class Kernel {
  hasEnded = false;

  private constructor(
    private readonly session: Session,
    /** The folders that a checkpoint covers. */
    private readonly checkpointFolders: {
      readonly roots: readonly string[];
      readonly skipped: readonly string[];
    },
  ) {}

  /** If a limit is reached before it is ready, gives how it ended. `freeze` needs `withCheckpoints`. */
  static async start(
    step: Pick<Workspace, 'folder' | 'session'>,
    { cwd, sandbox }: Placement,
    withCheckpoints: boolean,
    hashSeed = 0,
  ): Promise<Kernel | CellEnd> {
    const names = withCheckpoints ? ['driver', 'snapshots', 'checkpoint_driver'] : ['driver'];
    const sources = await Promise.all(
      names.map((name) => portableSource(new URL(`./${name}.py`, import.meta.url))),
    );
    const session = await step.session({
      // The source is passed as text, since a container or another machine does not have the files.
      argv: [
        'python',
        '-c',
        `${ISOLATE_IMPORTS}${sources.join('\n')}\nmain(${withCheckpoints ? 'CheckpointDriver' : 'Kernel'})`,
      ],
      cwd,
      // PIP_RETRIES makes `!pip install` fail at once when there is no network.
      env: {
        PYTHONHASHSEED: String(hashSeed),
        // Idle threads that spin can slow notebooks that run side by side many times over.
        OMP_WAIT_POLICY: 'PASSIVE',
        OPENBLAS_THREAD_TIMEOUT: '4',
        PYTHONDONTWRITEBYTECODE: '1',
        PIP_RETRIES: '0',
        PIP_DISABLE_PIP_VERSION_CHECK: '1',
        PYDEVD_DISABLE_FILE_VALIDATION: '1',
      },
      sandbox,
    });
    const { root } = session;
    const kernel = new Kernel(session, {
      // Outside the sandbox, /tmp is shared with other programs.
      roots: root.startsWith(step.folder) ? [root] : [root, '/tmp'],
      skipped: (sandbox.readOnly ?? []).map((folder) => `${root}/${folder}`),
    });
    if ((await kernel.next())?.type === 'ready') return kernel;
    const { stopped } = await session.close();
    if (stopped) return { kind: 'stopped', limit: stopped };
    throw new Fault(
      "the kernel did not start. The target's `environment` needs ipykernel, as notebook.requirements gives",
    );
  }

  /** Where the kernel sees the sandbox's folder. */
  get root(): string {
    return this.session.root;
  }

  async run(
    code: string,
    options: { silent?: boolean; timeout?: number },
    onMessage?: (kind: string, content: Json) => void,
  ): Promise<CellEnd> {
    this.session.send(JSON.stringify({ code, ...options }));
    // Magics such as %%capture, and widgets, show an exception and then report success.
    let shown: Json | undefined;
    for (let line = await this.next(); line; line = await this.next()) {
      if (line.type === 'message') {
        if (line.kind === 'error' && isRecord(line.content)) shown ??= line.content;
        if (isRecord(line.content)) onMessage?.(String(line.kind), line.content);
      } else if (line.timed_out) return { kind: 'cell_timeout' };
      else if (line.type === 'died') {
        // In a container, the system kills a kernel at the memory limit, and only the session knows why.
        const { stopped } = line.kept ? { stopped: undefined } : await this.end();
        const exitCode = Number(line.code) < 0 ? 128 - Number(line.code) : Number(line.code);
        return stopped ? { kind: 'stopped', limit: stopped } : { kind: 'died', exitCode };
      } else if (isRecord(line.reply)) {
        const { status, execution_count: count } = line.reply;
        const raised = status === 'error' && line.reply.ename !== 'NoneType' ? line.reply : shown;
        const error = raised && { type: String(raised.ename), message: String(raised.evalue) };
        return {
          kind: 'done',
          count: typeof count === 'number' ? count : null,
          error,
          commands: commandsIn(line.reply.payload),
        };
      }
    }
    const { stopped, exitCode } = await this.end();
    return stopped ? { kind: 'stopped', limit: stopped } : { kind: 'died', exitCode };
  }

  /** Runs some of cmbuild's own Python files in the kernel, as one module with its own namespace. */
  async load(...files: readonly URL[]): Promise<void> {
    const source = JSON.stringify((await Promise.all(files.map(portableSource))).join('\n'));
    // The notebook may have given `eval` and `compile` other meanings.
    const own = '__import__("sys").modules[(0).__class__.__module__]';
    await this.run(`${own}.eval(${own}.compile(${source}, "<cmbuild>", "exec"), {"__name__": "cmbuild"})`, {
      silent: true,
    });
  }

  /** Runs a call into a loaded file, and gives the answer that it sends back. */
  async ask(code: string, timeout?: number): Promise<{ answer: Value | undefined; end: CellEnd }> {
    let answer: Value | undefined;
    const end = await this.run(code, { silent: true, timeout }, (_kind, { data }) => {
      if (isRecord(data) && isRecord(data[ANSWER])) answer = data[ANSWER].answer;
    });
    return { answer, end };
  }

  /** Makes a checkpoint of the kernel and its files. Gives its size in bytes, or why there is none. */
  async freeze(name: number): Promise<number | string> {
    const { unsafe, bytes } = await this.checkpointRequest({ freeze: name, ...this.checkpointFolders });
    return typeof bytes === 'number' ? bytes : String(unsafe).slice(0, 200);
  }

  /** Ends the kernel, and goes on in a copy of a checkpoint. False if that failed. */
  async resume(name: number): Promise<boolean> {
    return (await this.checkpointRequest({ resume: name })).unsafe === undefined;
  }

  async drop(name: number): Promise<void> {
    await this.checkpointRequest({ drop: name });
  }

  /**
   * Ends all of the notebook's processes. Gives the files that it left in /tmp, if it had a private /tmp.
   * `atOnce` saves the time that Python takes to exit, but files that were left open may be incomplete.
   */
  async close(atOnce = false): Promise<string[] | undefined> {
    let files: string[] | undefined;
    this.session.send(
      JSON.stringify({
        finish: true,
        at_once: atOnce,
        list_temporary: this.checkpointFolders.roots.includes('/tmp'),
      }),
    );
    for (let line = await this.next(); line; line = await this.next())
      if (line.type === 'temporary' && Array.isArray(line.files)) files = line.files.map(String);
    await this.end();
    return files;
  }

  private async checkpointRequest(request: Json): Promise<Json> {
    this.session.send(JSON.stringify(request));
    for (let line = await this.next(); line; line = await this.next()) if (line.type === 'kept') return line;
    this.hasEnded = true;
    return { unsafe: 'the kernel ended' };
  }

  private end(): Promise<Exit> {
    this.hasEnded = true;
    return this.session.close();
  }

  private async next(): Promise<Json | undefined> {
    for (let line = await this.session.receive(); line !== undefined; line = await this.session.receive()) {
      // Anything else is what a package printed as it was loaded.
      const message = jsonIn(line);
      if (isRecord(message)) return message;
    }
    return undefined;
  }
}
