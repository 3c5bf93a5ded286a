// Decides `results` for a repair, from all the evidence: outputs, files, warnings, silent changes and variables.

import { type Compared, type Difference, evidenceIn, notCompared, summaryOf } from '../../compare/index.js';
import type { Reference } from '../../notebook/index.js';
import type { ReferenceUse, Repair } from '../report/record.js';
import type { Checked } from './check-results.js';
import { type Clues, withCauses } from './likely-causes.js';

export type Decided = Pick<Repair, keyof Compared | 'results' | 'evidence' | 'reference' | 'divergence'>;

export const NOT_RUN: Compared = {
  cells: [],
  files: [],
  differences: [],
  unchecked: [notCompared('not_run', null)],
  warnings: [],
  noise: [],
};

/** `checked` is undefined for a notebook that is still broken. `whyNoReference` is the setting `no_reference`. */
export function decideResults(
  checked: Checked | undefined,
  clues: Omit<Clues, 'warnings'>,
  whyNoReference: string | undefined,
): Decided {
  const { compared = NOT_RUN, divergence, observed } = checked ?? {};
  const variables = typeof divergence === 'object' ? divergence : undefined;
  const inVariables = (variables?.partings ?? []).map(
    ({ cell, variable, where, ...values }): Difference => ({
      cell,
      kind: 'variable',
      where: [variable ?? 'how it ends', where].filter(Boolean).join(', '),
      ...values,
      against: 'reference',
    }),
  );
  const all: Compared = {
    ...compared,
    differences: withCauses([...compared.differences, ...inVariables], {
      ...clues,
      warnings: compared.warnings,
    }),
    unchecked: [
      ...compared.unchecked,
      // Against the reference, whatever a silent change does to the results has been seen.
      ...(checked && !observed ? clues.drift.map(({ cell }) => notCompared('drift', cell)) : []),
      ...(variables?.unchecked ?? []),
      ...(typeof divergence === 'string' ? [notCompared('no_trace', null)] : []),
    ],
  };
  const evidence = evidenceIn(all);
  return {
    ...summaryOf({ ...evidence, same: evidence.same + (variables?.variables ?? 0) }),
    reference: referenceUse(clues.reference, checked, whyNoReference),
    ...all,
    ...(divergence !== undefined && {
      divergence: variables ?? { result: 'unknown', failure: String(divergence) },
    }),
  };
}

function referenceUse(
  reference: Reference | undefined,
  checked: Checked | undefined,
  whyNone: string | undefined,
): ReferenceUse {
  if (!reference) return { used: false, reason: whyNone ?? null };
  const { record, run } = reference;
  const error = run.errors.find(({ saved }) => !saved);
  const failure = error
    ? `raises in cell ${error.cell} (${error.type}: ${error.message.split('\n', 1)[0]?.slice(0, 200)})`
    : run.reason;
  return {
    used: checked?.observed !== undefined,
    reason: checked?.unobserved ?? (failure && `on its old packages the original ${failure}`),
    date: record.date,
    date_source: record.date_source,
    python: record.python,
  };
}
