// Steps, and the items that name them.

import type { Value } from '../api/value.js';
import { isRecord } from '../api/value.js';
import type { Where } from '../errors.js';
import { PipelineError } from '../errors.js';
import { fieldOf, type Lookup, textOf } from '../pipeline/expressions/template.js';
import type { Dimension, Target } from '../pipeline/model.js';
import { digestOf } from '../store/digest.js';
import type { PlacedFile } from '../store/working-copy/output-index.js';
import { suggest } from '../text/suggest.js';
import type { Status } from './options-and-events.js';

/** One value of a dimension. */
export interface Item {
  /** Safe as a path below a folder. */
  readonly name: string;
  readonly value: Value;
  readonly columns?: Readonly<Record<string, Value>>;
  /** The value is a file's path: in the project, or in the result of this step. */
  readonly file?: 'source' | Step;
}

export type Values = Readonly<Record<string, Item>>;

interface Waiter {
  state: 'idle' | 'wanted' | 'done';
  /** How many of the things that it needs are not done. */
  waiting: number;
  dependents: (Step | Group)[] | undefined;
}

export interface Step extends Waiter {
  readonly target: Target;
  /** Empty without fan-out. */
  readonly item: string;
  readonly values: Values;
  /** One for each of the target's parents. */
  readonly parents: readonly Step[];
  /** One for each of the target's gathers, and then one for each target whose copies it reads. */
  readonly groups: readonly Group[];
  outcome: Outcome | undefined;
}

/** Steps that are waited for together. Many steps can share one, which keeps edges linear. */
export interface Group extends Waiter {
  readonly steps: readonly Step[];
  /** A placeholder for steps that could not be listed. */
  readonly placeholder: Step | undefined;
  onDone?: () => void;
}

export interface Outcome {
  readonly status: Status;
  readonly reason: string;
  /** Present when there is a result. A step that a dry run would run has none. */
  readonly files?: readonly PlacedFile[];
  readonly key?: string;
  /** Its files were left in the remote cache, so they are not in outputs/. */
  readonly notDownloaded?: true;
  /** What changed, in full. Only a dry run keeps it. */
  readonly details?: readonly string[];
  readonly seconds?: number;
  readonly log?: string;
  /** The build stopped before this step could start. It blocks even a partial gather. */
  readonly cutShort?: true;
}

/** The item of the placeholder step that is used when a target's items cannot be listed. */
export const UNLISTED = '/';

const NONE: readonly never[] = [];

export function newStep(
  target: Target,
  item: string,
  values: Values,
  parents: readonly Step[],
  groups: readonly Group[] = NONE,
): Step {
  return {
    target,
    item,
    values,
    parents,
    groups,
    state: 'idle',
    waiting: 0,
    dependents: undefined,
    outcome: undefined,
  };
}

export function newGroup(steps: readonly Step[], placeholder?: Step): Group {
  return { steps, placeholder, state: 'idle', waiting: 0, dependents: undefined };
}

export function idOf({ target, item }: { target: { name: string }; item: string }): string {
  return item === '' || item === UNLISTED ? target.name : `${target.name}:${item}`;
}

/** The inverse of `idOf`. */
export function parseId(id: string): { target: string; item: string } {
  const colon = id.indexOf(':');
  return colon < 0 ? { target: id, item: '' } : { target: id.slice(0, colon), item: id.slice(colon + 1) };
}

export function parentFor(step: Step, target: Target): Step | undefined {
  return step.parents[step.target.parents.indexOf(target)];
}

/** Whether a step's `copy_to` copies are up to date. False if it failed, even with a result. */
export function hasCopies({ outcome }: Step): boolean {
  return outcome?.status === 'omitted' || (!!outcome?.files && outcome.status !== 'failed');
}

const LONGEST_NAME = 200;

/** Escapes what a path could not hold: control characters, and parts that are empty, `.` or `..`. */
export function itemName(text: string): string {
  if (/^[\w][\w .=,+-]{0,60}$/.test(text)) return text;
  const escaped = (found: string): string =>
    Buffer.from(found).toString('hex').toUpperCase().replace(/../g, '%$&');
  const parts = text.replace(/\p{Cc}/gu, escaped).split('/');
  const joined = parts.includes('') ? [parts.join('%2F') || '%00'] : parts;
  return joined
    .map((part) => (/^\.\.?$/.test(part) ? escaped(part) : part))
    .map((part) =>
      Buffer.byteLength(part) > LONGEST_NAME
        ? `${[...part].slice(0, 45).join('')}~${digestOf(part).slice(0, 12)}`
        : part,
    )
    .join('/');
}

export function itemOf(values: Values, dimension: Dimension, where: Where): Item | undefined {
  const base = dimension.base === undefined ? undefined : values[dimension.base];
  if (!base) return values[dimension.name];
  const value = columnOf(base, dimension.name, where);
  return { name: itemName(textOf(value)), value };
}

/** `a` for one dimension, `depth=2,table=a` for several. */
export function nameOf(values: Values, dimensions: readonly Dimension[], where: Where): string {
  const [only] = dimensions;
  if (only && dimensions.length === 1) return itemOf(values, only, where)?.name ?? '';
  const name = dimensions
    .map((dimension) => `${dimension.name}=${itemOf(values, dimension, where)?.name}`)
    .join(',');
  return name.length > 60 ? itemName(name) : name;
}

/** The value of `${{ each.… }}` for a step. */
export function lookUp(values: Values, { name, fields, where }: Lookup): Value {
  const item = values[name];
  if (!item)
    throw new PipelineError([
      {
        message: `the dimension "${name}" has no value yet`,
        fix: 'Declare it before this one.',
        place: where(),
      },
    ]);
  const [column, ...deeper] = fields;
  if (column === undefined) return item.value;
  let value = columnOf(item, column, where);
  for (const field of deeper)
    value = fieldOf(value, field) ?? missing(item, field, isRecord(value) ? Object.keys(value) : [], where);
  return value;
}

function columnOf(item: Item, column: string, where: Where): Value {
  const columns = item.file ? fileColumns(item) : (item.columns ?? {});
  const fold = (name: string): string => name.toLowerCase().replace(/[\s_-]+/g, '_');
  const name = Object.hasOwn(columns, column)
    ? column
    : Object.keys(columns).find((each) => fold(each) === fold(column));
  return name === undefined ? missing(item, column, Object.keys(columns), where) : (columns[name] ?? null);
}

function fileColumns(item: Item): Record<string, Value> {
  const path = textOf(item.value);
  const slash = path.lastIndexOf('/');
  const name = path.slice(slash + 1);
  return {
    path,
    name,
    stem: name.replace(/(?<=.)\.[^.]*$/, ''),
    dir: slash < 0 ? '.' : path.slice(0, slash),
    item: item.name,
  };
}

function missing(item: Item, column: string, known: readonly string[], where: Where): never {
  throw new PipelineError([
    {
      message: `the item "${item.name}" has no column "${column}"`,
      fix: suggest(column, known),
      place: where(),
    },
  ]);
}

/** A report describes one working copy's builds, so it is left out of the lock. */
export function isReport({ recipe }: Target): boolean {
  return recipe.kind === 'rule' && !!recipe.loaded.rule.reports;
}

/** Whether a step costs so much that in some cases it runs only at the user's word. `profiles` are its models. */
export function isExpensive({ step, profiles }: { readonly step: Step; readonly profiles: object }): boolean {
  return step.target.expensive ?? Object.keys(profiles).length > 0;
}
