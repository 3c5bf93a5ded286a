// Splits a plan's shell commands into words, and quotes the version specifiers in them.

import { quoteIfNeeded } from '../../../src/index.js';

const WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s"'\\])+/gs;

/** The words keep their quotes. */
export function shellWords(command: string): string[] {
  return command.match(WORD) ?? [];
}

/** Unquoted, `pip install wheel<0.37` would redirect input from a file named 0.37. */
export function quoteSpecifiers(command: string): string {
  const quote = (word: string): string =>
    /^[A-Za-z][\w.[\],=!~*-]*[<>]=?\d[\w.,<>=!~*]*$/.test(word) ? quoteIfNeeded(word) : word;
  return command.replace(/\b(?:pip[\d.]*|conda|mamba|micromamba)\b[^\n;&|]*/g, (call) =>
    / (install|create) /.test(call) ? call.replace(WORD, quote) : call,
  );
}
