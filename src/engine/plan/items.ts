// The items of a dimension that a target declares: from a list, a glob or a table.

import type { Value } from '../../api/value.js';
import { isList, isRecord } from '../../api/value.js';
import { PipelineError } from '../../errors.js';
import { type Resolver, renderText, textOf } from '../../pipeline/expressions/template.js';
import { escapeGlob, join, matcher, unescapeGlob, withoutExtension } from '../../pipeline/glob.js';
import type { OwnDimension, Target } from '../../pipeline/model.js';
import { isFolderEntry } from '../../store/digest.js';
import { PLAN } from '../../store/working-copy/sources.js';
import { escapeRegExp } from '../../text/escape-regexp.js';
import type { SourceFinders } from '../sources/source-finder.js';
import { type Item, itemName, type Step } from '../step.js';
import { missingUpstreamFile, patternOf, pick, prefixLength } from '../stored/upstream-files.js';
import { rowItems } from './row-items.js';

type Own<Kind> = Extract<OwnDimension, { kind: Kind }>;

/** `producer` is the finished step that the dimension reads, if it reads one. */
export async function itemsOf(
  finders: SourceFinders,
  reader: Target,
  own: OwnDimension,
  resolve: Resolver,
  producer: Step | undefined,
): Promise<Item[]> {
  const items =
    own.kind === 'values'
      ? own.values.map(listItem)
      : own.kind === 'files'
        ? namedItems(own, resolve, (pattern) => fileItems(finders, reader, own, pattern, resolve, producer))
        : await rowItems(finders, reader, own, resolve, producer);
  const seen = new Map<string, Item>();
  for (const item of items) {
    const other = seen.get(item.name);
    if (other) {
      const both = item.file ? `: ${other.value} and ${item.value}` : '';
      const fix = item.file
        ? 'An item is a path without its extension. Rename one, or narrow the glob.'
        : 'Give each its own name.';
      throw new PipelineError([
        {
          message: `two items of "${own.dimension.name}" are named "${item.name}"${both}`,
          fix,
          place: own.where(),
        },
      ]);
    }
    seen.set(item.name, item);
  }
  return items;
}

function listItem(value: Value): Item {
  if (isList(value))
    return {
      name: itemName(value.map(textOf).join('-')),
      value,
      columns: { ...Object.fromEntries(value.entries()) },
    };
  if (!isRecord(value)) return { name: itemName(value === null ? 'null' : textOf(value)), value };
  const label = value.id ?? value.name;
  return {
    name: itemName(label === undefined ? Object.values(value).map(textOf).join('-') : textOf(label)),
    value: label ?? value,
    columns: value,
  };
}

/** In the dimension `s`, the glob `fq/{s}_R1.fq` makes the part of each path that stands for `{s}` the item and its value. */
function namedItems(
  { dimension, from }: Own<'files'>,
  resolve: Resolver,
  find: (pattern: string) => Item[],
): Item[] {
  const pattern = patternOf(from, resolve);
  const parts = pattern.split(`{${dimension.name}}`);
  if (parts.length === 1) return find(pattern);
  // A path is compared from the folder that holds the name, since its start may be spelt in another way.
  const [first = '', ...others] = parts;
  const below = [first.slice(first.lastIndexOf('/') + 1), ...others].map((part) =>
    part.replace(/\\.|\*\*\/?|\[[^\]]*\]|\{[^}]*\}|./g, (found) => {
      if (found.startsWith('{')) return `(?:${found.slice(1, -1).split(',').map(escapeRegExp).join('|')})`;
      if (found.startsWith('**')) return '.*';
      if (found.startsWith('[')) return '[^/]';
      return found === '*' ? '[^/]*' : found === '?' ? '[^/]' : escapeRegExp(unescapeGlob(found));
    }),
  );
  const name = new RegExp(`(?:^|/)${below[0]}([^/]+)${below.slice(1).join('\\1')}$`);
  const byName = new Map<string, Item>();
  for (const { value: path } of find(parts.join('*'))) {
    const value = name.exec(textOf(path))?.[1];
    if (value !== undefined && !byName.has(value))
      byName.set(value, { name: itemName(value), value, columns: { path } });
  }
  return [...byName.values()];
}

function fileItems(
  finders: SourceFinders,
  reader: Target,
  { from, without }: Own<'files'>,
  pattern: string,
  resolve: Resolver,
  producer: Step | undefined,
): Item[] {
  const excluded = without.map((template) => renderText(template, resolve, escapeGlob));
  if (producer) {
    const picked = pick(producer, pattern);
    const { files } = picked;
    const kept = files.filter(
      (file) => !isFolderEntry(file) && !excluded.some((each) => matcher(each, true)(file.path)),
    );
    // One step of many may find nothing to split. If the only one does, the glob is probably wrong.
    if (files.length === 0 && !from.optional && producer.item === '')
      throw missingUpstreamFile(producer, pattern, from);
    const skip = prefixLength(picked);
    return kept.map((file) => ({
      name: itemName(withoutExtension(file.path.slice(skip))),
      value: file.path,
      file: producer,
    }));
  }
  const finder = finders.for(reader);
  const { kind, base, names } = finder.find(pattern, excluded, from.where, { folders: true, reader: PLAN });
  if (names.length === 0 && !from.optional) {
    throw kind === 'absent' || kind === 'glob'
      ? finder.nothingAt(pattern, from.where)
      : new PipelineError([{ message: `there is no file in ${pattern}`, place: from.where() }]);
  }
  return names.map((name) => {
    const value = join(base, name);
    const isFolder =
      name.includes('.') && pattern.endsWith('*') && finders.build.sources.look(value).kind === 'folder';
    return { name: itemName(isFolder ? name : withoutExtension(name)), value, file: 'source' };
  });
}
