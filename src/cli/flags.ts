// Every flag, in groups. command-table.ts says which groups each command takes.

import type { Flag } from '../api/pack.js';

export type FlagSet = Readonly<Record<string, Flag>>;

/** Every command takes these. */
export const COMMON = {
  directory: { short: 'C', value: 'DIR', help: 'work in DIR' },
  file: { short: 'f', value: 'FILE', help: 'read FILE in place of pipeline.yaml' },
  'cache-dir': { value: 'DIR', help: 'keep results in DIR (default: cache)' },
  json: { help: 'print one JSON object on standard output' },
} as const satisfies FlagSet;

/** For a command that reads the pipeline. */
export const PIPELINE = {
  set: {
    value: 'PATH=VALUE',
    multiple: true,
    help: 'change a value of the pipeline, such as vars.tolerance=0.1',
  },
} as const satisfies FlagSet;

/** For a command that works out the steps' keys. */
export const KEYS = {
  ...PIPELINE,
  offline: { help: 'use only lookups and model replies that are stored' },
  unsandboxed: { help: 'run untrusted code without the sandbox' },
} as const satisfies FlagSet;

export const REMOTE = {
  remote: { value: 'URL', help: 'share results through a folder, an HTTP cache or s3://BUCKET; or none' },
  'read-only': { help: 'upload nothing to the remote cache' },
} as const satisfies FlagSet;

export const SHARD = {
  shard: { value: 'I/N', help: 'split the items into N parts, and take only the I-th' },
} as const satisfies FlagSet;

/** For a command that runs steps. */
export const RUN = {
  jobs: { short: 'j', value: 'N', help: 'run N steps at once (default: one for each processor)' },
  'keep-going': { short: 'k', help: 'after a failure, go on with what does not depend on it' },
  ...KEYS,
  ...REMOTE,
  retry: {
    value: 'LABEL',
    multiple: true,
    help: 'run steps again whose result has this label, such as errored',
  },
  'require-cache': { help: 'fail instead of running an expensive step or calling a model' },
} as const satisfies FlagSet;

export const DRY_RUN = {
  'dry-run': { short: 'n', help: 'say what would happen, and change nothing' },
} as const satisfies FlagSet;

export const REDO = {
  force: { help: 'run the named steps from scratch, even if they have a result or a checkpoint' },
  refresh: { help: "repeat external lookups, such as that of today's package versions" },
} as const satisfies FlagSet;

export const ACCEPT = {
  accept: { help: "keep the named steps' earlier results, after an edit that cannot change them" },
  from: { value: 'KEY|last', help: 'with --accept, which result to keep if there are several' },
} as const satisfies FlagSet;

export const BUILD = { ...DRY_RUN, ...RUN, ...REDO, ...ACCEPT, ...SHARD } as const;

export const ADOPT = {
  from: { value: 'FOLDER', help: "where each step's files are (required)" },
} as const satisfies FlagSet;

export const INIT = {
  'trust-folder': { help: 'let init repo score this folder itself, with its own rules, plans and checklist' },
} as const satisfies FlagSet;

export const GRAPH = {
  format: { value: 'FORMAT', help: 'dot (the default), mermaid or json' },
} as const satisfies FlagSet;

export const METRICS = {
  sort: { value: 'COLUMN', multiple: true, help: 'sort by COLUMN, or from the largest down by -COLUMN' },
  columns: { value: 'NAMES', multiple: true, help: "show only these, as in accuracy,'test.*'" },
  format: { value: 'FORMAT', help: 'table (the default), csv or json' },
  csv: { help: 'short for --format csv' },
} as const satisfies FlagSet;

export const VERIFY = {
  rerun: { value: 'TARGET', multiple: true, help: 'recompute TARGET, although it has a result' },
  'allow-restored': { help: 'pass even if nothing was recomputed' },
  junit: { value: 'FILE', help: 'also write JUnit XML' },
  markdown: { value: 'FILE', help: 'also add a summary to FILE, such as $GITHUB_STEP_SUMMARY' },
} as const satisfies FlagSet;

export const CACHE_CHECK = {
  fix: { help: 'remove what is damaged' },
} as const satisfies FlagSet;

export const CACHE_GC = {
  'max-size': { value: 'SIZE', help: 'shrink the store to this size, such as 50G' },
  'max-age': { value: 'AGE', help: 'remove what has not been used for this long, such as 30d' },
} as const satisfies FlagSet;

export const CACHE_EXPORT = {
  'with-inputs': {
    help: 'also pack the files that the targets read from earlier steps, so that they can be rerun',
  },
} as const satisfies FlagSet;

export const SERVE = {
  save: { value: 'FOLDER', help: 'start no server, and write the pages as a report that opens from disk' },
  port: { value: 'N', help: 'listen on this port (default: 8470, or any that is free)' },
  host: { value: 'ADDRESS', help: 'listen on this address (default: 127.0.0.1)' },
  'allow-host': { value: 'NAME', multiple: true, help: 'also answer to this name, as behind a proxy' },
  'trust-folder': { help: 'trust this folder: jobs use its model profiles, checklist, rules, lock and .env' },
  queue: { value: 'N', help: 'the most jobs that may be waiting or running (default: 20)' },
  'job-timeout': {
    value: 'TIME',
    help: 'how long a job may run, as in 30m (default: 10m if quick, 2h if advanced)',
  },
} as const satisfies FlagSet;

export const MCP = {
  'trust-folder': { help: 'this folder is your own: let the agent build its pipeline, and use its cache/' },
  wait: {
    value: 'SECONDS',
    help: 'answer a longer call with "not finished yet", for the agent to wait on (default: 50)',
  },
} as const satisfies FlagSet;

export const DOCTOR = {
  llm: { help: 'instead, try models with a few small calls, which are billed' },
} as const satisfies FlagSet;

/** Where two groups have a flag of one name, both give it a value or neither does. */
export const ALL_FLAGS = {
  ...COMMON,
  ...BUILD,
  ...GRAPH,
  ...METRICS,
  ...VERIFY,
  ...CACHE_CHECK,
  ...CACHE_GC,
  ...CACHE_EXPORT,
  ...SERVE,
  ...MCP,
  ...DOCTOR,
} as const;

type ValueOf<F> = F extends { multiple: true } ? string[] : F extends { value: string } ? string : boolean;

/** The flags that were given, by their long names. */
export type Flags = { readonly [Name in keyof typeof ALL_FLAGS]?: ValueOf<(typeof ALL_FLAGS)[Name]> };
