// Finds where a saved exception was raised, from a traceback of any version of IPython.

import { printable } from '../../src/index.js';

export interface ErrorOrigin {
  /** `internal`: in the notebook's own code. `unknown`: the traceback has no frame. */
  readonly origin: 'internal' | 'external' | 'unknown';
  /** The top-level module. */
  readonly package: string | null;
}

/** Each matches the first line of a frame, and captures its file. */
const FRAME_PATTERNS = [
  /^ *((?:Cell|Input) In ?\[)/,
  /^ *File "([^"]+)", line (?:\d+|unknown)/,
  /^ *File (\S.*?)(?::\d+)?(?:,? in \S.*)?$/,
  /^((?:<[^>]+>|[^\s(][^(]*?(?:\(x86\)[^(]*?)?\.(?:py[cwx]?|pxi|pxd|so|pyd|ipynb))) in (?:<|[\w.]+\b|$)/,
];
const NOTEBOOK_FRAME =
  /^(Cell|Input) In|^<(i?python-input|command-|timed |magic-|unknown>|stdin>|tokenize>|cell )|(^|\/)(ipykernel_\d+|xpython_\d+)\/|ipython-input-\d+\.py$|\.ipynb\b/;
/** The file names of generated code. Such a frame is attributed to its caller. */
const GENERATED_FRAME =
  /^<(string|decorator-gen|__array_function__)|__autograph_generated_file|\/tmp\w+\.py$/;
/** NumPy's compiled modules, which old versions name without their package. */
const NUMPY_EXTENSIONS = /^(mtrand|_generator|bit_generator)$/;

export function originOf(type: string, traceback: readonly string[]): ErrorOrigin {
  const entries = traceback.map((entry) => printable(entry).replace(/\r/g, ''));
  // The message may quote other tracebacks.
  const opening = new RegExp(`^(\\w+\\.)*${type.slice(0, 200).replace(/\W/g, '.')}(:|\\s*$)`);
  const message = entries.findLastIndex((entry) => opening.test(entry));
  const lines = entries.slice(0, message > 0 ? message : undefined).flatMap((entry) => entry.split('\n'));
  const files = lines.flatMap((line) => {
    const file = FRAME_PATTERNS.map((frame) => frame.exec(line.slice(0, 1000).trimEnd())?.[1]).find(Boolean);
    return file === undefined ? [] : file.replace(/\\+/g, '/');
  });
  const last = files.findLast((file) => !GENERATED_FRAME.test(file));
  if (last === undefined) return { origin: files.length > 0 ? 'internal' : 'unknown', package: null };
  return NOTEBOOK_FRAME.test(last)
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
    return NUMPY_EXTENSIONS.test(first) ? 'numpy' : (all.map(installed).findLast(Boolean) ?? first);
  }
  // A file that is not installed is a module that the author wrote.
  return installed(file) ?? rest.findLast((part) => part !== '__init__') ?? first;
}
