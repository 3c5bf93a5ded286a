// Formats what `cmbuild verify` found as text, JUnit XML or Markdown.

import { mentionsLineEndings } from '../../engine/rebuilder/stale-lock.js';
import { LINE_ENDINGS_FIX } from '../../lock/line-endings.js';
import type { Artifact, Verification } from '../../operations/verify.js';
import { alignColumns } from '../../text/columns.js';
import { printable } from '../../text/decode.js';
import { listSome, plural } from '../../text/units.js';

const FIELDS_SHOWN = 10;
const CHANGES_SHOWN = 10;
/** With more rows than this, only those that differ are listed. */
const ROWS_SHOWN = 200;
export const NOTHING_RECOMPUTED =
  'Nothing was recomputed, so this shows only that a cache has these results. Pass --rerun TARGET, or --allow-restored if that is enough.';

function howOf({ how, labels }: Artifact): string {
  return labels.length > 0 ? `${how} (${labels.join(', ')})` : how;
}

/** A step that was not built fails the check, though nothing of it was compared. */
function verdictOf({ how, verdict }: Artifact): string {
  return how === 'not built' && verdict === 'differs' ? 'not checked' : verdict;
}

function problemsOf({ problem, mismatches = [] }: Artifact): string[] {
  const shown = (value: unknown): string =>
    value === undefined ? 'absent' : JSON.stringify(value).slice(0, 200);
  return [
    ...(problem === undefined ? [] : [problem]),
    ...mismatches
      .slice(0, FIELDS_SHOWN)
      .map(({ field, locked, now }) => `${field}: ${shown(locked)} in the lock, ${shown(now)} now`),
    ...(mismatches.length > FIELDS_SHOWN ? [`and ${mismatches.length - FIELDS_SHOWN} more`] : []),
  ];
}

/** The rows of the table: what differs first, and last one row for all that a target only restored. */
function listed(artifacts: readonly Artifact[]): readonly Artifact[] {
  const restored = new Map<string, Artifact[]>();
  const [differing, others]: [Artifact[], Artifact[]] = [[], []];
  for (const each of artifacts) {
    const group = `${targetOf(each)} ${howOf(each)} ${each.verdict}`;
    if (each.verdict === 'differs') differing.push(each);
    else if (each.how !== 'restored') others.push(each);
    else if (restored.has(group)) restored.get(group)?.push(each);
    else restored.set(group, [each]);
  }
  const totals = [...restored.values()].flatMap(asOneRow);
  const fits = differing.length + others.length <= ROWS_SHOWN;
  return [...differing.slice(0, ROWS_SHOWN), ...(fits ? others : []), ...totals];
}

function asOneRow(files: readonly Artifact[]): readonly Artifact[] {
  const [first] = files;
  if (!first || files.length === 1) return files;
  const steps = new Set(files.map(({ step }) => step)).size;
  const step = steps > 1 ? `${targetOf(first)} (${steps} steps)` : first.step;
  return [{ ...first, step, file: plural(files.length, 'file') }];
}

function targetOf({ step }: Artifact): string {
  return step.replace(/:.*/s, '');
}

/** The lines of the summary that say why the lock is stale, and what to do. */
export function staleLines(stale: Verification['stale'], artifacts: readonly Artifact[]): string[] {
  const causes = [...stale.map(({ change }) => change), ...artifacts.flatMap(({ problem }) => problem ?? [])];
  const endings = mentionsLineEndings(causes) ? [LINE_ENDINGS_FIX] : [];
  if (stale.length === 0) return endings;
  const isEdited = stale.some(({ change }) => !mentionsLineEndings([change]));
  return [
    'cmbuild.lock is stale:',
    ...stale.slice(0, CHANGES_SHOWN).map(({ change, steps }) => `  ${listSome(steps, 2)}: ${change}`),
    ...(stale.length > CHANGES_SHOWN ? [`  and ${stale.length - CHANGES_SHOWN} more`] : []),
    ...endings,
    ...(isEdited
      ? ['If the change is meant, run `cmbuild lock` where the results are made, and commit it.']
      : []),
  ];
}

export function asText(artifacts: readonly Artifact[], summary: readonly string[]): string {
  const rows = listed(artifacts).map((each) => [each.step, each.file, howOf(each), verdictOf(each)]);
  const problems = listed(artifacts).flatMap((each) =>
    problemsOf(each).map((line) => `${each.step}${each.file && `, ${each.file}`}: ${line}\n`),
  );
  return [
    rows.length > 0 && alignColumns([['STEP', 'FILE', 'HOW', 'VERDICT'], ...rows]),
    problems.join(''),
    `${summary.join('\n')}\n`,
  ]
    .filter(Boolean)
    .join('\n');
}

function escaped(text: string, unsafe: RegExp): string {
  return printable(text)
    .replace(/[\ufffe\uffff]/g, '')
    .replace(unsafe, (found) => `&#${found.codePointAt(0)};`);
}

/** What was only restored counts as skipped: nothing was tested. */
export function asJunit(artifacts: readonly Artifact[], noneRecomputed: boolean): string {
  const xml = (text: string): string => escaped(text, /[&<>"\n]/g);
  const failure = (lines: readonly string[]): string =>
    `<failure message="${xml(lines[0] ?? '')}">${xml(lines.join('\n'))}</failure>`;
  const cases = artifacts.map((each) => {
    const untested = each.how === 'restored' || each.verdict === 'ignored';
    const body =
      each.verdict === 'differs'
        ? failure(problemsOf(each))
        : untested
          ? `<skipped message="${xml(`${howOf(each)}, ${each.verdict}`)}"/>`
          : '';
    return `<testcase classname="${xml(each.step)}" name="${xml(each.file || 'the step')}">${body}</testcase>`;
  });
  if (noneRecomputed)
    cases.push(
      `<testcase classname="cmbuild" name="something was recomputed">${failure([NOTHING_RECOMPUTED])}</testcase>`,
    );
  const countWith = (element: string): number => cases.filter((each) => each.includes(`<${element} `)).length;
  const counts = `tests="${cases.length}" failures="${countWith('failure')}" errors="0" skipped="${countWith('skipped')}"`;
  const lines = [
    `<testsuites><testsuite name="cmbuild verify" ${counts}>`,
    ...cases,
    '</testsuite></testsuites>',
  ];
  return `<?xml version="1.0" encoding="UTF-8"?>\n${lines.join('\n')}\n`;
}

export function asMarkdown(artifacts: readonly Artifact[], summary: readonly string[]): string {
  const plain = (text: string): string => escaped(text, /[&<>|*_`~[\]\\$@#\n]/g);
  const rows = listed(artifacts).map((each) => {
    const verdict =
      each.verdict === 'differs'
        ? `**${verdictOf(each)}**: ${problemsOf(each).map(plain).join('<br>')}`
        : each.verdict;
    return `| ${plain(each.step)} | ${plain(each.file)} | ${howOf(each)} | ${verdict} |\n`;
  });
  const table =
    rows.length > 0 ? `\n| Step | File | How | Verdict |\n| --- | --- | --- | --- |\n${rows.join('')}` : '';
  // An indented line names the user's files. The others are cmbuild's own words.
  const lines = summary.map((line) => (line.startsWith('  ') ? `- ${plain(line.trim())}` : line));
  return `### cmbuild verify\n\n${lines.join('\n\n')}\n${table}\n`;
}
