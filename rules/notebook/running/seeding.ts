// Seeding a kernel's random numbers once, before the notebook's first cell.

import type { Kernel } from './kernel.js';

const SEEDING_FILES = ['../observing/patching.py', '../observing/seeds.py', '../observing/seeded_run.py'].map(
  (path) => new URL(path, import.meta.url),
);

export const RUN_SEED_SCHEMA = {
  description:
    "Seeds random, NumPy, PyTorch, TensorFlow and Python's hashes before the first cell. Seeds that the notebook sets itself still apply.",
  type: 'integer',
  minimum: 0,
  maximum: 2 ** 31,
} as const;

/** The generators are part of the kernel's state, so a checkpoint continues with the same numbers. */
export async function seedKernel(kernel: Kernel, seed: number): Promise<void> {
  await kernel.load(...SEEDING_FILES);
  await kernel.run(`__cmbuild_seeds__.begin_cell(${seed})`, { silent: true });
}
