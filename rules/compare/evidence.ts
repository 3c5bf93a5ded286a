// The one place that decides `same`, `differs` or `unknown`, and names what was not compared.

export type Results = 'same' | 'differs' | 'unknown';

const REASONS = {
  figure: 'figures',
  rich_output: 'widgets, scripts and other output that cannot be read',
  unread: 'values and parts of figures that cannot be read',
  size_limit: 'values that changed, but are past a limit on what is compared one by one',
  near_zero: 'numbers below 1e-10 that changed, which may be rounding errors',
  shortened: 'values hidden behind "..."',
  output_limit: 'output that was cut at a size limit',
  not_saved: 'cells whose output was not saved',
  unseeded: 'output that varies from run to run',
  changed_form: 'text that changed in a timing, an order or a form of print, which may hide a changed value',
  stderr: 'warnings or other text on stderr that is not as saved',
  machine: 'versions, help and listings that are not as saved',
  error: 'cells that raise, or used to',
  shell_command: 'shell commands that fail',
  warning: 'the effect of a new warning that means a wrong value',
  no_reference: 'what the run on the original packages did not reach',
  file: 'files that it wrote',
  unlisted_files: 'any files that it wrote',
  outside_file: 'files that it may have written outside its folder',
  drift: 'the effect of silent drift',
  not_run: 'cells that did not run',
  unsteady_variable: 'variables that vary from run to run',
  unread_variable: 'variables that cannot be read in full',
  one_sided_variable: 'variables that only one run has',
  inexact_variable: 'variables that changed, perhaps only within the tolerance',
  no_trace: 'variables, since old and new could not both be run',
} as const;

export type UncheckedKind = keyof typeof REASONS;

export interface Unchecked {
  readonly kind: UncheckedKind;
  /** The kind, in words. */
  readonly reason: string;
  /** Counted from 1, over all cells. Null if it belongs to no one cell. */
  readonly cell: number | null;
  /** A file, a module, a variable or a MIME type. */
  readonly name: string | null;
}

export interface Evidence {
  /** How many things were compared in full and agree. */
  readonly same: number;
  readonly differs: number;
  readonly unchecked: readonly Unchecked[];
}

export interface Summary {
  readonly results: Results;
  /** Counts: of the cells and files that agree, of the differences, and of what was not compared. */
  readonly evidence: Readonly<Record<keyof Evidence, number>>;
}

const MAX_LISTED = 12;

export function resultsOf(...all: readonly Evidence[]): Results {
  if (all.some(({ differs }) => differs > 0)) return 'differs';
  const complete = all.every(({ unchecked }) => unchecked.length === 0);
  return complete && all.some(({ same }) => same > 0) ? 'same' : 'unknown';
}

export function summaryOf(evidence: Evidence): Summary {
  return { results: resultsOf(evidence), evidence: { ...evidence, unchecked: evidence.unchecked.length } };
}

export function notCompared(kind: UncheckedKind, cell: number | null, name: string | null = null): Unchecked {
  return { kind, reason: REASONS[kind], cell, name };
}

/** One line for each kind, with its cells and names. */
export function describeUnchecked(unchecked: readonly Unchecked[]): string[] {
  return [...new Set(unchecked.map(({ reason }) => reason))].map((reason) => {
    const own = unchecked.filter((each) => each.reason === reason);
    const cells = listed(own.flatMap(({ cell }) => cell ?? []));
    const [within, apart] = [true, false].map((inCell) =>
      listed(own.flatMap(({ cell, name }) => (name !== null && (cell !== null) === inCell ? name : []))),
    );
    const where = [cells && `cell ${cells}${within && ` (${within})`}`, apart].filter(Boolean).join('; ');
    return where ? `${reason}: ${where}` : reason;
  });
}

function listed(items: readonly (string | number)[]): string {
  const distinct = [...new Set(items)];
  const more = distinct.length - MAX_LISTED;
  return distinct.slice(0, MAX_LISTED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
