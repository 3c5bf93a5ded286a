// The rule `bugs.posts`: reads or fetches posts, and writes each one's question, answer and reference.

import { defineRule, Fault, type RuleContext } from '../../src/index.js';
import { plainId } from '../lib/files/user-files.js';
import type { Json } from '../lib/json.js';
import { writeJson } from '../lib/json.js';
import { toCsv } from '../lib/tables.js';
import { fetchPost, postIdForUrl } from './reading/fetch-post.js';
import { nonEmptyText, type Post, pieceName, postFromRow, rowId } from './reading/post-fields.js';
import { type Row, readRows } from './reading/post-files.js';
import { type Label, parseLabel } from './records.js';

interface Settings {
  readonly urls: string | readonly string[];
  readonly limit?: number;
}

type Step = RuleContext<Settings>;

export const posts = defineRule<Settings>({
  description: "Reads forum posts, and writes each one's question, answer and reference to separate files",
  revision: 2,
  settings: {
    urls: {
      description: 'Addresses of Stack Exchange posts or GitHub issues to fetch.',
      type: ['array', 'string'],
      items: { type: 'string' },
      default: [],
    },
    limit: { description: 'Reads only this many posts, from the top.', type: 'integer', minimum: 1 },
  },
  inputs: {
    posts: { description: 'Give it files of posts: JSON Lines, CSV, or one post as text.', optional: true },
    labels: {
      description:
        'Give it a table with the column id, and a column of labels for each piece, such as buggy_code.',
      optional: true,
    },
  },
  out: ['posts.jsonl', 'skipped.csv', 'posts'],

  async run(step) {
    let rows: Row[] = [step.settings.urls].flat().map((url) => ({ where: url, fields: { url } }));
    for (const file of step.files('posts'))
      rows = rows.concat(await readRows(file, ['question', 'body', 'question_body', 'url', 'link']));
    const labels = await readLabels(step);
    const ids = new Set<string>();
    const skipped: { post: string; reason: string }[] = [];
    for (const [index, { where, fields }] of rows.slice(0, step.settings.limit).entries()) {
      try {
        if (typeof fields === 'string') throw new Error(fields);
        const written = rowId(fields) ?? postIdForUrl(nonEmptyText(fields.url) ?? '') ?? `post-${index + 1}`;
        const id = plainId(written);
        if (ids.has(id)) throw new Error(`an earlier post has the id ${id} too`);
        const { question, answer, reference } = await readOrFetch(step, id, fields);
        writeJson(step, `posts/${id}/question.json`, question);
        writeJson(step, `posts/${id}/answer.json`, answer);
        writeJson(step, `posts/${id}/reference.json`, {
          ...reference,
          labels: { ...reference.labels, ...labels.get(written) },
        });
        ids.add(id);
      } catch (error) {
        step.signal.throwIfAborted();
        if (error instanceof Fault) step.tag('incomplete');
        const reason = error instanceof Error ? error.message : String(error);
        skipped.push({
          post: where,
          reason: error instanceof Fault ? `${reason}. Build with --retry incomplete` : reason,
        });
        step.log(`skipped ${where}: ${reason}`);
      }
    }
    if (ids.size === 0)
      throw new Error(
        skipped[0]
          ? `no post could be read. ${skipped[0].post}: ${skipped[0].reason}`
          : 'there are no posts. Give it the input "posts", or the setting `urls`',
      );
    step.write('posts.jsonl', [...ids].map((id) => `${JSON.stringify({ id })}\n`).join(''));
    step.write('skipped.csv', toCsv(['post', 'reason'], skipped));
  },
});

async function readOrFetch(step: Step, id: string, fields: Json): Promise<Post> {
  const url = nonEmptyText(fields.url)?.trim();
  if (nonEmptyText(fields.question) !== null || url === undefined) return postFromRow(id, fields);
  if (postIdForUrl(url) === undefined)
    throw new Error('its address is not that of a Stack Exchange post or a GitHub issue');
  const fetched = await fetchPost(step, url);
  if (!fetched) throw new Error('there is no such post');
  const given = Object.entries(fields).filter(([, value]) => value !== '' && value !== null);
  return postFromRow(id, { ...fetched, ...Object.fromEntries(given) });
}

async function readLabels(step: Step): Promise<Map<string, Record<string, Label>>> {
  const all = new Map<string, Record<string, Label>>();
  for (const file of step.files('labels')) {
    for (const { where, fields } of await readRows(file, ['id', 'post_id', 'question_id'])) {
      const id = typeof fields === 'string' ? undefined : rowId(fields);
      if (id === undefined) throw new Error(`${where} has no id`);
      const pieces = Object.entries(fields).filter(([column]) => /^(buggy|patched)_/.test(column));
      if (pieces.length === 0) throw new Error(`${where} has no column of labels, such as buggy_code`);
      const labels = pieces.flatMap(([column, value]) => {
        if (nonEmptyText(value) === null) return [];
        const label = parseLabel(String(value));
        if (!label)
          throw new Error(
            `${where} has the label "${value}". Write correct, partially correct, incorrect or unknown`,
          );
        return [[pieceName(column), label] as const];
      });
      all.set(id, Object.fromEntries(labels));
    }
  }
  return all;
}
