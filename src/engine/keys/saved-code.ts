// Copies of the code that steps were given, by which `--accept` tells one edit from another.

import { existsSync } from 'node:fs';
import { writeAtomically } from '../../store/disk/files.js';
import type { Build } from '../build-state.js';
import type { PreparedStep } from './prepared-step.js';
import { filesOf } from './prepared-step.js';

const CODE = /\.(py|[rR]|jl|m|sh|bash|pl|c|cc|cpp|cu|h|js|ts|do|sql|stan|ya?ml|toml|cfg|ini|gin)$/;
const KEPT = { files: 100, bytes: 256 * 1024 };

/** Keeps the code that a step was given. It stays in this working copy, and is shared with nobody. */
export function keepCode(prepared: PreparedStep, build: Build): void {
  const code = filesOf(prepared).filter(
    ({ path, entry }) => entry && entry.size <= KEPT.bytes && CODE.test(path),
  );
  for (const { origin, entry } of code.slice(0, KEPT.files)) {
    const path = entry && codePath(build, entry.digest);
    const bytes = entry && typeof origin === 'string' ? build.sources.keptAs(entry.digest) : undefined;
    if (path && bytes && !existsSync(path)) writeAtomically(path, bytes, build.locks.temporaryPath(), 0o600);
  }
}

export function codePath({ project }: Build, digest: string): string {
  return `${project.index}/code/${digest}`;
}
