// Seeded inputs for parsers, and what a parser may do with one: read it, or refuse it in words.
// CMBUILD_TEST_SEED picks other inputs. A parser that is slower than linear hangs on the long ones.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { decodeText } from '../../dist/src/text/decode.js';

const SEED = Number(process.env.CMBUILD_TEST_SEED ?? 1);
const SCALE = process.env.CMBUILD_TEST_HEAVY ? 50 : 1;

const MARKS = [...' \t\n\r"\'\\,;:.-_/#*?!$&|<>=%@()[]{}0a\0é\u00a0\u2028\ufeff\ud800', '\r\n', '💥'];
const NAMES = ['__proto__', 'constructor', 'toString', 'valueOf', 'length'];
const LEAVES = [null, true, false, 0, -1, 1.5, 1e21, '', ' ', 'x', '\0', 'n'.repeat(300), ...NAMES];
/** How JavaScript words a bug, should a `catch` have passed it on as a refusal. */
const SLIP =
  /Cannot (read|convert|destructure)|is not (a function|iterable)|call stack|Invalid (URL|time|array|string)|URI malformed/;

const position = fc.noBias(fc.nat(2 ** 30));
const wordOf = (words) => fc.constantFrom(...words, ...words, ...MARKS, ...NAMES);

/** Samples with a few edits, strings of the grammar's words, and any text at all. */
export function texts(samples, words = []) {
  const edit = fc.tuple(position, fc.nat(12), fc.nat(4), wordOf(words));
  const apply = (text, [where, length, kind, word]) => {
    const at = where % (text.length + 1);
    const [before, part, after] = [text.slice(0, at), text.slice(at, at + length), text.slice(at + length)];
    return [
      before + word + part + after,
      before + word + after,
      before + after,
      before + part + part + after,
      before + (part + after).replace(/[\w.]+/, () => word),
    ][kind];
  };
  const mutated = fc
    .tuple(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 4 }))
    .map(([sample, edits]) => edits.reduce(apply, sample));
  const soup = fc.array(wordOf(words), { maxLength: 20, size: 'max' }).map((parts) => parts.join(''));
  return fc.oneof(
    { arbitrary: mutated, weight: 6 },
    { arbitrary: soup, weight: 3 },
    fc.string({ unit: 'binary' }),
  );
}

/** Samples in which a word or two, or a piece of their own, is repeated to `size` characters. */
export function longTexts(samples, words = [], size = 200_000) {
  const repeated = fc.oneof(
    fc.array(wordOf(words), { minLength: 1, maxLength: 2 }),
    fc.integer({ min: 1, max: 8 }),
  );
  return fc
    .tuple(fc.constantFrom(...samples), position, repeated, fc.option(wordOf(words), { freq: 2 }))
    .map(([sample, where, given, ending]) => {
      const at = where % (sample.length + 1);
      const unit = Array.isArray(given) ? given.join('') : sample.slice(at, at + given) || ' ';
      return sample.slice(0, at) + unit.repeat(size / unit.length) + (ending ?? sample.slice(at));
    });
}

/** Both kinds, as `fuzz` takes them. */
export const shortAndLong = (runs, samples, words, size) => [
  [runs, texts(samples, words)],
  [Math.ceil(runs / 50), longTexts(samples, words, size)],
];

