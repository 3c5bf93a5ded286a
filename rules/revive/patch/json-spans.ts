// Where the values of a JSON text are, so that one can be replaced and the rest left as it was written.

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** An element of an array, or the value of an object's member. */
export interface Child extends Span {
  readonly key: string | undefined;
}

export interface Replacement extends Span {
  readonly text: string;
}

/** The text is known to be JSON, in which NaN and Infinity may stand for numbers. */
export function wholeValue(text: string): Span {
  const start = nextToken(text, 0);
  return { start, end: endOfValue(text, start) };
}

/** None if the value is neither an array nor an object. */
export function childrenOf(text: string, parent: Span | undefined): Child[] {
  if (!parent || !'[{'.includes(text.charAt(parent.start))) return [];
  const children: Child[] = [];
  for (let start = nextToken(text, parent.start + 1); start < parent.end - 1; ) {
    let key: string | undefined;
    if (text[parent.start] === '{') {
      const end = endOfString(text, start);
      key = JSON.parse(text.slice(start, end));
      start = nextToken(text, end);
    }
    const end = endOfValue(text, start);
    children.push({ key, start, end });
    start = nextToken(text, end);
  }
  return children;
}

/** Of two members with one name, the last counts, as it does for a parser. */
export function memberOf(text: string, parent: Span | undefined, name: string): Child | undefined {
  return childrenOf(text, parent).findLast(({ key }) => key === name);
}

/** The replacements do not overlap, and lie within `part`. */
export function replaced(text: string, part: Span, replacements: readonly Replacement[]): string {
  let [result, at] = ['', part.start];
  for (const each of replacements.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(at, each.start) + each.text;
    at = each.end;
  }
  return result + text.slice(at, part.end);
}

function nextToken(text: string, from: number): number {
  return search(text, /[^\s,:]/g, from);
}

function endOfValue(text: string, start: number): number {
  if (text[start] === '"') return endOfString(text, start);
  if (!'[{'.includes(text.charAt(start))) return search(text, /[\s,\]}]/g, start + 1);
  let [at, depth] = [start, 0];
  do {
    at = search(text, /["[\]{}]/g, at);
    if (text[at] === '"') at = endOfString(text, at);
    else depth += '[{'.includes(text.charAt(at++)) ? 1 : -1;
  } while (depth > 0 && at < text.length);
  return at;
}

function endOfString(text: string, start: number): number {
  let at = search(text, /["\\]/g, start + 1);
  while (text[at] === '\\') at = search(text, /["\\]/g, at + 2);
  return at + 1;
}

function search(text: string, pattern: RegExp, from: number): number {
  pattern.lastIndex = from;
  return pattern.exec(text)?.index ?? text.length;
}
