// Reads the gathered steps of a study into arms: the baseline, and each strategy with each model, level or prompt.

import type { GatheredItem, RuleContext } from '../../../src/index.js';
import { readRecord } from '../../lib/json.js';
import { groupBy, type Labels, type Observation } from '../../lib/study/arms.js';
import { NOTHING_SPENT, type Spent, spentBy } from '../../lib/study/effort.js';
import { labelsOf, repeatOf } from '../../lib/study/study-tables.js';
import { type ListedNotebook, listNotebooks, type Run } from '../../notebook/index.js';
import type { Grade } from '../grading/graders.js';
import { afterRepair, failureAmong, type RepairOutcome } from './repair-outcomes.js';
import { measurementOf, type Verdict, verdictFor } from './replication.js';

/** One notebook in one repeat of one arm. */
export interface Outcome extends Partial<Omit<RepairOutcome, 'status'>> {
  readonly notebook: string;
  readonly repeat: number;
  readonly status: Observation['status'];
  /** Undefined if the notebook has no figures even before repair. */
  readonly verdict: Verdict | undefined;
  readonly spent: Spent;
}

export interface StudyArm {
  /** Such as `upgrade model=gpt`. */
  readonly name: string;
  readonly labels: Labels;
  /** By notebook, and then by repeat. */
  readonly outcomes: readonly Outcome[];
}

export interface GatheredStudy {
  /** There are several only if the runs have a further dimension. */
  readonly baselines: readonly StudyArm[];
  readonly repaired: readonly StudyArm[];
  /** The notebooks whose first run has no figures, since its steps failed or were omitted. */
  readonly notRun: Readonly<Record<string, GatheredItem['status']>>;
}

type Step = RuleContext<{ readonly tolerance: number }>;
type ReadOutcome = (item: GatheredItem, notebook: ListedNotebook) => Promise<Outcome | undefined>;

const STRATEGY_INPUTS = {
  upgrade: ['repairs', 'reruns', 'regrades'],
  downgrade: ['downgrades', 'downgrade_runs', 'downgrade_grades'],
} as const;

export async function readStudy(step: Step): Promise<GatheredStudy> {
  const [metadata = [], runs = [], grades = []] = ['metadata', 'runs', 'grades'].map((input) =>
    step.gathered(input),
  );
  if (metadata.length === 0 || runs.length === 0 || grades.length === 0)
    throw new Error(
      'the rule "kaggle.scores" needs metadata, runs and grades under `gather`, or figures under `in`',
    );
  const { tolerance } = step.settings;
  const notebooks = await listNotebooks(metadata);
  const notRun = Object.fromEntries(
    metadata.filter(({ status }) => status !== 'ok').map(({ item, status }) => [item, status]),
  );

  const baselineOf = new Map<GatheredItem | undefined, Outcome>();
  const baselines = await readArms('baseline', grades, notebooks, metadata, async (grade, listed) => {
    const run = matching(listed.among(runs), grade);
    const common = { notebook: listed.name, repeat: repeatOf(grade), spent: NOTHING_SPENT };
    const failure = failureAmong(run, grade);
    const hasFigures = run?.status === 'ok' && grade.status === 'ok';
    if (!hasFigures && grade === listed.among(grades)[0]) notRun[listed.name] = failure ?? 'omitted';
    if (!hasFigures && !failure) return undefined;
    const measurement =
      hasFigures &&
      measurementOf(
        listed.metadata,
        await readRecord<Run>(run.files, 'run.json', 'wall_time'),
        await readRecord<Grade>(grade.files, 'grade.json', 'valid'),
      );
    const verdict = measurement ? verdictFor(measurement, tolerance) : undefined;
    const outcome = { ...common, status: failure ?? 'ok', verdict } as const;
    baselineOf.set(grade, outcome);
    return outcome;
  });
  for (const { name, among } of notebooks) if (among(grades).length === 0) notRun[name] = 'omitted';

  const repaired: StudyArm[] = [];
  const needsRepair = [...baselineOf.values()].some(
    ({ repeat, verdict }) => repeat === 1 && !verdict?.replicable,
  );
  for (const [strategy, inputs] of Object.entries(STRATEGY_INPUTS)) {
    const [repairs = [], reruns = [], regrades = []] = inputs.map((input) => step.gathered(input));
    // The pipeline has switched this strategy off.
    if (needsRepair && repairs.every(({ status }) => status === 'omitted')) continue;
    const read: ReadOutcome = async (item, { name, metadata: facts, among }) => {
      const firstRepeat = { dimensions: { ...item.dimensions, repeat: '1' } };
      const first = baselineOf.get(matching(among(grades), firstRepeat));
      const before = baselineOf.get(matching(among(grades), item)) ?? first;
      if (!first || !before) return undefined;
      const repair = matching(among(repairs), item);
      const common = { notebook: name, repeat: repeatOf(item), spent: await spentBy(repair) };
      if (!first.verdict || !before.verdict) return { ...common, status: 'blocked', verdict: undefined };
      // The first run alone decides, or an arm would get the better of two scores in every other repeat.
      if (first.verdict.replicable) return { ...common, status: 'ok', verdict: before.verdict };
      const run = reruns.length > 0 ? matching(among(reruns), item) : repair;
      const steps = { repair, run, grade: matching(among(regrades), item) };
      const outcome = await afterRepair(facts, before.verdict, steps, tolerance);
      return { ...common, ...outcome, verdict: outcome.after };
    };
    repaired.push(
      ...(await readArms(strategy, regrades.length > 0 ? regrades : repairs, notebooks, metadata, read)),
    );
  }
  return { baselines, repaired, notRun };
}

