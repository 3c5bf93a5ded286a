// `cmbuild adopt`: records existing files as a target's results.

import { adoptFiles } from '../../engine/run-build.js';
import { usageError } from '../../errors.js';
import type { Arguments } from '../arguments.js';
import { buildAndReport } from './build.js';

export function run(args: Arguments): Promise<number> {
  const { from } = args.flags;
  if (from === undefined)
    throw usageError('adopt needs --from', "As in: cmbuild adopt train --from 'runs/{config}/s{seed}'");
  return buildAndReport(args, (options) => adoptFiles(options, from));
}
