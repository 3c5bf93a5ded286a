// The commands, each with its help. docs/reference/commands.md is generated from this.

import type { Arguments } from './arguments.js';

export interface Command {
  /** What follows its name in the list of commands. */
  readonly words: string;
  readonly summary: string;
  /** The flags that it names are also those that the shell completes for it. */
  readonly help: string;
  /** Where it and the words after it are all targets, those are built. Every command that is added has to say so. */
  readonly yields?: true;
  load(): Promise<{ run(args: Arguments): Promise<number> }>;
}

export const BUILD_FLAGS = `  -C DIR            work in DIR
  -f FILE           read FILE in place of pipeline.yaml
  -j N              run N steps at once (default: one for each processor)
  -n, --dry-run     say what would happen, and change nothing
  -k, --keep-going  after a failure, go on with what does not depend on it
  --set PATH=VALUE  change a value of the pipeline, such as vars.tolerance=0.1
  --force           run the named steps from nothing, even if they have a result or a checkpoint
  --accept          keep the named steps' earlier results, after an edit that cannot matter
  --from KEY|last   with --accept, which result to keep where several could be meant
  --retry LABEL     run steps again whose result has this label, such as errored
  --refresh         ask the outside world again, as for today's packages
  --offline         use only answers that are on record
  --unsandboxed     run strangers' code without the sandbox
  --cache-dir DIR   keep results in DIR (default: cache)
  --remote URL      share results through a folder, an HTTP cache or s3://BUCKET; or none
  --read-only       upload nothing to it
  --require-cache   fail an expensive step that has no result, and do not run it
  --shard I/N       build only the I-th of N shares of the items
  --json            print one JSON object on standard output
  -h, --help        this text, or a command's
  --version
`;

