// The check of a pair that needs no model: an assertion that tells the two programs apart, and the same
// output on two runs.

import { isRecord } from '../../../src/index.js';
import { type Json, jsonIn } from '../../lib/json.js';
import { portableSource } from '../../python/index.js';
import { type Check, type Evidence, type Generated, SIDES, type Side } from '../records.js';
import { type Executor, troubleWith } from './run-program.js';

export const CHECK_FILE = new URL('./check.py', import.meta.url);

type Both<T> = Readonly<Record<Side, T>>;

/** Without what says nothing of the program: addresses, and white space at the ends of lines. */
export function linesOf(stdout: string): string[] {
  return stdout
    .replace(/\b0x[0-9a-f]{6,}/g, '0x')
    .trimEnd()
    .split(/\r\n?|\n/)
    .map((line) => line.trimEnd());
}

export function printsAlike(a: string, b: string): boolean {
  return linesOf(a).join('\n') === linesOf(b).join('\n');
}

/** Gives the text of `check.py` too, if there is an assertion. */
export async function checkPair(
  executor: Executor,
  pair: Both<Generated>,
): Promise<Check & { script?: string }> {
  const failed = (reason: string): Check => ({ passed: false, reason, kind: null });
  for (const side of SIDES) {
    const { evidence } = pair[side];
    if (!evidence) return failed(`there is no ${side} program`);
    if (!evidence.ran) return failed(`the ${side} program does not run: ${troubleWith(evidence)}`);
  }
  const source = await portableSource(CHECK_FILE);
  const runBoth = async (script: string): Promise<Both<Evidence>> => {
    const run = ({ program, evidence }: Generated): Promise<Evidence> =>
      executor.runLocked(evidence?.lock ?? '', { 'check.py': script, 'program.py': program?.code ?? '' }, [
        'check.py',
        'program.py',
      ]);
    return { buggy: await run(pair.buggy), patched: await run(pair.patched) };
  };

  const first = await runBoth(source);
  const lost = SIDES.find((side) => !seenIn(first[side]));
  if (lost) return failed(`under the check, the ${lost} program did not get to its end`);
  const assertion = assertionFor(first);
  if (!assertion) return failed('the two programs behave alike');
  const { kind, expected } = assertion;
  const literal = JSON.stringify(
    JSON.stringify(expected).replace(
      /[^ -~]/g,
      (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
    ),
  );
  const script = source.replace('json.loads("{}")', () => `json.loads(${literal})`);
  const second = await runBoth(script);
  const unsteady = SIDES.find((side) => !printsAlike(first[side].stdout, second[side].stdout));
  const reason = unsteady
    ? `the ${unsteady} program prints something else on each run`
    : second.patched.exit_status !== 0
      ? 'the assertion does not hold of the patched program on a second run'
      : !second.buggy.exception?.startsWith('AssertionError')
        ? 'the assertion does not fail on the buggy program on a second run'
        : '';
  return { passed: reason === '', reason, kind, script };
}

function seenIn({ stderr }: Evidence): Json | undefined {
  const seen = jsonIn([...stderr.matchAll(/^cmbuild check: (.*)/gm)].at(-1)?.[1] ?? '');
  return isRecord(seen) ? seen : undefined;
}

/** Where both programs name a `result`, no mere difference in their prints will do. */
function assertionFor(runs: Both<Evidence>): { kind: Check['kind']; expected: Json } | undefined {
  const [buggy = {}, patched = {}] = SIDES.map((side) => seenIn(runs[side]));
  const { result = null } = patched;
  if (buggy.crashed) return { kind: 'crash', expected: { ends: true } };
  if (result !== null && buggy.result !== null)
    return result === buggy.result ? undefined : { kind: 'result', expected: { result } };
  const [before = [], after = []] = SIDES.map((side) => linesOf(runs[side].stdout).filter(Boolean));
  const [inBefore, inAfter] = [new Set(before), new Set(after)];
  const present = after.findLast((line) => !inBefore.has(line));
  const absent = before.findLast((line) => !inAfter.has(line));
  if (present !== undefined) return { kind: 'output', expected: { present } };
  return absent === undefined ? undefined : { kind: 'output', expected: { absent } };
}
