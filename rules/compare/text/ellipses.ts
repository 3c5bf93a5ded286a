// Distinguishes a `...` that a library prints in place of values from one that the notebook prints as text.

/** What `markGaps` puts where values were left out. */
export const GAP = '…';

const ELLIPSIS = /\.{2,}|…/g;
/** pandas cuts a text to 50 characters, its dots included. */
const CUT_AT = 45;
const CONTEXT = 60;
/** A string literal in the code that holds a free-standing `...`. */
const QUOTED_ALONE = /['"](?:[^'"\n]{0,200}(?:\s|\\[nt]))?(?:\.{2,}|…)(?:[\s\\][^'"\n]{0,200})?['"]/;
/** The text around the `...` of NumPy, PyTorch and pandas. */
const SHORTENED_BY_LIBRARY = /[[({][^\])}]{0,2000}?\.{3}|[\])],?\s+\.{3}|\b[Ll]ength[:=] ?\d|\d rows [x×] \d/;

/** The result has a `GAP` exactly where values may have been left out. `code` is the whole notebook's. */
export function markGaps(text: string, code: string, cellCode = ''): string {
  const narrowed = /colwidth|\bshorten\(|\breprlib\b/.test(code);
  const allQuoted = QUOTED_ALONE.test(cellCode) && !SHORTENED_BY_LIBRARY.test(text);
  const quoted = new Set(
    [...code.matchAll(ELLIPSIS)].flatMap(({ 0: dots, index }) => phrasesOf(around(code, index, dots))),
  );
  return text.replace(ELLIPSIS, (dots, index: number) => {
    const [before, after] = around(text, index, dots);
    const standsAlone = /(^|[\s[({,])$/.test(before) && /^($|[\s\])},])/.test(after);
    const endsLongText = dots !== '..' && (narrowed || before.length >= CUT_AT) && !/^ \S/.test(after);
    const isQuoted =
      (allQuoted && !endsLongText) || phrasesOf([before, after]).some((phrase) => quoted.has(phrase));
    return (standsAlone || endsLongText) && !isQuoted ? GAP : dots.replace(GAP, '...');
  });
}

/** The nearest text on its line, on each side. */
function around(text: string, index: number, dots: string): [before: string, after: string] {
  const end = index + dots.length;
  const before = text.slice(Math.max(0, index - CONTEXT), index);
  return [before.slice(before.lastIndexOf('\n') + 1), text.slice(end, end + CONTEXT).split('\n', 1)[0] ?? ''];
}

/** The dots with the word before them, and with the word after them. */
function phrasesOf([before, after]: readonly [string, string]): string[] {
  const [last, next] = [/\p{L}{2,} ?$/u.exec(before), /^ ?\p{L}{2,}/u.exec(after)];
  return [...(last ? [`${last[0]}...`] : []), ...(next ? [`...${next[0]}`] : [])];
}
