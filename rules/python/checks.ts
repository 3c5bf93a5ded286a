// What `cmbuild doctor` tries for this pack.

import { execa } from 'execa';
import type { Check } from '../../src/index.js';
import { onPath } from './environments/uv.js';

async function versionOf(program: string): Promise<string | undefined> {
  const { failed, stdout } = await execa(program, ['--version'], { reject: false, stdin: 'ignore' });
  return failed ? undefined : stdout;
}

export const checks: readonly Check[] = [
  {
    name: 'python',
    async run() {
      const version = await versionOf('python3');
      return {
        ok: version !== undefined,
        detail: version ?? 'there is no python3 on PATH. Install Python 3 to run notebooks.',
      };
    },
  },
  {
    name: 'uv',
    async run() {
      if (!onPath('uv')) return { ok: true, detail: 'not on PATH, so cmbuild uses its own copy, from PyPI' };
      const version = await versionOf('uv');
      return {
        ok: version !== undefined,
        detail: version ?? 'the uv on PATH does not run. Reinstall or remove it.',
      };
    },
  },
];
