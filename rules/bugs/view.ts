// The web views of `bugs.leaderboard` and `bugs.pair`.

import type { Block, Datum, View } from '../../src/index.js';
import { diff } from '../lib/diff-view.js';
import {
  code,
  folded,
  numberIn,
  plain,
  prose,
  recordIn,
  rowsIn,
  section,
  stepFinder,
  table,
  valuesIn,
} from '../lib/views.js';
import { type GeneratedProgram, type Pair, totalUsage } from './records.js';

const RATES = {
  checked: 'Checked',
  buggy_success: 'Buggy accepted',
  patched_success: 'Patched accepted',
  buggy_execution: 'Buggy runs',
  patched_execution: 'Patched runs',
};

export const leaderboardView: View = async (result) => {
  const [setups, posts] = [await rowsIn(result, 'leaderboard.csv'), await rowsIn(result, 'posts.csv')];
  const stepOf = stepFinder(result, 'pairs');
  const rates = Object.entries(RATES);
  const series = rates
    .slice(0, 3)
    .map(([column, name]) => ({ name, values: setups.map((row) => numberIn(row[column])) }));
  const columns = ['posts', ...Object.keys(RATES), 'token_similarity', 'rounds', 'dollars', 'failed_steps'];
  const categories = setups.map(({ setup = '' }) => setup);
  return [
    table(
      [
        ...['Rank', 'Set-up', 'Posts'],
        ...rates.map(([, name]) => ({ name, unit: 'percent' as const })),
        ...['Similarity', 'Rounds'].map((name) => ({ name, unit: 'score' as const })),
        { name: 'Cost', unit: 'dollars' },
        'Missing',
      ],
      setups.map((row, at) => [at + 1, row.setup ?? '', ...columns.map((column) => numberIn(row[column]))]),
    ),
    prose(
      'Accepted is model-labelled. Checked means that the two programs were run, and seen to differ, without a model.',
      'quiet',
    ),
    section('Share of all posts', [{ kind: 'bars', sideways: true, unit: 'percent', categories, series }]),
    table(
      ['Post', 'Set-up', 'Buggy', 'Patched', 'Check', 'Reason'],
      posts.map(({ post = '', setup = '', buggy = '', patched = '', checked, reason = '' }) => [
        { text: post, step: stepOf(post, ...valuesIn(setup)) },
        setup,
        outcomeBadge(buggy),
        outcomeBadge(patched),
        checkBadge(checked === 'true'),
        reason,
      ]),
    ),
  ];
};

export const pairView: View = async (result) => {
  const pair = await recordIn<Pair>(result, 'pair.json');
  const {
    title,
    url,
    author,
    licence,
    question,
    answer,
    answer_author,
    answer_licence,
    buggy,
    patched,
    check,
  } = pair;
  const credit = (by: string | null, under: string | null): Block =>
    prose(`${by ? `By ${by}. ` : ''}Licence: ${under ?? 'not known'}`, 'quiet');
  return [
    {
      kind: 'facts',
      facts: [
        ['Post', { text: title || pair.id, url: url ?? undefined }],
        ['Check', checkBadge(check.passed)],
        ['Reason', check.reason],
        ['Tokens', totalUsage([buggy, patched]).tokens],
      ],
    },
    ...(buggy.program && patched.program
      ? [section('The patch', [diff(buggy.program.code, patched.program.code)])]
      : []),
    { kind: 'row', blocks: [sideSection('Buggy', buggy), sideSection('Patched', patched)] },
    folded('The question', [prose(question), credit(author, licence)]),
    ...(answer === null
      ? []
      : [folded('The answer', [prose(answer), credit(answer_author, answer_licence)])]),
  ];
};

function sideSection(title: string, { outcome, reason, program, evidence, rounds }: GeneratedProgram): Block {
  const printed = [
    evidence?.stdout.trim() && code(evidence.stdout),
    evidence?.exception && code(evidence.exception, 'bad'),
  ];
  const reviews = rounds.map(({ label, reason: why }) => `${label ?? 'not reviewed'}: ${why}`);
  const blocks = [
    program ? code(program.code) : prose(reason, 'bad'),
    ...(printed.some(Boolean)
      ? [
          plain(
            'What it printed',
            printed.flatMap((block) => block || []),
          ),
        ]
      : []),
    ...(reviews.length > 0 ? [plain('Reviews, by a model', [{ kind: 'list', items: reviews }])] : []),
  ];
  return section(title, blocks, outcomeBadge(outcome));
}

function outcomeBadge(outcome: string): Datum {
  return {
    text: outcome.replace('_', ' '),
    tone: outcome === 'accepted' ? 'good' : outcome === 'unaccepted' ? 'warn' : 'bad',
  };
}

function checkBadge(passed: boolean): Datum {
  return passed ? { text: 'passed', tone: 'good' } : { text: 'not passed', tone: 'bad' };
}
