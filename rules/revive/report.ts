// What `cmbuild revive` prints: the entries of --json, and the text for a terminal.

import { basename, join, relative } from 'node:path';
import { type CommandCall, plural, printable, quoteIfNeeded } from '../../src/index.js';
import { describeDivergence } from '../compare/index.js';
import { DATE_SOURCES, type Pins } from '../notebook/index.js';
import {
  describeComparison,
  describeEdited,
  describeNotCompared,
  describePackageChange,
  findings,
  headline,
  type Repair,
} from '../repair/index.js';
import type { Entry } from './project/entry.js';
import { failureLines, testsHeadline } from './tests/describe-tests.js';
import type { TestResults } from './tests/runner.js';

export interface Outcome extends Entry {
  readonly target: 'revive' | 'revive.downgrade' | 'revive.session';
  readonly folder: string;
  /** Undefined if its step failed. `failure` then says why. */
  readonly repair: Repair | undefined;
  readonly failure: string | undefined;
  /** The step that failed was one that makes the reference run. */
  readonly lacksReference: boolean;
  /** The original packages, under the strategy `downgrade`. */
  readonly pins: Pins | undefined;
  /** The outcome of the other strategy, if both were tried. */
  readonly other?: Outcome | undefined;
  /** The paths of the entries whose files it needs. */
  readonly after?: readonly string[];
  /** For a file of tests whose run got to its end. */
  readonly tests?: TestResults | undefined;
  /** Where some of those fail: the repair for the others alone, which is what the patch holds. */
  readonly passing?: Outcome | undefined;
  /** Whether its last run had exactly the modules that the project's patch holds. */
  readonly fitsPatch?: boolean;
}

const MAX_DIFF_LINES = 60;
const MAX_FINDINGS = 20;
const MAX_FINDINGS_AMONG_MANY = 3;

export function jsonEntry({ directory, host }: CommandCall, outcome: Outcome) {
  const { path, absolute, folder, failure, pins, other, repair } = outcome;
  const divergence = repair?.divergence ?? other?.repair?.divergence;
  const file = (name: string): string | null =>
    repair && host.stat(join(folder, name)) ? relative(directory, join(folder, name)) : null;
  const {
    notebook: _name,
    verdict = 'broken',
    results = 'unknown',
    ...rest
  } = repair ?? {
    notebook: path,
    verdict: undefined,
    results: undefined,
    evidence: { same: 0, differs: 0, unchecked: 1 },
    cause: { kind: 'fault', detail: failure },
  };
  return {
    path,
    verdict,
    results,
    output: file(`notebook/${basename(absolute)}`),
    diff: file('changes.diff'),
    report: file('report.txt'),
    requirements: file('requirements.lock'),
    ...(file('transcript.md') && { transcript: file('transcript.md') }),
    ...rest,
    ...(pins && {
      date: pins.date,
      date_source: pins.date_source,
      python: pins.python,
      notes: notesOn(pins),
    }),
    ...(other && { other_strategy: other.repair?.cause?.detail ?? other.failure }),
    ...(divergence && { divergence }),
    ...(outcome.runner && { tests: outcome.tests ?? null }),
    after: outcome.after ?? [],
    fits_patch: outcome.fitsPatch ?? true,
  };
}

function notesOn({ notes = [], left_out = {} }: Pins): string[] {
  return [...notes, ...Object.entries(left_out).map(([name, reason]) => `${name} is left out: ${reason}`)];
}

export function describeEntries(call: CommandCall, outcomes: readonly Outcome[], isBrief = false): string {
  const isOnlyOne = outcomes.length === 1;
  const countOf = (verdict: Repair['verdict']): number =>
    outcomes.filter(({ repair }) => (repair?.verdict ?? 'broken') === verdict).length;
  const old = outcomes.filter(({ pins, repair }) => pins && repair?.verdict === 'runs').length;
  const total = [
    `${countOf('runs') - old} ran already`,
    ...(old > 0 ? [`${old} unchanged on old libraries`] : []),
    `${countOf('repaired')} repaired`,
    `${countOf('broken')} still broken`,
  ];
  const compared = outcomes.filter((outcome) => !isBroken(outcome) && !outcome.runner);
  const resultCounts = (['same', 'differs', 'unknown'] as const).map(
    (wanted) => compared.filter(({ repair }) => repair?.results === wanted).length,
  );
  const noun = outcomes.every(({ absolute }) => absolute.endsWith('.ipynb')) ? 'notebook' : 'file';
  return [
    ...outcomes.map((outcome) => describeOne(call, outcome, isOnlyOne && !isBrief)),
    isOnlyOne ? '' : `\n${plural(outcomes.length, noun)}: ${total.join(', ')}.\n`,
    isOnlyOne || compared.length === 0
      ? ''
      : `Results: the same in ${resultCounts[0]}, different in ${resultCounts[1]}, unknown in ${resultCounts[2]}.\n`,
  ].join('');
}

