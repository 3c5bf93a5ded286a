// The items of a dimension that are the rows of a CSV or JSON Lines file.

import type { Value } from '../../api/value.js';
import { messageOf, PipelineError } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { type Resolver, textOf } from '../../pipeline/expressions/template.js';
import { join } from '../../pipeline/glob.js';
import type { OwnDimension, Target } from '../../pipeline/model.js';
import { EVERYTHING, PLAN } from '../../store/working-copy/sources.js';
import { decodeText } from '../../text/decode.js';
import type { Sheet } from '../../text/sheet.js';
import { suggest } from '../../text/suggest.js';
import { formatSize, plural } from '../../text/units.js';
import type { SourceFinders } from '../sources/source-finder.js';
import { type Item, itemName, type Step } from '../step.js';
import { missingUpstreamFile, patternOf, pick, readUpstream } from '../stored/upstream-files.js';
import { jsonRows } from './json-rows.js';

type Row = Readonly<Record<string, Value>>;

const tables = new WeakMap<object, readonly Row[]>();

/** All the rows of the table that an item came from, if it came from one. */
export function tableOf(item: Item | undefined): readonly Row[] | undefined {
  return item?.columns && tables.get(item.columns);
}

export async function rowItems(
  finders: SourceFinders,
  reader: Target,
  { from, id }: Extract<OwnDimension, { kind: 'rows' }>,
  resolve: Resolver,
  producer: Step | undefined,
): Promise<Item[]> {
  const pattern = patternOf(from, resolve);
  const refuse = (message: string, fix?: string): never => {
    throw new PipelineError([
      {
        message: `cannot read rows from ${pattern || `:${from.target?.name}`}: ${message}`,
        fix,
        place: from.where(),
      },
    ]);
  };
  const finder = finders.for(reader);
  const found = producer ? undefined : finder.find(pattern, [], from.where, { reader: PLAN });
  const made = producer ? pick(producer, pattern).files : [];
  const paths = found ? found.names.map((name) => join(found.base, name)) : made.map((file) => file.path);
  const [path] = paths;
  if (path === undefined) {
    if (from.optional) return [];
    throw producer ? missingUpstreamFile(producer, pattern, from) : finder.nothingAt(pattern, from.where);
  }
  if (paths.length > 1) refuse(`it names ${paths.length} files`, 'Name one CSV or JSON Lines file.');
  if (/\.(xlsx?|ods|parquet)$/i.test(path)) refuse('it is not text', 'Save it as CSV.');
  if ((made[0]?.size ?? finder.sizeOf(path)) > LIMITS.tableBytes)
    refuse(`it is larger than ${formatSize(LIMITS.tableBytes)}, the limit`);

  // A condition on one row's value is judged by the other rows too.
  const hasConditions = [...finders.build.pipeline.targets.values()].some(({ conditions }) =>
    conditions.some(({ test }) => 'value' in test),
  );
  const bytes =
    producer && made[0]
      ? readUpstream(finders.build, producer, made[0])
      : finder.read(path, hasConditions ? EVERYTHING : PLAN);
  const [{ parseSheet }, { findColumn }] = await Promise.all([
    import('../../text/sheet.js'),
    import('../../text/table-header.js'),
  ]);
  let sheet: Sheet | undefined;
  let rows: Row[];
  try {
    sheet = /\.(jsonl?|ndjson)$/i.test(path) ? undefined : parseSheet(bytes, id, { isGenerated: !!producer });
    rows = sheet ? rowsOf(sheet) : jsonRows(decodeText(bytes));
  } catch (error) {
    return refuse(messageOf(error));
  }
  const lacksId = (what: string, names: readonly string[]): never =>
    refuse(
      `${what} has no column "${id}"`,
      `${suggest(id, names)} \`id\` names the column that names each row.`,
    );
  if (sheet && sheet.find(id) < 0) lacksId('it', sheet.columns);
  if (sheet?.leftOut) {
    const { first, count } = sheet.leftOut;
    finders.build.notify(
      `${path}: left out ${first}${count > 1 ? ` and ${plural(count - 1, 'other line')}` : ''}`,
    );
  }
  return rows.map((columns, index) => {
    const describe = (): string => sheet?.describe(index) ?? `row ${index + 1}`;
    const names = Object.keys(columns);
    const value = columns[names[findColumn(names, id)] ?? id];
    if (value === undefined) return lacksId(describe(), names);
    if (textOf(value).trim() === '')
      return refuse(`${describe()} has nothing in "${id}"`, 'Give it a name there, or remove it.');
    tables.set(columns, rows);
    return { name: itemName(textOf(value)), value, columns };
  });
}

function rowsOf({ columns, rows }: Sheet): Row[] {
  return rows.map((cells) =>
    Object.fromEntries(columns.map((column, index) => [column, cells[index] ?? ''])),
  );
}
