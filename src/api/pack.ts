// What a pack of rules supplies. Everything is loaded only when a build needs it.

import type { CommandHost, Folder, Host } from './host.js';
import type { Language } from './language.js';
import type { PipelineDeclaration } from './pipeline.js';
import type { Rule, Schema, Workspace } from './rule.js';
import type { Runner } from './runner.js';
import type { Value } from './value.js';
import type { RuleView, Service, Summariser } from './view.js';

type Lazy<T> = () => Promise<T>;

export interface Pack {
  /** By full name. A rule's settings are checked against its schema before its body sees them. */
  readonly rules: Readonly<Record<string, Lazy<Rule<never>>>>;
  /** By the field in which a target names the file to run. pipeline.schema.json lists the field too. */
  readonly runners?: Readonly<Record<string, Lazy<Runner>>>;
  /**
   * By the field that selects the kind, such as `python` in `environment: { python: "3.11" }`.
   * `environment: PATH` is short for `{ file: PATH }`.
   */
  readonly environments?: Readonly<Record<string, Lazy<EnvironmentKind>>>;
  /** For the locks that targets leave, and that rules install. */
  readonly installers?: readonly Lazy<Installer>[];
  /** Finds what `environment: active` means. */
  readonly active?: Lazy<ActiveFinder>;
  /** Finds the packages of an interpreter that a step takes from the machine. */
  readonly packages?: Lazy<PackageLister>;
  /** Finds the project's files that a step's programs import. */
  readonly language?: Lazy<Language>;
  /** By a file's extension, with its dot: its values by name, for `cmbuild verify`. */
  readonly formats?: Readonly<
    Record<string, Lazy<(bytes: Uint8Array) => Readonly<Record<string, string | number>>>>
  >;
  /** For `cmbuild verify` under a tolerance, where both versions of a file are at hand. */
  readonly comparison?: Lazy<FileComparison>;
  /** By the word after `cmbuild`. */
  readonly commands?: Readonly<
    Record<string, { readonly summary: string; readonly load: Lazy<PackCommand> }>
  >;
  /** Tried in order by `cmbuild init`. */
  readonly starter?: Lazy<Starter>;
  /** By the word after `cmbuild init`. */
  readonly templates?: Readonly<Record<string, Lazy<Template>>>;
  readonly checks?: Lazy<readonly Check[]>;
  /** By the name of the rule whose results they show. */
  readonly views?: Readonly<Record<string, RuleView>>;
  /** Leads the first page, and gives a page to each file that steps are about. */
  readonly summary?: Lazy<Summariser>;
  /** Makes its tools for one connection to `cmbuild mcp`. */
  readonly tools?: Lazy<() => readonly AgentTool[]>;
  /** Work that `cmbuild serve` does on request, and the flags that it adds there, which may be repeated. */
  readonly service?: {
    readonly flags: Readonly<Record<string, { readonly value: string; readonly help: string }>>;
    readonly load: Lazy<Service>;
  };
}

/** A named value of a file that is not as in the lock. A side is undefined where it lacks the value. */
export interface Mismatch {
  readonly field: string;
  readonly locked: string | number | boolean | null | undefined;
  readonly now: string | number | boolean | null | undefined;
}

/** Gives the mismatches that count, or undefined for a file that the pack cannot compare by value. */
export type FileComparison = (file: {
  readonly path: string;
  readonly locked: Buffer;
  readonly now: Buffer;
  /** Two numbers may differ by `relative` times their size, plus `absolute`. */
  readonly tolerance: { readonly relative: number; readonly absolute: number };
  /** What the engine found by the file's fields. Undefined if it is not text. */
  readonly found: readonly Mismatch[] | undefined;
}) => Promise<readonly Mismatch[] | undefined>;

export interface Flag {
  /** One letter. */
  readonly short?: string;
  /** What the help calls its value, such as FILE. A flag without one is a switch. */
  readonly value?: string;
  /** It may be repeated, and its values come as a list. */
  readonly multiple?: true;
  readonly help: string;
}

/** What a command accepts, and what its `--help` says. */
export interface CommandHelp {
  readonly description: string;
  /** `<name>` is required, `[name]` is optional, and `...` after the name allows several. */
  readonly operands?: readonly string[];
  /** By long name, without the dashes. */
  readonly flags?: Readonly<Record<string, Flag>>;
  /** Printed below the flags. */
  readonly notes?: string;
  readonly example: string;
}

