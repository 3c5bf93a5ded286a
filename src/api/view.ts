// How a pack shows its results in a browser, and offers work there.

import type { Block } from './blocks.js';
import type { Folder } from './host.js';
import type { Schema } from './rule.js';
import type { Value } from './value.js';

/** One step's result. */
export interface Viewed {
  readonly paths: readonly string[];
  /** Undefined if the result has no such file. */
  bytes(path: string): Promise<Buffer | undefined>;
  /** The steps with a result in the target that one of this target's inputs names. */
  stepsOf(input: string): readonly { readonly id: string; readonly item: string }[];
}

export type View = (result: Viewed) => Promise<readonly Block[]>;

type Fields = Readonly<Record<string, string>>;

/** `POST /NAME/KIND` starts a job, which is a build, and `GET /NAME/SUBJECT` gives what is known of one thing. */
export interface Service<Outcome extends object = object> {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  /** Jobs of one kind run in turn, and never wait for those of another. */
  readonly kinds: Readonly<Record<string, { readonly label: string; readonly description: string }>>;
  /** The fields of a request, each a string with a `title` and `examples`. */
  readonly fields: Readonly<Record<string, Schema>>;
  readonly required: readonly string[];
  /** The field that names what a job is about. */
  readonly subject: string;
  /** A JSON Schema for a job's result. */
  readonly result: Schema;
  /** The request with its subject filled in. Throws a `PipelineError` to refuse it. */
  accept(request: Fields, flags: Readonly<Record<string, readonly string[]>>): Fields;
  /** Each of its targets is built, and the last holds the result. */
  pipeline(kind: string, request: Fields, folder: Folder): Value;
  /** What its jobs would take from the folder if it were trusted, for a notice. */
  unread(folder: Folder): readonly string[];
  outcome(request: Fields, result: Viewed): Promise<Outcome>;
  view(outcome: Outcome): readonly Block[];
  /** Given the outcomes of its jobs, newest first, and the project's own results by their rule. */
  find(
    subject: string,
    outcomes: readonly Outcome[],
    resultsOf: (rule: string) => readonly Viewed[],
  ): Promise<Outcome | undefined>;
}
