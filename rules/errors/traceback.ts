// Where a saved exception was raised, from the traceback of any version of IPython.

import { printable } from '../../src/index.js';

export interface Source {
  /** `internal`: in the notebook's own code. `unknown`: the traceback names no place. */
  readonly origin: 'internal' | 'external' | 'unknown';
  /** The top-level module. */
  readonly package: string | null;
}

/** The first line of a frame. The group is its file. */
const FRAMES = [
  /^ *((?:Cell|Input) In ?\[)/,
  /^ *File "([^"]+)", line (?:\d+|unknown)/,
  /^ *File (\S.*?)(?::\d+)?(?:,? in \S.*)?$/,
  /^((?:<[^>]+>|[^\s(][^(]*?(?:\(x86\)[^(]*?)?\.(?:py[cwx]?|pxi|pxd|so|pyd|ipynb))) in (?:<|[\w.]+\b|$)/,
];
const OWN =
  /^(Cell|Input) In|^<(i?python-input|command-|timed |magic-|unknown>|stdin>|tokenize>|cell )|(^|\/)(ipykernel_\d+|xpython_\d+)\/|ipython-input-\d+\.py$|\.ipynb\b/;
/** These are made up as code is generated, and belong to whatever called them. */
const NAMELESS = /^<(string|decorator-gen|__array_function__)|__autograph_generated_file|\/tmp\w+\.py$/;
/** NumPy's compiled modules, which old versions name without their package. */
const BARE_NUMPY = /^(mtrand|_generator|bit_generator)$/;

export function sourceOf(type: string, traceback: readonly string[]): Source {
  const entries = traceback.map((entry) => printable(entry).replace(/\r/g, ''));
  // The message may quote other tracebacks.
  const opening = new RegExp(`^(\\w+\\.)*${type.slice(0, 200).replace(/\W/g, '.')}(:|\\s*$)`);
  const message = entries.findLastIndex((entry) => opening.test(entry));
  const lines = entries.slice(0, message > 0 ? message : undefined).flatMap((entry) => entry.split('\n'));
  const files = lines.flatMap((line) => {
    const file = FRAMES.map((frame) => frame.exec(line.slice(0, 1000).trimEnd())?.[1]).find(Boolean);
    return file === undefined ? [] : file.replace(/\\+/g, '/');
  });
  const last = files.findLast((file) => !NAMELESS.test(file));
  if (last === undefined) return { origin: files.length > 0 ? 'internal' : 'unknown', package: null };
  return OWN.test(last)
    ? { origin: 'internal', package: null }
    : { origin: 'external', package: packageOf(last, files) };
}

function packageOf(file: string, all: readonly string[]): string {
  const installed = (path: string): string | undefined =>
    /^.*(?:site|dist)-packages\/(?:[^/]+\.egg\/)?(\w+)/.exec(path)?.[1] ??
    /^.*\/(?:lib(?:64)?\/python[\d.]+|Lib|(?:conda\d?|envs\/[^/]+|Python\d*)\/lib)\/(?:lib-dynload\/)?(\w+)/i.exec(
      path,
    )?.[1] ??
    /^<frozen (\w+)/.exec(path)?.[1];
  const [first = '', ...rest] = file.replace(/\.\w+$/, '').split('/');
  if (/\.(pyx|pxi|pxd)$/.test(file) && /^\w+$/.test(first)) {
    if (rest.length > 0 && first !== 'src') return first;
    return BARE_NUMPY.test(first) ? 'numpy' : (all.map(installed).findLast(Boolean) ?? first);
  }
  // What is left is a module of the author's own.
  return installed(file) ?? rest.findLast((part) => part !== '__init__') ?? first;
}
