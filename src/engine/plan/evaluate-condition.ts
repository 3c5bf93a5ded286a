// The value of one `if` or `unless` for a step, from the pipeline, a row or a file.

import type { Value } from '../../api/value.js';
import { isRecord } from '../../api/value.js';
import { messageOf, PipelineError } from '../../errors.js';
import {
  fieldOf,
  type Resolver,
  renderValue,
  soleLookup,
  type Template,
  textOf,
} from '../../pipeline/expressions/template.js';
import { truthOf, truthOfWord } from '../../pipeline/expressions/truth-values.js';
import { join } from '../../pipeline/glob.js';
import type { Condition, Reference } from '../../pipeline/model.js';
import { isFolderEntry } from '../../store/digest.js';
import { decodeProjectFile } from '../../text/decode.js';
import { suggest } from '../../text/suggest.js';
import type { SourceFinders } from '../sources/source-finder.js';
import { lookUp, parentFor, type Step } from '../step.js';
import { missingUpstreamFile, patternOf, pick, readUpstream } from '../stored/upstream-files.js';
import { parseJson } from './json-rows.js';
import { tableOf } from './row-items.js';

type Refuse = (message: string, fix?: string) => never;

/** Undefined if the step that the condition reads has no result. */
export function evaluate(
  { test, where }: Condition,
  step: Step,
  finders: SourceFinders,
): boolean | undefined {
  const resolve: Resolver = (lookup) => lookUp(step.values, lookup);
  const refuse: Refuse = (message, fix) => {
    throw new PipelineError([{ message: `the condition ${message}`, fix, place: where() }]);
  };
  const unclear = (value: Value, source = ''): never =>
    refuse(
      `is ${JSON.stringify(value).slice(0, 80)}${source}, which is not clearly true or false`,
      'Write true or false.',
    );

  if ('value' in test) {
    const value = renderValue({ text: test.value }, resolve);
    return (isStrayWord(value, test.value, step) ? undefined : truthOf(value)) ?? unclear(value);
  }

  const { file, field } = test;
  const producer = file.target && parentFor(step, file.target);
  if (producer && !producer.outcome?.files) return producer.outcome?.status === 'omitted' ? false : undefined;
  const found = readOne(finders, step, file, patternOf(file, resolve), producer, refuse);
  if (!found) return false;
  const value = valueIn(decodeProjectFile(found.bytes, found.path, where).trim(), found.path, field, refuse);
  return truthOf(value) ?? unclear(value, ` in ${found.path}`);
}

/** Undefined for an optional file that is absent. */
function readOne(
  finders: SourceFinders,
  { target }: Step,
  file: Reference,
  pattern: string,
  producer: Step | undefined,
  refuse: Refuse,
): { path: string; bytes: Buffer } | undefined {
  const finder = finders.for(target);
  const made = producer ? pick(producer, pattern).files.filter((each) => !isFolderEntry(each)) : [];
  const { base = '', names = [] } = producer ? {} : finder.find(pattern, [], file.where);
  const paths = [...made.map((each) => each.path), ...names.map((name) => join(base, name))];
  const [path, second] = paths;
  if (second !== undefined)
    refuse(`names ${paths.length} files, such as ${path} and ${second}`, 'Name one file.');
  if (path !== undefined)
    return {
      path,
      bytes: producer && made[0] ? readUpstream(finders.build, producer, made[0]) : finder.read(path),
    };
  if (file.optional) return undefined;
  throw producer ? missingUpstreamFile(producer, pattern, file) : finder.nothingAt(pattern, file.where);
}

function valueIn(text: string, path: string, field: readonly string[], refuse: Refuse): Value {
  let value: Value;
  try {
    value = parseJson(text, path);
  } catch (error) {
    const mayBeText = !/\.json$/i.test(path) || truthOfWord(text) !== undefined;
    return field.length === 0 && mayBeText ? text : refuse(`cannot be read: ${messageOf(error)}`);
  }
  for (const key of field) {
    const inside = fieldOf(value, key);
    if (inside === undefined)
      return refuse(
        `cannot be read: ${path} has no field "${key}"`,
        suggest(key, isRecord(value) ? Object.keys(value) : []),
      );
    value = inside;
  }
  const [name] = (isRecord(value) && Object.entries(value).find(([, each]) => each === false)) || [];
  if (name !== undefined)
    refuse(
      `is a whole map in ${path}, whose "${name}" is false`,
      `Name the field to test, as in "#${[...field, name].join('.')}".`,
    );
  return value;
}

const flagColumns = new WeakMap<object, Map<string, boolean>>();

/** In a column where another row says `true` or `yes`, a word such as `later` is refused, and does not count as true. */
function isStrayWord(value: Value, template: Template, step: Step): boolean {
  if (typeof value !== 'string' || !/^[\p{L} ]+$/u.test(value) || truthOfWord(value) !== undefined)
    return false;
  const lookup = soleLookup(template);
  const item = lookup?.fields.length === 1 ? step.values[lookup.name] : undefined;
  const rows = tableOf(item);
  const column = Object.entries(item?.columns ?? {}).find(([, each]) => each === value)?.[0];
  if (!rows || column === undefined) return false;
  const known = flagColumns.get(rows) ?? new Map<string, boolean>();
  const isFlag = known.get(column) ?? rows.some((row) => /^(true|yes)$/i.test(textOf(row[column] ?? '')));
  flagColumns.set(rows, known.set(column, isFlag));
  return isFlag;
}
