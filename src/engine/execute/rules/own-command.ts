// The command line with which a rule starts cmbuild itself.

import { fileURLToPath } from 'node:url';
import type { Command } from '../../../api/rule.js';
import type { Target } from '../../../pipeline/model.js';
import type { BuildOptions } from '../../options-and-events.js';

export function ownCommand(
  [command = '', ...rest]: readonly string[],
  folder: string,
  { runtime, trusted }: Target,
  { unsandboxed, offline }: BuildOptions,
): Command {
  const program = fileURLToPath(new URL('../../../cli/start.cjs', import.meta.url));
  return {
    argv: [
      ...[process.execPath, program, command],
      // The step holds one of the build's jobs.
      ...['--jobs', '1', '--remote', 'none'],
      ...(unsandboxed || trusted ? ['--unsandboxed'] : []),
      ...(offline ? ['--offline'] : []),
      ...(runtime === undefined || runtime === 'local' ? [] : ['--set', `runtime=${runtime}`]),
      ...rest,
    ],
    cwd: folder,
    passEnv: ['*'],
    onHost: true,
  };
}
