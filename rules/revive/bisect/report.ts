// What `cmbuild bisect` prints: the object of --json, and the text for a terminal.

import { plural, quoteIfNeeded } from '../../../src/index.js';
import type { Change } from './changes.js';
import type { Pin } from './pin.js';
import { isLibrary, type ReleaseHistory } from './timeline.js';
import type { Difference, Judged } from './verdict.js';
import { PYTHON } from './versions.js';

export interface Bisection {
  /** As the user wrote it. */
  readonly path: string;
  /** Today's run against the reference's. */
  readonly results: 'same' | 'differs' | 'unknown';
  readonly changes: readonly (Change & { readonly pin: string; readonly runs: number })[];
  readonly pin: Pin | null;
  /** Differences that no release accounts for. */
  readonly unexplained: readonly Difference[];
  /** Why the question could not be answered. */
  readonly failure: string | null;
  readonly reference: {
    readonly date: string;
    readonly date_source: string;
    readonly python: string;
    readonly errors: readonly { readonly cell: number; readonly error: string }[];
  } | null;
  /** What could not be compared between the reference and today's, in words. */
  readonly unchecked: readonly string[];
  /** Between the two ends: the releases of the packages that it imports, and of the main libraries under them. */
  readonly releases: number;
  /** All of them, cached or not: the two ends, the search, and the check of the pin. */
  readonly runs: number;
}

const MAX_VALUE = 300;
const MAX_LISTED = 5;

export function describeBisection(found: Bisection): string {
  const { path, results, changes, pin, unexplained, failure, reference, unchecked } = found;
  if (!reference) return `${path}: cannot be bisected: ${failure}\n`;
  const since = `the packages of ${reference.date} (Python ${reference.python})`;
  const headline = failure
    ? `cannot be bisected: ${failure}`
    : results === 'differs'
      ? `${changes.length > 0 ? plural(changes.length, 'release') : 'no release that was found'} changed its results since ${since}`
      : results === 'same'
        ? `gives the same results today as on ${since}`
        : `no difference was found from ${since}, but not everything could be compared`;
  const [raised] = reference.errors;
  const guessed = reference.date_source === 'python_version';
  const blocks = [
    [`${path}: ${headline}`],
    ...changes.map(describeChange),
    unexplained.length > 0
      ? ['No release accounts for:', ...unexplained.slice(0, MAX_LISTED).flatMap(describeDifference)]
      : [],
    pin ? describePin(pin) : [],
    results === 'unknown' && unchecked.length > 0
      ? ['Not compared:', ...unchecked.map((line) => `  ${line}`)]
      : [],
    raised && !failure ? [`Cell ${raised.cell} raises on the old packages too: ${raised.error}`] : [],
    raised || guessed
      ? [
          `${guessed ? 'The date is a guess from its Python version. ' : ''}If it last ran on another day, pass --date.`,
        ]
      : [],
    changes.length > 0 ? [`${plural(found.runs, 'run')} for ${plural(found.releases, 'release')}.`] : [],
  ];
  return `${blocks.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n')}\n`;
}

/** A line of progress, with the versions that matter most. */
export function describeTrial(
  history: ReleaseHistory,
  { versions, verdict, reason }: Judged<unknown>,
): string {
  const libraries = Object.entries(versions).filter(([name]) => isLibrary(history, name));
  const names = [`Python ${versions[PYTHON]}`, ...libraries.map((library) => library.join(' '))].join(', ');
  return verdict === 'skip'
    ? `skipped with ${names}: ${shortened(reason ?? '')}\n`
    : `${verdict} with ${names}\n`;
}

function describeChange(change: Change): string[] {
  const { last_same, first_different, skipped, moved_with, cells, cell } = change;
  const name = change.package === PYTHON ? 'Python' : change.package;
  const others = moved_with.map((other) => `${other.package} ${other.old} -> ${other.new}`);
  const later = cells.filter((each) => each !== cell);
  const role =
    change.package === PYTHON
      ? ': Python itself is the cause'
      : change.imported
        ? ''
        : ': a dependency, which it does not import itself';
  return [
    `${name} ${first_different} (${last_same} is the last that gives the old result)${role}`,
    ...describeDifference(change),
    ...(later.length > 0 ? [`  also differs: cell${later.length > 1 ? 's' : ''} ${later.join(', ')}`] : []),
    ...(skipped.length > 0
      ? [`  The first may be one of those that could not be tried: ${skipped.join(', ')}`]
      : []),
    ...(others.length > 0
      ? [`  These could not be held still, and may be the cause: ${others.join(', ')}`]
      : []),
  ];
}

function describeDifference({ cell, variable, what, old, new: now }: Difference): string[] {
  const place = [cell !== null && `cell ${cell}`, variable && `variable ${variable}`, what];
  return [
    `  ${place.filter(Boolean).join(', ')}`,
    `    old: ${shortened(old)}`,
    `    new: ${shortened(now)}`,
  ];
}

function describePin({ requirements, python, checked }: Pin): string[] {
  const where = python === null ? '' : ` Python ${python}`;
  const advice =
    requirements.length > 0
      ? [
          `To keep the old results${where && `, on${where}`}:`,
          `  pip install ${requirements.map(quoteIfNeeded).join(' ')}`,
        ]
      : [`To keep the old results, use${where}.`];
  const caution =
    'A run with this pin did not give them. `cmbuild revive --strategy downgrade` lists all the old versions.';
  return checked ? advice : [...advice, caution];
}

function shortened(text: string): string {
  const line = text.trim().replace(/\s*\n\s*/g, ' ');
  return line.length > MAX_VALUE ? `${line.slice(0, MAX_VALUE)}…` : line;
}
