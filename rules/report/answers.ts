// For one notebook: does it run as it is, was it repaired, do its results hold, and what is to be done next?

import { type Datum, plural, quoteIfNeeded, type Tone, type ViewedStep } from '../../src/index.js';
import { scoreBadge } from '../kaggle/index.js';
import { isCurrent } from '../lib/views.js';
import { cellAnchor, resultsBadge } from '../notebook/index.js';
import { type Attempt, hasFailed, isAttempt, type NotebookRecord } from './notebooks.js';

export interface Badge {
  readonly text: string;
  readonly tone: Tone;
  readonly note?: string | undefined;
}

export interface Answers {
  readonly record: NotebookRecord;
  /** Where it stands, for counting. */
  readonly standing: 'runs' | 'repaired' | 'old libraries' | 'broken' | 'not tried' | 'running' | 'not run';
  /** The attempt to hand to the user. */
  readonly best: Attempt | undefined;
  /** A step whose result is shown though something has changed since. */
  readonly outdated: ViewedStep | undefined;
  /** A run or a repair of it that has no result, and is the one to explain. */
  readonly unfinished: ViewedStep | undefined;
  readonly asItIs: Badge | null;
  readonly repaired: Badge | null;
  readonly results: Badge | null;
}

const MOST_CHARACTERS = 110;
const REMEDIES: Readonly<Record<string, string>> = {
  data: 'Supply its data',
  network: 'Allow it the network',
  gpu: 'Give it a GPU',
  package: 'Supply a package',
  input: 'Replace its typed input',
  limit: 'Raise its limit: timeout or memory',
  unreadable: 'Restore the file',
};

export function answersFor(record: NotebookRecord): Answers {
  const current = record.attempts.filter(({ source }) => isCurrent(source));
  const attempts = current.length > 0 ? current : record.attempts;
  const best = attempts.toSorted((a, b) => rankOf(a) - rankOf(b))[0];
  const plain =
    attempts.find(({ kind }) => kind === 'unedited') ?? attempts.find(({ kind }) => kind === 'upgrade');
  const waiting = record.steps.filter((step) => isAttempt(step) && !isCurrent(step));
  const failed = waiting.find(hasFailed);
  const lacksRepair = !best || (best.kind === 'unedited' && !best.runs);
  const unfinished = lacksRepair
    ? (failed ?? waiting.find(({ state }) => state === 'running') ?? waiting[0])
    : undefined;
  const outdated = best && !isCurrent(best.source) ? best.source : undefined;
  const muted = (badge: Badge | null): Badge | null =>
    badge && outdated ? { ...badge, tone: 'quiet' } : badge;
  return {
    ...{ record, best, outdated, unfinished },
    standing:
      !best && unfinished?.state === 'running' ? 'running' : standingOf(best, plain, failed !== undefined),
    asItIs: muted(plain ? asItIsBadge(plain, best) : null),
    repaired: muted(repairedBadge(best, attempts, unfinished)),
    results: muted(best?.runs ? resultsBadge(best.results, best.compared) : null),
  };
}

/** Today's libraries come before old ones, and a repair before a plain run, since it has checked more. */
function rankOf({ kind, runs, results }: Attempt): number {
  const order = runs ? ['upgrade', 'unedited', 'downgrade'] : ['upgrade', 'downgrade', 'unedited'];
  return (runs ? 0 : 100) + 10 * order.indexOf(kind) + ['same', 'unknown', 'differs'].indexOf(results);
}

function standingOf(
  best: Attempt | undefined,
  plain: Attempt | undefined,
  hasFailed: boolean,
): Answers['standing'] {
  if (!best) return hasFailed ? 'not tried' : 'not run';
  if (plain?.ranUnedited) return 'runs';
  if (!best.runs) return 'broken';
  return best.kind === 'downgrade' ? 'old libraries' : 'repaired';
}

