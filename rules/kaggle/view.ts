// The web view of `kaggle.scores`: rates by strategy and year, scores, errors, and a table of notebooks.

import type { Block, Datum, Tone, View } from '../../src/index.js';
import { prose, recordIn, section, stepFinder, table, tally, valuesIn } from '../lib/views.js';
import { kindOfError } from '../notebook/index.js';
import type { ArmSummary } from './study/arm-summaries.js';
import type { RepairedVerdict } from './study/repair-outcomes.js';
import { summarise, type Verdict, verdictLabel } from './study/replication.js';

type Entry = Verdict & { readonly after?: Readonly<Record<string, RepairedVerdict | undefined>> };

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
  const entries = Object.entries(await recordIn<Record<string, Entry>>(result, 'scores.json'));
  const {
    after = {},
    not_run,
    ...summary
  } = await recordIn<ArmSummary & { after?: Record<string, ArmSummary>; not_run: object }>(
    result,
    'summary.json',
  );
  const [runs, upgrades, downgrades] = ['runs', 'repairs', 'downgrades'].map((input) =>
    stepFinder(result, input),
  );
  const baseline: Strategy = {
    name: 'baseline',
    notebooks: entries.map(([name, verdict]) => ({ name, verdict, step: runs?.(name) })),
    summary,
  };
  const repaired = Object.entries(after).map(([label, own]): Strategy => {
    const [stepOf, values] = [label.startsWith('upgrade') ? upgrades : downgrades, valuesIn(label)];
    const notebooks = entries.map(([name, entry]) => {
      const repair = entry.after?.[label];
      return { name, verdict: repair ?? entry, repair, step: repair && stepOf?.(name, ...values) };
    });
    return { name: label, notebooks, summary: own };
  });
  const all = [baseline, ...repaired];
  const errors = entries.flatMap(([, verdict]) => kindOfError(verdict));
  return [
    headlineFigures(baseline, repaired, Object.keys(not_run).length),
    {
      kind: 'row',
      blocks: [
        section('Pass rate by year', [rateByYear(all, 'pass_rate')]),
        section('Replication rate by year', [rateByYear(all, 'replication_rate')]),
      ],
    },
    {
      kind: 'row',
      blocks: [
        section('Measured against reported score', [scoreScatter(all, summary.tolerance)]),
        section('Kinds of error, by the first in each notebook', [tally('Notebooks', errors)]),
      ],
    },
    ...(repaired.length > 0 ? [strategyTable(all)] : []),
    notebookTable(baseline, repaired),
  ];
};

function headlineFigures({ summary }: Strategy, repaired: readonly Strategy[], uncounted: number): Block {
  const { notebooks, passed, pass_rate, replicated, replication_rate } = summary;
  const of = (part: number, { runs, not_tried }: ArmSummary): string =>
    not_tried > 0 ? `${not_tried} missing` : `${part.toLocaleString('en')} of ${runs.toLocaleString('en')}`;
  return {
    kind: 'figures',
    figures: [
      {
        label: 'Notebooks',
        value: notebooks,
        note: uncounted > 0 ? `and ${uncounted} that did not run` : undefined,
      },
      { label: 'Pass', value: pass_rate, unit: 'percent', note: of(passed, summary) },
      { label: 'Replicate', value: replication_rate, unit: 'percent', note: of(replicated, summary) },
      ...repaired.map(({ name, summary: now }) => ({
        label: `Replicate after ${name}`,
        value: now.replication_rate,
        unit: 'percent' as const,
        note: of(now.replicated, now),
      })),
    ],
  };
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
  const rates = ['Pass rate', 'With no error', 'Replication rate'].map((name) => ({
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
    const { repair, step } = notebooks[at] ?? {};
    if (!repair) return null;
    if (repair.repair === 'not_run') return { text: 'not tried', tone: 'quiet' };
    return { ...(repair.repair === 'broken' ? { text: 'broken', tone: 'bad' } : verdictBadge(repair)), step };
  };
  return table(
    [
      ...['Notebook', 'Year', 'Verdict', 'Measured', 'Reported'],
      { name: 'Off by', unit: 'percent' },
      ...repaired.map(({ name }) => `After ${name}`),
      'First error',
    ],
    baseline.notebooks.map(({ name, verdict, step }, at) => [
      { text: name.replace(/\.ipynb$/, ''), step },
      verdict.creation && yearOf(verdict),
      verdictBadge(verdict),
      verdict.measured_score,
      verdict.reported_score,
      verdict.thrus,
      ...repaired.map((strategy) => after(strategy, at)),
      (verdict.first_error ?? verdict.reason)?.slice(0, 200) ?? null,
    ]),
  );
}

function verdictBadge(verdict: Verdict): { text: string; tone: Tone } {
  const text = verdictLabel(verdict).replace('*', ' within sampling');
  return { text, tone: verdict.replicable ? 'good' : verdict.passed ? 'warn' : 'bad' };
}

function yearOf({ creation }: Verdict): string {
  return creation?.slice(-4) ?? 'undated';
}
