// `cmbuild mcp`: serves a coding agent on standard input and output.

import { usageError } from '../../errors.js';
import { serveMcp } from '../../mcp/server.js';
import { type Arguments, buildOptions } from '../arguments.js';
import { interruptSignal } from '../interrupt.js';

/** Many clients give up on a request after a minute. */
const DEFAULT_WAIT = '50';

export async function run(args: Arguments): Promise<number> {
  const { wait = DEFAULT_WAIT, json: _json, ...flags } = args.flags;
  if (!/^[1-9]\d{0,5}$/.test(wait))
    throw usageError(`--wait needs a whole number of seconds, and not "${wait}"`, 'Write it as --wait 50.');
  if (process.stdin.isTTY)
    process.stderr.write('This is for a coding agent to start: see `cmbuild mcp --help`. Ctrl-C ends.\n');
  const signal = interruptSignal();
  await serveMcp(buildOptions(args), { flags, waitSeconds: Number(wait), signal });
  return signal.aborted ? 130 : 0;
}
