// The rule `bugs.reviewers`: compares each reviewer's labels with those of the data set.

import { defineRule } from '../../src/index.js';
import { readRecord } from '../lib/json.js';
import { groupsOf, OVER_SCHEMA } from '../lib/setup-groups.js';
import { toCsv, toTerminal } from '../lib/tables.js';
import type { Judgement } from './judge.js';
import { PIECES, SIDES } from './records.js';

const PIECE_NAMES = SIDES.flatMap((side) => [...PIECES, 'code'].map((kind) => `${side}_${kind}`));
const COLUMNS = ['setup', 'piece', 'labelled', 'coverage', 'f1', 'weighted_f1', 'always_correct_f1'] as const;

export const reviewers = defineRule<{ over: string }>({
  description: "Scores reviewers' labels against the given ones, for each piece",
  revision: 1,
  settings: { over: { ...OVER_SCHEMA, default: 'post' } },
  inputs: { judgements: { description: 'Gather the target that uses bugs.judge.' } },
  out: ['reviewers.csv', 'reviewers.txt'],
  show: 'reviewers.txt',

  async run(step) {
    const rows = [];
    for (const [setup, items] of groupsOf(step.gathered('judgements'), step.settings.over)) {
      const all: Judgement[] = [];
      for (const { files } of items.filter(({ status }) => status === 'ok'))
        all.push(
          ...(await readRecord<{ judgements: Judgement[] }>(files, 'judgements.json', 'judgements'))
            .judgements,
        );
      for (const piece of PIECE_NAMES) {
        const ofPiece = all.filter((each) => each.piece === piece);
        if (ofPiece.length > 0) rows.push({ setup, piece, ...agreementOf(ofPiece) });
      }
    }
    step.write('reviewers.csv', toCsv(COLUMNS, rows));
    const header = COLUMNS.map((name) => name.replaceAll('_', ' ').toUpperCase());
    step.write(
      'reviewers.txt',
      rows.length > 0
        ? toTerminal(header, rows.map(Object.values), 'reviewers.csv')
        : 'No post has a piece with a label.\n',
    );
  },
});

/**
 * Most labels in the data set are "correct", so the F1 of always answering "correct" is given as a baseline.
 */
export function agreementOf(all: readonly Pick<Judgement, 'given' | 'label'>[]) {
  const covered = all.filter(({ label }) => label !== null && label !== 'unknown');
  const coverage = covered.length / all.length;
  const rounded = (value: number): number => Number(value.toFixed(4));
  return {
    labelled: all.length,
    coverage: rounded(coverage),
    f1: rounded(weightedF1(covered)),
    weighted_f1: rounded(coverage * weightedF1(covered)),
    always_correct_f1: rounded(weightedF1(all.map(({ given }) => ({ given, label: 'correct' })))),
  };
}

/** The mean of each label's F1, weighted by how often the data set has that label. */
function weightedF1(all: readonly Pick<Judgement, 'given' | 'label'>[]): number {
  return [...new Set(all.map(({ given }) => given))].reduce((sum, kind) => {
    const given = all.filter((each) => each.given === kind);
    const predicted = all.filter(({ label }) => label === kind).length;
    const hits = given.filter(({ label }) => label === kind).length;
    return sum + ((given.length / all.length) * 2 * hits) / (given.length + predicted);
  }, 0);
}
