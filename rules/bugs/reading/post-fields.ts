// Turns the fields of one row into a post's question, answer and reference.

import type { Value } from '../../../src/index.js';
import { isRecord } from '../../../src/index.js';
import { isoDate } from '../../lib/dates.js';
import type { Json } from '../../lib/json.js';
import { type Answer, type Label, parseLabel, type Question, type Reference, SIDES } from '../records.js';
import { defaultLicence } from './fetch-post.js';
import { htmlToMarkdown } from './html-to-markdown.js';
import { parsePythonVersion, parseRequirementList } from './requirements.js';

export interface Post {
  readonly question: Question;
  readonly answer: Answer;
  readonly reference: Reference;
}

/** Reprodgen's abbreviations for the pieces of guidance. */
const REPRODGEN_PIECE_NAMES: Readonly<Record<string, string>> = {
  ci: 'intent',
  fr: 'requirements',
  scot: 'reasoning',
};
export function nonEmptyText(value: Value | undefined): string | null {
  return (typeof value === 'string' || typeof value === 'number') && String(value).trim() !== ''
    ? String(value)
    : null;
}

/** pandas writes 101 as 101.0 if the column has a missing value. */
export function rowId(row: Json): string | undefined {
  return nonEmptyText(row.id)
    ?.trim()
    .replace(/^(\d+)\.0$/, '$1');
}

/** Throws if the row has no question, or its date cannot be read. */
export function postFromRow(id: string, row: Json): Post {
  const url = nonEmptyText(row.url)?.trim() ?? null;
  const reference = referenceFromRow(row);
  let question = htmlToMarkdown(nonEmptyText(row.question) ?? '');
  // Reprodgen's GitHub set puts the reference program at the end of each question.
  const referenceStart = [...question.matchAll(/^Buggy code:/gm)].at(-1)?.index;
  if (referenceStart && (reference.programs.buggy || question.startsWith('Repository:')))
    question = question.slice(0, referenceStart).trimEnd();
  if (question.trim() === '') throw new Error('it has no question');
  const withoutSpaces = (text: string): string => text.replace(/\s+/g, '');
  const buggy = reference.programs.buggy?.code;
  const licence = nonEmptyText(row.licence) ?? defaultLicence(url ?? '');
  const answer = nonEmptyText(row.answer);
  return {
    question: {
      id,
      url,
      licence,
      author: nonEmptyText(row.author),
      title: nonEmptyText(row.title) ?? '',
      question,
      date: parseDate(row.date),
      python_version: parsePythonVersion(nonEmptyText(row.python_version)),
    },
    answer: {
      answer: answer && htmlToMarkdown(answer),
      answer_author: nonEmptyText(row.answer_author),
      answer_licence: answer && (nonEmptyText(row.answer_licence) ?? licence),
    },
    reference: {
      ...reference,
      in_question: buggy !== undefined && withoutSpaces(question).includes(withoutSpaces(buggy)),
    },
  };
}

function parseDate(value: Value | undefined): string | null {
  const text = nonEmptyText(value)?.trim();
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

/** Reads nested fields (`buggy: { code }` in JSON Lines) or flat ones (`buggy_code` in a table). */
function referenceFromRow(row: Json): Omit<Reference, 'in_question'> {
  const programs: Reference['programs'] = {};
  const texts: Record<string, string> = {};
  const labels: Record<string, Label> = {};
  const addPiece = (name: string, text: Value | undefined, given: Json): void => {
    const label = parseLabel(String(given.human_label ?? given.label));
    if (typeof text === 'string' && text.trim() !== '') texts[name] = text;
    if (label) labels[name] = label;
  };
  for (const side of SIDES) {
    const own = row[side];
    const field = (name: string): Value | undefined => (isRecord(own) ? own[name] : row[`${side}_${name}`]);
    const code = nonEmptyText(field('code'))?.replace(/\r\n?/g, '\n');
    addPiece(`${side}_code`, code, isRecord(own) ? own : {});
    const requirements = field('requirements') ?? [];
    const stdout = field('stdout');
    if (code !== undefined)
      programs[side] = {
        code,
        python_version: parsePythonVersion(nonEmptyText(field('python_version') ?? row.python_version)),
        requirements: Array.isArray(requirements)
          ? requirements.map(String)
          : parseRequirementList(String(requirements)),
        stdout: typeof stdout === 'string' ? stdout : null,
        damaged: field('code_status') === 'unparsable',
      };
    const pieces = isRecord(row.guidance) ? row.guidance[side] : undefined;
    for (const [name, piece] of Object.entries(isRecord(pieces) ? pieces : {}))
      if (isRecord(piece)) addPiece(pieceName(`${side}_${name}`), piece.text, piece);
  }
  return { programs, texts, labels };
}

export function pieceName(column: string): string {
  return column.replace(/_(ci|fr|scot)$/, (_all, short: string) => `_${REPRODGEN_PIECE_NAMES[short]}`);
}