function asItIsBadge(plain: Attempt, best: Attempt | undefined): Badge {
  if (!plain.ranUnedited) return { text: 'no', tone: 'bad' };
  const hasChanged = best?.kind === 'upgrade' && best.edited !== undefined;
  return hasChanged
    ? { text: 'yes', tone: 'warn', note: 'with a silent change' }
    : { text: 'yes', tone: 'good' };
}

function repairedBadge(
  best: Attempt | undefined,
  attempts: readonly Attempt[],
  unfinished: ViewedStep | undefined,
): Badge | null {
  if (unfinished?.state === 'running') return { text: 'running', tone: 'busy' };
  if (unfinished && hasFailed(unfinished)) return { text: 'could not be tried', tone: 'bad' };
  if (!best) return { text: 'not run yet', tone: 'quiet' };
  if (!best.runs)
    return best.kind === 'unedited' ? { text: 'not tried', tone: 'quiet' } : { text: 'no', tone: 'bad' };
  if (best.kind === 'downgrade')
    return { text: 'on old libraries', tone: 'warn', note: best.edited && `with edits to ${best.edited}` };
  if (best.edited === undefined) return { text: 'not needed', tone: 'quiet' };
  const tries = attempts.filter(({ kind }) => kind === 'upgrade');
  const note =
    tries.length > 1
      ? `in ${tries.filter(({ runs }) => runs).length} of ${tries.length} attempts`
      : best.edited;
  return { text: 'yes', tone: 'good', note };
}

/** Before repair, after it, and as reported. A study scores a repair only where the score was lost. */
export function scoresOf({ record: { scored, isScoreOutdated }, best }: Answers): Datum[] {
  if (!scored) return [null, null, null];
  const after = Object.entries(scored.after ?? {}).find(
    ([label, each]) =>
      label.startsWith(best?.kind ?? '') && (each?.repair === 'repaired' || each?.repair === 'runs'),
  )?.[1];
  const badges = [scored, after].map((each) =>
    each
      ? { ...scoreBadge(each), ...(isScoreOutdated && { tone: 'quiet' as const, note: 'outdated' }) }
      : null,
  );
  return [...badges, scored.reported_score];
}

/** `route` is that of the notebook's page, if it has one. */
export function nextStep({ record, best, outdated, unfinished }: Answers, route: string | undefined): Datum {
  const command = (step: ViewedStep): Datum =>
    step.command ? { text: step.command, isCode: true } : { text: 'See its step', step: step.id };
  const short = (text = ''): string =>
    (text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text).replace(/\s+/g, ' ');
  const stuck = unfinished ?? outdated;
  if (stuck?.state === 'running') return { text: 'Follow its log', step: stuck.id };
  if (stuck && hasFailed(stuck))
    return {
      text: 'See what failed',
      step: stuck.cause ?? stuck.id,
      note: short(stuck.reason?.split('\n')[0]),
    };
  if (stuck || !best) return stuck ? command(stuck) : null;
  const { runs, kind, repair, results, edited, problem } = best;
  if (!runs && kind === 'unedited' && route)
    return { text: `cmbuild revive ${quoteIfNeeded(record.name)}`, isCode: true, note: short(problem) };
  if (!runs) {
    const [error] = repair?.remaining ?? [];
    const remedy = REMEDIES[repair?.cause?.kind ?? ''];
    const anchor = error && !remedy && route ? cellAnchor(error.cell) : undefined;
    return {
      text: remedy ?? (error ? `Fix cell ${error.cell}` : 'Fix its error'),
      route,
      anchor,
      note: short(problem),
    };
  }
  if (!route) return null;
  if (results === 'differs') {
    const count = repair?.differences.length;
    return {
      text: `Look at ${count ? plural(count, 'difference') : 'the differences'}`,
      route,
      anchor: 'differences',
    };
  }
  if (kind === 'downgrade') return { text: 'Take its old package versions', route };
  if (edited !== undefined) return { text: 'Review the repair', route };
  return results === 'same' ? 'Nothing' : { text: 'See what was not checked', route, anchor: 'not-checked' };
}
