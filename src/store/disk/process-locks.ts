// A running process's scratch folder and named locks (claims), within one folder.
// Nothing here needs undoing after `kill -9`: others see that the process is gone and take over.

import { randomBytes } from 'node:crypto';
import { linkSync, readFileSync, readlinkSync, symlinkSync, utimesSync } from 'node:fs';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode, isMissing } from '../../errors.js';
import { digestOf } from '../digest.js';
import { discardTree, inFolder, makeFolder, namesIn, removeFile } from './files.js';
import { statIfAny } from './signature.js';

const HEARTBEAT_MS = 5_000;
/** A process on another machine counts as gone once its heartbeat is this old. NFS caches for 60 s. */
const SILENCE_MS = 120_000;
/** Machine, process id, process start, time of registration, and a random part. */
const PROCESS_NAME = /^([0-9a-f]{10})-(\d+)-(\d+)-([0-9a-z]+)-[0-9a-f]{6}$/;

export class ProcessLocks {
  readonly name: string;
  /** Removed by `close`, or after a crash by the next process that registers. */
  readonly scratch: string;
  private readonly heartbeat: NodeJS.Timeout;
  private readonly held = new Set<string>();
  private temporaryPaths = 0;
  private hasToken = false;

  constructor(private readonly folder: string) {
    const started = Date.now().toString(36);
    const random = randomBytes(3).toString('hex');
    this.name = [machine(), process.pid, startOf(process.pid) ?? 0, started, random].join('-');
    this.scratch = `${folder}/running/${this.name}`;
    makeFolder(this.scratch);
    this.heartbeat = setInterval(() => this.touchScratch(), HEARTBEAT_MS).unref();
    this.removeDeadProcesses();
  }

  /** A path in the scratch folder that has not been used. */
  temporaryPath(): string {
    return `${this.scratch}/${this.temporaryPaths++}`;
  }

  /** Takes the claim unless a running process has it. A link is made atomically on NFS too. */
  claim(name: string): boolean {
    const path = this.claimPath(name);
    for (;;) {
      try {
        inFolder(path, () => this.link(path));
        this.held.add(name);
        return true;
      } catch (error) {
        if (errorCode(error) !== 'EEXIST') throw error;
      }
      const holder = holderOf(path);
      if (holder === undefined) continue;
      if (isAlive(this.folder, holder) || !this.evict(path, holder)) return false;
    }
  }

  /** False if the claim has been deleted by someone else. */
  holds(name: string): boolean {
    return holderOf(this.claimPath(name)) === this.name;
  }

  release(name: string): void {
    if (this.held.delete(name)) removeFile(this.claimPath(name));
  }

  /** Waits for a claim, calling `onWait` once if it has to. */
  async acquire(name: string, signal: AbortSignal, onWait?: (pid: string) => void): Promise<void> {
    if (this.claim(name)) return;
    onWait?.(PROCESS_NAME.exec(holderOf(this.claimPath(name)) ?? '')?.[2] ?? 'unknown');
    for (let pause = 20; !this.claim(name); pause = Math.min(500, pause * 2)) {
      await sleep(pause, undefined, { signal });
    }
  }

  /** When the earliest process that is still running registered. Anything used since then may be in use. */
  earliestStart(): number {
    const startTimes = processesIn(this.folder).map((name) =>
      Number.parseInt(PROCESS_NAME.exec(name)?.[4] ?? '', 36),
    );
    return Math.min(...startTimes);
  }

  close(): void {
    clearInterval(this.heartbeat);
    for (const name of this.held) this.release(name);
    discardTree(this.scratch);
  }

  /** Each claim is a symbolic link to this process's name. Later ones are hard links to the first, which is cheaper. */
  private link(path: string): void {
    try {
      if (this.hasToken) return void linkSync(`${this.scratch}/token`, path);
    } catch (error) {
      if (errorCode(error) === 'EEXIST') throw error;
    }
    symlinkSync(this.name, path);
    if (this.hasToken || process.platform !== 'linux') return;
    this.hasToken = true;
    try {
      linkSync(path, `${this.scratch}/token`);
    } catch {
      // Where there are no hard links, each claim is made anew.
    }
  }

  private claimPath(name: string): string {
    return `${this.folder}/claims/${name}`;
  }

  // Two processes may find the same dead holder. Only one at a time may remove its claims, or the
  // slower would remove the claim that the quicker has just made.
  private evict(path: string, holder: string): boolean {
    const right = `evict-${digestOf(path.slice(this.folder.length) + holder)}`;
    if (!this.claim(right)) return false;
    if (holderOf(path) === holder) removeFile(path);
    this.release(right);
    return true;
  }

  private removeDeadProcesses(): void {
    for (const name of namesIn(`${this.folder}/running`)) {
      if (PROCESS_NAME.test(name) && !isAlive(this.folder, name))
        discardTree(`${this.folder}/running/${name}`);
    }
  }

  private touchScratch(): void {
    try {
      utimesSync(this.scratch, new Date(), new Date());
    } catch {
      // The next write to the folder reports what is wrong with it.
    }
  }
}

/** The names of the running processes that are registered in a folder. */
export function processesIn(folder: string): string[] {
  return namesIn(`${folder}/running`).filter((name) => isAlive(folder, name));
}

function isAlive(folder: string, name: string): boolean {
  const [, host, pid, start] = PROCESS_NAME.exec(name) ?? [];
  const scratch = host && statIfAny(`${folder}/running/${name}`);
  if (!scratch) return false;
  if (host !== machine()) return Date.now() - scratch.mtimeMs < SILENCE_MS;
  return startOf(Number(pid)) === start;
}

function holderOf(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch (error) {
    if (isMissing(error)) return undefined;
    if (errorCode(error) === 'EINVAL') return 'nobody';
    throw error;
  }
}

let thisMachine: string | undefined;

/** Names the space in which process ids mean something: one host, and one container on it. */
function machine(): string {
  thisMachine ??= digestOf(hostname() + (holderOf('/proc/self/ns/pid') ?? '')).slice(0, 10);
  return thisMachine;
}

/** When a living process started, which tells it from a later one with the same id. */
function startOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : fields[19];
  } catch {
    if (process.platform === 'linux') return undefined;
  }
  try {
    process.kill(pid, 0);
    return '0';
  } catch (error) {
    return errorCode(error) === 'EPERM' ? '0' : undefined;
  }
}