export const COMMANDS = {
  build: {
    words: '[target…]',
    summary: 'the same, for a target that is named like a command',
    load: () => import('./commands/build.js'),
    help: `Usage: cmbuild build [target[:item]…] [flags]

Brings targets up to date, as \`cmbuild\` alone does. With none named, it builds the pipeline's default.
\`cmbuild --help\` lists the flags.

Example: cmbuild build train:depth=2 -j 4
`,
  },
  init: {
    words: '',
    summary: 'write a pipeline for the files in this folder',
    load: () => import('./commands/init.js'),
    help: `Usage: cmbuild init [template source…]

Writes a pipeline for the files that it finds in this folder. It never overwrites one.

  init bugs URL|FILE…          turns forum posts into a buggy and a patched program
  init repo URL|FOLDER|CSV…    scores how hard repositories are to reproduce
  --trust-folder               score this very folder, with the rules, plans and checklist that it holds

Example: cmbuild -C old-project init
`,
  },
  list: {
    words: '[target]',
    summary: "the targets and their state, or one target's steps",
    load: () => import('./commands/list.js'),
    help: `Usage: cmbuild list [target[:item]…] [--json]

Lists the targets with the state of their steps, or the steps of the targets named.

Example: cmbuild list train
`,
  },
  why: {
    words: 'target…',
    summary: 'why a step ran, or would run',
    load: () => import('./commands/why.js'),
    help: `Usage: cmbuild why [target[:item]…] [--json]

Says why each step would run, down to the field or file that changed. For a fresh step, says why
it last ran. It takes the flags of a build, so you can ask before you change something.

Example: cmbuild why train:depth=2 --set vars.epochs=20
`,
  },
  graph: {
    words: '',
    summary: 'the targets as DOT, Mermaid or JSON',
    load: () => import('./commands/graph.js'),
    help: `Usage: cmbuild graph [target…] [--format dot|mermaid|json]

Prints the targets, or those that the named ones need, and how they depend on each other.

Example: cmbuild graph | dot -Tsvg > graph.svg
`,
  },
  log: {
    words: 'target…',
    summary: 'what a step printed',
    load: () => import('./commands/log.js'),
    help: `Usage: cmbuild log target[:item]… [--json]

Prints a step's log: of the run in progress, of the attempt that failed, or of its result.

Example: cmbuild log train:depth=2,table=a
`,
  },
  watch: {
    words: '[target…]',
    summary: 'build again on every change',
    load: () => import('./commands/watch.js'),
    help: `Usage: cmbuild watch [target[:item]…]

Builds, and builds again whenever a source, a rule or the pipeline changes. Ctrl-C ends it.

Example: cmbuild watch figures -k
`,
  },
  adopt: {
    words: 'target',
    summary: "record files that exist already as a target's results",
    load: () => import('./commands/adopt.js'),
    help: `Usage: cmbuild adopt target[:item] --from FOLDER

Records the files in a folder as each step's result, under today's key, and runs none of those
steps. In FOLDER, {NAME} stands for the step's item in that dimension. The results are labelled
"adopted" for ever, and reach a remote cache only through \`cmbuild cache push\`.

Example: cmbuild adopt train --from 'runs/{config}/s{seed}'
`,
  },
  lock: {
    words: '[target…]',
    summary: 'build, and write the keys and results to cmbuild.lock',
    load: () => import('./commands/lock.js'),
    help: `Usage: cmbuild lock [target[:item]…]

Builds, and writes cmbuild.lock: each step's key, files and provenance, and the answers from outside
that the keys rest on. With --refresh it takes new answers.

Example: cmbuild lock figures tables
`,
  },
  verify: {
    words: '',
    summary: 'build or restore, and compare with cmbuild.lock',
    load: () => import('./commands/verify.js'),
    help: `Usage: cmbuild verify [target[:item]…] [flags]

Builds or restores what cmbuild.lock names, and compares each file with it. Exits 1 if one differs.
It changes no result, output or copy.

  --rerun TARGET    recompute it, though it has a result
  --allow-restored  pass even if nothing was recomputed
  --junit FILE      also write JUnit XML
  --markdown FILE   also add a summary to FILE, such as $GITHUB_STEP_SUMMARY

Example: cmbuild verify --rerun table --require-cache
`,
  },
  cache: {
    words: '',
    summary: 'stats, check, gc, push, pull, export or import',
    load: () => import('./commands/cache.js'),
    help: `Usage: cmbuild cache stats [--json]
       cmbuild cache check [--fix] [--json]
       cmbuild cache gc [--max-size SIZE] [--max-age AGE] [-n] [--json]
       cmbuild cache push|pull [target…] [--remote URL]
       cmbuild cache export FILE.tar.gz [target…]
       cmbuild cache import FILE

stats  the size of the store, and the hours that it holds and has saved
check  read everything and report damage; --fix removes what is damaged
gc     remove the least recently used results, checkpoints and undeclared files, except what is
       in use in any project, locked or adopted
push   upload the results of the targets and of what they need; by default, of every target
pull   download the same, whole, and bring back the results that cmbuild.lock names
export pack the targets' results into one archive, with only the records of the steps before them
import add an archive's results to the store

Example: cmbuild cache gc --max-size 50G --max-age 30d -n
`,
  },
  serve: {
    words: '',
    summary: 'show the project in a browser, live during a build',
    load: () => import('./commands/serve.js'),
    help: `Usage: cmbuild serve [target…] [flags]

Shows the project in a browser, and follows any build in it. It builds nothing of the project's itself.
Give it the --set and --cache-dir that the build has. Its JSON API is described at /openapi.json.
Every request needs the token in the address that it prints. CMBUILD_TOKEN sets one that lasts.

  --port N          listen on this port (default: 8470, or any that is free)
  --host ADDRESS    listen there (default: 127.0.0.1)
  --allow-host NAME also answer to this name, as behind a proxy
  --trust-folder    the folder is your own: jobs use its models, checklist, rules, lock and .env
  --queue N         the most jobs that may be waiting or running (default: 20)

Example: cmbuild serve --port 8000
`,
  },
  doctor: {
    words: '',
    summary: 'check that this machine has what builds need',
    load: () => import('./commands/doctor.js'),
    help: `Usage: cmbuild doctor [--json]

Checks the programs, the sandbox, the store and the pipeline, and says how to fix what is wrong.

Example: cmbuild doctor
`,
  },
  completion: {
    words: 'SHELL',
    summary: 'print the script that completes commands and targets',
    yields: true,
    load: () => import('./completion.js'),
    help: `Usage: cmbuild completion bash|zsh|fish

Prints a script that completes commands, flags, targets, and items that have been built. Put the line
below in ~/.bashrc, the same with zsh in ~/.zshrc, or \`cmbuild completion fish | source\` in config.fish.

Example: eval "$(cmbuild completion bash)"
`,
  },
} as const satisfies Record<string, Command>;

export function commandNamed(name: string): Command | undefined {
  return Object.entries(COMMANDS).find(([own]) => own === name)?.[1];
}
