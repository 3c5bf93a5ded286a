// A pipeline once it has been checked: targets that point at each other.

import type { EnvironmentKind } from '../api/pack.js';
import type { Rule } from '../api/rule.js';
import type { Runner } from '../api/runner.js';
import type { Value } from '../api/value.js';
import type { Problem, Where } from '../errors.js';
import type { ShellTemplate } from './expressions/shell-command.js';
import type { Template, ValueTemplate } from './expressions/template.js';

export interface Pipeline {
  /** The most that one build may spend on models. */
  readonly budget: { readonly tokens?: number; readonly dollars?: number };
  readonly remote: {
    readonly url: string | undefined;
    readonly readOnly: boolean;
    readonly seconds: number | undefined;
  };
  /** How much there is of each named resource. */
  readonly pools: Readonly<Record<string, number>>;
  /** The most jobs that a build has on a cluster at once. */
  readonly slurmJobs: number;
  readonly usesGpus: boolean;
  /** A pack's command made it for one call. So results of items that it lacks are kept, and no output is printed. */
  readonly isTemporary: boolean;
  /** Every target comes after those that it needs. */
  readonly targets: ReadonlyMap<string, Target>;
  readonly defaults: readonly string[];
}

export interface Dimension {
  readonly name: string;
  readonly kind: 'list' | 'glob' | 'files' | 'rows' | 'repeat' | 'column';
  /** For a group made by a column: the dimension whose rows have that column. */
  readonly base?: string;
}

/** Files of the project (`target` undefined) or of another target's result. */
export interface Reference {
  readonly target: Target | undefined;
  /** A file, folder or glob. Empty for the whole of a target's result. */
  readonly path: Template;
  /** For an input that is part of a file: its keys, separated by commas. */
  readonly keys?: Template | undefined;
  readonly optional: boolean;
  readonly where: Where;
}

export type OwnDimension = { readonly dimension: Dimension; readonly where: Where } & (
  | { readonly kind: 'values'; readonly values: readonly Value[] }
  | { readonly kind: 'files'; readonly from: Reference; readonly without: readonly Template[] }
  | { readonly kind: 'rows'; readonly from: Reference; readonly id: string }
);

export interface InputOptions {
  /** Where its file or folder goes in the step's folder. */
  readonly at?: Template | undefined;
  /** New values for keys of its file, by their dotted names. */
  readonly set?: ValueTemplate | undefined;
}

export interface Input extends InputOptions {
  readonly name: string;
  readonly parts: readonly Reference[];
  readonly without: readonly Template[];
  /** Written as a list, so its value is a list. */
  readonly list: boolean;
  readonly namesOnly: boolean;
}

/** Starts the name of the input that replaces a prompt. No input of a user's has a space in its name. */
export const PROMPT = 'prompt ';

/** Data that is keyed by its version and a sample, and never copied or read whole. */
export interface VersionedInput {
  readonly name: string;
  readonly path: Template;
  readonly version: Template;
}

export interface Gather {
  readonly name: string;
  readonly from: Reference & { readonly target: Target };
  /** Those of the target's `by` that this source has. */
  readonly by: readonly Dimension[];
}

/** A target whose copies another reads. */
export interface CopyLink {
  readonly target: Target;
  /** A step needs only the steps that agree with it on these, since both paths hold the item. */
  readonly by: readonly Dimension[];
  /** The reader's paths that may name them. */
  readonly reads: readonly Template[];
}

/**
 * A `copy_to` destination of the reader itself, or of a target that needs it. The path is absolute, and may
 * hold `ANY`.
 */
export interface OwnCopy {
  readonly writer: string;
  readonly path: string;
}

export interface Condition {
  /** False for `unless`. */
  readonly wanted: boolean;
  readonly where: Where;
  readonly test:
    | { readonly file: Reference; readonly field: readonly string[] }
    | { readonly value: Template };
}

export interface LoadedRule {
  readonly name: string;
  /** What stands for the rule's behaviour in a key. */
  readonly identity: Readonly<Record<string, string>>;
  readonly rule: Rule<never>;
  /** The digest of a built-in rule's code, if it can give up. A project's own rule has its code in `identity`. */
  readonly code?: string | undefined;
}

export interface Settings {
  readonly template: ValueTemplate;
  /** Fills in defaults and converts types, in place. Gives what is wrong. */
  check(settings: Record<string, Value>): Problem[];
}

