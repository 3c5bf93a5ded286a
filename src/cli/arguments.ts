// The parsed arguments that a command gets, and the build options that they stand for.

import type { BuildOptions } from '../engine/options-and-events.js';
import { usageError } from '../errors.js';
import type { Flags } from './flags.js';

export interface Arguments {
  /** The operands after the command's name. For most commands they are targets. */
  readonly words: readonly string[];
  readonly flags: Flags;
}

export function buildOptions({ words, flags }: Arguments): BuildOptions {
  return {
    targets: words,
    directory: flags.directory,
    file: flags.file,
    cacheDir: flags['cache-dir'],
    set: flags.set,
    jobs: flags.jobs === undefined ? undefined : parseJobs(flags.jobs),
    dryRun: flags['dry-run'],
    keepGoing: flags['keep-going'],
    force: flags.force,
    retry: flags.retry,
    refresh: flags.refresh,
    offline: flags.offline,
    unsandboxed: flags.unsandboxed,
    trustFolder: flags['trust-folder'],
    accept: flags.accept,
    acceptFrom: flags.accept ? flags.from : undefined,
    remote: flags.remote,
    readOnly: flags['read-only'],
    requireCache: flags['require-cache'],
    shard: flags.shard === undefined ? undefined : parseShard(flags.shard),
  };
}

function parseShard(text: string): BuildOptions['shard'] {
  const [index = 0, count = 0] = /^\d+\/\d+$/.test(text) ? text.split('/').map(Number) : [];
  if (index >= 1 && index <= count) return { index, count };
  throw usageError(`--shard cannot be "${text}"`, 'Write it as 1/4, 2/4, 3/4 or 4/4.');
}

function parseJobs(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw usageError(`-j needs a whole number, 1 or more, and not "${text}"`, 'Write it as -j 4.');
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}
