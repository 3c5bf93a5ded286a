// The flags, which every command shares.

import { parseArgs } from 'node:util';
import type { BuildOptions } from '../engine/options-and-events.js';
import { usageError } from '../errors.js';

export const FLAGS = {
  directory: { type: 'string', short: 'C' },
  file: { type: 'string', short: 'f' },
  jobs: { type: 'string', short: 'j' },
  'dry-run': { type: 'boolean', short: 'n' },
  'keep-going': { type: 'boolean', short: 'k' },
  set: { type: 'string', multiple: true },
  force: { type: 'boolean' },
  retry: { type: 'string', multiple: true },
  refresh: { type: 'boolean' },
  offline: { type: 'boolean' },
  unsandboxed: { type: 'boolean' },
  'trust-folder': { type: 'boolean' },
  'cache-dir': { type: 'string' },
  accept: { type: 'boolean' },
  remote: { type: 'string' },
  'read-only': { type: 'boolean' },
  'require-cache': { type: 'boolean' },
  shard: { type: 'string' },
  from: { type: 'string' },
  rerun: { type: 'string', multiple: true },
  'allow-restored': { type: 'boolean' },
  junit: { type: 'string' },
  markdown: { type: 'string' },
  json: { type: 'boolean' },
  format: { type: 'string' },
  'max-size': { type: 'string' },
  'max-age': { type: 'string' },
  fix: { type: 'boolean' },
  host: { type: 'string' },
  port: { type: 'string' },
  'allow-host': { type: 'string', multiple: true },
  queue: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean' },
} as const;

type Parsed = ReturnType<typeof parseArgs<{ options: typeof FLAGS; allowPositionals: true }>>;

export interface Arguments {
  /** What is not a flag: the command, and then its targets. */
  readonly words: readonly string[];
  readonly flags: Parsed['values'];
}

/** The command or target that is named first. */
export function firstWord(argv: readonly string[]): string {
  return parseArgs({ args: [...argv], options: FLAGS, strict: false }).positionals[0] ?? '';
}

/** `more` are the flags of a pack's command. */
export async function parseArguments(argv: readonly string[], more: object = {}): Promise<Arguments> {
  const options = { ...FLAGS, ...more };
  try {
    const { positionals, values } = parseArgs({ args: [...argv], options, allowPositionals: true });
    return { words: positionals, flags: values };
  } catch (error) {
    const message = error instanceof Error ? error.message : '';
    const unknown = /^Unknown option '([^']*)'/.exec(message)?.[1];
    if (unknown === undefined) throw usageError(message.split('\n')[0] ?? '', 'See cmbuild --help.');
    const { nearest } = await import('../text/suggest.js');
    const meant = nearest(
      unknown,
      Object.keys(options).map((name) => `--${name}`),
    );
    throw usageError(
      `there is no flag ${unknown}`,
      meant ? `Did you mean "${meant}"?` : 'See cmbuild --help.',
    );
  }
}

export function buildOptions({ words, flags }: Arguments): BuildOptions {
  return {
    targets: words,
    directory: flags.directory,
    file: flags.file,
    cacheDir: flags['cache-dir'],
    set: flags.set,
    jobs: flags.jobs === undefined ? undefined : jobsIn(flags.jobs),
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
    shard: flags.shard === undefined ? undefined : shardIn(flags.shard),
  };
}

function shardIn(text: string): BuildOptions['shard'] {
  const [index = 0, count = 0] = /^\d+\/\d+$/.test(text) ? text.split('/').map(Number) : [];
  if (index >= 1 && index <= count) return { index, count };
  throw usageError(`--shard cannot be "${text}"`, 'Write it as 1/4, 2/4, 3/4 or 4/4.');
}

function jobsIn(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw usageError(`-j needs a whole number, 1 or more, and not "${text}"`, 'Write it as -j 4.');
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}
