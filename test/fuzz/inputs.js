// Generators of inputs for fuzzing: valid samples with small edits or long repeats, and random text.

import fc from 'fast-check';

const ODD_CHARACTERS = [
  ...' \t\n\r"\'\\,;:.-_/#*?!$&|<>=%@()[]{}0a\0é\u00a0\u2028\ufeff\ud800',
  '\r\n',
  '💥',
];
const PROTOTYPE_NAMES = ['__proto__', 'constructor', 'toString', 'valueOf', 'length'];
const SCALARS = [
  null,
  true,
  false,
  0,
  -1,
  1.5,
  1e21,
  '',
  ' ',
  'x',
  '\0',
  'n'.repeat(300),
  ...PROTOTYPE_NAMES,
];

const position = fc.noBias(fc.nat(2 ** 30));
const wordOf = (words) => fc.constantFrom(...words, ...words, ...ODD_CHARACTERS, ...PROTOTYPE_NAMES);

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
  const randomWords = fc.array(wordOf(words), { maxLength: 20, size: 'max' }).map((parts) => parts.join(''));
  return fc.oneof(
    { arbitrary: mutated, weight: 6 },
    { arbitrary: randomWords, weight: 3 },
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

/** `texts` and `longTexts`, as `fuzz` takes them. */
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
  const key = fc.constantFrom(
    ...PROTOTYPE_NAMES,
    ...PROTOTYPE_NAMES,
    ...new Set(samples.flatMap(pathsIn).flat()),
  );
  const leaf = fc.constantFrom(...SCALARS, ...words, ...words);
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

/** For `fuzzSamples`: samples that are JSON text, with values swapped for others of any type. */
export const reshaped = (samples) =>
  jsonTexts(
    samples.map((sample) => JSON.parse(sample)),
    [{ toString: 1 }, [{ toString: 1 }], 1e300],
  );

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