/** `items` are the last steps of a strategy, which have all of its dimensions. */
async function readArms(
  strategy: string,
  items: readonly GatheredItem[],
  notebooks: readonly ListedNotebook[],
  metadata: readonly GatheredItem[],
  read: ReadOutcome,
): Promise<StudyArm[]> {
  const notebookDimensions = Object.keys(metadata[0]?.dimensions ?? {});
  const unlisted = metadata.filter((item) => failureAmong(item));
  const notebookOf = new Map(
    notebooks.flatMap((listed) => listed.among(items).map((item) => [item, listed] as const)),
  );
  const labelsFor = (item: GatheredItem): Labels => {
    const { strategy: own, ...others } = labelsOf(item, notebookDimensions);
    return { strategy, ...others, ...(own !== undefined && { each_strategy: own }) };
  };
  const groups = [...groupBy(items, (item) => JSON.stringify(labelsFor(item)))].sort(([a], [b]) =>
    a < b ? -1 : 1,
  );
  const arms: Omit<StudyArm, 'name'>[] = [];
  for (const [, own] of groups) {
    const outcomes: Outcome[] = [];
    for (const item of own) {
      const listed = notebookOf.get(item);
      const outcome = listed ? await read(item, listed) : withoutMetadata(item, matching(unlisted, item));
      if (outcome) outcomes.push(outcome);
    }
    const byNotebook = [...groupBy(outcomes, ({ notebook }) => notebook).values()];
    arms.push({
      labels: own[0] ? labelsFor(own[0]) : {},
      outcomes: byNotebook.flatMap((repeats) => repeats.sort((a, b) => a.repeat - b.repeat)),
    });
  }
  const isNamed = (name: string): boolean =>
    name === 'model' || new Set(arms.map(({ labels }) => labels[name])).size > 1;
  return arms.map((arm) => {
    const named = Object.entries(arm.labels).filter(([name]) => isNamed(name));
    return { ...arm, name: [strategy, ...named.map(([name, value]) => `${name}=${value}`)].join(' ') };
  });
}

function withoutMetadata(item: GatheredItem, failed: GatheredItem | undefined): Outcome | undefined {
  const missing = { status: 'blocked', verdict: undefined, spent: NOTHING_SPENT } as const;
  return failed && { notebook: failed.item, repeat: repeatOf(item), ...missing };
}

/** The first item that agrees with `wanted` on every dimension that both have. */
function matching(
  items: readonly GatheredItem[],
  { dimensions: wanted }: Pick<GatheredItem, 'dimensions'>,
): GatheredItem | undefined {
  return items.find(({ dimensions }) =>
    Object.entries(dimensions).every(([name, value]) => (wanted[name] ?? value) === value),
  );
}