/** What a target that names a file for a pack's runner has besides the runner's command. */
export interface RunnerRecipe {
  /** The target's field that names the file, and the name of the input that it becomes. */
  readonly field: string;
  readonly runner: Runner;
  /** `typed` is for `withTypes`, and so is the list that `typedItems` gives. */
  readonly params: { readonly plain: ValueTemplate; readonly typed: ValueTemplate };
  typedItems(target: string, dimension: string): Value;
}

export type Recipe =
  | {
      readonly kind: 'shell';
      readonly script: ShellTemplate;
      readonly settings?: Settings;
      readonly runner?: RunnerRecipe;
    }
  | { readonly kind: 'rule'; readonly loaded: LoadedRule; readonly settings: Settings };

export type Environment =
  | {
      readonly kind: EnvironmentKind;
      readonly declaration: Readonly<Record<string, Value>>;
      readonly where: Where;
    }
  | { readonly active: true; readonly where: Where }
  | { readonly image: string; readonly platform: string; readonly where: Where }
  | { readonly target: Target; readonly where: Where };

export const USUAL_PLATFORM = 'linux/amd64';
export const IMAGE_NEEDS_CONTAINER: Problem = {
  message: 'the environment is an image, which does not run under `runtime: local`',
  fix: 'Remove `runtime`, or give it `environment: { python, requirements }`.',
};
/** An image that is a file of Apptainer's, and not a name in a registry. */
export const IMAGE_FILE = /\.(sif|simg)$/;

export type Runtime = 'local' | 'docker' | 'apptainer' | 'slurm';

/** A cluster's nodes have no Docker daemon. */
export function usesApptainer(runtime: Runtime | undefined): boolean {
  return runtime === 'apptainer' || runtime === 'slurm';
}

export interface Output {
  readonly path: Template;
  readonly optional: boolean;
  readonly where: Where;
}

export interface Target {
  readonly name: string;
  readonly description: string | undefined;
  readonly where: Where;
  /** Sorted by name. */
  readonly dimensions: readonly Dimension[];
  readonly own: readonly OwnDimension[];
  /** Targets of which each step reads one step, and whose dimensions it inherits. */
  readonly parents: readonly Target[];
  readonly after: readonly CopyLink[];
  readonly ownCopies: readonly OwnCopy[];
  /** The parents, the targets that it gathers, and those whose copies it reads. */
  readonly needs: readonly Target[];
  /** The length of the longest chain of targets before it. */
  readonly depth: number;
  readonly inputs: readonly Input[];
  readonly versioned: readonly VersionedInput[];
  readonly gathers: readonly Gather[];
  readonly partial: boolean;
  readonly conditions: readonly Condition[];
  readonly recipe: Recipe;
  readonly out: readonly Output[];
  /** A variable without a template takes the host's value. */
  readonly env: readonly (readonly [name: string, value: Template | undefined])[];
  readonly passEnv: readonly string[];
  readonly secrets: readonly string[];
  readonly environment: Environment | undefined;
  readonly profile: ValueTemplate | undefined;
  readonly timeout: number | undefined;
  /** Undefined leaves it to the environment: an image runs in Docker, and all else locally. */
  readonly runtime: Runtime | undefined;
  readonly memory: number | undefined;
  readonly cpus: number;
  readonly gpus: number;
  readonly pools: Readonly<Record<string, number>>;
  /** Options for Slurm's programs. */
  readonly slurm: Readonly<Record<string, string | true>>;
  /** Under --require-cache it must not run. Undefined leaves that to whether the step has a model. */
  readonly expensive: boolean | undefined;
  /** Paths in the step's folder, none within another. That of a folder may end in `/`. */
  readonly checkpoints: readonly string[];
  /** Those that were written as folders, and so are there when the step starts. */
  readonly checkpointFolders: readonly string[];
  readonly copies: readonly { readonly from: Template; readonly to: Template; readonly where: Where }[];
  readonly verify: {
    readonly tolerance: { readonly relative: number; readonly absolute: number } | undefined;
    readonly rerun: boolean;
    readonly ignore: readonly string[];
    /** What its rule declares to be measured times. */
    readonly timings: readonly string[];
  };
  readonly retries: number;
  readonly network: boolean | undefined;
  readonly trusted: boolean | undefined;
}
