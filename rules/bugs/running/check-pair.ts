// Checks a pair without a model. It derives an assertion that fails on the buggy program and holds on the
// patched one, and requires the same output on two runs.

import { isRecord } from '../../../src/index.js';
import { type Json, jsonIn } from '../../lib/json.js';
import { portableSource } from '../../python/index.js';
import { type Check, type GeneratedProgram, type ProgramRun, SIDES, type Side } from '../records.js';
import { describeFailure, type ProgramRunner } from './run-program.js';

export const CHECK_FILE = new URL('./check.py', import.meta.url);

type PerSide<T> = Readonly<Record<Side, T>>;

/** Removes memory addresses and trailing white space, which say nothing about the program. */
export function normalisedLines(stdout: string): string[] {
  return stdout
    .replace(/\b0x[0-9a-f]{6,}/g, '0x')
    .trimEnd()
    .split(/\r\n?|\n/)
    .map((line) => line.trimEnd());
}

export function sameOutput(a: string, b: string): boolean {
  return normalisedLines(a).join('\n') === normalisedLines(b).join('\n');
}

/** `script` is the text of `check.py`, if there is an assertion. */
export async function checkPair(
  runner: ProgramRunner,
  pair: PerSide<GeneratedProgram>,
): Promise<Check & { script?: string }> {
  const failed = (reason: string): Check => ({ passed: false, reason, kind: null });
  for (const side of SIDES) {
    const { evidence } = pair[side];
    if (!evidence) return failed(`there is no ${side} program`);
    if (!evidence.ran) return failed(`the ${side} program does not run: ${describeFailure(evidence)}`);
  }
  const source = await portableSource(CHECK_FILE);
  const runBoth = async (script: string): Promise<PerSide<ProgramRun>> => {
    const run = ({ program, evidence }: GeneratedProgram): Promise<ProgramRun> =>
      runner.runLocked(evidence?.lock ?? '', { 'check.py': script, 'program.py': program?.code ?? '' }, [
        'check.py',
        'program.py',
      ]);
    return { buggy: await run(pair.buggy), patched: await run(pair.patched) };
  };

  const first = await runBoth(source);
  const unfinished = SIDES.find((side) => !checkReport(first[side]));
  if (unfinished) return failed(`under the check, the ${unfinished} program did not get to its end`);
  const assertion = assertionFor(first);
  if (!assertion) return failed('the two programs behave alike');
  const { kind, expected } = assertion;
  const literal = JSON.stringify(
    JSON.stringify(expected).replace(
      /[^ -~]/g,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    ),
  );
  const script = source.replace('json.loads("{}")', () => `json.loads(${literal})`);
  const second = await runBoth(script);
  const varying = SIDES.find((side) => !sameOutput(first[side].stdout, second[side].stdout));
  const reason = varying
    ? `the ${varying} program prints something else on each run`
    : second.patched.exit_status !== 0
      ? 'the assertion does not hold of the patched program on a second run'
      : !second.buggy.exception?.startsWith('AssertionError')
        ? 'the assertion does not fail on the buggy program on a second run'
        : '';
  return { passed: reason === '', reason, kind, script };
}

/** What `check.py` observed, from the line that it writes to standard error. */
function checkReport({ stderr }: ProgramRun): Json | undefined {
  const report = jsonIn([...stderr.matchAll(/^cmbuild check: (.*)/gm)].at(-1)?.[1] ?? '');
  return isRecord(report) ? report : undefined;
}

/** If both programs set `result`, only a difference in it counts, and not one in what they print. */
function assertionFor(runs: PerSide<ProgramRun>): { kind: Check['kind']; expected: Json } | undefined {
  const [buggy = {}, patched = {}] = SIDES.map((side) => checkReport(runs[side]));
  const { result = null } = patched;
  if (buggy.crashed) return { kind: 'crash', expected: { ends: true } };
  if (result !== null && buggy.result !== null)
    return result === buggy.result ? undefined : { kind: 'result', expected: { result } };
  const [before = [], after = []] = SIDES.map((side) => normalisedLines(runs[side].stdout).filter(Boolean));
  const [inBefore, inAfter] = [new Set(before), new Set(after)];
  const present = after.findLast((line) => !inBefore.has(line));
  const absent = before.findLast((line) => !inAfter.has(line));
  if (present !== undefined) return { kind: 'output', expected: { present } };
  return absent === undefined ? undefined : { kind: 'output', expected: { absent } };
}
