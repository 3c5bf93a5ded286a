// What `cmbuild revive` prints: the entries of --json, and the text for a terminal.

import { basename, join, relative } from 'node:path';
import { type CommandCall, plural, quoteIfNeeded } from '../../src/index.js';
import { describeDivergence } from '../compare/index.js';
import { DATE_SOURCES, type Pins } from '../notebook/index.js';
import { describeComparison, describeNotCompared, findings, headline, type Repair } from '../repair/index.js';
import type { NotebookPath } from './notebook-paths.js';

export interface Outcome extends NotebookPath {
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
  };
}

function notesOn({ notes = [], left_out = {} }: Pins): string[] {
  return [...notes, ...Object.entries(left_out).map(([name, reason]) => `${name} is left out: ${reason}`)];
}

export function describeOutcomes(call: CommandCall, outcomes: readonly Outcome[]): string {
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
  const differing = outcomes.find(({ repair }) =>
    repair?.differences.some(({ against }) => against === 'reference'),
  );
  const resultCounts = (['same', 'differs', 'unknown'] as const).map(
    (wanted) => outcomes.filter((outcome) => !isBroken(outcome) && outcome.repair?.results === wanted).length,
  );
  const suggestsDowngrade =
    call.flags.strategy === undefined &&
    outcomes.some(({ repair }) => /^(code|package)$/.test(repair?.cause?.kind ?? ''));
  return [
    ...outcomes.map((outcome) => describeOne(call, outcome, isOnlyOne)),
    isOnlyOne ? '' : `\n${plural(outcomes.length, 'notebook')}: ${total.join(', ')}.\n`,
    isOnlyOne || outcomes.every(isBroken)
      ? ''
      : `Results: the same in ${resultCounts[0]}, different in ${resultCounts[1]}, unknown in ${resultCounts[2]}.\n`,
    suggestsDowngrade ? "\n--strategy auto also tries a notebook's original libraries.\n" : '',
    differing
      ? `\n\`cmbuild bisect ${quoteIfNeeded(differing.path)}\` names the release that changed a result.`
      : '',
    outcomes.some(({ repair }) => repair)
      ? '\n`cmbuild serve` shows old and new side by side, plots included.\n'
      : '',
  ].join('');
}

function describeOne(call: CommandCall, outcome: Outcome, isOnlyOne: boolean): string {
  const { path, repair, folder, failure, pins, other } = outcome;
  const otherStrategy =
    other && isBroken(other)
      ? [`  on ${pins ? "today's" : 'its old'} libraries: ${other.repair?.cause?.detail ?? other.failure}`]
      : [];
  if (!repair) return [`${path}: could not be tried: ${failure}`, ...otherStrategy, ''].join('\n');
  const { output, report, requirements, transcript, divergence } = jsonEntry(call, outcome);
  const unchecked = describeNotCompared(repair);
  const notes = findings(repair);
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
    : notes.filter((note) => note.startsWith('differs:')).slice(0, MAX_FINDINGS_AMONG_MANY);
  const more =
    notes.length > shown.length || diff.length > MAX_DIFF_LINES || (!isOnlyOne && repair.edits.length > 0);
  const compared =
    divergence &&
    ('failure' in divergence
      ? `old and new could not be compared: ${divergence.failure}`
      : describeDivergence(divergence));
  return [
    `${path}: ${headline(repair)}`,
    ...(pins
      ? [`  on Python ${pins.python} and the libraries of ${pins.date} (${DATE_SOURCES[pins.date_source]})`]
      : []),
    ...(pins && isOnlyOne ? notesOn(pins).map((note) => `  ${note}`) : []),
    ...(pins || (!isOnlyOne && !repair.reference.reason) ? [] : [describeComparison(repair)].filter(Boolean)),
    ...otherStrategy,
    ...(repair.edits.length > 0 && isOnlyOne ? ['', ...diff.slice(0, MAX_DIFF_LINES)] : []),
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

export function isBroken({ repair }: Outcome): boolean {
  return (repair?.verdict ?? 'broken') === 'broken';
}
