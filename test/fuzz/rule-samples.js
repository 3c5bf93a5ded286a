// Seeded input for the rules' parsers: valid samples that are damaged or drawn out, and made-up text.
// CMBUILD_TEST_HEAVY=1 makes 50 times as much, and CMBUILD_TEST_SEED gives other input.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';

const SCALE = process.env.CMBUILD_TEST_HEAVY ? 50 : 1;
const SEED = Number(process.env.CMBUILD_TEST_SEED ?? 1);
const LONG = 30_000;
const ODD = [...'\n\r\t \\\'"`()[]{}<>#%!$*&:,.-0\0\u2028\ud800é😀', 'constructor', '__proto__', '1e999'];
const INTERNAL =
  /Cannot read prop|Cannot convert|is not (a function|iterable)|call stack|Invalid (time|array|string)|too large|\[native/;

const piecesOf = (text) => text.match(/\w+|[^\w]/gu) ?? [];
const spot = fc.noBias(fc.nat(9999));

/** Cuts, insertions and endings at the edges of a sample's words. */
export function damaged(samples) {
  const piece = fc.constantFrom(...new Set(samples.flatMap(piecesOf)), ...ODD);
  const edit = fc.tuple(
    spot,
    fc.constantFrom(0, 0, 1, 1, 3, 10, Infinity),
    fc.array(piece, { maxLength: 3 }),
  );
  const edited = fc
    .tuple(fc.constantFrom(...samples), fc.array(edit, { maxLength: 4 }))
    .map(([sample, edits]) =>
      edits.reduce(
        (all, [at, cut, put]) => all.toSpliced(at % (all.length + 1), cut, ...put),
        piecesOf(sample),
      ),
    );
  return fc.oneof(
    { weight: 6, arbitrary: edited.map((pieces) => pieces.join('')) },
    { weight: 2, arbitrary: fc.string({ unit: piece, maxLength: 60, size: 'max' }) },
    { weight: 1, arbitrary: fc.string({ unit: 'binary' }) },
  );
}

/** A sample with a part of it repeated many times, and perhaps nothing after that. */
function drawnOut(samples, length) {
  const parts = fc.tuple(
    fc.constantFrom(...samples),
    spot,
    fc.constantFrom(1, 1, 1, 2, 3, 5, 8, 20),
    fc.boolean(),
  );
  return parts.map(([sample, place, width, whole]) => {
    const pieces = piecesOf(sample);
    const at = place % pieces.length;
    const unit = pieces.slice(at, at + width).join('');
    const rest = whole ? pieces.slice(at).join('') : '';
    return pieces.slice(0, at).join('') + unit.repeat(length / unit.length) + rest;
  });
}

/** JSON in which a few values are swapped for others of any type. */
export function reshaped(samples) {
  const other = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom({ toString: 1 }, [{ toString: 1 }], 1e300, ''),
  );
  const slotsOf = (holder) =>
    Object.entries(holder).flatMap(([key, value]) => [
      [holder, key],
      ...(Object(value) === value ? slotsOf(value) : []),
    ]);
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(fc.tuple(spot, other), { minLength: 1, maxLength: 3 }))
    .map(([sample, swaps]) => {
      const root = JSON.parse(sample);
      const slots = slotsOf(root);
      for (const [at, value] of swaps) {
        const [holder, key] = slots[at % slots.length];
        holder[key] = value;
      }
      return JSON.stringify(root);
    });
}

/** A test that `check` holds of every input. `also` is a further source of it. */
export function fuzz(name, samples, check, { runs = 100, length = LONG, also } = {}) {
  test(name, async () => {
    const sources = [
      [damaged(samples), runs],
      [drawnOut(samples, length), runs / 25],
      ...(also ? [[also, runs]] : []),
    ];
    for (const sample of samples) await check(sample);
    for (const [input, count] of sources) {
      const property = fc.asyncProperty(input, async (text) => void (await check(text)));
      await fc.assert(property, { seed: SEED, numRuns: Math.ceil(count * SCALE), endOnFailure: true });
    }
  });
}

/** Gives what `read` gives, or else undefined, if it refuses in these words and no crash is behind them. */
export async function orRefusal(words, read) {
  try {
    return await read();
  } catch (error) {
    if (!words.test(error.message) || INTERNAL.test(error.message)) throw error;
    return undefined;
  }
}

export function assertReason(reason) {
  assert.match(reason, /\w+ \w+/);
  assert.doesNotMatch(reason, INTERNAL);
}

/** As a rule is given it. */
export function inputFile(name, text) {
  const bytes = Buffer.from(text);
  return {
    name,
    path: name,
    size: bytes.length,
    peek: () => bytes,
    bytes: async () => bytes,
    text: async () => text,
  };
}

export const CELLS = [
  'import os, numpy.linalg as la\nfrom sklearn import (svm,\n  tree)\n\n# a remark\nm = __import__("scipy")',
  '%matplotlib inline\n%load_ext cython\n%aimport a, -b\n  files = !ls \\\n -l\n%timeit -n 3 f(x)\nx?\ncd ..',
  '!pip -q install -r a.txt "b>=1" c[d]; pip3 install -i https://x.test e && ls # why\ns = """\n!no\n"""',
  '%%bash\npip install a \\\n b',
  '%%writefile -a helper.py\nimport numba',
  'import nltk\nnltk.download(["punkt", "brown"])\nfrom nltk.corpus import (words as w)\nopen("../input/a/b.csv")',
  'try:\n\timport cPickle\nexcept ImportError, e:\n        print >>sys.stderr, "a\\"", `e`,\n  raise E, "C:\\Users"',
  'def f(a, (b, c)):\n    print (a + b) / 2\n    exec "x" in d\n    return lambda (k, v): [k <> 0755 for k in 1L, 2]',
  'print(f"{x}", end="")\nrows = pd.read_csv("a.csv")[:10]\nif a and True:\n  model.fit(rows.ix[0], epochs=5)',
];