export function describeNextSteps(call: CommandCall, outcomes: readonly Outcome[]): string {
  const differing = outcomes.find(({ repair }) =>
    repair?.differences.some(({ against }) => against === 'reference'),
  );
  const old = outcomes.find((outcome) => outcome.pins && !isBroken(outcome));
  const lacksDate =
    call.flags.strategy === undefined &&
    !call.flags['no-reference'] &&
    outcomes.some(({ repair, other }) => !other && /^(code|package)$/.test(repair?.cause?.kind ?? ''));
  const isLate = outcomes.some(
    ({ repair }) => repair?.cause?.kind === 'limit' && /time limit/.test(repair.cause.detail),
  );
  return [
    isLate ? '\nTo give each notebook more time, pass a longer limit, as in --set vars.timeout=4h.' : '',
    lacksDate
      ? '\nWith --date YYYY-MM-DD, what is still broken is also tried on the libraries of that day.'
      : '',
    old ? `\n\`cmbuild shell ${quoteIfNeeded(old.path)}\` opens a shell with its old libraries.` : '',
    differing
      ? `\n\`cmbuild bisect ${quoteIfNeeded(differing.path)}\` names the release that changed a result.`
      : '',
    outcomes.some(({ repair }) => repair)
      ? '\n`cmbuild serve` shows old and new side by side, plots included. With `--save FOLDER` it writes a report to share.\n'
      : '',
  ].join('');
}

function describeOne(call: CommandCall, outcome: Outcome, isOnlyOne: boolean): string {
  const { path, repair, folder, failure, pins, other, tests } = outcome;
  const otherStrategy =
    other && isBroken(other)
      ? [
          `  ${pins && !isBroken(outcome) ? "no repair was found for today's" : `on ${pins ? "today's" : 'its old'}`} libraries: ${other.repair?.cause?.detail ?? other.failure}`,
        ]
      : [];
  if (!repair) return [`${path}: could not be tried: ${failure}`, ...otherStrategy, ''].join('\n');
  const { output, report, requirements, transcript, divergence } = jsonEntry(call, outcome);
  const unchecked = outcome.runner ? '' : describeNotCompared(repair);
  // The failing tests stand for the errors in the cells that ran them.
  const notes = findings(tests ? { ...repair, remaining: [] } : repair);
  const failures = tests ? failureLines(tests) : [];
  const diff = isOnlyOne
    ? call.host
        .read(`${folder}/changes.diff`)
        .toString()
        .trimEnd()
        .split('\n')
        .filter((line) => !/^(\+\+\+ |@@ )/.test(line))
    : [];
  const shown = isOnlyOne
    ? notes.slice(0, MAX_FINDINGS)
    : [
        ...(repair.packages ?? []).map((change) => printable(describePackageChange(change))),
        ...notes.filter((note) => note.startsWith('differs:')).slice(0, MAX_FINDINGS_AMONG_MANY),
      ];
  const more =
    notes.length > shown.length || diff.length > MAX_DIFF_LINES || (!isOnlyOne && !!describeEdited(repair));
  const compared =
    divergence &&
    ('failure' in divergence
      ? `old and new could not be compared: ${divergence.failure}`
      : describeDivergence(divergence));
  return [
    `${path}: ${tests && (failures.length > 0 || !isBroken(outcome)) ? testsHeadline(tests, describeEdited(repair)) : headline(repair)}`,
    ...failures.slice(0, isOnlyOne ? MAX_FINDINGS : MAX_FINDINGS_AMONG_MANY).map((line) => `  ${line}`),
    ...(failures.length > 0 && repair.cause?.kind !== 'code' ? [`  ${repair.cause?.detail}`] : []),
    ...(pins
      ? [`  on Python ${pins.python} and the libraries of ${pins.date} (${DATE_SOURCES[pins.date_source]})`]
      : []),
    ...(pins && isOnlyOne ? notesOn(pins).map((note) => `  ${note}`) : []),
    ...(pins || outcome.runner || (!isOnlyOne && !repair.reference.reason)
      ? []
      : [describeComparison(repair)].filter(Boolean)),
    ...otherStrategy,
    ...projectNotes(outcome),
    ...(describeEdited(repair) && isOnlyOne ? ['', ...diff.slice(0, MAX_DIFF_LINES)] : []),
    ...[...shown, unchecked, compared].flatMap((text) =>
      !text ? [] : isOnlyOne ? `\n${text}` : text.replace(/^/gm, '  '),
    ),
    ...(isOnlyOne && output ? [''] : []),
    ...(output && (isOnlyOne || repair.edits.length > 0) ? [`  notebook: ${output}`] : []),
    ...(pins && requirements ? [`  pins:     ${requirements}`] : []),
    ...(transcript ? [`  model:    ${transcript}`] : []),
    ...(more ? [`  in full:  ${report}`] : []),
    '',
  ].join('\n');
}

function projectNotes(outcome: Outcome): string[] {
  const { after = [], fitsPatch, runner, repair, pins, passing } = outcome;
  const notes = [
    after.length > 0 && `runs after ${after.join(', ')}`,
    fitsPatch === false &&
      !isBroken(outcome) &&
      (pins
        ? 'it does not run with the modules that the patch holds, so keep the original ones for it'
        : 'it needs other edits to its modules than the patch holds, so its own edits are left out of that'),
    passing && 'the patch holds only the edits that its passing tests need',
    runner &&
      !isBroken(outcome) &&
      repair?.edits.length !== 0 &&
      'the script that runs them was edited too, which the patch cannot hold',
  ];
  return notes.flatMap((note) => (note ? `  ${note}` : []));
}

export function isBroken({ repair }: Outcome): boolean {
  return (repair?.verdict ?? 'broken') === 'broken';
}
