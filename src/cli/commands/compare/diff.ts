// `cmbuild diff`: prints the steps whose inputs or results differ from those at a git revision.

import { diffWith, type FileDiff, type StepDiff } from '../../../operations/compare/diff.js';
import { alignColumns } from '../../../text/columns.js';
import { printable } from '../../../text/decode.js';
import { type Arguments, buildOptions } from '../../arguments.js';
import { printJsonWithNan, shortNumber } from '../../terminal/numbers.js';

/** Of one target's steps, of one step's files, and of one file's numbers. */
const MOST_SHOWN = 20;

export async function run({ words: [revision = 'HEAD', ...targets], flags }: Arguments): Promise<number> {
  const diff = await diffWith(
    revision,
    buildOptions({ words: targets.map((each) => each.replace(/^:/, '')), flags }),
  );
  if (flags.json) {
    printJsonWithNan(diff);
    return 0;
  }
  const byTarget = new Map<string | undefined, StepDiff[]>();
  for (const step of diff.steps) {
    const [target] = step.id.split(':');
    if (!byTarget.has(target)) byTarget.set(target, []);
    byTarget.get(target)?.push(step);
  }
  const unknown = diff.steps.filter(
    ({ inputs, result }) => inputs === 'unknown' && result === 'unknown',
  ).length;
  const counts = [
    `${diff.steps.length - unknown} changed`,
    `${diff.same} the same`,
    ...(unknown > 0 ? [`${unknown} unknown`] : []),
  ];
  const lines = [
    ...[...byTarget].flatMap(([target, steps]) =>
      some(steps, `steps of ${target}`, (shown) => shown.flatMap(describeStep)),
    ),
    `Steps since ${revision} (${diff.commit.slice(0, 10)}): ${counts.join(', ')}.`,
  ];
  process.stdout.write(printable(`${lines.join('\n')}\n`));
  process.stderr.write(diff.notes.map((note) => `note: ${note}\n`).join(''));
  return 0;
}

function describeStep({ id, inputs, result, reason, changes, files }: StepDiff): string[] {
  const title = {
    added: 'new',
    removed: 'removed',
    same: 'same inputs',
    differ: 'inputs differ',
    unknown: 'inputs unknown',
  }[inputs];
  const ending = result === 'same' ? ', same result' : result === 'differs' ? ', result differs' : '';
  const details = [
    ...changes,
    ...(reason ? [reason] : []),
    ...some(files, 'files', (shown) => shown.flatMap(describeFile)),
  ];
  return [`${id}: ${title}${ending}`, ...indented(details)];
}

function describeFile({ path, status, numbers, unread }: FileDiff): string[] {
  const rows = (shown: FileDiff['numbers']): string[] =>
    alignColumns(shown.map(describeNumber)).split('\n').slice(0, -1);
  const why = unread === undefined ? '' : ` (not compared by value: ${unread})`;
  return [
    `output ${path} ${status === 'changed' ? status : `was ${status}`}${why}`,
    ...indented(some(numbers, 'numbers', rows)),
  ];
}

function describeNumber({ name, before, after, change }: FileDiff['numbers'][number]): string[] {
  const isClose = before !== null && after !== null && shortNumber(before) === shortNumber(after);
  const shown = (value: number | null): string =>
    value === null ? '-' : isClose ? String(value) : shortNumber(value);
  const amount =
    change === null || Number.isNaN(change) ? '' : `${change > 0 ? '+' : ''}${shortNumber(change)}`;
  return [name || 'value', shown(before), '->', shown(after), amount];
}

function some<T>(all: readonly T[], what: string, describe: (shown: readonly T[]) => string[]): string[] {
  const more = all.length - MOST_SHOWN;
  return [
    ...describe(all.slice(0, MOST_SHOWN)),
    ...(more > 0 ? [`… and ${more} more ${what}. --json has all`] : []),
  ];
}

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `    ${line}`);
}
