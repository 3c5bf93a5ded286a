// Decides whether two outputs agree. Every character counts, except white space and the replacements listed here.
// Add a replacement only if the text that it removes cannot hold a value that the notebook computed.

import { printable } from '../../../src/index.js';
import { applyReplacements, LIBRARY_FORMATS, type Replacements } from './print-formats.js';
import { allTokens, sameToken } from './tokens.js';

/** pandas rounds to this many decimals, and Python and NumPy to more. */
const ROUNDED_PLACES = 6;
const DURATION = /[\d.e+]+ ?(?:ns|us|µs|μs|ms|s|min|h)(?: \d+(?:s|min)){0,2}/.source;

const REPLACEMENTS: Replacements = [
  // Progress text that a carriage return has overwritten.
  [/^.*\r(?=[^\r\n])/gm, ''],
  // Status lines of %time, %timeit, %pylab and matplotlib.
  [
    new RegExp(`^(CPU times: (user ${DURATION}, sys: ${DURATION}, )?total|Wall time): ${DURATION}$`, 'gm'),
    '',
  ],
  [new RegExp(`^\\d+ loops?, best of \\d+: ${DURATION} per loop$`, 'gm'), ''],
  [new RegExp(`^${DURATION} (±|\\+-) ${DURATION} per loop \\(mean .{0,60} each\\)$`, 'gm'), ''],
  [/^(The slowest run took [\d.]+ times longer|Populating the interactive|%pylab is deprecated).*/gm, ''],
  [/^(Matplotlib is building the font cache|Using (TensorFlow|Theano|matplotlib) backend).*/gm, ''],
  // The timings of tqdm, Keras, joblib and scikit-learn.
  [/\|[^|\n]{0,200}\|(?= \d)|\[[\d:]+(<[\d:?]+)?, +[\d.?]+\w{0,10}\/\w{1,10}/g, ''],
  [/(?<=\] -|━ ?|\d -) ?(ETA: )?\d+s( -)?( \d+[mu]?s\/(step|sample|epoch))?/g, ''],
  [/^\[Parallel\(n_jobs.*|^(\[CV.*)total(?: time)?= *[\d.]+(?:s|min)$/gm, '$1'],
  // Memory addresses.
  [/ at 0x[0-9a-fA-F]{6,}(?=>)/g, ''],
  ...LIBRARY_FORMATS,
  [/^memory usage: [\d.]+\+? (bytes|[KMGT]B)$/gm, ''],
  // Wrappers around a value, and the names of types.
  [/\bdict_(?:keys|values|items)\((\[[^[\]]*\])\)/g, '$1'],
  [/\bset\(\[([^[\]]+)\]\)/g, '{$1}'],
  [/^b'([^'\n]*)'$/gm, '$1'],
  [/(?<![\w'"])[ub](?=['"][^\s,\])])/g, ''],
  [/,\s{1,80}dtype=('[^']{1,40}'|[\w.]+)(?=[,)])/g, ''],
  [/\bIndex\((\[[^[\]]{0,2000}\])\)/g, '$1'],
  [/(^|, )dtype: \S+$/gm, ''],
  [/(?<=^\S.{0,200} {2}| non-null )(object|str) *$/gm, 'text'],
];

/** Newer pandas prints the column's name above the result of value_counts(). It used to be below. */
const COUNTS = /^(?![^\n]*\S {2,}\S)([^\n]*)\n(.*\nName: )(?:count|proportion)(?=,[^\n]*$)/s;

export function withNameBelowCounts(series: string): string {
  return series.replace(COUNTS, '$2$1');
}

export function textsAgree(old: string, fresh: string, tolerance: number): boolean {
  if (old === fresh) return true;
  const [before, now] = [tokensOf(old), tokensOf(fresh)];
  return (
    before.length === now.length &&
    before.every((token, at) => sameToken(token, now[at] ?? '', tolerance, ROUNDED_PLACES))
  );
}

export function isBlank(text: string): boolean {
  return tokensOf(text).length === 0;
}

export function tokensOf(text: string): string[] {
  return allTokens(withoutFormatting(text));
}

export function withoutFormatting(text: string): string {
  return applyReplacements(text.replaceAll('\r\n', '\n').split('\r').map(printable).join('\r'), REPLACEMENTS);
}
