// The web view of `kaggle.scores`: a table of notebooks, then rates by strategy and year, scores and errors.

import type { Block, Datum, Tone, View } from '../../src/index.js';
import { prose, recordIn, section, stackedTable, table, tally, valuesIn } from '../lib/views.js';
import { kindOfError, notebookStepFinder, notebooksGatheredBy } from '../notebook/index.js';
import type { ArmSummary } from './study/arm-summaries.js';
import type { RepairedVerdict } from './study/repair-outcomes.js';
import { summarise, type Verdict, verdictLabel } from './study/replication.js';

/** An entry of scores.json. */
export type ScoredNotebook = Verdict & {
  readonly after?: Readonly<Record<string, RepairedVerdict | undefined>>;
};

const VERDICT_WORDS: Readonly<Record<string, string>> = {
  replicates: 'gives its score',
  differs: 'another score',
  'differs*': 'another score, perhaps by chance',
  'no submission': 'no submission',
  'the sample': 'example file only',
  constant: 'predicts one value',
  'no ratio': 'no score to compare with',
};

interface Strategy {
  readonly name: string;
  /** One for each notebook. A notebook that needed no repair keeps its baseline verdict. */
  readonly notebooks: readonly {
    name: string;
    verdict: Verdict;
    repair?: RepairedVerdict | undefined;
    step: string | undefined;
  }[];
  /** Over all repeats. */
  readonly summary: ArmSummary;
}

export const studyView: View = async (result) => {
  const entries = Object.entries(await recordIn<Record<string, ScoredNotebook>>(result, 'scores.json'));
  const {
    after = {},
    not_run,
    ...summary
  } = await recordIn<ArmSummary & { after?: Record<string, ArmSummary>; not_run: object }>(
    result,
    'summary.json',
  );
  const gathered = await notebooksGatheredBy(result);
  const [runs, upgrades, downgrades] = ['runs', 'repairs', 'downgrades'].map((input) =>
    notebookStepFinder(result, gathered, input),
  );
  const baseline: Strategy = {
    name: 'as it is',
    notebooks: entries.map(([name, verdict]) => ({ name, verdict, step: runs?.(name) })),
    summary,
  };
  const repaired = Object.entries(after).map(([label, own]): Strategy => {
    const [stepOf, values] = [label.startsWith('upgrade') ? upgrades : downgrades, valuesIn(label)];
    const notebooks = entries.map(([file, entry]) => {
      const repair = entry.after?.[label];
      return { name: file, verdict: repair ?? entry, repair, step: stepOf?.(file, ...values) };
    });
    const name = label.replace(/^upgrade/, 'after repair').replace(/^downgrade/, 'on old libraries');
    return { name, notebooks, summary: own };
  });
  const all = [baseline, ...repaired];
  const errors = entries.flatMap(([, verdict]) => kindOfError(verdict));
  return [
    { kind: 'answer', text: answerOf(baseline, repaired, Object.keys(not_run).length) },
    notebookTable(baseline, repaired),
    {
      kind: 'terms',
      terms: [
        scoreTerm(summary.tolerance),
        [
          'Submission',
          'The file of predictions that is scored. A notebook can write one though one of its cells raises an error. The example file is the one that comes with the data, and holds no predictions.',
        ],
        ...(repaired.length > 0
          ? [
              [
                'Not needed',
                'It gives its score as it is, so the study does not count a repair, even if one was made.',
              ] as const,
            ]
          : []),
      ],
    },
    strategyTable(all),
    {
      kind: 'row',
      blocks: [
        section('Share that writes a submission, by year', [rateByYear(all, 'pass_rate')]),
        section('Share that gives its score, by year', [rateByYear(all, 'replication_rate')]),
      ],
    },
    {
      kind: 'row',
      blocks: [
        section('Measured against reported score', [scoreScatter(all, summary.tolerance)]),
        section('Kinds of error, by the first in each notebook', [tally('Notebooks', errors)]),
      ],
    },
  ];
};

export function scoreTerm(tolerance: number): readonly [string, string] {
  const percent = Number((100 * tolerance).toPrecision(3));
  return [
    'Gives its score',
    `Its submission scores within ${percent}% of the score that its author reported.`,
  ];
}

function answerOf({ summary }: Strategy, repaired: readonly Strategy[], uncounted: number): string {
  const count = (number: number): string => number.toLocaleString('en');
  const after = repaired.map(({ name, summary: now }) =>
    now.not_tried > 0
      ? `; ${name}, ${count(now.not_tried)} could not be tried`
      : `; ${name}, in ${count(now.replicated)} of ${count(now.runs)}`,
  );
  const missing = uncounted > 0 ? ` Not counted, since they were not run: ${count(uncounted)}.` : '';
  return `The reported score comes back in ${count(summary.replicated)} of ${count(summary.runs)} ${summary.runs === summary.notebooks ? 'notebooks' : 'runs'} as they are${after.join('')}.${missing}`;
}

