// The day of a file's last commit.

import { spawnSync } from 'node:child_process';
import { basename, dirname } from 'node:path';

/** Undefined outside a repository, and where a shallow clone has lost the file's history. */
export function commitDay(file: string): string | undefined {
  // The repository may be a stranger's, so nothing that its settings could start is allowed to run.
  const git = (...words: string[]): string => {
    const guards = [
      '--literal-pathspecs',
      '--no-pager',
      '-c',
      'protocol.allow=never',
      '-c',
      'core.fsmonitor=false',
    ];
    const { status, stdout } = spawnSync('git', [...guards, ...words], {
      cwd: dirname(file),
      env: { ...process.env, TZ: 'UTC', GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' },
      encoding: 'utf8',
      timeout: 20_000,
    });
    return status === 0 ? stdout : '';
  };
  // A move, or a change of folder, is no sign that it was run again.
  const log = [
    'log',
    '--no-show-signature',
    '--no-ext-diff',
    '--no-textconv',
    '--follow',
    '-M100%',
    '--diff-filter=AM',
  ];
  const last = git(...log, '-1', '--no-patch', '--date=short-local', '--format=%ad %P', '--', basename(file));
  const [, day, parents] = /^(\d{4}-\d\d-\d\d) (.*)/.exec(last) ?? [];
  return parents === '' && git('rev-parse', '--is-shallow-repository').startsWith('true') ? undefined : day;
}
