// Quoting text for a POSIX shell. Commands and Dockerfiles are in keys, so the output must never change.

/** The text as one word, always in single quotes. */
export function quoteWord(text: string): string {
  return `'${text.includes("'") ? text.replaceAll("'", `'\\''`) : text}'`;
}

/** For commands that people read: a word with no special character is left bare. */
export function quoteIfNeeded(text: string): string {
  return /^[\w./=:@+-]+$/.test(text) ? text : quoteWord(text);
}
