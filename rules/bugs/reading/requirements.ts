// Reads a Python version and a list of requirements as people and models write them.

/** Reads 3.1 as 3.10, since a spreadsheet or a JSON number drops the zero, and no post needs Python 3.1. */
export function parsePythonVersion(text: string | null): string | null {
  const version = /\b[23][.,]\d+/.exec(text ?? '')?.[0].replace(',', '.');
  return version === '3.1' ? '3.10' : (version ?? null);
}

/** Splits a list of requirements that is on one line or several. The comma in `a>=1,<2` is kept. */
export function parseRequirementList(text: string): string[] {
  return text
    .replace(/\s+/g, ' ')
    .replace(/ ?([<>=!~]=?=?) ?/g, '$1')
    .split(/[\s;`'"]+|,(?![<>=!~])/)
    .map((word) => word.replace(/^[-*[]+|(?<!\[\w*)\]$|\.$/g, ''))
    .filter((word) => word !== '' && !/^(none|and|n\/a)$/i.test(word));
}
