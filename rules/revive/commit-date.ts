// Asks git for the date of a file's last commit.

import { basename, dirname } from 'node:path';
import type { CommandHost } from '../../src/index.js';

// The repository may be a stranger's, so no program that its settings name is allowed to run.
const SAFE_OPTIONS = [
  '--literal-pathspecs',
  '--no-pager',
  '-c',
  'protocol.allow=never',
  '-c',
  'core.fsmonitor=false',
];
const SAFE_LOG = ['log', '--no-show-signature', '--no-ext-diff', '--no-textconv', '--no-patch'];
const SAFE_VARIABLES = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' };
/** A commit that only renames the file does not count, since the notebook was not run again for it. */
const LAST_EDIT = ['--follow', '-M100%', '--diff-filter=AM', '-1'];
const TIMEOUT_SECONDS = 20;

/** As YYYY-MM-DD. Undefined outside a repository, and where a shallow clone lacks the file's history. */
export async function lastCommitDate(host: CommandHost, file: string): Promise<string | undefined> {
  const options = { cwd: dirname(file), env: { ...SAFE_VARIABLES, TZ: 'UTC' }, timeout: TIMEOUT_SECONDS };
  const git = async (...args: string[]): Promise<string> =>
    (await host.output(['git', ...SAFE_OPTIONS, ...args], options)) ?? '';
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
