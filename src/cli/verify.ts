// `cmbuild verify`, and its report for people, for JUnit's readers and for GitHub.

import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type Artifact, verify } from '../engine/verify.js';
import { usageError } from '../errors.js';
import { alignColumns } from '../text/columns.js';
import { printable } from '../text/decode.js';
import { plural } from '../text/units.js';
import { type Arguments, printJson } from './arguments.js';
import { showing } from './build.js';

const FIELDS_SHOWN = 10;
/** Past this many, those that hold are counted and not listed. */
const ROWS_SHOWN = 200;
const NOTHING_RECOMPUTED =
  'Nothing was recomputed, so this shows only that a cache has these results. Pass --rerun TARGET, or --allow-restored if that is enough.';

export async function run(args: Arguments): Promise<number> {
  const { flags } = args;
  if (flags['dry-run'] || flags.accept || flags.refresh || flags.force)
    throw usageError(
      'verify takes neither -n, --accept, --refresh nor --force',
      'To recompute a target, pass --rerun TARGET.',
    );
  let artifacts: readonly Artifact[] = [];
  const report = await showing({ ...args, flags: { ...flags, json: true } }, async (options) => {
    const found = await verify(options, flags.rerun ?? []);
    artifacts = found.artifacts;
    return found.build;
  });
  if (report.interrupted) return 130;

  const count = (how: Artifact['how']): number =>
    artifacts.filter((each) => each.how === how && each.verdict !== 'ignored').length;
  const differing = artifacts.filter(({ verdict }) => verdict === 'differs').length;
  const idle = count('recomputed') === 0;
  const ok = differing === 0 && report.ok && (!idle || !!flags['allow-restored']);
  const tally = `${plural(artifacts.length, 'artifact')}: ${count('recomputed')} recomputed, ${count('restored')} only restored, ${differing} not as locked.`;
  const remark = idle ? (ok || differing > 0 ? 'Nothing was recomputed.' : NOTHING_RECOMPUTED) : '';
  const summary = `${ok ? 'Verified' : 'Not verified'}. ${tally}${remark && `\n${remark}`}`;

  const save = (write: (path: string, text: string) => void, file: string, text: string): void => {
    const path = resolve(flags.directory ?? '.', file);
    mkdirSync(dirname(path), { recursive: true });
    write(path, text);
  };
  if (flags.junit) save(writeFileSync, flags.junit, asJunit(artifacts, idle && !flags['allow-restored']));
  if (flags.markdown) save(appendFileSync, flags.markdown, asMarkdown(artifacts, summary));
  if (flags.json) printJson({ ...report, ok, recomputed: count('recomputed'), artifacts });
  else process.stdout.write(printable(asText(artifacts, summary)));
  return ok ? 0 : 1;
}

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

function asText(artifacts: readonly Artifact[], summary: string): string {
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
function asJunit(artifacts: readonly Artifact[], idle: boolean): string {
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
  if (idle)
    cases.push(
      `<testcase classname="cmbuild" name="something was recomputed">${failure([NOTHING_RECOMPUTED])}</testcase>`,
    );
  const having = (element: string): number => cases.filter((each) => each.includes(`<${element} `)).length;
  const counts = `tests="${cases.length}" failures="${having('failure')}" errors="0" skipped="${having('skipped')}"`;
  const lines = [
    `<testsuites><testsuite name="cmbuild verify" ${counts}>`,
    ...cases,
    '</testsuite></testsuites>',
  ];
  return `<?xml version="1.0" encoding="UTF-8"?>\n${lines.join('\n')}\n`;
}

function asMarkdown(artifacts: readonly Artifact[], summary: string): string {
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
