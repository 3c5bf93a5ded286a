// Posts as people have them: a table, JSON Lines, or one post in a file of text.

import type { InputFile, Value } from '../../../src/index.js';
import { isRecord } from '../../../src/index.js';
import { isoDate } from '../../lib/dates.js';
import { type Json, jsonIn } from '../../lib/json.js';
import { tableWith } from '../../lib/user-files.js';
import { type Answer, type Label, labelIn, type Question, type Reference, SIDES } from '../records.js';
import { licenceFor } from './fetch-post.js';
import { asMarkdown } from './html-to-markdown.js';

export interface Post {
  readonly question: Question;
  readonly answer: Answer;
  readonly reference: Reference;
}

/** A row, or why it cannot be read, with where it is. */
export type Row = { readonly where: string; readonly fields: Json | string };

/** The pieces as Reprodgen's data names them. */
const PUBLISHED: Readonly<Record<string, string>> = { ci: 'intent', fr: 'requirements', scot: 'reasoning' };
const ALIASES: Readonly<Record<string, string>> = {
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

export async function rowsIn(file: InputFile, columns: readonly string[]): Promise<Row[]> {
  if (/\.(xlsx?|ods|parquet)$/i.test(file.name))
    throw new Error(`cannot read ${file.name}: it is not text. Save it as CSV`);
  const text = await file.text();
  const numbered = (all: readonly (Json | string)[]): Row[] =>
    all.map((fields, index) => ({
      where: `${file.name}, row ${index + 1}`,
      fields: typeof fields === 'string' ? fields : tidied(fields),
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

function tidied(fields: Json): Json {
  const folded = (written: string): string =>
    written
      .trim()
      .toLowerCase()
      .replace(/[\s-]+/g, '_');
  const names = new Set(Object.keys(fields).map(folded));
  const entries = Object.entries(fields).map(([written, value]): [string, Value] => {
    const name = folded(written);
    const alias = Object.hasOwn(ALIASES, name) ? ALIASES[name] : undefined;
    return [alias && !names.has(alias) ? alias : name, value];
  });
  return Object.fromEntries(entries);
}

export function textIn(value: Value | undefined): string | null {
  return (typeof value === 'string' || typeof value === 'number') && String(value).trim() !== ''
    ? String(value)
    : null;
}

/** pandas writes 101 as 101.0 once a column has a gap. */
export function idIn(row: Json): string | undefined {
  return textIn(row.id)
    ?.trim()
    .replace(/^(\d+)\.0$/, '$1');
}

/** Throws an error that says what is wrong with it. */
export function postOf(id: string, row: Json): Post {
  const url = textIn(row.url)?.trim() ?? null;
  const reference = referenceOf(row);
  let question = asMarkdown(textIn(row.question) ?? '');
  // Reprodgen's GitHub set puts the reference program at the end of each question.
  const giveaway = [...question.matchAll(/^Buggy code:/gm)].at(-1)?.index;
  if (giveaway && (reference.programs.buggy || question.startsWith('Repository:')))
    question = question.slice(0, giveaway).trimEnd();
  if (question.trim() === '') throw new Error('it has no question');
  const squeezed = (text: string): string => text.replace(/\s+/g, '');
  const buggy = reference.programs.buggy?.code;
  const licence = textIn(row.licence) ?? licenceFor(url ?? '');
  const answer = textIn(row.answer);
  return {
    question: {
      id,
      url,
      licence,
      author: textIn(row.author),
      title: textIn(row.title) ?? '',
      question,
      date: dayIn(row.date),
      python_version: versionIn(row.python_version),
    },
    answer: {
      answer: answer && asMarkdown(answer),
      answer_author: textIn(row.answer_author),
      answer_licence: answer && (textIn(row.answer_licence) ?? licence),
    },
    reference: {
      ...reference,
      in_question: buggy !== undefined && squeezed(question).includes(squeezed(buggy)),
    },
  };
}

function dayIn(value: Value | undefined): string | null {
  const text = textIn(value)?.trim();
  if (text === undefined) return null;
  // The APIs count seconds since 1970, and pandas writes milliseconds.
  const seconds = /^(\d{9,10})(\d{3}|\.\d+)?$/.exec(text)?.[1];
  if (seconds) return new Date(1000 * Number(seconds)).toISOString().slice(0, 10);
  const [, first = 0, second = 0] = /^(\d\d?)\/(\d\d?)\/\d{4}/.exec(text)?.map(Number) ?? [];
  if (first > 12) return isoDate(text.replaceAll('/', '.'), 'the post');
  if (first !== second && second <= 12)
    throw new Error(`its date "${text}" may have the day or the month first. Write it as YYYY-MM-DD`);
  return isoDate(text, 'the post');
}

/** A spreadsheet, or a number in JSON, turns 3.10 into 3.1, which nothing runs on. */
export function versionIn(value: Value | undefined): string | null {
  const version = /\b[23][.,]\d+/.exec(textIn(value) ?? '')?.[0].replace(',', '.');
  return version === '3.1' ? '3.10' : (version ?? null);
}

/** From `buggy: { code, … }` as in JSON Lines, or `buggy_code` as in a table. */
function referenceOf(row: Json): Omit<Reference, 'in_question'> {
  const programs: Reference['programs'] = {};
  const texts: Record<string, string> = {};
  const labels: Record<string, Label> = {};
  const note = (name: string, text: Value | undefined, given: Json): void => {
    const label = labelIn(String(given.human_label ?? given.label));
    if (typeof text === 'string' && text.trim() !== '') texts[name] = text;
    if (label) labels[name] = label;
  };
  for (const side of SIDES) {
    const own = row[side];
    const field = (name: string): Value | undefined => (isRecord(own) ? own[name] : row[`${side}_${name}`]);
    const code = textIn(field('code'))?.replace(/\r\n?/g, '\n');
    note(`${side}_code`, code, isRecord(own) ? own : {});
    const requirements = field('requirements') ?? [];
    const stdout = field('stdout');
    if (code !== undefined)
      programs[side] = {
        code,
        python_version: versionIn(field('python_version') ?? row.python_version),
        requirements: Array.isArray(requirements)
          ? requirements.map(String)
          : requirementsIn(String(requirements)),
        stdout: typeof stdout === 'string' ? stdout : null,
        damaged: field('code_status') === 'unparsable',
      };
    const pieces = isRecord(row.guidance) ? row.guidance[side] : undefined;
    for (const [name, piece] of Object.entries(isRecord(pieces) ? pieces : {}))
      if (isRecord(piece)) note(pieceName(`${side}_${name}`), piece.text, piece);
  }
  return { programs, texts, labels };
}

/** From a list that is written on one line or several. The comma in `a>=1,<2` stays. */
export function requirementsIn(text: string): string[] {
  return text
    .replace(/\s+/g, ' ')
    .replace(/ ?([<>=!~]=?=?) ?/g, '$1')
    .split(/[\s;`'"]+|,(?![<>=!~])/)
    .map((word) => word.replace(/^[-*[]+|(?<!\[\w*)\]$|\.$/g, ''))
    .filter((word) => word !== '' && !/^(none|and|n\/a)$/i.test(word));
}

export function pieceName(column: string): string {
  return column.replace(/_(ci|fr|scot)$/, (_all, short: string) => `_${PUBLISHED[short]}`);
}
