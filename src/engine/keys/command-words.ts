// The programs and absolute paths that a command or a script names. It errs towards too many.

import { homedir } from 'node:os';
import { isShellWord } from '../../runtime/shells.js';

export interface Named {
  /** Words that may be programs on the PATH, or inputs. */
  readonly words: readonly string[];
  readonly paths: readonly string[];
}

const TOKEN = /#[^\n]*|(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\;&|<>()`])+|>+\|?|[;&|\n]/gs;
const PATH = /(?<=^|[\s=,:'"(]|^-\w)\/(?!\/)[^\s'"<>|;&(),:=`]+/g;
const STARTS_A_PROGRAM = /subprocess|system2?\(|Popen|popen|\brun\(/;

/** A path after `>` or `tee` is written and not read, so it is left out. */
export function namedInShell(script: string): Named {
  const [words, paths] = [new Set<string>(), new Set<string>()];
  let [isRedirected, isTee] = [false, false];
  for (const [token] of script.matchAll(TOKEN)) {
    const isWord = !/^[#>;&|\n]/.test(token);
    const text = withHome(token).replace(/'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs, '$1$2$3');
    if (isWord && !isRedirected && !isTee) {
      for (const path of pathsIn(text)) paths.add(path);
      // Quoted text may be a script itself, as after `sh -c` or in "$(…)".
      for (const word of text.split(/[\s;&|()`=]+/))
        if (/^[\w.][\w./+-]*$/.test(word) && !isShellWord(word)) words.add(word);
    }
    isRedirected = token.startsWith('>');
    isTee = isWord ? isTee || text === 'tee' : isTee && isRedirected;
  }
  return { words: [...words], paths: [...paths] };
}

/** For another language: the paths in its strings, and the words of the strings that start programs. */
export function namedInScript(script: string): Named {
  const lines = script.split('\n').filter((line) => !/^\s*#/.test(line));
  const stringsIn = (line: string): string[] =>
    [...line.matchAll(/(['"])([^'"]+)\1/g)].map(([, , text = '']) => withHome(text));
  const { words } = namedInShell(
    lines
      .filter((line) => STARTS_A_PROGRAM.test(line))
      .flatMap(stringsIn)
      .join(' '),
  );
  return { words, paths: [...new Set(lines.flatMap(stringsIn).flatMap(pathsIn))] };
}

/** Its interpreter, from a first line such as `#!/usr/bin/env python3`. */
export function namedInFirstLine(script: string): Named {
  return namedInShell(/^#!(.*)/.exec(script)?.[1] ?? '');
}

function pathsIn(text: string): string[] {
  const whole = /^(?:[\w-]+=)?(\/[^/].*)$/.exec(text)?.[1];
  return [...(whole === undefined ? [] : [whole]), ...(text.match(PATH) ?? [])];
}

function withHome(text: string): string {
  return text.replace(/(?<=^|=)~(?=\/)|\$HOME\b|\$\{HOME\}/g, homedir);
}
