// What `cmbuild revive` prints, for programs and for people.

import { existsSync, readFileSync } from 'node:fs';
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
import { findings, headline, type Repair, uncheckedIn } from '../repair/index.js';
import type { Subject } from './pipeline.js';

export interface Outcome extends Subject {
  readonly folder: string;
  /** Undefined if its step failed, for `failure`. */
  readonly repair: Repair | undefined;
  readonly failure: string | undefined;
  /** Under the strategy `downgrade`. */
  readonly pins: Pins | undefined;
  /** How the other strategy fared, where both were tried. */
  readonly other?: Outcome;
  /** Or why there is none, if one was asked for. */
  readonly divergence?: Divergence | string;
}

const DIFF_LINES = 60;
const FINDINGS = 5;
const DATED_BY: Readonly<Record<Pins['date_source'], string>> = {
  given: 'as given',
  notebook: 'when the notebook says that it ran',
  git: 'its last commit',
  python_version: 'a guess from its Python version, which --date corrects',
};

export function entryFor({ directory }: CommandCall, outcome: Outcome) {
  const { path, full, folder, failure, pins, other, divergence } = outcome;
  const repair = withVariables(outcome);
  const file = (name: string): string | null =>
    repair && existsSync(join(folder, name)) ? relative(directory, join(folder, name)) : null;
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
    output: file(`notebook/${basename(full)}`),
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
function withVariables({ repair, pins, divergence }: Outcome): Repair | undefined {
  // Variables speak of the notebook on today's libraries, so they say nothing of a downgrade's results.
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

export function describe(call: CommandCall, outcomes: readonly Outcome[]): string {
  const alone = outcomes.length === 1;
  const having = (verdict: Repair['verdict']): number =>
    outcomes.filter(({ repair }) => (repair?.verdict ?? 'broken') === verdict).length;
  const old = outcomes.filter(({ pins, repair }) => pins && repair?.verdict === 'runs').length;
  const total = [
    `${having('runs') - old} ran already`,
    ...(old > 0 ? [`${old} unchanged on old libraries`] : []),
    `${having('repaired')} repaired`,
    `${having('broken')} still broken`,
  ];
  const untried =
    call.flags.strategy === undefined &&
    outcomes.some(({ repair }) => /^(code|package)$/.test(repair?.cause?.kind ?? ''));
  return [
    ...outcomes.map((outcome) => describeOne(call, outcome, alone)),
    alone ? '' : `\n${plural(outcomes.length, 'notebook')}: ${total.join(', ')}.\n`,
    untried ? "\n--strategy auto also tries the libraries of a notebook's own day.\n" : '',
    outcomes.some(({ repair }) => repair)
      ? '\n`cmbuild serve` shows old and new side by side, plots included.\n'
      : '',
  ].join('');
}

function describeOne(call: CommandCall, outcome: Outcome, alone: boolean): string {
  const { path, repair, folder, failure, pins, other, divergence } = outcome;
  const otherWay = other
    ? [`  on ${pins ? "today's" : 'its old'} libraries: ${other.repair?.cause?.detail ?? other.failure}`]
    : [];
  if (!repair) return [`${path}: could not be tried: ${failure}`, ...otherWay, ''].join('\n');
  const { results, output, report, requirements, transcript } = entryFor(call, outcome);
  const unchecked = uncheckedIn(repair);
  const notes = findings(repair);
  const diff = alone
    ? readFileSync(`${folder}/changes.diff`, 'utf8')
        .trimEnd()
        .split('\n')
        .filter((line) => !/^(\+\+\+ |@@ )/.test(line))
    : [];
  const shown = alone ? notes.slice(0, FINDINGS) : [];
  const more = notes.length > shown.length || diff.length > DIFF_LINES || (!alone && repair.edits.length > 0);
  const compared =
    typeof divergence === 'string'
      ? `old and new could not be compared: ${divergence}`
      : divergence && describeDivergence(divergence);
  return [
    `${path}: ${headline({ ...repair, results })}`,
    ...(pins
      ? [`  on Python ${pins.python} and the libraries of ${pins.date} (${DATED_BY[pins.date_source]})`]
      : []),
    ...(pins && alone ? notesOn(pins).map((note) => `  ${note}`) : []),
    ...otherWay,
    ...(repair.edits.length > 0 && alone ? ['', ...diff.slice(0, DIFF_LINES)] : []),
    ...shown.map((note) => `\n${note}`),
    ...[unchecked, compared].flatMap((text) =>
      !text ? [] : alone ? `\n${text}` : text.replace(/^/gm, '  '),
    ),
    ...(alone && output ? [''] : []),
    ...(output && (alone || repair.edits.length > 0) ? [`  notebook: ${output}`] : []),
    ...(pins && requirements ? [`  pins:     ${requirements}`] : []),
    ...(transcript ? [`  agent:    ${transcript}`] : []),
    ...(more ? [`  in full:  ${report}`] : []),
    '',
  ].join('\n');
}