/** It takes the flags of a build as well as its own. */
export interface PackCommand extends CommandHelp {
  /** If its name and all its operands name targets, those are built. Set it on a new command. */
  readonly yieldsToTarget?: true;
  /** Gives the exit status. */
  run(call: CommandCall): Promise<number>;
}

export interface CommandCall extends Folder {
  readonly words: readonly string[];
  readonly flags: Readonly<Record<string, string | boolean | readonly (string | boolean)[] | undefined>>;
  /** The words with which another program can start cmbuild. */
  readonly program: readonly string[];
  /** The folder that the user's paths start from. */
  readonly directory: string;
  /** The command's own files, by plain names. They stay with the working copy, and `cache gc` leaves them. */
  readonly kept: {
    read(name: string): string | undefined;
    write(name: string, text: string): void;
    /** The absolute path of a folder among them, which may not exist. A pipeline can take it as an input. */
    folder(name: string): string;
    /** Copies files into such a folder, in the order given. */
    addFiles(name: string, paths: readonly string[]): void;
  };
  /** Writes to standard output. */
  print(text: string): void;
  /** Tells the user what is ignored because the folder is not trusted: these things, and the engine's own. */
  reportIgnoredFiles(things: readonly string[]): void;
  /**
   * Builds a pipeline with the user's flags and with progress shown.
   * Results of earlier calls stay in `outputs/`, and its inputs may name them.
   */
  build(
    pipeline: PipelineDeclaration,
    named?: readonly NamedStep[],
  ): Promise<{
    readonly ok: boolean;
    readonly interrupted?: true;
    /** The number of steps with each status. */
    readonly counts: Readonly<Record<string, number>>;
    readonly steps: readonly { readonly id: string; readonly status: string; readonly reason: string }[];
    readonly usage?: object;
  }>;
  /** Replaces or makes a file of the user's, all at once. One that exists keeps its permissions. */
  writeFile(path: string, data: string | Uint8Array): void;
  /** Installs the environment of a target, or that of a path which a build has named. */
  environmentOf(name: string): Promise<OpenEnvironment>;
}

/** A step that the user may name by a path, in `cmbuild log`, `why`, `list` and `shell`. Paths are absolute. */
export interface NamedStep {
  readonly path: string;
  readonly step: string;
  /** Where a shell in its environment starts, and the files and folders that it may change. */
  readonly folder: string;
  readonly visible: readonly string[];
  /** The flags with which the pack's command would build it again. */
  readonly flags?: readonly string[];
}

export interface OpenEnvironment {
  /** Runs a command, or else a shell, on cmbuild's own terminal or streams. Gives the exit status. */
  run(command: readonly string[], options: AttachOptions): Promise<number>;
}

export interface AttachOptions {
  /** Whether it has the network, if it is in the sandbox. */
  readonly network: boolean;
  readonly env?: Readonly<Record<string, string>>;
  /** Sockets that it makes in the folder `$CMBUILD_SOCKETS`, each with the address at which cmbuild offers it. */
  readonly sockets?: readonly {
    readonly name: string;
    readonly listen: { readonly host: string; readonly port: number } | { readonly path: string };
  }[];
}

/** A tool of `cmbuild mcp`, for the user's own coding agent to call. */
export interface AgentTool {
  readonly name: string;
  /** All that an agent knows of the tool. */
  readonly description: string;
  /** A JSON Schema for each argument. They are checked before `run` sees them. */
  readonly takes?: Readonly<Record<string, Schema>>;
  readonly required?: readonly string[];
  /** It changes nothing and is quick, so it may be called while another tool is at work. */
  readonly readOnly?: true;
  /** Stopping it would lose earlier work, so it goes on when the client cancels the request. */
  readonly outlivesRequest?: true;
  /** Gives the text for the agent. What it throws is shown as the tool's error. */
  run(args: Readonly<Record<string, Value>>, request: ToolRequest): Promise<string>;
}

export interface ToolRequest {
  /** The name that the agent's program gives itself. */
  readonly client: string;
  /** Fires when this call is stopped. */
  readonly signal: AbortSignal;
  /** What the pack's command would get from a command line, with these flags added to the server's. */
  commandCall(command: ToolCommand): CommandCall;
}

export interface ToolCommand {
  readonly name: string;
  readonly words: readonly string[];
  readonly flags: CommandCall['flags'];
  /** Interrupts its builds, which may outlive the call. The end of the connection does too. */
  readonly signal: AbortSignal;
  print(text: string): void;
  /** Answers a rule's `prompt`. Undefined fails the step. */
  answer?(question: string): Promise<string | undefined>;
}

