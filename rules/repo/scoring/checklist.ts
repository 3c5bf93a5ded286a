// Reads the checklist, and finds which of its items a repository meets.

import picomatch from 'picomatch';
import { parse } from 'yaml';
import { type InputFile, isRecord, plural, readPackFile, type Value } from '../../../src/index.js';
import { cannotRead } from '../../lib/files/user-files.js';
import type { Json } from '../../lib/json.js';
import type { ChecklistResult } from '../records.js';
import type { SourceFiles } from '../source-archive.js';

export const CHECKLIST_FILE = new URL('../checklist.yaml', import.meta.url);

export interface ChecklistItem {
  readonly name: string;
  readonly weight: number;
  readonly files: readonly string[];
  readonly readme: RegExp | undefined;
  readonly withinDays: number | undefined;
  readonly fix: string;
}

const FIELDS = ['weight', 'files', 'readme', 'within_days', 'fix'];

/** Reads the user's checklist if there is one, and otherwise the built-in one. */
export async function readChecklist(file: InputFile | undefined): Promise<ChecklistItem[]> {
  const builtIn: Json = parse(readPackFile(CHECKLIST_FILE)).items;
  try {
    const whole: unknown = file
      ? parse((await file.text()).replace(/\r\n?/g, '\n'), { merge: true, logLevel: 'error' })
      : builtIn;
    const written = isRecord(whole) ? (whole.items ?? whole.weights ?? whole) : undefined;
    if (!isRecord(written)) throw new Error('it needs `items`, a map from names to weights and tests');
    const items = Object.entries(written).map(([name, given]) => {
      const own = isRecord(given) ? given : { weight: given };
      const known = Object.hasOwn(builtIn, name) ? builtIn[name] : undefined;
      const hasTest = ['files', 'readme', 'within_days'].some((field) => field in own);
      if (!hasTest && !isRecord(known)) throw new Error(`${name} needs files, readme or within_days`);
      return parseItem(name, !hasTest && isRecord(known) ? { ...known, ...own } : own);
    });
    if (!items.some(({ weight }) => weight > 0)) throw new Error('no item has any weight');
    return items;
  } catch (error) {
    throw cannotRead(file?.name ?? 'checklist.yaml', error);
  }
}

function parseItem(name: string, fields: Json): ChecklistItem {
  const unknownField = Object.keys(fields).find((field) => !FIELDS.includes(field));
  if (unknownField !== undefined)
    throw new Error(`${name} has a field "${unknownField}". The fields are: ${FIELDS.join(', ')}`);
  const amount = (field: string): number => {
    const value = fields[field];
    if (
      /^(number|string)$/.test(typeof value) &&
      String(value).trim() !== '' &&
      Number(value) >= 0 &&
      Number(value) < Infinity
    )
      return Number(value);
    throw new Error(`the ${field} of ${name} must be a number, 0 or more, and is ${JSON.stringify(value)}`);
  };
  const texts = (field: string): string[] => {
    const all = [fields[field] ?? []].flat();
    const isText = (each: Value): boolean =>
      /^(number|string)$/.test(typeof each) && /^.{1,5000}$/s.test(String(each));
    if (fields[field] !== null && all.every(isText)) return all.map(String);
    throw new Error(`the ${field} of ${name} must be text, of 1 to 5000 characters`);
  };
  const readme = texts('readme').join('|');
  return {
    name,
    weight: amount('weight'),
    files: texts('files'),
    readme: readme === '' ? undefined : new RegExp(readme, 'i'),
    withinDays: fields.within_days === undefined ? undefined : amount('within_days'),
    fix: fields.fix ? texts('fix').join(' ') : `Meet ${name}.`,
  };
}

export function checklistResult(
  { name, weight, fix }: ChecklistItem,
  evidence: string | undefined,
): ChecklistResult {
  return {
    item: name,
    weight,
    met: evidence !== undefined,
    evidence: evidence ?? null,
    fix: evidence === undefined ? fix : null,
  };
}

/** What shows that the item is met, or undefined if it is not. `age` is the commit's age in days. */
export function evidenceFor(
  item: ChecklistItem,
  source: SourceFiles,
  age: number | undefined,
): string | undefined {
  const { files, readme, withinDays } = item;
  if (files.length === 0 && !readme && withinDays === undefined)
    return `it has ${plural(source.sizes.size, 'file')}`;
  const matches = picomatch([...files], { nocase: true, dot: true });
  const [path] = source.paths.filter((each) => source.sizes.get(each) !== 0 && matches(each));
  if (path !== undefined) return `${path}:1`;
  const lines = source.readme?.text.split('\n') ?? [];
  const matchesLine = (line: string): boolean =>
    !!readme?.test(line.slice(0, 2000).replace(/https?:\/\/\S+/g, ''));
  const at = [
    lines.findIndex((line) => line.startsWith('#') && matchesLine(line)),
    lines.findIndex(matchesLine),
  ].find((index) => index >= 0);
  if (at !== undefined) return `${source.readme?.path}:${at + 1}: ${lines[at]?.trim().slice(0, 100)}`;
  return age !== undefined && age <= (withinDays ?? -1) ? `its commit is ${age} days old` : undefined;
}
