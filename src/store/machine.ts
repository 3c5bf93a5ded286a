// Identifiers of this machine and this working copy that reveal neither the host name nor the path.

import { hostname } from 'node:os';
import { digestOf } from './digest.js';
import type { Project } from './project.js';

/** A digest of what is on this machine, such as a path. */
export function onThisMachine(what = ''): string {
  return digestOf(`${hostname()}\0${what}`).slice(0, 12);
}

export function thisWorkingCopy({ root }: Project): string {
  return onThisMachine(root);
}
