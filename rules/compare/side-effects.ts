// Finds code whose effects may not show in a notebook's outputs, by reading it.

import { withoutComments } from '../lib/comments.js';

const SHELL_ESCAPE =
  /^[ \t]*(?:[^\s=#][^\n=]{0,80}=[ \t]*)?(?:!(?!=)|%%?(?:bash|sh|script|system|sx|sc|perl|ruby|python[23]?|pip|conda|!)(?!\w))/m;
const SHELL_CALL = /\bos\.(?:system|popen|spawn\w+)\(|\bsubprocess\b|\bfrom os import\b.*\bsystem\b/;
const WRITING =
  /\.(?:to_(?:csv|json|parquet|pickle|excel|hdf|feather)|save\w*|dump|tofile|write\w*|im(?:save|write))\(|\bopen\(.*['"][wax]|^%%(?:write)?file/m;
const OUTSIDE_PATH =
  /['"](?:~|\.\.)?\/[\w.]|\b(?:gettempdir|mk[ds]temp|NamedTemporaryFile|expanduser|Path\.home)\(|['"](?:HOME|TMPDIR)['"]/;

export function runsCommands(source: string): boolean {
  const code = withoutComments(source);
  return SHELL_ESCAPE.test(code) || SHELL_CALL.test(code);
}

export function startsProcesses(source: string): boolean {
  return runsCommands(source) || /\b(multiprocessing|joblib|ProcessPoolExecutor|dask)\b/.test(source);
}

export function writesFiles(source: string): boolean {
  return WRITING.test(withoutComments(source));
}

export function namesOutsidePath(source: string): boolean {
  return OUTSIDE_PATH.test(withoutComments(source));
}
