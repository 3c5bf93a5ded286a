// The rule bisect.report, which keeps what `cmbuild bisect` found, and its web view.

import { defineRule, type View } from '../../../src/index.js';
import { code, recordIn } from '../../lib/views.js';
import { type Bisection, describeBisection } from './report.js';

const FILE = 'bisect.json';

export const reportRule = defineRule<{ readonly found: string }>({
  description: 'Keeps what `cmbuild bisect` found, for the pages',
  revision: 1,
  about: 'notebook',
  settings: { found: { description: 'What `cmbuild bisect --json` prints.', type: 'string' } },
  required: ['found'],
  inputs: { notebook: { description: 'Give it the notebook, so that an edit makes the finding stale.' } },
  out: [FILE],

  run: (step) => step.write(FILE, `${step.settings.found}\n`),
});

export const bisectionView: View = async (result) => {
  const found = await recordIn<Bisection>(result, FILE);
  const [headline = '', ...rest] = describeBisection(found).split('\n\n');
  const names = found.changes.map((change) => `${change.package} ${change.first_different}`);
  const text = names.length > 0 ? `Its results changed with ${names.join(', and with ')}.` : headline.trim();
  return [{ kind: 'answer', text }, ...(rest.length > 0 ? [code(rest.join('\n\n'))] : [])];
};
