// What `cmbuild revive` prints: the entries of --json, and the text for a terminal.

import { basename, join, relative } from 'node:path';
import { type CommandCall, plural } from '../../src/index.js';
import { evidenceIn } from '../compare/index.js';
import type { Pins } from '../notebook/index.js';
import {
  type Divergence,
  describeDivergence,
  type Evidence,
  evidenceInVariables,
  notCompared,
  resultsOf,
} from '../notebook/index.js';
import { describeNotCompared, findings, headline, type Repair } from '../repair/index.js';
import type { NotebookPath } from './notebook-paths.js';

export interface Outcome extends NotebookPath {
  readonly folder: string;
  /** Undefined if its step failed. `failure` then says why. */
  readonly repair: Repair | undefined;
  readonly failure: string | undefined;
  /** The original packages, under the strategy `downgrade`. */
  readonly pins: Pins | undefined;
  /** The outcome of the other strategy, if both were tried. */
  readonly other?: Outcome;
  /** With --compare: its result, or the reason why there is none. */
  readonly divergence?: Divergence | string;
}

const MAX_DIFF_LINES = 60;
const MAX_FINDINGS = 5;
const DATE_SOURCES: Readonly<Record<Pins['date_source'], string>> = {
  given: 'as given',
  notebook: 'when the notebook says that it ran',
  git: 'its last commit',
  python_version: 'a guess from its Python version, which --date corrects',
};

export function jsonEntry({ directory, host }: CommandCall, outcome: Outcome) {
  const { path, absolute, folder, failure, pins, other, divergence } = outcome;
  const repair = withVariableComparison(outcome);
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
    ...(divergence !== undefined && {
      divergence: typeof divergence === 'string' ? { result: 'unknown', failure: divergence } : divergence,
    }),
  };
}

/** The repair, with the evidence of `--compare` added to that of the saved outputs. */
function withVariableComparison({ repair, pins, divergence }: Outcome): Repair | undefined {
  // --compare checks the notebook on today's libraries, so it says nothing about a downgrade's results.
  if (!repair || repair.verdict === 'broken' || pins || divergence === undefined) return repair;
  const variables: Evidence =
    typeof divergence === 'string'
      ? { same: 0, differs: 0, unchecked: [notCompared('no_trace', null)] }
      : evidenceInVariables(divergence);
  const results = resultsOf(evidenceIn(repair), variables);
  return {
    ...repair,
    results,
    success: { ...repair.success, same_results: repair.success.guards_passed && results === 'same' },
    unchecked: [...repair.unchecked, ...variables.unchecked],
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
  const suggestsDowngrade =
    call.flags.strategy === undefined &&
    outcomes.some(({ repair }) => /^(code|package)$/.test(repair?.cause?.kind ?? ''));
  return [
    ...outcomes.map((outcome) => describeOne(call, outcome, isOnlyOne)),
    isOnlyOne ? '' : `\n${plural(outcomes.length, 'notebook')}: ${total.join(', ')}.\n`,
    suggestsDowngrade ? "\n--strategy auto also tries a notebook's original libraries.\n" : '',
    outcomes.some(({ repair }) => repair)
      ? '\n`cmbuild serve` shows old and new side by side, plots included.\n'
      : '',
  ].join('');
}

function describeOne(call: CommandCall, outcome: Outcome, isOnlyOne: boolean): string {
  const { path, repair, folder, failure, pins, other, divergence } = outcome;
  const otherStrategy = other
    ? [`  on ${pins ? "today's" : 'its old'} libraries: ${other.repair?.cause?.detail ?? other.failure}`]
    : [];
  if (!repair) return [`${path}: could not be tried: ${failure}`, ...otherStrategy, ''].join('\n');
  const { results, output, report, requirements, transcript } = jsonEntry(call, outcome);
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
  const shown = isOnlyOne ? notes.slice(0, MAX_FINDINGS) : [];
  const more =
    notes.length > shown.length || diff.length > MAX_DIFF_LINES || (!isOnlyOne && repair.edits.length > 0);
  const compared =
    typeof divergence === 'string'
      ? `old and new could not be compared: ${divergence}`
      : divergence && describeDivergence(divergence);
  return [
    `${path}: ${headline({ ...repair, results })}`,
    ...(pins
      ? [`  on Python ${pins.python} and the libraries of ${pins.date} (${DATE_SOURCES[pins.date_source]})`]
      : []),
    ...(pins && isOnlyOne ? notesOn(pins).map((note) => `  ${note}`) : []),
    ...otherStrategy,
    ...(repair.edits.length > 0 && isOnlyOne ? ['', ...diff.slice(0, MAX_DIFF_LINES)] : []),
    ...shown.map((note) => `\n${note}`),
    ...[unchecked, compared].flatMap((text) =>
      !text ? [] : isOnlyOne ? `\n${text}` : text.replace(/^/gm, '  '),
    ),
    ...(isOnlyOne && output ? [''] : []),
    ...(output && (isOnlyOne || repair.edits.length > 0) ? [`  notebook: ${output}`] : []),
    ...(pins && requirements ? [`  pins:     ${requirements}`] : []),
    ...(transcript ? [`  agent:    ${transcript}`] : []),
    ...(more ? [`  in full:  ${report}`] : []),
    '',
  ].join('\n');
}
