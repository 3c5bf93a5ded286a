// Values in one form, whether a cell showed them, a figure drew them or a file holds them.

import { inflateSync } from 'node:zlib';
import { isRecord, type Value } from '../../../src/index.js';
import { jsonIn } from '../../lib/json.js';

/** A whole number is a bigint. A boolean equals 0 or 1. */
export type Data = null | boolean | string | number | bigint | readonly Data[] | Structure;
export type Entries = readonly (readonly [key: Data, value: Data])[];

export type Structure =
  /** Text whose numbers are compared as numbers. */
  | { readonly kind: 'printed'; readonly text: string }
  | { readonly kind: 'map'; readonly entries: Entries }
  | { readonly kind: 'set'; readonly items: readonly Data[] }
  | {
      readonly kind: 'table';
      readonly names: readonly string[];
      readonly rows: Data;
      readonly columns: Entries;
    }
  /** Only the entries that both sides have are compared, and not those that both left at their defaults. */
  | {
      readonly kind: 'settings';
      readonly name: string;
      readonly entries: Entries;
      readonly defaults: readonly string[];
    }
  /** A figure's points or bars, a row for each, in sorted order. */
  | { readonly kind: 'marks'; readonly rows: readonly Data[] }
  /** Too many values to keep. `rounded` is their digest when rounded to about seven digits. */
  | {
      readonly kind: 'large';
      readonly size: number;
      readonly sample: Data;
      readonly digest: string;
      readonly rounded: string;
    }
  /** An object of matplotlib, which is compared with its figure. */
  | { readonly kind: 'plot' }
  | { readonly kind: 'unread'; readonly name: string };

export const MOST_VALUES = 1_000_000;
const UNREAD: Structure = { kind: 'unread', name: 'a damaged record' };
const SHOWN_CHARACTERS = 120;

export function isList(data: Data | undefined): data is readonly Data[] {
  return Array.isArray(data);
}

export function isNumber(data: Data | undefined): data is number | bigint | boolean {
  return typeof data === 'number' || typeof data === 'boolean' || typeof data === 'bigint';
}

export function structureOf(data: Data | undefined): Structure | undefined {
  return typeof data === 'object' && data !== null && !isList(data) ? data : undefined;
}

/** Reads what shown_values.py and figures.py wrote. It comes from an untrusted kernel. */
export function readDescription(described: Value | undefined): Data {
  if (described === undefined) return UNREAD;
  if (Array.isArray(described)) return described.map(readDescription);
  if (!isRecord(described)) return described as null | boolean | string | number;
  const { kind, text, name, items, rows } = described;
  const list = (value: Value | undefined): readonly Data[] => {
    const data = readDescription(value);
    return isList(data) ? data : [data];
  };
  const entries = (value: Value | undefined): Entries =>
    list(value).map((entry) => (isList(entry) ? [entry[0] ?? null, entry[1] ?? null] : [entry, null]));
  const texts = (value: Value | undefined): string[] => list(value).map(show);
  switch (kind) {
    case 'integer':
      return /^-?\d{1,5000}$/.test(String(text)) ? BigInt(String(text)) : String(text);
    case 'float':
      return text === 'inf' ? Infinity : text === '-inf' ? -Infinity : Number.NaN;
    case 'array':
      return unpack(String(described.packed), list(described.shape).map(Number), String(described.type));
    case 'printed':
      return { kind, text: String(text) };
    case 'map':
      return { kind, entries: entries(described.entries) };
    case 'set':
      return { kind, items: list(items) };
    case 'table':
      return {
        kind,
        names: texts(described.names),
        rows: readDescription(rows),
        columns: entries(described.columns),
      };
    case 'settings':
      return {
        kind,
        name: String(name),
        entries: entries(described.entries),
        defaults: texts(described.defaults),
      };
    case 'marks':
      return { kind, rows: list(rows) };
    case 'large': {
      const { size, sample, digest, rounded } = described;
      return {
        kind,
        size: Number(size),
        sample: readDescription(sample),
        digest: String(digest),
        rounded: String(rounded),
      };
    }
    case 'plot':
      return { kind };
    default:
      return { kind: 'unread', name: String(name) };
  }
}

export function parseDescription(json: string): Data {
  return readDescription(jsonIn(json));
}

function unpack(packed: string, shape: readonly number[], type: string): Data {
  try {
    const bytes = inflateSync(Buffer.from(packed, 'base64'), { maxOutputLength: 8 * MOST_VALUES });
    const convert = type === 'bool' ? Boolean : type === 'integer' ? BigInt : Number;
    const read = (at: number): Data => convert(bytes.readDoubleLE(8 * at));
    return shaped(shape, read);
  } catch {
    return UNREAD;
  }
}

/** Nested lists of the values that `read` gives for 0, 1, 2 and so on. */
export function shaped(shape: readonly number[], read: (position: number) => Data): Data {
  if (shape.reduce((size, length) => size * Math.max(1, length), 1) > 16 * MOST_VALUES)
    throw new RangeError('the array is too large');
  let position = 0;
  const fill = (depth: number): Data =>
    depth === shape.length
      ? read(position++)
      : Array.from({ length: shape[depth] ?? 0 }, () => fill(depth + 1));
  return fill(0);
}

/** JSON, and what libraries read from files. */
export function fromPlain(value: unknown): Data {
  if (value === null || value === undefined) return null;
  if (typeof value === 'string' || typeof value === 'bigint' || typeof value === 'boolean') return value;
  if (typeof value === 'number') return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (value instanceof Date) return value.toJSON() ?? 'NaT';
  if (Array.isArray(value) || value instanceof Uint8Array) return Array.from(value, fromPlain);
  return { kind: 'map', entries: Object.entries(value).map(([key, each]) => [key, fromPlain(each)]) };
}

/** As Python would print it, cut short. */
export function show(data: Data | undefined): string {
  const text = written(data);
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
}

function written(data: Data | undefined): string {
  if (data === undefined) return 'absent';
  if (data === null) return 'None';
  if (typeof data === 'boolean') return data ? 'True' : 'False';
  if (typeof data === 'number')
    return Number.isFinite(data)
      ? String(Number(data.toPrecision(12)))
      : String(data).toLowerCase().replace('inity', '');
  if (typeof data !== 'object') return String(data);
  const some = <T>(all: readonly T[], each: (item: T) => string): string =>
    [...all.slice(0, 12).map(each), ...(all.length > 12 ? ['…'] : [])].join(', ');
  if (isList(data)) return `[${some(data, show)}]`;
  const pair = ([key, value]: Entries[number]): string => `${show(key)}: ${show(value)}`;
  switch (data.kind) {
    case 'printed':
      return data.text;
    case 'map':
      return `{${some(data.entries, pair)}}`;
    case 'set':
      return `{${some(data.items, show)}}`;
    case 'table':
      return `a table {${some(data.columns, pair)}}`;
    case 'settings':
      return `${data.name}(${some(
        data.entries.filter(([key]) => !data.defaults.includes(show(key))),
        pair,
      )})`;
    case 'marks':
      return some(data.rows, show);
    case 'large':
      return `${data.size} values`;
    case 'plot':
      return 'a part of a plot';
    case 'unread':
      return data.name;
  }
}

/** Text is quoted where the other value is not text, or would look the same. */
export function showApart(old: Data, now: Data): string[] {
  const quotes = typeof old !== typeof now || show(old).trim() === show(now).trim();
  return [old, now].map((each) => (quotes && typeof each === 'string' ? `'${show(each)}'` : show(each)));
}
