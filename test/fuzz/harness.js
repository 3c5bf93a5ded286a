// Runs a check on many seeded inputs, and tells a clear error message from a crash.
// CMBUILD_TEST_SEED picks other inputs. A parser that is slower than linear hangs on the long ones.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { longTexts, texts } from './inputs.js';

const SEED = Number(process.env.CMBUILD_TEST_SEED ?? 1);
const SCALE = process.env.CMBUILD_TEST_HEAVY ? 50 : 1;

const BUG_TYPES = [TypeError, RangeError, ReferenceError, URIError, assert.AssertionError];
/** JavaScript's own messages for a bug, which a `catch` may have copied into an error for the user. */
const BUG_MESSAGE =
  /Cannot (read|convert|destructure)|is not (a function|iterable)|call stack|Invalid (URL|time|array|string)|URI malformed|\[native/;

/**
 * `inputs` are pairs of a count and an arbitrary. `check` may assert, and unless `mayRefuse` is false it may throw
 * an error that says what is wrong. It has to accept some input, or the samples no longer reach the parser.
 */
export function fuzz(name, inputs, check, { mayRefuse = true } = {}) {
  test(`fuzzing: ${name}`, async (t) => {
    let [cases, accepted] = [0, 0];
    const holds = async (input) => {
      cases++;
      try {
        await check(input);
        accepted++;
      } catch (error) {
        if (!mayRefuse || !isRefusal(error)) throw error;
      }
    };
    for (const [runs, arbitrary] of inputs)
      await fc.assert(fc.asyncProperty(arbitrary, holds), {
        seed: SEED,
        numRuns: Math.ceil(runs * SCALE),
        endOnFailure: true,
      });
    assert.ok(accepted > 0, 'every input was refused');
    t.diagnostic(`${cases} cases, of which ${accepted} were accepted`);
  });
}

/**
 * `fuzz` for a check that never throws, on the samples, on edits made of their own words, and on repeats up to
 * `length` characters. `also` is one more arbitrary.
 */
export function fuzzSamples(name, samples, check, { runs = 100, length = 30_000, also } = {}) {
  const words = [...new Set(samples.flatMap((sample) => sample.match(/\w+|[^\w]/gu))), '1e999'];
  const inputs = [
    ...samples.map((sample) => [1 / SCALE, fc.constant(sample)]),
    [runs, texts(samples, words)],
    [runs / 25, longTexts(samples, words, length)],
    ...(also ? [[runs, also]] : []),
  ];
  fuzz(name, inputs, check, { mayRefuse: false });
}

/** Gives what `read` gives, or undefined if it throws a message that matches `expected` and shows no bug. */
export async function orRefusal(expected, read) {
  try {
    return await read();
  } catch (error) {
    if (!expected.test(error.message)) throw error;
    assertReason(error.message);
    return undefined;
  }
}

/** Asserts that a text is a message for the user. */
export function assertReason(reason) {
  assert.match(reason, /\w+ \w+/);
  assert.doesNotMatch(reason, BUG_MESSAGE);
  assert.doesNotMatch(reason, /too large/);
}

function isRefusal(error) {
  for (let each = error; each instanceof Error; each = each.cause)
    if (BUG_TYPES.some((type) => each instanceof type) || BUG_MESSAGE.test(each.message)) return false;
  const isRaw = !(error instanceof Error) || error instanceof SyntaxError || error.syscall;
  return !isRaw && !/(^|: )$/.test(error.message);
}
