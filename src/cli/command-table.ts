// The commands, each with its operands, flags and help. docs/reference/commands.md is generated from this.

import type { CommandHelp } from '../api/pack.js';
import type { Arguments } from './arguments.js';
import * as flags from './flags.js';

export interface Command extends CommandHelp {
  /** One line, for the list of commands. */
  readonly summary: string;
  /** Advice for a flag that the command does not take, by the flag's name. */
  readonly advice?: Readonly<Record<string, string>>;
  /** If its name and all its operands name targets, those are built. Set it on a new command, so that it hides no user's target. */
  readonly yieldsToTarget?: true;
  readonly subcommands?: Readonly<Record<string, Command>>;
  /** Returns the exit status. */
  run(args: Arguments): Promise<number>;
}

export const TARGETS = '[target[:item]...]';

const PLAN_FLAGS = { ...flags.KEYS, ...flags.REMOTE, ...flags.SHARD };
const NO_DRY_RUN = { 'dry-run': '`cmbuild -n` says what a build would restore.' };
const USE_RERUN = 'To recompute a target, pass --rerun TARGET.';
const cache = () => import('./commands/cache.js');

const build: Command = {
  summary: "build targets (needed only for one that has a command's name)",
  description:
    "Brings targets up to date, as `cmbuild` alone does. With none named, it builds the pipeline's default.",
  operands: [TARGETS],
  flags: flags.BUILD,
  example: 'cmbuild build train:depth=2 -j 4',
  run: async (args) => (await import('./commands/build.js')).run(args),
};

const CACHE_COMMANDS: Readonly<Record<string, Command>> = {
  stats: {
    summary: 'the size of the store, the running time of its results, and the time saved',
    description: 'Prints the size of the store, and the hours of work that it holds and has saved.',
    example: 'cmbuild cache stats --json',
    run: async (args) => (await cache()).stats(args),
  },
  check: {
    summary: 'read everything and report damage',
    description: 'Reads every file in the store, and reports those that are damaged.',
    flags: { ...flags.CACHE_CHECK, ...flags.DRY_RUN },
    example: 'cmbuild cache check --fix',
    run: async (args) => (await cache()).check(args),
  },
  gc: {
    summary: 'remove what was least recently used',
    description:
      'Removes the least recently used results, checkpoints and undeclared files. It keeps what is in use in any project, locked or adopted.',
    flags: { ...flags.CACHE_GC, ...flags.DRY_RUN, ...flags.KEYS },
    example: 'cmbuild cache gc --max-size 50G --max-age 30d -n',
    run: async (args) => (await cache()).gc(args),
  },
  push: {
    summary: 'upload results to the remote cache',
    description:
      "Uploads the results of the targets and of what they need; by default, of every target. Models' replies go too, but only those of the targets themselves.",
    operands: [TARGETS],
    flags: PLAN_FLAGS,
    advice: NO_DRY_RUN,
    example: 'cmbuild cache push train --remote s3://lab/cache',
    run: async (args) => (await cache()).pushResults(args),
  },
  pull: {
    summary: 'download results from the remote cache',
    description:
      'Downloads the results of the targets and of what they need, with all their files. It also brings back the results that cmbuild.lock names.',
    operands: [TARGETS],
    flags: PLAN_FLAGS,
    advice: NO_DRY_RUN,
    example: 'cmbuild cache pull --remote s3://lab/cache',
    run: async (args) => (await cache()).pullResults(args),
  },
  export: {
    summary: 'pack results into one archive',
    description:
      "Packs the targets' results into one archive, with the replies that they had from models. Of the steps before them, it holds the records, and only the files that are needed to list steps.",
    operands: ['<file.tar.gz>', TARGETS],
    flags: { ...flags.CACHE_EXPORT, ...PLAN_FLAGS },
    advice: NO_DRY_RUN,
    example: 'cmbuild cache export results.tar.gz train',
    run: async (args) => (await cache()).exportResults(args),
  },
  import: {
    summary: "add an archive's results to the store",
    description: 'Adds the results in an archive from `cmbuild cache export` to the store.',
    operands: ['<file>'],
    advice: NO_DRY_RUN,
    example: 'cmbuild cache import results.tar.gz',
    run: async (args) => (await cache()).importResults(args),
  },
};

