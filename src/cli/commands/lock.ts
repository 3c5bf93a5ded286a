// `cmbuild lock`.

import { lock } from '../../operations/lock.js';
import type { Arguments } from '../arguments.js';
import { building } from './build.js';

export function run(args: Arguments): Promise<number> {
  return building(args, lock);
}
