// Reads what a library's warnings and docstrings give in place of something deprecated.

/** A name or string that a notice recommends. */
export interface Advice {
  readonly name: string;
  /** It is said to be the same thing under another name, and not merely something to use. */
  readonly isRename: boolean;
}

export const DEPRECATION = /deprecat|obsolete|renamed|will be removed|no longer|Future_?Warning/i;

const RENAME =
  'renamed(?: to| as)?|moved(?: in)?(?: to|to)?|(?:alias|synonym) (?:for|of|to)|is now(?: called| named)?|new_?(?:name|func\\w*|arg\\w*) ?=';
const RECOMMENDATION =
  'use|using|call|pass|see|try|switch to|(?:replaced|superseded|superceded) (?:by|with)|in favou?r of|(?:alternative|alt\\w*|useinstead|replacement|instead) ?=';
const FILLER =
  '(?:the|a|new|instead|function|method|class|module|attribute|property|argument|parameter|keyword|option|from|import)\\b[ ,:]*';
const QUOTE = '(?::[\\w:]+:)?[\\\\`\'"*~]*';
const ADVICE = new RegExp(
  `\\b(?:(${RENAME})|${RECOMMENDATION})(?:(?<==)|[ :,]) *(?:${FILLER})*f?${QUOTE}\\.?([A-Za-z_][\\w.-]*\\w|[A-Za-z])(\\([^)]|\\(\\)\\.|\\[)?`,
  'gi',
);
const IMPORT = /\bfrom ([\w.]+) import (\w+)/g;

const ONLY_A_NAME = /deprecated\( *['"]`*([a-z][\w.]*)`*['"]/gi;

/** Source code as one line, with the parts of each message joined. */
export function flattened(source: string): string {
  return source
    .replace(/(?<!['"])['"][ \t]*\+?[ \t]*\\?\n\s*\+?\s*[rfu]?['"](?!['"]{2})/g, '')
    .replace(/\\n|\s+/g, ' ');
}

export function adviceIn(source: string): Advice[] {
  const text = flattened(source);
  const imports = [...text.matchAll(IMPORT)].map(([, from, name]) => ({
    name: `${from}.${name}`,
    isRename: false,
  }));
  const named = [...text.matchAll(ADVICE)].flatMap(([, rename, name = '', rest]) =>
    // What goes on to a method or an index is more than a name.
    rest === '().' || rest === '[' ? [] : { name, isRename: rename !== undefined && rest === undefined },
  );
  const bare = [...text.matchAll(ONLY_A_NAME)].map(([, name = '']) => ({ name, isRename: false }));
  return [...named, ...imports, ...bare];
}

/** The warnings and the parts of docstrings that are about the deprecation of a parameter or a string. */
export function noticesAbout(word: string, source: string): string[] {
  const lines = source.split('\n');
  const mention = new RegExp(`(?<![\\w-])${word}(?![\\w-])`);
  const indentOf = (line: string): number => line.search(/\S/);
  const notices = lines.flatMap((line, at) => {
    if (!mention.test(line)) return [];
    // The line, and what is indented below it or continues its message.
    const end = lines
      .slice(at + 1, at + 16)
      .findIndex(
        (next) =>
          next.trim() !== '' &&
          indentOf(next) <= indentOf(line) &&
          !(/^\s*[rfu]?['"](?!['"]{2})/.test(next) && indentOf(next) === indentOf(line)),
      );
    const isDefinition = /^\s*(def|class) /.test(line);
    return isDefinition ? [] : lines.slice(at, at + 1 + (end < 0 ? 15 : end)).join('\n');
  });
  return [...new Set(notices)].filter((notice) => DEPRECATION.test(notice) || /\binstead\b/.test(notice));
}
