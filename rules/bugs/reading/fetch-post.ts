// Fetches a post by its address, through the API of Stack Exchange or GitHub.

import { setTimeout as sleep } from 'node:timers/promises';
import { parseFragment } from 'parse5';
import { Fault, isRecord, type Value, type Workspace } from '../../../src/index.js';
import { fromGitHub } from '../../lib/github.js';
import { textsIn } from '../../lib/html.js';
import { request } from '../../lib/http.js';
import { type Json, objectsIn } from '../../lib/json.js';
import { serviceAccess } from '../../lib/service-access.js';

const STACK_EXCHANGE_URL =
  /^https?:\/\/(?:www\.)?((?:[\w-]+\.)*(?:stackoverflow|stackexchange|superuser|serverfault|askubuntu)\.com|mathoverflow\.net)\/(q|questions|a)\/(\d+)/i;
const GITHUB_ISSUE_URL = /^https?:\/\/(?:www\.)?github\.com\/([\w.-]+\/[\w.-]+)\/issues\/(\d+)/i;
const MAX_COMMENT_PAGES = 5;

let backoffUntil = 0;

/** Undefined unless the address is that of a Stack Exchange post or a GitHub issue. */
export function postIdForUrl(url: string): string | undefined {
  const [, site, kind, number] = STACK_EXCHANGE_URL.exec(url) ?? [];
  if (site)
    return `${site === 'stackoverflow.com' ? 'so' : site.split('.')[0]}-${kind === 'a' ? 'a' : ''}${number}`;
  const [, repository, issue] = GITHUB_ISSUE_URL.exec(url) ?? [];
  return repository && `gh-${repository.replace('/', '-')}-${issue}`;
}

/** The licence of a post that names none, by its site. */
export function defaultLicence(url: string): string | null {
  return STACK_EXCHANGE_URL.test(url)
    ? 'CC BY-SA'
    : GITHUB_ISSUE_URL.test(url)
      ? "its author's, under GitHub's terms"
      : null;
}

/** Gives the same fields as a row in a file of posts, or null if the post does not exist. */
export function fetchPost(workspace: Workspace, url: string): Promise<Json | null> {
  const [, site, kind, number = ''] = STACK_EXCHANGE_URL.exec(url) ?? [];
  const [, repository = '', issue = ''] = GITHUB_ISSUE_URL.exec(url) ?? [];
  const find = (): Promise<Json | null> =>
    site
      ? fetchStackExchangePost(workspace, site.toLowerCase(), kind === 'a', number)
      : fetchGitHubIssue(workspace, repository, issue);
  return workspace.ask(
    { ask: 'a post', id: postIdForUrl(url) ?? url, site: site ?? 'github.com' },
    find,
    'bulk',
  );
}

/**
 * A link to an answer selects that answer. Otherwise it is the accepted one, or the one with the most votes.
 */
async function fetchStackExchangePost(
  workspace: Workspace,
  site: string,
  isAnswer: boolean,
  number: string,
): Promise<Json | null> {
  const [linked] = isAnswer ? await stackExchangeItems(workspace, site, `answers/${number}`) : [];
  const [post] =
    isAnswer && !linked
      ? []
      : await stackExchangeItems(workspace, site, `questions/${linked?.question_id ?? number}`);
  if (!post) return null;
  const path = post.accepted_answer_id
    ? `answers/${post.accepted_answer_id}`
    : `questions/${post.question_id}/answers`;
  const answer =
    linked ?? (post.answer_count === 0 ? undefined : (await stackExchangeItems(workspace, site, path))[0]);
  const authorOf = ({ owner }: Json): Value =>
    (isRecord(owner) && decodeEntities(String(owner.display_name ?? ''))) || null;
  return {
    title: decodeEntities(String(post.title)),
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

async function stackExchangeItems(workspace: Workspace, site: string, path: string): Promise<Json[]> {
  const service = { address: 'https://api.stackexchange.com/2.3', variable: 'STACKEXCHANGE_API_URL' };
  const { base, key } = serviceAccess(workspace, service, ['STACKEXCHANGE_KEY']);
  const fields = new URLSearchParams({
    site,
    filter: 'withbody',
    sort: 'votes',
    order: 'desc',
    ...(key && { key }),
  });
  await sleep(Math.max(0, backoffUntil - Date.now()), undefined, { signal: workspace.signal });
  return request({
    service: 'Stack Exchange',
    url: `${base}/${path}?${fields}`,
    signal: workspace.signal,
    perMinute: 600,
    async read(response) {
      const body: unknown = await response.json().catch(() => undefined);
      if (isRecord(body) && typeof body.backoff === 'number') backoffUntil = Date.now() + 1000 * body.backoff;
      if (isRecord(body) && Array.isArray(body.items)) return objectsIn(body.items);
      const detail = isRecord(body)
        ? `${body.error_name}: ${body.error_message}`
        : `status ${response.status}`;
      throw new Fault(
        `Stack Exchange refused (${detail.slice(0, 200)})${key ? '' : '. STACKEXCHANGE_KEY raises its daily limit'}`,
      );
    },
  });
}

/** An issue has no accepted answer, so the comment with the most positive reactions is used as one. */
async function fetchGitHubIssue(
  workspace: Workspace,
  repository: string,
  number: string,
): Promise<Json | null> {
  const path = `repos/${repository}/issues/${number}`;
  const issue = await fromGitHub(workspace, path);
  if (!isRecord(issue)) return null;
  const comments: Json[] = [];
  for (let page = 1; page <= Math.min(MAX_COMMENT_PAGES, Math.ceil(Number(issue.comments) / 100)); page++)
    comments.push(...objectsIn(await fromGitHub(workspace, `${path}/comments?per_page=100&page=${page}`)));
  const commentScore = ({ reactions, author_association: role, body }: Json): number =>
    (isRecord(reactions)
      ? ['+1', 'heart', 'hooray'].reduce((sum, kind) => sum + Number(reactions[kind] ?? 0), 0)
      : 0) +
    (/OWNER|MEMBER|COLLABORATOR/.test(String(role)) ? 0.5 : 0) +
    (String(body).includes('```') ? 0.4 : 0);
  const [answer] = comments
    .filter(({ user }) => !isRecord(user) || user.type !== 'Bot')
    .reverse()
    .sort((a, b) => commentScore(b) - commentScore(a));
  const authorOf = ({ user }: Json): Value => (isRecord(user) && user.login) || null;
  return {
    title: issue.title ?? '',
    question: issue.body ?? '',
    author: authorOf(issue),
    date: issue.created_at ?? null,
    ...(answer && { answer: answer.body ?? '', answer_author: authorOf(answer) }),
  };
}

/** Stack Exchange sends titles and names with HTML entities in them. */
export function decodeEntities(text: string): string {
  return textsIn(parseFragment(text.replaceAll('<', '&lt;'))).join('');
}
