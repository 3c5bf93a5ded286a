// `cmbuild lock`: builds, and writes cmbuild.lock.

import { lock } from '../../operations/lock.js';
import type { Arguments } from '../arguments.js';
import { buildAndReport } from './build.js';

export function run(args: Arguments): Promise<number> {
  return buildAndReport(args, lock);
}