/** Samples of JSON in which a few values are replaced, removed or added. */
export function values(samples, words = []) {
  const pathsIn = (value) =>
    typeof value === 'object' && value !== null
      ? Object.entries(value).flatMap(([key, each]) => [
          [key],
          ...pathsIn(each).map((path) => [key, ...path]),
        ])
      : [];
  const key = fc.constantFrom(...NAMES, ...NAMES, ...new Set(samples.flatMap(pathsIn).flat()));
  const leaf = fc.constantFrom(...LEAVES, ...words, ...words);
  const record = (of) => fc.array(fc.tuple(key, of), { maxLength: 2 }).map(Object.fromEntries);
  const value = fc.oneof(leaf, leaf, fc.array(fc.oneof(leaf, record(leaf)), { maxLength: 3 }), record(leaf));
  const put = (node, [step, ...rest], given) => {
    const inner = rest.length > 0 ? put(node[step], rest, given) : given;
    if (typeof node !== 'object' || node === null) return inner;
    if (!Array.isArray(node))
      return Object.fromEntries(
        Object.entries({ ...node, [step]: inner }).filter(([, each]) => each !== undefined),
      );
    return node.flatMap((each, at) => (String(at) !== step ? [each] : inner === undefined ? [] : [inner]));
  };
  const apply = (root, [where, given, added]) => {
    const paths = [[], ...pathsIn(root)];
    const path = paths[where % paths.length];
    if (path.length === 0) return given ?? null;
    return put(root, added === null ? path : [...path.slice(0, -1), added], given);
  };
  const edit = fc.tuple(
    position,
    fc.option(value, { nil: undefined }),
    fc.oneof(fc.constant(null), fc.constant(null), key),
  );
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 3 }))
    .map(([sample, edits]) => edits.reduce(apply, sample));
}

export const jsonTexts = (samples, words) => values(samples, words).map((value) => JSON.stringify(value));

/** A sample's bytes, with a few changed, and perhaps cut short. */
export function damaged(sample) {
  return fc
    .tuple(fc.array(fc.tuple(position, fc.nat(255)), { maxLength: 3 }), fc.option(position, { freq: 2 }))
    .map(([changes, end]) => {
      const bytes = Buffer.from(sample);
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
      return bytes.subarray(0, end === null ? undefined : end % bytes.length);
    });
}

/**
 * `inputs` are pairs of a count and an arbitrary. `read` may assert, and may throw an error that says what is
 * wrong. It has to accept some input, or the samples no longer reach the parser.
 */
export function fuzz(name, inputs, read) {
  test(`fuzzing ${name}`, async (t) => {
    let [cases, accepted] = [0, 0];
    const check = async (input) => {
      cases++;
      try {
        await read(input);
        accepted++;
      } catch (error) {
        assertIsRefusal(error);
      }
    };
    for (const [runs, arbitrary] of inputs)
      await fc.assert(fc.asyncProperty(arbitrary, check), {
        seed: SEED,
        numRuns: runs * SCALE,
        endOnFailure: true,
      });
    assert.ok(accepted > 0, 'every input was refused');
    t.diagnostic(`${name}: ${cases} cases, of which ${accepted} were read`);
  });
}

function assertIsRefusal(error) {
  for (let each = error; each instanceof Error; each = each.cause) {
    const isBug = [TypeError, RangeError, ReferenceError, URIError, assert.AssertionError].some(
      (kind) => each instanceof kind,
    );
    if (isBug || SLIP.test(each.message)) throw each;
  }
  if (
    !(error instanceof Error) ||
    error instanceof SyntaxError ||
    error.syscall ||
    /(^|: )$/.test(error.message)
  )
    throw error;
}

/** Runs a rule's body on inputs held in memory, each a map of names to content. Gives what it wrote. */
export async function runRule(rule, settings, inputs) {
  const written = {};
  const files = (input) =>
    Object.entries(inputs[input] ?? {}).map(([name, content]) => inputFile(name, content));
  const defaults = Object.entries(rule.settings).filter(([, schema]) => 'default' in schema);
  await rule.run({
    settings: {
      ...Object.fromEntries(defaults.map(([name, schema]) => [name, schema.default])),
      ...settings,
    },
    files,
    file: (input) => files(input)[0],
    gathered: () => [],
    write: (path, text) => {
      written[path] = text;
    },
    log: () => undefined,
    tag: () => undefined,
    secret: () => 'token',
    credential: () => ({ value: 'token' }),
    ask: (_question, find) => find(),
    signal: new AbortController().signal,
  });
  return written;
}

export function inputFile(name, content) {
  const bytes = Buffer.from(content);
  return {
    name,
    path: name,
    size: bytes.length,
    bytes: async () => bytes,
    text: async () => decodeText(bytes),
    async *chunks() {
      yield bytes;
    },
  };
}
