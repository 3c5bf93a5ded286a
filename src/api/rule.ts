// What a rule is, and what it may do. Built-in rules and a project's own have this one interface.

import type { Files } from './files.js';
import type { Host } from './host.js';
import type { Value } from './value.js';

/** A JSON Schema. */
export type Schema = Readonly<Record<string, unknown>>;

export interface InputSpec {
  readonly description?: string;
  /** A target may leave it out. */
  readonly optional?: boolean;
  /** The rule needs the files' names alone, so editing one changes no key. */
  readonly namesOnly?: boolean;
  /** Its files are programs that the body runs, so the step also gets the project's files that they import. */
  readonly imports?: boolean;
  /** Addresses in its files may hold logins, which the rule leaves out of its result. See `withLogins`. */
  readonly logins?: boolean;
  /** Its gathered items have `prices`, which are then part of the key. */
  readonly prices?: boolean;
}

export interface Rule<Settings = Readonly<Record<string, Value>>> {
  readonly description?: string;
  /** Identifies a built-in rule's behaviour. A project's own rule is identified by its files. */
  readonly revision?: number;
  /** The labels of results in which a built-in rule gave up. Those are made again after any change to its code. */
  readonly givesUp?: readonly string[];
  /** Files that the body reads, such as prompts. Their content is part of the key. */
  readonly data?: readonly URL[];
  /** A JSON Schema for each setting under `with`. One without a `default` may be left out. */
  readonly settings?: Readonly<Record<string, Schema>>;
  /** Settings that a target must give. */
  readonly required?: readonly string[];
  /** The names that a target gives under `in` or `gather`. Without this, any are allowed. */
  readonly inputs?: Readonly<Record<string, InputSpec>>;
  /** The input that names what its step is about. The pages show the steps about one file together. */
  readonly about?: string;
  /** The files that the body leaves. A target's own `out` adds to them. */
  readonly out?: readonly string[];
  /** An output to print when the target is asked for by name. */
  readonly show?: string;
  /**
   * Limits that the body enforces itself, with their defaults: `timeout` (seconds), `memory`
   * (bytes), and durations that a target sets under `with`. None of them is part of the key.
   */
  readonly limits?: Readonly<Record<string, number>>;
  /** It may call a model. A target that names no profile under `llm` gets `default`, if there is one. */
  readonly llm?: boolean;
  /** Further models that it may call, which a target names as in `llm: { default: a, reviewer: b }`. */
  readonly roles?: readonly string[];
  /** The names of its prompts, which a target may replace under `prompts`. See `ownPrompt`. */
  readonly prompts?: readonly string[];
  /**
   * The settings that decide its result if it neither calls a model nor reads a profile or a prompt. Default: all.
   * Such a result serves every model, prompt and repeat. It must be a pure function.
   */
  withoutModel?(settings: Settings): Readonly<Record<string, Value | undefined>>;
  /** Settings that only end the work at a count, such as a number of rounds. See `needed`. */
  readonly maxima?: readonly string[];
  /** What `verify` does not compare, because it is a measured time: `FILE` or `FILE#FIELD`, as under `ignore`. */
  readonly timings?: readonly string[];
  /** Its body calls `install`, so `runtime: docker` applies to it without an `environment`. */
  readonly installs?: boolean;
  /** Its body calls `report`, so its key covers how and when each step before it was built. */
  readonly reports?: boolean;
  /** Selects the files that matter from some inputs, before the key is made. It must be a pure function. */
  narrow?(inputs: Readonly<Record<string, readonly PeekedFile[]>>): Record<string, readonly PeekedFile[]>;
  run(context: RuleContext<Settings>): void | Promise<void>;
}

export interface PeekedFile {
  /** Its path in the step's folder. */
  readonly path: string;
  /** Its path below the folder or glob that the input names. */
  readonly name: string;
  readonly size: number;
  peek(): Buffer;
}

export interface InputFile {
  /** Its path in the step's folder. */
  readonly path: string;
  /** Its path below the folder or glob that the input names. */
  readonly name: string;
  readonly size: number;
  readonly executable: boolean;
  bytes(): Promise<Buffer>;
  /** Its bytes in chunks, for a file too large for memory. Read them to the end. */
  chunks(): AsyncIterable<Buffer>;
  /** As UTF-8, or as UTF-16 after a byte order mark. Anything else throws, naming the file and the line. */
  text(): Promise<string>;
  /** Copies it to a path in the step's folder, without loading it into memory. */
  copy(to: string): Promise<void>;
}

export interface GatheredItem {
  readonly item: string;
  readonly dimensions: Readonly<Record<string, string>>;
  readonly status: 'ok' | 'omitted' | 'failed' | 'blocked';
  readonly files: readonly InputFile[];
  /** For an input marked `prices`: what its models cost today, by role. Null for a profile that has no `price`. */
  readonly prices?: Readonly<Record<string, Price | null>> | undefined;
}

