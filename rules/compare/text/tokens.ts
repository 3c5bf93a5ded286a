// Splits printed text into words and numbers, and compares two such tokens within a tolerance.

import { withinTolerance } from '../tolerance.js';

const NUMBER = /^[-+]?\.?\d/;
const WHOLE = /^[-+]?\d+$/;
const WORD_OR_NUMBER = /[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|[\p{L}_][\p{L}\p{N}_]*/u.source;
const WITH_GAPS = new RegExp(
  `${WORD_OR_NUMBER}|…|(?<= )[<>]=?(?= )|[\\u2190-\\u21ff\\u2600-\\u27bf\\p{Extended_Pictographic}]`,
  'giu',
);
const WITH_SYMBOLS = new RegExp(`${WORD_OR_NUMBER}|\\S`, 'giu');

/** Its words, numbers and gaps, and signs such as `<`, arrows and check marks. */
export function wordTokens(text: string): string[] {
  return sortSetsAndDicts(text).match(WITH_GAPS) ?? [];
}

/** Its words, numbers and punctuation: everything but white space. */
export function allTokens(text: string): string[] {
  return sortSetsAndDicts(text).match(WITH_SYMBOLS) ?? [];
}

/** The order in which a dictionary or a set prints is ignored. */
function sortSetsAndDicts(text: string): string {
  return text.replace(/\{([^{}]*)\}/g, (_all, inner: string) => {
    const entries = inner.match(/(?:\([^()]*\)|\[[^[\]]*\]|'[^']*'|[^,])+/g) ?? [];
    const sorted = entries.map((entry) => entry.trim()).sort();
    return `{${sorted.join(', ')}}`;
  });
}

/** A number with at least `places` decimals may be the other one rounded. A shorter one is exact. */
export function sameToken(old: string, fresh: string, tolerance: number, places: number): boolean {
  if (old === fresh) return true;
  if (!NUMBER.test(old) || !NUMBER.test(fresh)) return false;
  // As text, since a long integer does not fit a float.
  if (WHOLE.test(old) && WHOLE.test(fresh)) return digitsOf(old) === digitsOf(fresh);
  const [a, b] = [Number(old), Number(fresh)];
  const [oldUnit, newUnit] = [lastPlaceOf(old, places), lastPlaceOf(fresh, places)];
  const rounding = oldUnit === newUnit ? 0 : Math.max(oldUnit, newUnit) / 2;
  return Math.abs(a - b) < rounding * 1.001 || withinTolerance(a, b, tolerance);
}

function digitsOf(whole: string): string {
  return whole.replace(/^(?:\+|(-))?0*/, '$1').replace(/^-$/, '');
}

function lastPlaceOf(number: string, places: number): number {
  const [, digits = '', exponent = '0'] = /(?:\.(\d*))?(?:e([-+]?\d+))?$/i.exec(number) ?? [];
  return digits.length >= places ? 10 ** (Number(exponent) - digits.length) : 0;
}
