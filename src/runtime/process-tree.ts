// A process together with everything that it started: finding them, measuring their memory, and ending them.

import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';

const GRACE_MS = 2_000;

/** The process and its descendants, including those that left its process group. */
export function processTree(pid: number): number[] {
  const childrenOf = existsSync(`/proc/self/task/${process.pid}/children`)
    ? childrenFromProc
    : childrenFromScan();
  const members = [pid];
  for (const member of members) members.push(...childrenOf(member));
  return members;
}

/** Whether the process and its descendants use more memory than `limit`. Shared pages count once. */
export function exceedsMemory(pid: number, limit: number): boolean {
  const members = processTree(pid);
  if (process.platform !== 'linux') {
    const sizes = ps(['-o', 'rss=', '-p', members.join(',')]);
    return sizes.reduce((sum, [kib = 0]) => sum + kib * 1024, 0) > limit;
  }
  const total = (file: string, field: RegExp): number =>
    members.reduce((sum, member) => sum + Number(field.exec(readProc(`${member}/${file}`))?.[1] ?? 0), 0) *
    1024;
  // The first figure is cheap and never too low; the second is exact.
  return total('status', /^VmRSS:\s+(\d+)/m) > limit && total('smaps_rollup', /^Pss:\s+(\d+)/m) > limit;
}

/**
 * Asks a process group and its descendants to end. Those still there after a grace period, or when
 * the returned function is called, are killed.
 */
export function terminate(leader: number): () => void {
  const members = [-leader, ...processTree(leader)];
  for (const pid of members) signalProcess(pid, 'SIGTERM');
  const kill = (): void => {
    clearTimeout(timer);
    for (const pid of members.splice(0)) signalProcess(pid, 'SIGKILL');
  };
  const timer = setTimeout(kill, GRACE_MS);
  return kill;
}

export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended already.
  }
}

function childrenFromProc(pid: number): number[] {
  try {
    return readdirSync(`/proc/${pid}/task`)
      .flatMap((thread) => readProc(`${pid}/task/${thread}/children`).split(' '))
      .filter((child) => child.trim() !== '')
      .map(Number);
  } catch {
    return [];
  }
}

function childrenFromScan(): (pid: number) => number[] {
  const pairs =
    process.platform === 'linux'
      ? readdirSync('/proc')
          .filter((name) => /^\d+$/.test(name))
          .map((name) => [Number(name), Number(/\) \S (\d+) [^)]*$/.exec(readProc(`${name}/stat`))?.[1])])
      : ps(['-A', '-o', 'pid=', '-o', 'ppid=']);
  return (pid) => pairs.flatMap(([child, parent]) => (parent === pid && child ? [child] : []));
}

/** For systems without /proc. Not through execa: this runs in synchronous code, for every step with a limit. */
function ps(flags: readonly string[]): number[][] {
  try {
    const lines = execFileSync('ps', flags, { encoding: 'latin1' }).trim().split('\n');
    return lines.map((line) => line.trim().split(/\s+/).map(Number));
  } catch {
    return [];
  }
}

function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'latin1');
  } catch {
    return '';
  }
}
