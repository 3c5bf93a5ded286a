// Describes a repair in words, for report.txt and the terminal.

import { plural, printable } from '../../../src/index.js';
import { type Difference, describeUnchecked } from '../../compare/index.js';
import { DATE_SOURCES } from '../../notebook/index.js';
import { describeHeldBack, describePackageChange } from '../packages/package-changes.js';
import { fileOrCell, isScript, type Repair } from './record.js';

const OLD_LABELS: Readonly<Record<Difference['against'], string>> = {
  reference: 'old',
  saved: 'saved',
  committed: 'committed',
};

/** The verdict and the results, in one line. */
export function headline(repair: Repair): string {
  const { verdict, results, cause, edits, evidence, model, packages = [] } = repair;
  const edited = describeEdited(repair);
  if (verdict === 'broken')
    return `still broken${edited ? `, after edits to ${edited}` : ''}: ${cause?.detail}`;
  const counts = Object.entries({
    same: evidence.same,
    [evidence.differs > 1 ? 'differ' : 'differs']: evidence.differs,
    'not compared': evidence.unchecked,
  }).flatMap(([words, number]) => (number > 0 ? `${number} ${words}` : []));
  const word = { same: 'the same', differs: 'differ', unknown: 'unknown' }[results];
  const isByAgent = model?.outside && edits.some(({ by }) => by === 'model');
  const agent = isByAgent ? ` by an outside agent (${model.name})` : '';
  const how = verdict === 'runs' ? 'runs as it is' : `repaired${edited && ` in ${edited}`}${agent}`;
  return `${how}${describeHeldBack(packages)}. Results ${word} (${counts.join(', ') || 'it shows and writes nothing'})`;
}

/** Such as "2 cells and 1 module". Empty if no code was edited. */
export function describeEdited(repair: Repair): string {
  const { edits, module_edits: inModules = [] } = repair;
  const counts = { cell: edits.map(({ cell }) => cell), module: inModules.map(({ file }) => file) };
  return Object.entries(counts)
    .flatMap(([noun, all]) =>
      all.length === 0
        ? []
        : noun === 'cell' && isScript(repair)
          ? 'the script'
          : plural(new Set<unknown>(all).size, noun),
    )
    .join(' and ');
}

/** What the results were compared with, as indented lines. Empty if the notebook does not run. */
export function describeComparison(repair: Repair): string {
  const { verdict, reference } = repair;
  if (verdict === 'broken') return '';
  const { used, reason, python, date, date_source: source } = reference;
  const libraries = `${python ? `Python ${python} and ` : ''}the libraries of ${date}${source ? ` (${DATE_SOURCES[source]})` : ''}`;
  const lines = used
    ? [
        `compared with a run of the original on ${libraries}`,
        reason && `${reason}, so from there on the saved outputs stand in`,
      ]
    : [
        isScript(repair)
          ? 'compared only with any copies of its files, since a script saves no outputs'
          : 'compared with its saved outputs',
        reason && `no reference run: ${reason}`,
      ];
  return printable(lines.flatMap((line) => (line ? `  ${line}` : [])).join('\n'));
}

export function describePlace({ cell, kind, where }: Difference): string {
  if (kind === 'file') return `${where}${cell === null ? '' : ` (written in cell ${cell})`}`;
  return `cell ${cell}, ${kind === 'variable' ? 'variable ' : ''}${where}`;
}

function describeDifference(difference: Difference): string {
  const labels = [OLD_LABELS[difference.against], 'now', 'likely cause'].map((label) => `${label}:`);
  const width = Math.max(labels[0]?.length ?? 0, 'now:'.length) + 1;
  const line = (label = '', text = ''): string =>
    `  ${label.padEnd(width - 1)} ${text.replaceAll('\n', `\n  ${' '.repeat(width)}`)}`;
  const values = [difference.old, difference.new, difference.cause].map((text, at) => line(labels[at], text));
  return [`differs: ${describePlace(difference)}`, ...values].join('\n');
}

/** A list under a heading. Empty if everything was compared, or the notebook does not run. */
export function describeNotCompared({ verdict, unchecked }: Repair): string {
  if (verdict === 'broken' || unchecked.length === 0) return '';
  return printable(['not compared:', ...describeUnchecked(unchecked)].join('\n  '));
}

/** What the user should check, the most important first. */
export function findings({
  remaining,
  drift,
  differences,
  warnings,
  losses,
  noise,
  saved_errors: saved,
  model,
  checkpoints,
  downloads = [],
  packages = [],
}: Repair): string[] {
  return [
    ...(model?.objection
      ? [`this repair fails the checks against removing or skipping work: ${model.objection}`]
      : []),
    ...(model?.stopped_by ? [`${model.name} ${describeStop(model.stopped_by)}`] : []),
    ...remaining.slice(1).map(({ cell, error }) => `cell ${cell} raises too, perhaps as a result: ${error}`),
    ...packages.map(describePackageChange),
    ...losses.map((loss) => `the edit to ${fileOrCell(loss)} ${loss.loses}`),
    ...differences.map(describeDifference),
    ...warnings.map(({ cell, text }) => `cell ${cell} warns of a wrong value: ${text}`),
    ...drift.map(
      (change) => `${fileOrCell(change)} behaves differently now: ${change.code}\n  ${change.reason}`,
    ),
    ...(noise.length > 0
      ? [
          `partly left out, since it varies between two runs of the original: ${noise.map((each) => (typeof each === 'number' ? `cell ${each}` : each)).join(', ')}`,
        ]
      : []),
    ...downloads.map(({ address, bytes }) => `recorded download: ${address} (${plural(bytes, 'byte')})`),
    ...(saved.length > 0 ? [`left alone, since it was saved with its error: cell ${saved.join(', ')}`] : []),
    ...(model?.refusals ?? []).map((reason) => `an edit by the model was refused: ${reason}`),
    ...(model && checkpoints?.reason
      ? [`cells were run again instead of restoring a checkpoint: ${checkpoints.reason}`]
      : []),
  ].map(printable);
}

export function describeStop(limit: string): string {
  return limit === 'temperature'
    ? 'repeated itself, and at temperature 0 it would go on doing so'
    : `was stopped by the limit \`${limit}\``;
}
