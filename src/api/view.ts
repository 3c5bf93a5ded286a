// How a pack shows its results in a browser, and offers work there.

import type { Block, Datum, Page } from './blocks.js';
import type { Folder } from './host.js';
import type { Schema } from './rule.js';
import type { Value } from './value.js';

/** `built` has a result that was not checked against the files as they are now. `unbuilt` is stale, and never had one. */
export type State =
  | 'fresh'
  | 'built'
  | 'stored'
  | 'running'
  | 'stale'
  | 'unbuilt'
  | 'failed'
  | 'invalid'
  | 'blocked'
  | 'omitted';

/** One step's result. */
export interface Viewed {
  readonly paths: readonly string[];
  /** Undefined if the result has no such file. */
  bytes(path: string): Promise<Buffer | undefined>;
  /** A link that saves one of its files. Undefined if there is no such file. */
  download(path: string, text: string): Datum | undefined;
  /** In the target that one of this target's inputs names, the steps that agree with this one in their dimensions. */
  stepsOf(input: string): readonly ViewedStep[];
}

export interface ViewedStep {
  readonly id: string;
  readonly item: string;
  /** Its item in each dimension. */
  readonly dimensions: Readonly<Record<string, string>>;
  readonly rule: string | undefined;
  /** The rule of the target that an input names. */
  ruleOf(input: string): string | undefined;
  /** The file that it is about, by its rule's `about`, as a path from the project's folder. */
  readonly subject: string | undefined;
  readonly state: State;
  /** Why it is not fresh. If a failed step blocks it, why that failed. */
  readonly reason: string | undefined;
  /** The failed step that blocks it. */
  readonly cause: string | undefined;
  /** The command line that builds it. */
  readonly command: string | undefined;
  /** When it last ran or was restored, in milliseconds. */
  readonly at: number | undefined;
  /** A report does not name its target, so nothing of its result may be shown. */
  readonly isWithheld: boolean;
  /** Its last result, which is an outdated one unless it is fresh or built. */
  result(): Viewed | undefined;
  /** A small JSON file of that result, which is read only once. Undefined if it is not to be had. */
  record<T>(path: string): Promise<T | undefined>;
}

export type View = (result: Viewed) => Promise<readonly Block[]>;

export interface RuleView {
  readonly title: string;
  /** The labels of results that hold bad news, such as a crash. Their steps are not shown in green. */
  readonly badLabels?: readonly string[];
  load(): Promise<View>;
}

/** What a pack has to say about a whole project. */
export interface ProjectSummary {
  /** For the top of the first page. */
  readonly blocks: readonly Block[];
  /** By subject. Each is at the route `about/SUBJECT`. */
  readonly pages: ReadonlyMap<string, () => Promise<Page>>;
}

/** It is given the steps that have a subject or a view. */
export type Summariser = (steps: readonly ViewedStep[]) => Promise<ProjectSummary>;

type Fields = Readonly<Record<string, string>>;

export interface JobKind {
  readonly label: string;
  readonly description: string;
  /** How long a job may run, unless the server is told otherwise. */
  readonly seconds: number;
}

export interface ServiceContext {
  readonly flags: Readonly<Record<string, readonly string[]>>;
  readonly folder: Folder;
  /** Only this machine can reach the server, so a request may name its files. */
  readonly isLocal: boolean;
}

/** `POST /NAME/KIND` starts a job, which is a build, and `GET /NAME/SUBJECT` gives what is known of one thing. */
export interface Service<Outcome extends object = object> {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  /** Jobs of one kind run in turn, and never wait for those of another. */
  readonly kinds: Readonly<Record<string, JobKind>>;
  /** The fields of a request, each a string with a `title` and `examples`. */
  readonly fields: Readonly<Record<string, Schema>>;
  readonly required: readonly string[];
  /** The field that names what a job is about. */
  readonly subject: string;
  /** A JSON Schema for a job's result. */
  readonly result: Schema;
  /** The request with its subject filled in. Throws a `PipelineError` to refuse it. */
  accept(request: Fields, context: ServiceContext): Fields;
  /** Each of its targets is built, and the last holds the result. A target's description names that phase of the job. */
  pipeline(kind: string, request: Fields, folder: Folder): Value;
  /** What its jobs would take from the folder if it were trusted, for a notice. */
  unread(folder: Folder): readonly string[];
  /** What it throws fails the job. */
  outcome(request: Fields, result: Pick<Viewed, 'paths' | 'bytes'>): Promise<Outcome>;
  view(outcome: Outcome): readonly Block[];
  /** For the list of jobs and a job's heading. */
  titleOf(request: Fields): string;
  readonly figure: { readonly name: string; of(outcome: Outcome): Datum };
  /** Given the outcomes of its jobs, newest first, and the project's own results by their rule. */
  find(
    subject: string,
    outcomes: readonly Outcome[],
    resultsOf: (rule: string) => readonly Viewed[],
  ): Promise<Outcome | undefined>;
}
