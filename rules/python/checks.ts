// The checks that this pack adds to `cmbuild doctor`.

import type { Check } from '../../src/index.js';

export const checks: readonly Check[] = [
  {
    name: 'python',
    async run(host) {
      const version = await host.output(['python3', '--version']);
      return {
        ok: version !== undefined,
        detail: version ?? 'there is no python3 on PATH. Install Python 3 to run notebooks.',
      };
    },
  },
  {
    name: 'uv',
    async run(host) {
      if (!host.which('uv'))
        return { ok: true, detail: 'not on PATH, so cmbuild uses its own copy, from PyPI' };
      const version = await host.output(['uv', '--version']);
      return {
        ok: version !== undefined,
        detail: version ?? 'the uv on PATH does not run. Reinstall or remove it.',
      };
    },
  },
];
