// Which Python programs a shell command starts, and from which folders they import.

import { posix } from 'node:path';

export interface Launch {
  /** The folder that it starts in. */
  readonly cwd: string;
  /** Its PYTHONPATH, as written. */
  readonly searchPath: string | undefined;
  /** Paths from `cwd`. */
  readonly scripts: readonly string[];
  readonly module?: string | undefined;
  /** Code that is in the command itself. */
  readonly code?: string | undefined;
}

export interface ShellScript {
  readonly path: string;
  readonly cwd: string;
  readonly searchPath: string | undefined;
}

const LAUNCHERS = String.raw`i?python[\d.]*|pypy[\d.]*|torchrun|accelerate|deepspeed|uvx?|pytest|coverage|papermill|jupyter[\w-]*|streamlit`;
export const MAY_START_PYTHON = new RegExp(String.raw`\b(${LAUNCHERS})\b|\.(py|ipynb|sh|bash)\b`, 'i');
/** A variable may hold one too, as in `$PYTHON train.py`. */
const LAUNCHER = new RegExp(String.raw`(^|/)(${LAUNCHERS})$|^\$\{?\w*PY\w*\}?$`, 'i');
const SCRIPT = /\.(py|ipynb)$/;
const TOKEN =
  /#[^\n]*|<<-?\s*['"]?(\w+)['"]?([^\n]*)\n(.*?)\n\s*\1\b|(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\;&|<>()`])+|[;&|\n()`]/gs;

/** It follows `cd` and PYTHONPATH, and takes no account of conditions. */
export function launchesIn(
  command: string,
  start: Omit<ShellScript, 'path'>,
): { launches: Launch[]; shellScripts: ShellScript[] } {
  const found = { launches: [] as Launch[], shellScripts: [] as ShellScript[] };
  const outer: (typeof start)[] = [];
  let { cwd, searchPath } = start;
  let words: string[] = [];
  let document: string | undefined;

  const finish = (): void => {
    const setting = words.findLast((word) => word.startsWith('PYTHONPATH='))?.slice('PYTHONPATH='.length);
    const own =
      setting?.replace(/\$\{?PYTHONPATH\b[^:}]*(:[-+][^}]*)?\}?/g, () => searchPath ?? '') ?? searchPath;
    const rest = words.filter((word) => !/^(\w+=|(export|do|then|else|time|exec|env|\{|!)$)/.test(word));
    const [first = '', second = ''] = rest;
    const at = rest.findIndex((word) => LAUNCHER.test(word));
    if (rest.length === 0) searchPath = own;
    else if (first === 'cd') cwd = posix.join(cwd, second);
    else if (at >= 0) found.launches.push({ cwd, searchPath: own, ...programIn(rest.slice(at), document) });
    else if (SCRIPT.test(first)) found.launches.push({ cwd, searchPath: own, scripts: [first] });
    else if (/(^|\/)(ba|z|da)?sh$/.test(first) && /^-\w*c$/.test(second)) {
      const inner = launchesIn(rest[2] ?? '', { cwd, searchPath: own });
      found.launches.push(...inner.launches);
      found.shellScripts.push(...inner.shellScripts);
    } else {
      const path = rest.find((word) => /\.(ba)?sh$/.test(word));
      const isRun = path === first || /^(\.|source|(.*\/)?(ba|z|da)?sh)$/.test(first);
      if (path !== undefined && isRun) found.shellScripts.push({ path, cwd, searchPath: own });
    }
    [words, document] = [[], undefined];
  };

  for (const [token, , , body] of command.replace(/\$\(pwd\)|`pwd`|\$\{?PWD\b\}?/g, '.').matchAll(TOKEN)) {
    if (body !== undefined) document = body;
    else if (/^[;&|\n()`]$/.test(token)) {
      finish();
      if (token === '(') outer.push({ cwd, searchPath });
      if (token === ')') ({ cwd, searchPath } = outer.pop() ?? { cwd, searchPath });
    } else if (!/^(#|\\\n$)/.test(token))
      words.push(token.replace(/'([^']*)'|"((?:[^"\\]|\\.)*)"|\\\n|\\(.)/gs, '$1$2$3'));
  }
  finish();
  return found;
}

/** What comes after the program is its own arguments, unless the program is one that runs others. */
function programIn(
  words: readonly string[],
  document: string | undefined,
): Omit<Launch, 'cwd' | 'searchPath'> {
  const at = words.findIndex((word) => SCRIPT.test(word) || /^(-[A-Za-z]?[mc]|--module)$/.test(word));
  const [word = '', next = ''] = at < 0 ? [] : words.slice(at);
  const later = words.slice(at + 1).filter((each) => SCRIPT.test(each));
  if (at < 0) return { scripts: [], code: document };
  if (SCRIPT.test(word))
    return { scripts: words.some((each) => each.endsWith('pytest')) ? [word, ...later] : [word] };
  if (word.endsWith('c')) return { scripts: [], code: next };
  const runsScripts =
    /^(pytest|cProfile|profile|pdb|coverage|papermill|jupyter|nbconvert|torch\.|accelerate)/.test(next);
  return { scripts: runsScripts ? later : [], module: next };
}