function rateByYear(strategies: readonly Strategy[], rate: 'pass_rate' | 'replication_rate'): Block {
  const years = [...new Set(strategies[0]?.notebooks.map(({ verdict }) => yearOf(verdict)))].sort();
  const series = strategies.map(({ name, notebooks, summary }) => {
    const verdicts = notebooks.map(({ verdict }) => verdict);
    const ofYear = (year: string): Verdict[] => verdicts.filter((verdict) => yearOf(verdict) === year);
    const rateOf = (year: string): number | null =>
      summary.not_tried > 0 ? null : summarise(ofYear(year), summary.tolerance)[rate];
    return { name, values: years.map(rateOf) };
  });
  return { kind: 'bars', unit: 'percent', categories: years, series };
}

function scoreScatter(strategies: readonly Strategy[], band: number): Block {
  const series = strategies.map(({ name: strategy, notebooks }, at) => ({
    name: strategy,
    points: notebooks.flatMap(({ name, verdict, repair, step }) => {
      const { reported_score: reported, measured_score: measured } = verdict;
      const hasNewScore = at === 0 || (repair && repair.repair !== 'not_run' && repair.repair !== 'broken');
      return hasNewScore && reported !== null && measured !== null
        ? [[reported, measured, name, step ?? null] as const]
        : [];
    }),
  }));
  return series.some(({ points }) => points.length > 0)
    ? { kind: 'parity', x: 'Reported', y: 'Measured', band, series }
    : prose('No notebook has both scores.', 'quiet');
}

function strategyTable(strategies: readonly Strategy[]): Block {
  const rates = ['Writes a submission', 'And raises no error', 'Gives its score'].map((name) => ({
    name,
    unit: 'percent' as const,
  }));
  return table(
    ['Strategy', ...rates, { name: 'Run time', unit: 'seconds' }, 'Not tried'],
    strategies.map(({ name, summary }) => [
      name,
      summary.pass_rate,
      summary.clean_pass_rate,
      summary.replication_rate,
      summary.run_time?.total ?? null,
      summary.not_tried,
    ]),
  );
}

function notebookTable(baseline: Strategy, repaired: readonly Strategy[]): Block {
  const after = ({ notebooks }: Strategy, at: number): Datum => {
    const { repair, step, verdict } = notebooks[at] ?? {};
    if (!repair) return verdict?.replicable ? { text: 'not needed', tone: 'quiet', step } : null;
    if (repair.repair === 'not_run') return { text: 'not tried', tone: 'quiet' };
    return {
      ...(repair.repair === 'broken' ? { text: 'still broken', tone: 'bad' } : verdictBadge(repair)),
      step,
    };
  };
  return stackedTable(
    [
      ...['Notebook', 'As it is'],
      ...repaired.map(({ name }) => name.charAt(0).toUpperCase() + name.slice(1)),
      ...['Year', 'Score as it is', 'Reported'],
      { name: 'Off by', unit: 'percent' },
      'First error',
    ],
    baseline.notebooks.map(({ name, verdict, step }, at) => [
      { text: name.replace(/\.ipynb$/, ''), step },
      {
        ...verdictBadge(verdict),
        note: verdict.passed && verdict.errors ? 'though a cell raises' : undefined,
      },
      ...repaired.map((strategy) => after(strategy, at)),
      verdict.creation && yearOf(verdict),
      verdict.measured_score,
      verdict.reported_score,
      verdict.thrus,
      (verdict.first_error ?? verdict.reason)?.slice(0, 200) ?? null,
    ]),
  );
}

function verdictBadge(verdict: Verdict): { text: string; tone: Tone } {
  const text = VERDICT_WORDS[verdictLabel(verdict)] ?? '';
  return { text, tone: verdict.replicable ? 'good' : verdict.passed ? 'warn' : 'bad' };
}

/** The score itself where it means something, in the colour of its verdict. */
export function scoreBadge(verdict: Verdict): { text: string; tone: Tone } {
  const { measured_score: score, trivial } = verdict;
  return {
    ...verdictBadge(verdict),
    ...(score !== null && !trivial && { text: String(Number(score.toPrecision(5))) }),
  };
}

function yearOf({ creation }: Verdict): string {
  return creation?.slice(-4) ?? 'undated';
}
