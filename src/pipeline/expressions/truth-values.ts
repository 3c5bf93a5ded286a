// Whether a value is true or false, as `if` and `unless` read it.

import type { Value } from '../../api/value.js';
import { isList, isRecord } from '../../api/value.js';

const words = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));

const TRUE = words('true t yes y on');
/** With the ways in which Python, pandas, R, YAML, SQL and spreadsheets write a missing or empty value. */
const FALSE = words('false f no n off none null nil undefined nan -nan nat na n/a #n/a <na> \\n ~ [] {} ()');
const ZERO = /^[-+]?(0+([.,]0*)?|[.,]0+)(e[-+]?\d+)?%?$/;

/** Ambiguous words, which a condition refuses: each may mean false, or be a name. */
const DOUBTFUL = words(`
  skip skipped disable disabled inactive exclude excluded ignore ignored omit omitted drop dropped
  never nope not nothing fail failed failure error invalid rejected cancelled canceled
  missing empty blank absent unknown unset pending todo tbd maybe n.a n.a.
  nein falsch non faux falso não nao nee onwaar nej nei falsk falskt epätosi nie fałsz nepravda hamis hayır yanlış
  нет ложь ні 否 假 不 无 いいえ 偽 아니오 아니요 거짓 ✗ ✘ ❌ ☐ ☒`);
const DOUBTFUL_FORMS = [
  /^[-–—?._/]+$/,
  // A spreadsheet's error.
  /^#[a-z/0]+[!?]$/,
  // As a program prints it: `[1] FALSE`, `tensor(False)`, `ok: false`.
  /(^|[\s=:,;(['"]|^np\.|^\.)false($|[\s,;)\]}'"#]|[_.!]$)/,
  /^\[1\] (0|na|nan)$|^tensor\(0\.?\)$/,
  /^not\s/,
  // An expression, which is never evaluated.
  /[=!]=|\s([<>]=?|&&|\|\|)\s/,
];
/** Longer text is a message or a list, and counts as true. So do a command's options. */
const LONGEST_FLAG = 200;

/** Text that is no known word is true, because it is not empty. Undefined for what may well mean false. */
export function truthOf(value: Value): boolean | undefined {
  // R writes the single value FALSE as [false].
  if (isList(value)) return value.length === 1 && value[0] === false ? undefined : value.length > 0;
  if (isRecord(value)) return Object.keys(value).length > 0;
  if (typeof value !== 'string') return !!value;
  const known = truthOfWord(value);
  if (known !== undefined) return known;
  const text = plain(value);
  if (text.length > LONGEST_FLAG || /^--?[a-z]/.test(text)) return true;
  // Without quotes, a full stop or a remark: `'no'`, `No.`, `off # for now`, `0 (too slow)`.
  const bare = text.replace(/^['"‘“]+|(['"’”.!,;]+|\s+(#|\/\/|\(|- ).*|[,;]\s.*|[\r\n].*)$/gs, '').trim();
  const mayBeFalse =
    (bare !== '' && truthOfWord(bare) === false) || DOUBTFUL.has(bare) || /^['"]{2}$/.test(text);
  return mayBeFalse || DOUBTFUL_FORMS.some((form) => form.test(text)) ? undefined : true;
}

/** Undefined unless the text is zero, or a word for true or false. */
export function truthOfWord(text: string): boolean | undefined {
  const word = plain(text);
  if (word === '' || FALSE.has(word) || ZERO.test(word)) return false;
  return TRUE.has(word) || undefined;
}

/** Without case, or characters that cannot be seen. */
function plain(text: string): string {
  return text
    .normalize('NFKC')
    .replace(/\p{Cf}/gu, '')
    .replace('−', '-')
    .trim()
    .toLowerCase();
}
