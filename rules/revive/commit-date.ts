// Asks git for the date of a file's last commit.

import { basename, dirname } from 'node:path';
import type { CommandHost } from '../../src/index.js';
import { safeGit } from './git.js';

const SAFE_LOG = ['log', '--no-show-signature', '--no-ext-diff', '--no-textconv', '--no-patch'];
/** A commit that only renames the file does not count, since the notebook was not run again for it. */
const LAST_EDIT = ['--follow', '-M100%', '--diff-filter=AM', '-1'];

/** As YYYY-MM-DD. Undefined outside a repository, and where a shallow clone lacks the file's history. */
export async function lastCommitDate(host: CommandHost, file: string): Promise<string | undefined> {
  const git = async (...args: string[]): Promise<string> =>
    (await safeGit(host, dirname(file), ['--literal-pathspecs', ...args])) ?? '';
  const commit = await git(
    ...SAFE_LOG,
    ...LAST_EDIT,
    '--date=short-local',
    '--format=%ad %P',
    '--',
    basename(file),
  );
  const [, date, parents] = /^(\d{4}-\d\d-\d\d) (.*)/.exec(commit) ?? [];
  const isCutOff = parents === '' && (await git('rev-parse', '--is-shallow-repository')).startsWith('true');
  return isCutOff ? undefined : date;
}
