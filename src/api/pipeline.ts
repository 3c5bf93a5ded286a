// The fields of a pipeline file, as types. A pack's command declares its pipeline with them.
// pipeline.schema.json checks the same fields. A flag or a number may be text, such as `${{ vars.retries }}`.

import type { Value } from './value.js';

type Fields = Readonly<Record<string, Value>>;
type RuntimeName = 'local' | 'docker' | 'apptainer' | 'slurm';
export type Strings = string | readonly string[];

export interface PipelineDeclaration {
  readonly vars?: Fields;
  readonly vars_from?: Strings;
  /** Model profiles, by name. */
  readonly llm?: Readonly<Record<string, Fields>>;
  readonly budget?: Fields;
  readonly environment?: string | Fields;
  readonly runtime?: RuntimeName;
  readonly remote?:
    | string
    | { readonly url: string; readonly read_only?: boolean | string; readonly timeout?: string | number };
  readonly pools?: Fields;
  readonly slurm?: Fields;
  readonly targets: Readonly<Record<string, TargetDeclaration>>;
  readonly default?: Strings;
}

export type EachDeclaration =
  string | readonly Value[] | { readonly files?: Strings; readonly rows?: string; readonly id?: string };

export type InputDeclaration =
  | Strings
  | { readonly path: string; readonly version: Value }
  | { readonly from: Strings; readonly at?: string; readonly set?: Fields };

export interface TargetDeclaration {
  readonly description?: string;
  readonly each?: Readonly<Record<string, EachDeclaration>>;
  readonly repeat?: number | string;
  readonly in?: Readonly<Record<string, InputDeclaration>>;
  readonly gather?: Readonly<Record<string, string>>;
  readonly by?: Strings;
  readonly partial?: boolean | string;
  readonly if?: string | boolean;
  readonly unless?: string | boolean;
  readonly out?: Strings;
  readonly run?: string;
  /** For a target that names a file for a pack's runner. */
  readonly params?: Fields;
  readonly rule?: string;
  readonly with?: Fields;
  readonly llm?: string | Readonly<Record<string, string>>;
  readonly prompts?: Readonly<Record<string, string>>;
  readonly environment?: string | Fields;
  readonly env?: readonly string[] | Fields;
  readonly pass_env?: Strings;
  readonly secrets?: Strings;
  readonly runtime?: RuntimeName;
  readonly resources?: Readonly<Record<string, string | number>>;
  readonly slurm?: Fields;
  readonly expensive?: boolean | string;
  readonly checkpoint?: Strings;
  readonly copy_to?: Readonly<Record<string, Strings>>;
  readonly verify?: {
    readonly tolerance?: number | string;
    readonly absolute?: number | string;
    readonly rerun?: boolean | string;
    readonly ignore?: Strings;
  };
  readonly timeout?: string | number;
  readonly retries?: number | string;
  readonly network?: boolean | string;
  readonly trusted?: boolean | string;
}
