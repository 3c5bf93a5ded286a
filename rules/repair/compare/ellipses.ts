// Tells the `...` that a library prints in place of values from one that is part of the text.

/** What `markGaps` puts where values were left out. */
export const GAP = '…';

const ELLIPSIS = /\.{2,}|…/g;
/** pandas cuts a text to 50 characters, its dots included. */
const CUT_AT = 45;
const CONTEXT = 60;

/** `code` is the notebook's. Afterwards the text has a `GAP` only where values were left out. */
export function markGaps(text: string, code: string): string {
  const narrowed = /colwidth|\bshorten\(|\breprlib\b/.test(code);
  const quoted = new Set(
    [...code.matchAll(ELLIPSIS)].flatMap(({ 0: dots, index }) => phrasesOf(around(code, index, dots))),
  );
  return text.replace(ELLIPSIS, (dots, index: number) => {
    const [before, after] = around(text, index, dots);
    const standsAlone = /(^|[\s[({,])$/.test(before) && /^($|[\s\])},])/.test(after);
    const endsLongText = dots !== '..' && (narrowed || before.length >= CUT_AT) && !/^ \S/.test(after);
    const isQuoted = phrasesOf([before, after]).some((phrase) => quoted.has(phrase));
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
