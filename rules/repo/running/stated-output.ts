// Compares what a step printed with what a document says that it prints.

import type { StatedResult } from '../records.js';

interface Line {
  readonly text: string;
  /** The line without its numbers, its quotes and its spaces. */
  readonly form: string;
  readonly numbers: readonly string[];
}

const NUMBER = /-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?/gi;
/** Times, progress bars and addresses differ in every run, and dots stand for what the author left out. */
const NOT_A_RESULT =
  /\d ?(ms|[µu]s|s|secs?|seconds?|min(ute)?s?|it\/s)\b|\b(time|took|elapsed)\b|\d:\d\d|\b0x[\da-f]{4}|\.\.\./i;
const MAX_LINES = 20_000;
const MAX_STATED_LINES = 300;

/**
 * A document often shows only some lines, so each is looked for in turn among those that were printed. Undefined if
 * it states nothing that could be compared.
 */
export function compareStatedOutput(
  stated: string,
  printed: string,
): Omit<StatedResult, 'stated_in'> | undefined {
  const wanted = linesIn(stated)
    .filter(({ text }) => !NOT_A_RESULT.test(text))
    .slice(0, MAX_STATED_LINES);
  const got = linesIn(printed);
  const missing: Line[] = [];
  let from = 0;
  for (const line of wanted) {
    const at = got.findIndex((each, index) => index >= from && each.form === line.form && agree(line, each));
    const alike = got.find((each, index) => index >= from && each.form === line.form);
    if (at >= 0) from = at + 1;
    else if (alike)
      return { verdict: 'differs', detail: `it says "${line.text}", and the run printed "${alike.text}"` };
    else missing.push(line);
  }
  if (wanted.length === 0) return undefined;
  const [first] = missing;
  if (!first) return { verdict: 'same', detail: null };
  return {
    verdict: 'unknown',
    detail: `${wanted.length - missing.length} of ${wanted.length} lines agree, and the run printed nothing like "${first.text}"`,
  };
}

function linesIn(output: string): Line[] {
  return output
    .split(/[\r\n]+/)
    .slice(-MAX_LINES)
    .map((line) => line.trim().slice(0, 300))
    .filter((text) => /\w/.test(text))
    .map((text) => {
      // NumPy 2 names a scalar's type, and Python 2 marked long integers and Unicode.
      const plain = text.replace(/\bnp\.\w+\(([^()]*)\)/g, '$1').replace(/(?<=\d)L\b|\bu(?=['"])/g, '');
      return {
        text,
        form: plain.replace(NUMBER, '#').replace(/[\s'"]/g, ''),
        numbers: plain.match(NUMBER) ?? [],
      };
    });
}

/** A decimal agrees to as many digits as the document shows, and at most to eight. A whole number must be equal. */
function agree(stated: Line, printed: Line): boolean {
  return stated.numbers.every((written, at) => {
    const [old, now] = [Number(written), Number(printed.numbers[at])];
    const [, decimals, exponent = 0] = /\.(\d+)(?:e(.*))?$/i.exec(written) ?? [];
    const rounding = decimals === undefined ? 0 : 0.5 * 10 ** (Number(exponent) - decimals.length);
    return Math.abs(old - now) <= rounding + (decimals === undefined ? 0 : 1e-8 * Math.abs(old));
  });
}
