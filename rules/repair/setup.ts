// What a version of a notebook runs with, besides its cells: its edited modules, and its lock.

import type { PackageMove } from './packages/package-changes.js';

export interface Setup {
  /** The text of each of the project's modules that has been edited, by its path. */
  readonly modules: ReadonlyMap<string, string>;
  /** The text of requirements.lock, if it is not that of the step's own environment. */
  readonly lock?: string;
  /** The changes that gave that lock. */
  readonly packages?: readonly PackageMove[];
}

export const UNCHANGED: Setup = { modules: new Map() };

/** Equal for two setups that make a run do the same. */
export function setupKey(setup: Setup): string {
  return JSON.stringify({ ...setup, modules: [...setup.modules].sort() });
}

/** A running kernel can be given new modules, but nothing else of a setup. */
export function changesMoreThanModules(before: Setup, after: Setup): boolean {
  return setupKey({ ...before, modules: after.modules }) !== setupKey(after);
}
