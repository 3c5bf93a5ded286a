// Shows that two texts agree. Every character counts, except white space and the forms listed here.
// A form belongs here only if it cannot hold a value that the notebook computed.

import { printable } from '../../src/index.js';
import { type Forms, LIBRARY_FORMS, rewritten } from './print-formats.js';
import { sameToken, symbolsOf } from './tokens.js';

/** pandas rounds to this many decimals, and Python and NumPy to more. */
const ROUNDED_PLACES = 6;
const DURATION = /[\d.e+]+ ?(?:ns|us|µs|μs|ms|s|min|h)(?: \d+(?:s|min)){0,2}/.source;

const FORMS: Forms = [
  // Progress that later text on its line has replaced.
  [/^.*\r(?=[^\r\n])/gm, ''],
  // What %time, %timeit, %pylab and matplotlib say of themselves.
  [
    new RegExp(`^(CPU times: (user ${DURATION}, sys: ${DURATION}, )?total|Wall time): ${DURATION}$`, 'gm'),
    '',
  ],
  [new RegExp(`^\\d+ loops?, best of \\d+: ${DURATION} per loop$`, 'gm'), ''],
  [new RegExp(`^${DURATION} (±|\\+-) ${DURATION} per loop \\(mean .{0,60} each\\)$`, 'gm'), ''],
  [/^(The slowest run took [\d.]+ times longer|Populating the interactive|%pylab is deprecated).*/gm, ''],
  [/^Matplotlib is building the font cache.*/gm, ''],
  // Where an object is in memory.
  [/ at 0x[0-9a-fA-F]{6,}(?=>)/g, ''],
  ...LIBRARY_FORMS,
  [/^memory usage: [\d.]+\+? (bytes|[KMGT]B)$/gm, ''],
  // Wrappers around a value, and the names of types.
  [/\b(?:np|numpy)\.(?:u?int\d+|float\d+|str_)\(('[^']{0,2000}'|[^()']{0,100})\)/g, '$1'],
  [/\bdict_(?:keys|values|items)\((\[[^[\]]*\])\)/g, '$1'],
  [/\bset\(\[([^[\]]+)\]\)/g, '{$1}'],
  [/(?<![\w'"])u(?=['"][^\s,\])])/g, ''],
  [/,\s{1,80}dtype=('[^']{1,40}'|[\w.]+)(?=[,)])/g, ''],
  [/(^|, )dtype: \S+$/gm, ''],
  [/(?<=^\S.{0,200} {2}| non-null )(object|str) *$/gm, 'text'],
];

/** value_counts() has come to print the name of what it counts above the counts, and not below. */
const COUNTS = /^(?![^\n]*\S {2,}\S)([^\n]*)\n(.*\nName: )(?:count|proportion)(?=,[^\n]*$)/s;

export function withNameBelowCounts(series: string): string {
  return series.replace(COUNTS, '$2$1');
}

export function agree(old: string, fresh: string, tolerance: number): boolean {
  const [then, now] = [contentOf(old), contentOf(fresh)];
  return (
    then.length === now.length &&
    then.every((token, at) => sameToken(token, now[at] ?? '', tolerance, ROUNDED_PLACES))
  );
}

export function isBlank(text: string): boolean {
  return contentOf(text).length === 0;
}

function contentOf(text: string): string[] {
  return symbolsOf(rewritten(text.replaceAll('\r\n', '\n').split('\r').map(printable).join('\r'), FORMS));
}
