// Formats what `cmbuild verify` found as text, JUnit XML or Markdown.

import type { Artifact } from '../../operations/verify.js';
import { alignColumns } from '../../text/columns.js';
import { printable } from '../../text/decode.js';

const FIELDS_SHOWN = 10;
/** With more files than this, only those that differ are listed. */
const ROWS_SHOWN = 200;
export const NOTHING_RECOMPUTED =
  'Nothing was recomputed, so this shows only that a cache has these results. Pass --rerun TARGET, or --allow-restored if that is enough.';

function howOf({ how, labels }: Artifact): string {
  return labels.length > 0 ? `${how} (${labels.join(', ')})` : how;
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

function listed(artifacts: readonly Artifact[]): readonly Artifact[] {
  return artifacts.length > ROWS_SHOWN
    ? artifacts.filter(({ verdict }) => verdict === 'differs').slice(0, ROWS_SHOWN)
    : artifacts;
}

export function asText(artifacts: readonly Artifact[], summary: string): string {
  const rows = listed(artifacts).map((each) => [each.step, each.file, howOf(each), each.verdict]);
  const problems = listed(artifacts).flatMap((each) =>
    problemsOf(each).map((line) => `${each.step}${each.file && `, ${each.file}`}: ${line}\n`),
  );
  return [
    rows.length > 0 && alignColumns([['STEP', 'FILE', 'HOW', 'VERDICT'], ...rows]),
    problems.join(''),
    `${summary}\n`,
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

export function asMarkdown(artifacts: readonly Artifact[], summary: string): string {
  const plain = (text: string): string => escaped(text, /[&<>|*_`~[\]\\$@#\n]/g);
  const rows = listed(artifacts).map((each) => {
    const verdict =
      each.verdict === 'differs' ? `**differs**: ${problemsOf(each).map(plain).join('<br>')}` : each.verdict;
    return `| ${plain(each.step)} | ${plain(each.file)} | ${howOf(each)} | ${verdict} |\n`;
  });
  const table =
    rows.length > 0 ? `\n| Step | File | How | Verdict |\n| --- | --- | --- | --- |\n${rows.join('')}` : '';
  return `### cmbuild verify\n\n${summary}\n${table}\n`;
}
