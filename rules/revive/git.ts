// Runs git in a repository that may be a stranger's, so that no program which its settings name is run.

import type { CommandHost } from '../../src/index.js';

const SAFE_SETTINGS = ['protocol.allow=never', 'core.fsmonitor=false', 'core.hooksPath=/dev/null'];
const SAFE_VARIABLES = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '', GIT_OPTIONAL_LOCKS: '0', TZ: 'UTC' };
const TIMEOUT_SECONDS = 60;

/** Undefined if it fails. A command that reads the work tree needs its filters turned off too. */
export function safeGit(
  host: CommandHost,
  cwd: string,
  args: readonly string[],
): Promise<string | undefined> {
  const settings = SAFE_SETTINGS.flatMap((setting) => ['-c', setting]);
  return host.output(['git', '--no-pager', ...settings, ...args], {
    cwd,
    env: SAFE_VARIABLES,
    timeout: TIMEOUT_SECONDS,
  });
}
