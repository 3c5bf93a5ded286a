// The built-in packs. Nothing in them is loaded until a pipeline or a command needs it.

import type { Pack } from '../src/index.js';

const python: Pack = {
  rules: { 'python.lock': async () => (await import('./python/lock-rule.js')).lockRule },
  environments: { python: async () => (await import('./python/environment.js')).pythonEnvironment },
  checks: async () => (await import('./python/checks.js')).checks,
};

const notebook: Pack = {
  rules: {
    'notebook.metadata': async () => (await import('./notebook/metadata.js')).metadata,
    'notebook.inventory': async () => (await import('./notebook/inventory.js')).inventory,
    'notebook.requirements': async () => (await import('./notebook/requirements.js')).requirements,
    'notebook.execute': async () => (await import('./notebook/execute.js')).execute,
    'notebook.summary': async () => (await import('./notebook/summary.js')).summary,
  },
  starter: async () => (await import('./notebook/starter.js')).starter,
};

const kaggle: Pack = {
  rules: {
    'kaggle.catalog': async () => (await import('./kaggle/catalog.js')).catalog,
    'kaggle.grade': async () => (await import('./kaggle/grade.js')).grade,
    'kaggle.verdict': async () => (await import('./kaggle/finding.js')).verdict,
    'kaggle.scores': async () => (await import('./kaggle/scores.js')).scores,
  },
  starter: async () => (await import('./kaggle/starter.js')).starter,
};

const repair: Pack = {
  rules: { 'repair.notebook': async () => (await import('./repair/rule.js')).repair },
  commands: {
    revive: {
      summary: 'make old notebooks run again, and say whether their results hold',
      load: async () => (await import('./repair/revive.js')).revive,
    },
  },
};

export const packs: readonly Pack[] = [python, kaggle, notebook, repair];
