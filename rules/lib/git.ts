// Fetching an untrusted repository at one commit. Nothing in it is run, and git never reads a URL as an option.

import { Fault, type Finished, type Workspace, withoutLogins } from '../../src/index.js';

/** The repository itself is the problem (missing, private or too large), and not the network or this machine. */
export class Unavailable extends Error {}

export interface CheckoutOptions {
  readonly url: string;
  readonly commit: string;
  /** The limit on its size, packed or checked out. */
  readonly megabytes: number;
  /** A pattern for the files to check out, as in .gitignore. Default: all. */
  readonly only?: string;
}

const REPOSITORY_ERRORS: readonly (readonly [RegExp, string])[] = [
  [/could not read Username|Authentication failed|error: 40[13]/i, 'it is private, or does not exist'],
  [
    /not found|not appear to be a git repo|not a git repository|error: (404|410|451)|not valid: is this a git/i,
    'there is no such repository',
  ],
  [/not our ref|couldn't find remote ref|unadvertised object/i, 'it has no such commit'],
  [/repository corruption/i, 'it is damaged, or is a partial clone'],
];
const SAFE_SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'fetch.unpackLimit=1',
  'gc.auto=0',
  'maintenance.auto=false',
];
const TIMEOUT_SECONDS = 900;

/** A normalised URL, or undefined if it is not safe to give to git. A GitHub page's URL gives its repository's. */
export function repositoryUrl(text: string): string | undefined {
  const written = text
    .trim()
    .replace(/^git@([\w.-]+):/, 'https://$1/')
    .replace(/^(?=(www\.)?(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)\/)/i, 'https://');
  if (!/^(https?|file):\/\/[^\p{Cc}]+$/iu.test(written) || !URL.canParse(written)) return undefined;
  const url = new URL(written);
  const name = gitHubName(url.href);
  if (name !== undefined) return `https://github.com/${name}`;
  url.username = url.password = url.hash = url.search = '';
  return url.href.replace(/(?<!\/)\/+$/, '');
}

/** As `owner/name`. */
export function gitHubName(url: string): string | undefined {
  return /^https?:\/\/(?:[^@/]*@)?(?:www\.)?github\.com\/([\w.-]+\/[\w.-]+?)(?:\.git)?(?:[/?#]|$)/i.exec(
    url,
  )?.[1];
}

/** The commit of the default branch. The answer is cached until --refresh, also if the repository is unavailable. */
export async function headOf(workspace: Workspace, url: string): Promise<string> {
  const answer = await workspace.ask({ ask: 'the commit of a repository', url }, async () => {
    try {
      return { commit: await currentHead(workspace, url), reason: '' };
    } catch (error) {
      if (error instanceof Unavailable) return { commit: '', reason: error.message };
      throw error;
    }
  });
  if (answer.commit !== '') return answer.commit;
  if (withoutLogins(url) === url) throw new Unavailable(answer.reason);
  // Logins are stripped from a question, so the cached refusal may have been for another login, or for none.
  return workspace.ask({ ask: 'the commit of a private repository', url }, () => currentHead(workspace, url));
}

export async function currentHead(workspace: Workspace, url: string): Promise<string> {
  const commit = /^([0-9a-f]{40,64})\tHEAD$/m.exec(
    await git(workspace, ['ls-remote', '--', url, 'HEAD']),
  )?.[1];
  if (commit === undefined) throw new Unavailable('it is empty');
  return commit;
}

/** Fills a folder of the workspace, `.git` included. Gives the time of the commit, as ISO 8601. */
export async function checkOut(
  workspace: Workspace,
  folder: string,
  wanted: CheckoutOptions,
): Promise<string> {
  const { url, commit, megabytes, only } = wanted;
  if (workspace.offline && !url.startsWith('file:'))
    throw new Fault(`--offline, and ${url} has to be fetched`);
  const gitIn = (...words: string[]): Promise<string> => git(workspace, ['-C', folder, ...words], megabytes);
  await git(workspace, ['init', '--quiet', '--template=', '--', folder]);
  await gitIn('remote', 'add', '--', 'origin', url);
  const filter = only === undefined ? [] : ['--filter=blob:none'];
  await gitIn(
    'fetch',
    '--quiet',
    '--depth=1',
    '--no-tags',
    '--no-recurse-submodules',
    ...filter,
    '--',
    'origin',
    commit,
  );
  if (only === undefined) {
    const sizes = (await gitIn('ls-tree', '-r', '-l', 'FETCH_HEAD')).match(/\d+(?=\t)/g) ?? [];
    if (sizes.reduce((sum, size) => sum + Number(size), 0) > megabytes * 2 ** 20) throw tooLarge(megabytes);
  } else await gitIn('sparse-checkout', 'set', '--no-cone', only);
  await gitIn('checkout', '--quiet', '--detach', 'FETCH_HEAD');
  return new Date(
    1000 * Number(await gitIn('log', '-1', '--no-show-signature', '--format=%ct')),
  ).toISOString();
}

export function tooLarge(megabytes: number): Unavailable {
  return new Unavailable(`it is larger than the limit of ${megabytes} MB`);
}

async function git(workspace: Workspace, words: readonly string[], megabytes?: number): Promise<string> {
  // The limit on a file's size ends a download as soon as its pack has grown past it.
  const limit =
    megabytes === undefined
      ? []
      : ['bash', '-c', `ulimit -c 0 -f ${Math.ceil(megabytes * 1024)}; exec "$@"`, 'git'];
  const done = await workspace.run({
    argv: [...limit, 'git', ...SAFE_SETTINGS.flatMap((setting) => ['-c', setting]), ...words],
    env: {
      GIT_ALLOW_PROTOCOL: 'http:https:file',
      GIT_TERMINAL_PROMPT: '0',
      GIT_LFS_SKIP_SMUDGE: '1',
      LC_ALL: 'C',
    },
    passEnv: ['GIT_SSL_*', 'GIT_CONFIG_*', 'XDG_CONFIG_HOME'],
    timeout: TIMEOUT_SECONDS,
    onHost: true,
  });
  if (done.exitCode === 0) return done.stdout;
  throw failureOf(done, megabytes);
}

function failureOf({ exitCode, stderr, stopped }: Finished, megabytes: number | undefined): Error {
  if (exitCode === 127) return new Fault('git is not installed');
  if (
    megabytes !== undefined &&
    (exitCode === 153 ||
      (/signal 25|File too large|invalid index-pack output/.test(stderr) &&
        !/early EOF|No space/.test(stderr)))
  )
    return tooLarge(megabytes);
  const known = REPOSITORY_ERRORS.find(([sign]) => sign.test(stderr));
  if (known) return new Unavailable(known[1]);
  return new Fault(
    stopped ? `git was stopped at its ${stopped} limit` : `git failed: ${stderr.trim().slice(-400)}`,
  );
}
