// `cmbuild lock`.

import { lock } from '../engine/lock.js';
import type { Arguments } from './arguments.js';
import { building } from './build.js';

export function run(args: Arguments): Promise<number> {
  return building(args, lock);
}
