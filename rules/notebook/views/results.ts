// How the pages word whether a notebook's results hold, and show what was compared.

import type { Block, Tone } from '../../../src/index.js';
import { type Difference, describeUnchecked, type Results, type Unchecked } from '../../compare/index.js';
import { anchored, code, links, prose, section, stackedTable } from '../../lib/views.js';
import type { Cell } from '../reading/document.js';
import { cellAnchor } from './cells.js';

export const RESULTS_TERM = [
  'Results',
  'Whether what it shows and writes agrees with a run on its original libraries, or else with the outputs saved in it. ' +
    '"Partly checked" means that no difference was found, but some of it, such as a plot or a file, had nothing to be compared with.',
] as const;

/** For the kinds whose own words do not say it. */
const WHY_UNCHECKED: Partial<Record<Unchecked['kind'], string>> = {
  figure: 'They are compared by their data, which takes a run on the original libraries.',
  file: 'There is no earlier copy to compare with: none beside the notebook, and no run on the original libraries.',
  outside_file: 'It names a path there. It may only read it, but without the sandbox that cannot be told.',
  drift: 'A library behaves differently there, and there was no run on the original libraries.',
};

/** How many cells and files were compared and agree, and how many were not compared. */
export interface ComparedCounts {
  readonly same: number;
  readonly unchecked?: number;
}

export function resultsBadge(
  results: Results,
  { same, unchecked }: ComparedCounts = { same: 0 },
): { text: string; tone: Tone; note?: string | undefined } {
  if (results === 'same') return { text: 'same', tone: 'good' };
  if (results === 'differs') return { text: 'differ', tone: 'warn' };
  if (same === 0) return { text: 'not checked', tone: 'quiet' };
  return {
    text: 'partly checked',
    tone: 'quiet',
    note: unchecked ? `${same} same, ${unchecked} unknown` : undefined,
  };
}

export function differencesTable(differences: readonly Difference[], namesCells = false): Block {
  const hasCauses = differences.some(({ cause }) => cause);
  return stackedTable(
    ['Where', 'Before', 'Now', ...(hasCauses ? ['Likely cause'] : [])],
    differences.map(({ cell, where, old, new: now, cause = null }) => [
      namesCells && cell !== null ? `cell ${cell}, ${where}` : where,
      old,
      now,
      cause,
    ]),
  );
}

export function uncheckedSection(unchecked: readonly Unchecked[] = []): Block[] {
  const lines = [...new Set(unchecked.map(({ kind }) => kind))].map((kind) => {
    const [what = ''] = describeUnchecked(unchecked.filter((each) => each.kind === kind));
    return prose(`${what.charAt(0).toUpperCase()}${what.slice(1)}. ${WHY_UNCHECKED[kind] ?? ''}`);
  });
  return lines.length > 0 ? [anchored('not-checked', section('What was not checked, and why', lines))] : [];
}

/** The cell that raises, for the top of a page. A script is one cell, and is too long to show there. */
export function failureSection(error: string, number: number | undefined, cell: Cell | undefined): Block {
  const isShort = cell !== undefined && cell.source.split('\n').length <= 40;
  const link =
    number === undefined ? undefined : { text: `Go to cell ${number}`, anchor: cellAnchor(number) };
  return section(number === undefined ? 'Why it does not run' : `It stops in cell ${number}`, [
    code(error, 'bad'),
    ...(isShort ? [code(cell.source)] : []),
    ...links([link]),
  ]);
}