export interface EnvironmentKind {
  /** A JSON Schema for each field of the declaration. */
  readonly fields: Readonly<Record<string, Schema>>;
  /** Fields that name files of the project, which have to exist. */
  readonly fileFields: readonly string[];
  /** It reads every file that may hold a login before it calls the workspace. */
  lock(
    declaration: Readonly<Record<string, Value>>,
    project: EnvironmentFiles,
    workspace: Workspace,
  ): Promise<LockedEnvironment>;
}

/** The files that describe an environment. Paths start from the project's folder, and the build notices a change. */
export interface EnvironmentFiles extends Omit<TrackedHost, 'variable'> {
  /** The files that a path or glob names. It throws if there are none. */
  find(pattern: string): string[];
  /** Shows the user a line. */
  notify(message: string): void;
}

export interface LockedEnvironment {
  readonly installer: Installer;
  /** The environment's identity: text that is the same on every platform. */
  readonly lock: string;
  /** The files and folders of the user's own packages. A step gets copies, which it finds through the variable. */
  readonly sources?: { readonly paths: readonly string[]; readonly searchVariable: string };
}

export interface Installer {
  /** The output by which a target is an environment of this kind. It holds a lock. */
  readonly lockFile: string;
  /** What an installation depends on besides its lock, such as this machine's interpreter. */
  machineIdentity(lock: string, workspace: Workspace): Promise<string>;
  install(lock: string, folder: string, workspace: Workspace): Promise<Activation>;
  /**
   * Work on an installed environment that only makes it quicker, such as compiling. It runs beside the steps and is
   * stopped when the build ends. Later builds call it again, until it has returned once. Its errors are ignored.
   */
  speedUp?(lock: string, folder: string, workspace: Workspace): Promise<void>;
  /** The same environment as an image, for `runtime: docker`. */
  dockerfile?(lock: string): string;
}

/** A pack reads the machine through this, so that the engine can record what it read and notice a change. */
export interface TrackedHost {
  variable(name: string): string | undefined;
  /** Empty if it is not a folder. */
  names(folder: string): string[];
  kind(path: string): 'file' | 'folder' | 'special' | 'absent';
  text(path: string): string | undefined;
}

export type ActiveFinder = (look: TrackedHost) => ActiveEnvironment | undefined;

export interface PackageLister {
  /** By a program's name. */
  isInterpreter(name: string): boolean;
  /** The variables that decide what it can load. */
  readonly variables: readonly string[];
  /** For each package, by a name for messages such as "Python package numpy": text that changes when it does. */
  list(
    look: TrackedHost & {
      /** As the step has them. */
      readonly variables: Readonly<Record<string, string>>;
      /** Changes with the file's content. */
      state(path: string): string;
      /** Runs the interpreter, and gives what it printed. */
      run(args: readonly string[], variables: Readonly<Record<string, string>>): string;
    },
  ): Readonly<Record<string, string>>;
}

export interface ActiveEnvironment {
  /** Its identity: a line for each thing that is installed, with no path of this machine in it. */
  readonly packages: readonly string[];
  /** The files and folders that editable packages are read from. A step gets copies of them. */
  readonly sources: readonly string[];
  /** The variable through which a step finds those copies first. */
  readonly searchVariable: string;
  readonly activation: Activation;
}

/** How commands use an installed environment. */
export interface Activation {
  /** Folders to put first on `PATH`. */
  readonly path: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly passEnv: readonly string[];
  /** The host's paths that a sandbox must expose, besides the environment's own folder. */
  readonly expose: readonly string[];
}

/**
 * Given the paths of a folder's files, a pipeline for them; undefined if none is this pack's.
 * A path that ends in `/` is an installed environment, which was not looked into.
 */
export type Starter = (
  files: readonly string[],
  read: (path: string) => string,
) => { pipeline: string; summary: string } | undefined;

/** A pipeline for what the user names: addresses, or paths from the project's folder, which is `root`. */
export type Template = (
  sources: readonly string[],
  root: string,
  trusted: boolean,
  host: Host,
) => {
  pipeline: string;
  summary: string;
  /** Files to write beside the pipeline, unless they exist. */
  files?: Readonly<Record<string, string>>;
};

export interface Check {
  readonly name: string;
  run(host: CommandHost): Promise<{ ok: boolean; detail: string }>;
}
