// The values of a step's `params`, with the types that they were written with.

import { posix } from 'node:path';
import { type Params, unquoted, unquotedText } from '../../../api/runner.js';
import { isList, isRecord, type Value } from '../../../api/value.js';
import { type Resolver, renderText, renderValue, textOf } from '../../../pipeline/expressions/template.js';
import { typedScalar, withTypes } from '../../../pipeline/file/typed-values.js';
import type { Dimension, Pipeline, RunnerRecipe } from '../../../pipeline/model.js';
import { tableOf } from '../../plan/row-items.js';
import { type Item, lookUp, type Step } from '../../step.js';

type Row = Readonly<Record<string, Value>>;

const textColumns = new WeakMap<readonly Row[], ReadonlySet<string>>();
const typedLists = new WeakMap<Dimension, ReadonlyMap<Value, Value | undefined>>();

/** The paths of inputs start from `folder`, as the code does. */
export function renderParams(
  step: Step,
  recipe: RunnerRecipe,
  pipeline: Pipeline,
  folder: string,
  resolve: Resolver,
): Params {
  const fromFolder = (path: Value): Value =>
    isList(path) ? path.map(fromFolder) : posix.relative(`/${folder}`, `/${textOf(path)}`) || '.';
  const typedEach: Resolver = (lookup) => {
    const item = step.values[lookup.name];
    const dimension = step.target.dimensions.find(({ name }) => name === lookup.name);
    if (lookup.scope !== 'each' || !item) return null;
    return lookUp({ [lookup.name]: typedItem(item, dimension, recipe, pipeline) }, lookup);
  };
  const plain: Resolver = (lookup) =>
    lookup.scope === 'each' ? resolve(lookup) : fromFolder(resolve(lookup));
  const params = withTypes(
    renderValue(recipe.params.plain, plain),
    renderValue(recipe.params.typed, typedEach),
  );
  return isRecord(params) ? params : {};
}

/** As JSON, with maps in their written order, which code can see, and with numbers as they were written. */
export function paramText(value: Value): string {
  if (isList(value)) return `[${value.map(paramText).join(', ')}]`;
  if (!isRecord(value)) return JSON.stringify(value);
  const fields = Object.entries(value).map(([name, item]) => `${JSON.stringify(name)}: ${paramText(item)}`);
  return unquotedText(value) ?? `{${fields.join(', ')}}`;
}

function typedItem(
  item: Item,
  dimension: Dimension | undefined,
  recipe: RunnerRecipe,
  pipeline: Pipeline,
): Item {
  const isOf = (each: Dimension): boolean => each === dimension || each.name === dimension?.base;
  for (const target of pipeline.targets.values()) {
    const own = target.own.find((each) => isOf(each.dimension));
    if (own?.kind === 'rows' && !/\.(jsonl?|ndjson)$/i.test(renderText(own.from.path, () => '')))
      return typedRow(item);
    if (own?.kind !== 'values' || own.dimension.kind !== 'list') continue;
    if (!typedLists.has(own.dimension)) {
      const typed = [recipe.typedItems(target.name, own.dimension.name)].flat();
      typedLists.set(own.dimension, new Map(own.values.map((value, index) => [value, typed[index]])));
    }
    const written = isList(item.value) ? item.value : (item.columns ?? item.value);
    const value = withTypes(written, typedLists.get(own.dimension)?.get(written));
    if (!item.columns) return { ...item, value };
    const columns: Row = Object.fromEntries(Object.entries(value ?? {}));
    return { ...item, value: isList(value) ? value : (columns.id ?? columns.name ?? value), columns };
  }
  return item;
}

/** A CSV file has no types, so a column is text unless all of its cells are numbers or booleans. */
function typedRow(item: Item): Item {
  const rows = tableOf(item);
  if (!rows || !item.columns) return { ...item, value: typedCell(item.value) };
  const isText = (name: string): boolean =>
    rows.some((row) => row[name] !== '' && typeof typedCell(row[name] ?? '') === 'string');
  const text = textColumns.get(rows) ?? new Set(Object.keys(item.columns).filter(isText));
  textColumns.set(rows, text);
  const entries = Object.entries(item.columns);
  const columns = Object.fromEntries(
    entries.map(([name, cell]) => [name, text.has(name) ? cell : typedCell(cell)]),
  );
  const isName = entries.some(([name, cell]) => cell === item.value && text.has(name));
  return { ...item, value: isName ? item.value : typedCell(item.value), columns };
}

/** Digits after a leading zero are a code, such as 007. */
function typedCell(cell: Value): Value {
  if (typeof cell !== 'string' || /^0\w/.test(cell)) return cell;
  const value = typedScalar(cell);
  return typeof value === 'number' || typeof value === 'boolean' ? unquoted(cell) : value;
}
