// A post from its address, through the API of Stack Exchange or of GitHub.

import { setTimeout as sleep } from 'node:timers/promises';
import { Fault, isRecord, type Value, type Workspace } from '../../../src/index.js';
import { fromGitHub } from '../../lib/github.js';
import { request } from '../../lib/http.js';
import { type Json, objectsIn } from '../../lib/json.js';
import { serviceAccess } from '../../lib/service-access.js';
import { unescaped } from './html-to-markdown.js';

const EXCHANGE =
  /^https?:\/\/(?:www\.)?((?:[\w-]+\.)*(?:stackoverflow|stackexchange|superuser|serverfault|askubuntu)\.com|mathoverflow\.net)\/(q|questions|a)\/(\d+)/i;
const ISSUE = /^https?:\/\/(?:www\.)?github\.com\/([\w.-]+\/[\w.-]+)\/issues\/(\d+)/i;
const COMMENT_PAGES = 5;

let notBefore = 0;

/** Undefined for an address that is of neither kind. */
export function idFor(url: string): string | undefined {
  const [, site, kind, number] = EXCHANGE.exec(url) ?? [];
  if (site)
    return `${site === 'stackoverflow.com' ? 'so' : site.split('.')[0]}-${kind === 'a' ? 'a' : ''}${number}`;
  const [, repository, issue] = ISSUE.exec(url) ?? [];
  return repository && `gh-${repository.replace('/', '-')}-${issue}`;
}

/** For a post that does not say. */
export function licenceFor(url: string): string | null {
  return EXCHANGE.test(url) ? 'CC BY-SA' : ISSUE.test(url) ? "its author's, under GitHub's terms" : null;
}

/** With the fields of a row of posts. Null if it is gone. */
export function fetchPost(workspace: Workspace, url: string): Promise<Json | null> {
  const [, site, kind, number = ''] = EXCHANGE.exec(url) ?? [];
  const [, repository = '', issue = ''] = ISSUE.exec(url) ?? [];
  const find = (): Promise<Json | null> =>
    site
      ? fromExchange(workspace, site.toLowerCase(), kind === 'a', number)
      : fromIssue(workspace, repository, issue);
  return workspace.ask({ ask: 'a post', id: idFor(url) ?? url, site: site ?? 'github.com' }, find, 'bulk');
}

/** A link to an answer asks for that answer. Otherwise the accepted one is taken, or else the best. */
async function fromExchange(
  workspace: Workspace,
  site: string,
  isAnswer: boolean,
  number: string,
): Promise<Json | null> {
  const [linked] = isAnswer ? await items(workspace, site, `answers/${number}`) : [];
  const [post] =
    isAnswer && !linked ? [] : await items(workspace, site, `questions/${linked?.question_id ?? number}`);
  if (!post) return null;
  const path = post.accepted_answer_id
    ? `answers/${post.accepted_answer_id}`
    : `questions/${post.question_id}/answers`;
  const answer = linked ?? (post.answer_count === 0 ? undefined : (await items(workspace, site, path))[0]);
  const authorOf = ({ owner }: Json): Value =>
    (isRecord(owner) && unescaped(String(owner.display_name ?? ''))) || null;
  return {
    title: unescaped(String(post.title)),
    question: post.body ?? '',
    author: authorOf(post),
    licence: post.content_license ?? null,
    date: post.creation_date ?? null,
    ...(answer && {
      answer: answer.body ?? '',
      answer_author: authorOf(answer),
      answer_licence: answer.content_license ?? null,
    }),
  };
}

async function items(workspace: Workspace, site: string, path: string): Promise<Json[]> {
  const service = { address: 'https://api.stackexchange.com/2.3', variable: 'STACKEXCHANGE_API_URL' };
  const { base, key } = serviceAccess(workspace, service, ['STACKEXCHANGE_KEY']);
  const fields = new URLSearchParams({
    site,
    filter: 'withbody',
    sort: 'votes',
    order: 'desc',
    ...(key && { key }),
  });
  await sleep(Math.max(0, notBefore - Date.now()), undefined, { signal: workspace.signal });
  return request({
    service: 'Stack Exchange',
    url: `${base}/${path}?${fields}`,
    signal: workspace.signal,
    perMinute: 600,
    async read(response) {
      const body: unknown = await response.json().catch(() => undefined);
      if (isRecord(body) && typeof body.backoff === 'number') notBefore = Date.now() + 1000 * body.backoff;
      if (isRecord(body) && Array.isArray(body.items)) return objectsIn(body.items);
      const said = isRecord(body) ? `${body.error_name}: ${body.error_message}` : `status ${response.status}`;
      throw new Fault(
        `Stack Exchange refused (${said.slice(0, 200)})${key ? '' : '. STACKEXCHANGE_KEY raises its daily limit'}`,
      );
    },
  });
}

/** An issue has no accepted answer, so the comment that most people thanked stands for one. */
async function fromIssue(workspace: Workspace, repository: string, number: string): Promise<Json | null> {
  const path = `repos/${repository}/issues/${number}`;
  const issue = await fromGitHub(workspace, path);
  if (!isRecord(issue)) return null;
  const comments: Json[] = [];
  for (let page = 1; page <= Math.min(COMMENT_PAGES, Math.ceil(Number(issue.comments) / 100)); page++)
    comments.push(...objectsIn(await fromGitHub(workspace, `${path}/comments?per_page=100&page=${page}`)));
  const merit = ({ reactions, author_association: role, body }: Json): number =>
    (isRecord(reactions)
      ? ['+1', 'heart', 'hooray'].reduce((sum, kind) => sum + Number(reactions[kind] ?? 0), 0)
      : 0) +
    (/OWNER|MEMBER|COLLABORATOR/.test(String(role)) ? 0.5 : 0) +
    (String(body).includes('```') ? 0.4 : 0);
  const [answer] = comments
    .filter(({ user }) => !isRecord(user) || user.type !== 'Bot')
    .reverse()
    .sort((a, b) => merit(b) - merit(a));
  const authorOf = ({ user }: Json): Value => (isRecord(user) && user.login) || null;
  return {
    title: issue.title ?? '',
    question: issue.body ?? '',
    author: authorOf(issue),
    date: issue.created_at ?? null,
    ...(answer && { answer: answer.body ?? '', answer_author: authorOf(answer) }),
  };
}