/** Dollars for a million tokens. */
export interface Price {
  readonly input: number;
  readonly output: number;
}

/** What the replies of one model took when they were made, so it is the same when they are replayed. */
export interface ModelUsage {
  readonly calls: number;
  readonly input_tokens: number;
  readonly output_tokens: number;
  readonly seconds: number;
  /** The model's names and the server's fingerprints, as the server reported them. */
  readonly versions: readonly string[];
  readonly fingerprints: readonly string[];
}

export interface Command {
  readonly argv: readonly string[];
  /** Below the folder that the command sees. */
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
  /** Variables of the host to pass on unhashed. `*` stands for anything. */
  readonly passEnv?: readonly string[];
  /** Seconds. Default: what is left of the step's own. */
  readonly timeout?: number;
  /** Set this for strangers' code. */
  readonly sandbox?: SandboxRequest | true;
  /** It is a program of this machine, such as an installer, whatever the target's runtime. */
  readonly onHost?: boolean;
}

export interface SandboxRequest {
  /** The part of the step's folder that the command sees. Default: all of it, inputs included. */
  readonly folder?: string;
  /** Where the command sees it. Default: `/cmbuild-step`. */
  readonly at?: string;
  /** Inputs whose files are put in folders below it, by name. Large ones are not copied. */
  readonly mounts?: readonly { readonly input: string; readonly to: string }[];
  /** Folders below it that cannot be written, with what is mounted in them. */
  readonly readOnly?: readonly string[];
  /** Absolute paths of the host to mount read-only at the same place. */
  readonly expose?: readonly string[];
  /** Default: the target's `network`, and else none. */
  readonly network?: boolean;
}

export interface Exit {
  /** The limit at which cmbuild ended the command, if it did. */
  readonly stopped: 'timeout' | 'memory' | 'output' | undefined;
  /** As a shell gives it: 128 plus the number of the signal, if one ended the command. */
  readonly exitCode: number;
}

export interface Finished extends Exit {
  readonly stdout: string;
  /** Only the end. The step's log has all of it. */
  readonly stderr: string;
}

/** A process to talk to in lines of text. It is ended with the step at the latest. */
export interface Session {
  /** The path at which the process sees its folder. */
  readonly root: string;
  send(line: string): void;
  /** The next line of standard output; undefined once the process has ended. */
  receive(): Promise<string | undefined>;
  /** Ends the process and all that it started, and says how it ended. */
  close(): Promise<Exit>;
}

export interface Message {
  readonly role: 'system' | 'user' | 'assistant' | 'tool';
  readonly content: string;
  /** With `assistant`, the calls of its reply. */
  readonly calls?: readonly ToolCall[];
  /** With `tool`, the id of the call that it answers. */
  readonly callId?: string;
  /**
   * If the content may differ between runs of one step, as a program's output does: the part that stays the same.
   * A step's recorded calls are matched by this text instead.
   */
  readonly steady?: string;
}

export interface Tool {
  readonly name: string;
  readonly description: string;
  readonly parameters: Readonly<Record<string, Value>>;
}

export interface ToolCall {
  readonly id: string;
  readonly name: string;
  /** As the model wrote them, which may not be JSON. */
  readonly arguments: string;
}

export interface ChatOptions {
  /** One of the rule's `roles`, to ask in place of the target's own model. */
  readonly role?: string;
  /** The model is told to call one of these. Check what it calls. */
  readonly tools?: readonly Tool[];
}

export interface Reply {
  readonly text: string;
  readonly calls?: readonly ToolCall[];
  /** `length`: the text was cut off. `too_long`: the request did not fit, and there is no text. */
  readonly ending: 'done' | 'length' | 'refused' | 'too_long';
  /** With `too_long`, how many tokens the server takes, if it said. */
  readonly contextTokens?: number;
  /** What the call cost when it was made. Dollars are null if the profile has no `price`. */
  readonly tokens: number;
  readonly dollars: number | null;
  readonly seconds: number;
  /** The step has sent this request before at temperature 0, so this is the same reply again, at no cost. */
  readonly repeated?: true;
}

