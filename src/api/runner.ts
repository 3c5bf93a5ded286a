// A kind of file that holds the user's own code among prose, and that a target names in place of `run`.
// Its step is a `run` step in every other way. A change that leaves the code alone runs nothing.

import type { Files } from './files.js';
import { isRecord, type Value } from './value.js';

export interface Runner {
  /** Identifies its behaviour in a key, as a built-in rule's does. */
  readonly revision: number;
  /** The step's command, which starts in the step's folder. It is not in the key. */
  readonly script: string;
  /** The output that holds the file with what its code showed. */
  readonly executed: string;
  /** The outputs that show `executed` in other formats. `verify` does not compare them. */
  readonly renderings: readonly string[];
  /** `folder` is where the code starts, below the step's. It throws if the file cannot be run. */
  open(file: { readonly path: string; readonly folder: string; readonly bytes: Buffer }): Runnable;
}

/** The target's `params`. A scalar that JavaScript would respell is given as written: see `unquotedText`. */
export type Params = Readonly<Record<string, Value>>;

/** The text of files, by their paths. */
export type Texts = Readonly<Record<string, string>>;

export interface Runnable {
  /** All of the file that can affect a run. */
  readonly code: string;
  /** The code alone, as a file of a kind whose imports a pack's `language` can find. */
  readonly program: { readonly extension: string; readonly text: string };
  /** The code as one script, in which the engine looks for the machine's programs and paths. */
  readonly source: string;
  /** The files that the command needs, by their paths below `in/`, and what to tell the user first. */
  prepare(params: Params): Promise<{ readonly files: Texts; readonly warnings: readonly string[] }>;
  /** Called when the command has ended, however it ended. It removes the command's scratch files. */
  finish(params: Params, ended: EndedCommand): Promise<RunEnding>;
  /** The outputs for this file, given `executed` from a run of the same `code`. Undefined if that does not fit. */
  refresh(params: Params, executed: Buffer): Promise<Texts | undefined>;
}

export interface EndedCommand {
  readonly fs: Files;
  readonly hasEnvironment: boolean;
  /** The end of the step's log. */
  readonly log: string;
  /** Hides the target's secrets. */
  redact(text: string): string;
}

export interface RunEnding {
  readonly outputs: Texts;
  /** Why the code failed, in place of the command's exit status. */
  readonly failure?: string | undefined;
  /** Where the code was, if the command was ended from outside. */
  readonly place?: string | undefined;
}

const UNQUOTED = '$unquoted';

/** Stands for a number or boolean whose spelling would be lost, such as `1e-3`, `1.0` or `True`. */
export function unquoted(text: string): Value {
  return { [UNQUOTED]: text };
}

export function unquotedText(value: Value | undefined): string | undefined {
  const text = isRecord(value) ? value[UNQUOTED] : undefined;
  return typeof text === 'string' ? text : undefined;
}
