// Shell commands as plans have them.

import { quoteIfNeeded } from '../../../src/index.js';

const WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s"'\\])+/gs;

/** As they are written, with their quotes. */
export function wordsOf(command: string): string[] {
  return command.match(WORD) ?? [];
}

/** To a shell, `pip install wheel<0.37` reads from a file named 0.37. */
export function quotedSpecifiers(command: string): string {
  const quote = (word: string): string =>
    /^[A-Za-z][\w.[\],=!~*-]*[<>]=?\d[\w.,<>=!~*]*$/.test(word) ? quoteIfNeeded(word) : word;
  return command.replace(/\b(?:pip[\d.]*|conda|mamba|micromamba)\b[^\n;&|]*/g, (call) =>
    / (install|create) /.test(call) ? call.replace(WORD, quote) : call,
  );
}