/** What rules and kinds of environment can both do. */
export interface Workspace {
  /** A private folder. Outputs are whatever is in it at the end. */
  readonly folder: string;
  /** Fires when the build is interrupted or the step's time is up. */
  readonly signal: AbortSignal;
  /** The user passed `--offline`. */
  readonly offline: boolean;
  /** File operations that cannot leave the folder. */
  readonly fs: Files;
  /** A read-only view of this machine. */
  readonly host: Host;
  /** Says what the step is doing now, in a few words, for the display of progress. */
  progress(activity: string): void;
  /** Short for `fs.write`. */
  write(path: string, data: string | Uint8Array): void;
  log(text: string): void;
  /** Runs a command to its end. A nonzero exit is for the caller to judge. */
  run(command: Command): Promise<Finished>;
  session(command: Command): Promise<Session>;
  /**
   * Looks something up in the outside world, and caches the answer until `--refresh`. `cmbuild lock` saves it,
   * unless it is `bulk`: raw data, such as a listing or a download, and not a choice made from it.
   */
  ask<Answer extends Value>(question: Value, find: () => Promise<Answer>, kind?: 'bulk'): Promise<Answer>;
  /**
   * Puts back the logins that `withoutLogins` took from a text's addresses. They come from the environment's
   * declaration, or from the inputs marked `logins` of this step and of those before it.
   */
  withLogins(text: string): Promise<string>;
  /** A value from the environment or the project's `.env`. Keep it out of results. */
  secret(name: string): string | undefined;
  /** Like `secret`, for a key that will be sent to a server. It is given only if it is meant for that address. */
  credential(request: CredentialRequest): Credential;
  /** A folder in the user's cache for a program that cmbuild installs. `install` fills it, once. */
  tool(name: string, install: (folder: string) => Promise<void>): Promise<string>;
}

export interface CredentialRequest {
  /** The variable that holds it. */
  readonly name: string;
  /** Where it would be sent. */
  readonly address: string;
  /** The usual address of the service that it is for, and the variable by which a user names another. */
  readonly service?: { readonly address?: string; readonly variable?: string };
  /** The pipeline chose the variable. */
  readonly namedByPipeline?: boolean;
  /** What the user has saved elsewhere, as in their home folder. The variable comes first. */
  readonly saved?: string | undefined;
}

/** If neither field is set, there is no key. */
export interface Credential {
  readonly value?: string;
  /** A key exists, but not for this address. A message for the user, which ends with the line that would allow it. */
  readonly withheld?: string;
}

export interface RuleContext<Settings = Readonly<Record<string, Value>>> extends Workspace {
  readonly settings: Settings;
  /** The values of the rule's `limits` for this step. */
  readonly limits: Readonly<Record<string, number>>;
  /** The target's model profile: those of its fields that are in the key. */
  readonly profile: Readonly<Record<string, Value>> | undefined;
  /** The same for each of the rule's `roles` that the target gives a model. */
  readonly profiles: Readonly<Record<string, Readonly<Record<string, Value>>>>;
  /** Asks the target's model. The reply is recorded, and the same request is not paid for again. */
  chat(messages: readonly Message[], options?: ChatOptions): Promise<Reply>;
  /** Which repeat this is, from 1. Like reading a profile, asking keeps the result from serving other repeats. */
  repeat(): number;
  /** The text that the user gave in place of one of the rule's `prompts`, if any. */
  ownPrompt(name: string): string | undefined;
  /** What the step's calls have taken so far, by role. The target's own model has the role `default`. */
  usage(): Readonly<Record<string, ModelUsage>>;
  /** The vector that the target's model gives a text, recorded in the same way. None if it is too long. */
  embed(text: string): Promise<readonly number[] | undefined>;
  /**
   * Installs an environment that the body chooses, from the text of a lock file such as `requirements.lock`.
   * It throws a `Fault` only if the machine or the network is the cause.
   */
  install(lockFile: string, lock: string): Promise<Pick<Workspace, 'run' | 'session'>>;
  /**
   * Runs one of cmbuild's own commands, such as `revive`, in a folder of the step. It has a store of its own there
   * and no remote cache. Its strangers' code is sandboxed as the step's is, on the same runtime.
   */
  cmbuild(words: readonly string[], folder: string): Promise<Finished>;
  /** Shows the user a question, and gives the line that they type. Call it inside `ask` to cache the answer, so that the user is prompted only once. */
  prompt(question: string): Promise<string>;
  /** An input's files, in bytewise order; none if an optional input is absent. */
  files(input: string): readonly InputFile[];
  /** The one file of an input, or the one in it with this name. */
  file(input: string, name?: string): InputFile;
  /** The items of an input under `gather`. */
  gathered(input: string): readonly GatheredItem[];
  /**
   * Builds an image from files by their paths, `Dockerfile` among them, and leaves `image.lock`,
   * which makes the target an environment.
   */
  buildImage(files: Readonly<Record<string, InputFile>>, platform: string): Promise<void>;
  /**
   * Writes the pages of `cmbuild serve` for all steps before this one, starting at `index.html`. The files
   * of the targets that it names are copied too, if they have at most `fileBytes`.
   */
  report(options: { readonly title: string; readonly fileBytes: number }): Promise<void>;
  /** Labels the result, so that `--retry LABEL` can pick it. */
  tag(label: string): void;
  /** Records that one of the rule's `limits` ended the work. A higher one will run it again. */
  limitedBy(name: string): void;
  /** Records that one of the rule's `maxima` did not end the work, so that any value from `count` up has this result. */
  needed(name: string, count: number): void;
}

/** Gives a rule its types. It changes nothing at run time. */
export function defineRule<Settings = Readonly<Record<string, Value>>>(rule: Rule<Settings>): Rule<Settings> {
  return rule;
}
