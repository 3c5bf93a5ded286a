// Reads a file of posts or labels as rows. It may be a table, JSON Lines, or one post as text.

import type { InputFile, Value } from '../../../src/index.js';
import { isRecord } from '../../../src/index.js';
import { tableWith } from '../../lib/files/user-files.js';
import { type Json, jsonIn } from '../../lib/json.js';

/** `where` is the row's location, for messages. `fields` is an error message if the row cannot be read. */
export type Row = { readonly where: string; readonly fields: Json | string };

const COLUMN_ALIASES: Readonly<Record<string, string>> = {
  body: 'question',
  question_body: 'question',
  answer_body: 'answer',
  accepted_answer: 'answer',
  link: 'url',
  license: 'licence',
  creation_date: 'date',
  created_at: 'date',
  post_id: 'id',
  question_id: 'id',
};

export async function readRows(file: InputFile, columns: readonly string[]): Promise<Row[]> {
  if (/\.(xlsx?|ods|parquet)$/i.test(file.name))
    throw new Error(`cannot read ${file.name}: it is not text. Save it as CSV`);
  const text = await file.text();
  const numbered = (all: readonly (Json | string)[]): Row[] =>
    all.map((fields, index) => ({
      where: `${file.name}, row ${index + 1}`,
      fields: typeof fields === 'string' ? fields : withStandardNames(fields),
    }));
  if (/\.[ct]sv$/i.test(file.name)) {
    const table = await tableWith(file, columns);
    return numbered(
      table.rows.map((cells) => Object.fromEntries(table.columns.map((name, at) => [name, cells[at] ?? '']))),
    );
  }
  if (/\.(jsonl?|ndjson)$/i.test(file.name)) {
    const whole = jsonIn(text);
    const values =
      whole === undefined
        ? text
            .split(/\r\n?|\n/)
            .flatMap((line) => (/^\s*($|```|#|\/\/)/.test(line) ? [] : [jsonIn(line.replace(/,\s*$/, ''))]))
        : [whole].flat();
    return numbered(values.map((value) => (isRecord(value) ? value : 'it is not a JSON object')));
  }
  const [question = '', ...answer] = text.split(/^(?:#+ *Answer:?|Answer:|<h\d>Answer:?<\/h\d>)[ \t]*\r?$/im);
  const id = file.name.replace(/\.\w+$/, '');
  return [{ where: file.name, fields: { id, question: question.trim(), answer: answer[0]?.trim() ?? null } }];
}

function withStandardNames(fields: Json): Json {
  const snakeCase = (written: string): string =>
    written
      .trim()
      .toLowerCase()
      .replace(/[\s-]+/g, '_');
  const names = new Set(Object.keys(fields).map(snakeCase));
  const entries = Object.entries(fields).map(([written, value]): [string, Value] => {
    const name = snakeCase(written);
    const alias = Object.hasOwn(COLUMN_ALIASES, name) ? COLUMN_ALIASES[name] : undefined;
    return [alias && !names.has(alias) ? alias : name, value];
  });
  return Object.fromEntries(entries);
}