export const COMMANDS: Readonly<Record<string, Command>> = {
  build,
  init: {
    summary: 'write a pipeline for the files in this folder',
    description: `Writes a pipeline for the notebooks or the dvc.yaml that it finds in this folder, or from a template. It never overwrites one.

  init bugs URL|FILE...        turns forum posts into a buggy and a patched program
  init repo URL|FOLDER|CSV...  scores how hard repositories are to reproduce`,
    operands: ['[template]', '[source...]'],
    flags: flags.INIT,
    example: 'cmbuild -C old-project init',
    run: async (args) => (await import('./commands/pipeline/init.js')).run(args),
  },
  record: {
    summary: 'run a command, and add a target for it to the pipeline',
    description:
      "Runs the command after `--` in this folder, sees which of the project's files it reads and writes, and appends a target for it to the pipeline file. Its result is stored, so the next build does not run it. Put a command with pipes or `&&` in quotes.",
    operands: ['<name>', '<command...>'],
    flags: flags.KEYS,
    yieldsToTarget: true,
    example: 'cmbuild record clean -- python clean.py data/raw.csv',
    run: async (args) => (await import('./commands/pipeline/record.js')).run(args),
  },
  list: {
    summary: "the targets and their state, or one target's steps",
    description: 'Lists the targets with the state of their steps, or the steps of the targets named.',
    operands: [TARGETS],
    flags: PLAN_FLAGS,
    example: 'cmbuild list train',
    run: async (args) => (await import('./commands/list.js')).run(args),
  },
  why: {
    summary: 'why a step ran, or would run',
    description:
      'Says why each step would run, down to the field or file that changed. For a fresh step, says why it last ran. It takes the flags of a build, so you can ask before you change something.',
    operands: [TARGETS],
    flags: flags.BUILD,
    example: 'cmbuild why train:depth=2 --set vars.epochs=20',
    run: async (args) => (await import('./commands/why.js')).run(args),
  },
  graph: {
    summary: 'the targets as DOT, Mermaid or JSON',
    description: 'Prints the targets, or those that the named ones need, and how they depend on each other.',
    operands: [TARGETS],
    flags: { ...flags.GRAPH, ...flags.PIPELINE },
    example: 'cmbuild graph | dot -Tsvg > graph.svg',
    run: async (args) => (await import('./commands/graph.js')).run(args),
  },
  log: {
    summary: 'what a step printed',
    description: "Prints a step's log: of the run in progress, of the attempt that failed, or of its result.",
    operands: ['<target[:item]...>'],
    flags: PLAN_FLAGS,
    example: 'cmbuild log train:depth=2,table=a',
    run: async (args) => (await import('./commands/log.js')).run(args),
  },
  metrics: {
    summary: "a table of a target's items against the numbers in their outputs",
    description:
      'Prints a row for each step of the target, and a column for each number in its JSON and CSV outputs. It builds nothing.',
    operands: ['<target[:item]>'],
    flags: { ...flags.METRICS, ...flags.KEYS, ...flags.REMOTE },
    yieldsToTarget: true,
    example: 'cmbuild metrics train --sort=-accuracy',
    run: async (args) => (await import('./commands/compare/metrics.js')).run(args),
  },
  diff: {
    summary: 'the steps and numbers that differ from those at a git revision',
    description:
      "Says which steps' inputs and results differ from those at a git revision, by default HEAD, with the change in each number. Both results come from the store, and no step runs.",
    operands: ['[revision]', TARGETS],
    flags: { ...flags.KEYS, ...flags.REMOTE },
    yieldsToTarget: true,
    example: 'cmbuild diff main train',
    run: async (args) => (await import('./commands/compare/diff.js')).run(args),
  },
  watch: {
    summary: 'build again on every change',
    description:
      'Builds, and builds again whenever a source, a rule or the pipeline changes. Ctrl-C ends it.',
    operands: [TARGETS],
    flags: flags.BUILD,
    example: 'cmbuild watch figures -k',
    run: async (args) => (await import('./commands/watch.js')).run(args),
  },
  adopt: {
    summary: "record existing files as a target's results",
    description:
      'Records the files in a folder as each step\'s result, under its current key, and runs none of those steps. In FOLDER, {NAME} stands for the step\'s item in that dimension. The results keep the label "adopted", and reach a remote cache only through `cmbuild cache push`.',
    operands: ['<target[:item]>'],
    flags: { ...flags.ADOPT, ...flags.DRY_RUN, ...flags.RUN, ...flags.REDO, ...flags.SHARD },
    example: "cmbuild adopt train --from 'runs/{config}/s{seed}'",
    run: async (args) => (await import('./commands/adopt.js')).run(args),
  },
  lock: {
    summary: 'build, and write the keys and results to cmbuild.lock',
    description:
      "Builds, and writes cmbuild.lock: each step's key, files and provenance, and the external lookups that the keys depend on. With --refresh it repeats those lookups.",
    operands: [TARGETS],
    flags: { ...flags.DRY_RUN, ...flags.RUN, ...flags.REDO, ...flags.ACCEPT },
    advice: {
      shard: 'A lock of one shard would lack the other steps. Build with --shard, and then lock without it.',
    },
    example: 'cmbuild lock figures tables',
    run: async (args) => (await import('./commands/lock.js')).run(args),
  },
  verify: {
    summary: 'build or restore, and compare with cmbuild.lock',
    description:
      'Builds or restores what cmbuild.lock names, and compares each file with it. Exits 1 if one differs. It changes no result, output or copy.',
    operands: [TARGETS],
    flags: { ...flags.VERIFY, ...flags.RUN, ...flags.SHARD },
    advice: { force: USE_RERUN, refresh: USE_RERUN },
    example: 'cmbuild verify --rerun table --require-cache',
    run: async (args) => (await import('./commands/verify.js')).run(args),
  },
  cache: {
    summary: 'stats, check, gc, push, pull, export or import',
    description: 'Maintains the store, and moves results in and out of it. Alone, it runs `stats`.',
    subcommands: CACHE_COMMANDS,
    example: 'cmbuild cache gc --help',
    run: async (args) => (await cache()).stats(args),
  },
  serve: {
    summary: 'show the project in a browser, or --save its pages as a report',
    description: `Shows the project in a browser, and follows any build in it. It does not build the project's targets. Give it the same --set and --cache-dir as the build. Its JSON API is described at /openapi.json.

Every request needs the token in the address that it prints. CMBUILD_TOKEN sets a fixed token.`,
    operands: [TARGETS],
    flags: { ...flags.SERVE, ...flags.KEYS, ...flags.REMOTE },
    example: 'cmbuild serve --port 8000',
    run: async (args) => (await import('./commands/serve.js')).run(args),
  },
  mcp: {
    summary: 'let your coding agent build, and repair notebooks',
    description:
      'Serves the Model Context Protocol on standard input and output. Add it to your coding agent as a server, which the agent then starts. Its flags hold for every build that the agent asks for.',
    flags: { ...flags.MCP, ...flags.RUN },
    yieldsToTarget: true,
    example: 'claude mcp add cmbuild -- cmbuild mcp',
    run: async (args) => (await import('./commands/mcp.js')).run(args),
  },
  doctor: {
    summary: 'check that this machine has what builds need',
    description:
      'Checks the programs, the sandbox, the store and the pipeline, and says how to fix what is wrong. With --llm, it tries a plain call, a structured one and a tool loop on each profile or model that you name, or else on the default profile. If no model is set, it lists those of the server.',
    operands: ['[model...]'],
    flags: { ...flags.PIPELINE, ...flags.DOCTOR },
    example: 'cmbuild doctor --llm',
    run: async (args) => (await import('./commands/doctor.js')).run(args),
  },
  completion: {
    summary: 'print the script that completes commands and targets',
    description:
      'Prints a script that completes commands, flags, targets, and items that have been built. Put the line below in ~/.bashrc, the same with zsh in ~/.zshrc, or `cmbuild completion fish | source` in config.fish.',
    operands: ['<bash|zsh|fish>'],
    yieldsToTarget: true,
    example: 'eval "$(cmbuild completion bash)"',
    run: async (args) => (await import('./commands/completion.js')).run(args),
  },
};

/** `cmbuild` with no command. */
export const DEFAULT_COMMAND: Command = {
  ...build,
  description: 'cmbuild builds the targets in pipeline.yaml, and reruns only what has changed.',
  notes: `Exit status: 0 built, 1 a step failed, 2 bad usage or a bad pipeline, 130 interrupted.
\`cmbuild COMMAND --help\` lists a command's own flags.`,
  example: 'cmbuild figures --set vars.tolerance=0.1 -k',
};
