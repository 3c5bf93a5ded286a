// Finds code whose effects show neither in a notebook's outputs nor in its folder, such as shell commands.

import type { UncheckedKind } from '../notebook/index.js';
import { withoutComments } from '../notebook/index.js';

const SHELL_ESCAPE =
  /^[ \t]*(?:[^\s=#][^\n=]{0,80}=[ \t]*)?(?:!(?!=)|%%?(?:bash|sh|script|system|sx|sc|perl|ruby|python[23]?|pip|conda|!)(?!\w))/m;
/** `check_call` and `check_output` are not here, since they raise when the command fails. */
const SHELL_CALL =
  /\b(?:(?<!platform\.)system|popen|Popen|spawn[lv]p?e?|getoutput|getstatusoutput|run_cell_magic|subprocess\.(?:run|call))\(|\bfrom subprocess import\b.*(?:\b(?:run|call)\b|[*(])|\bimport subprocess as\b/;
/** These commands only print, so their output can be compared, and it shows a failure. */
const PRINTING_COMMAND = /^[ \t]*!(?:echo|cat|head|tail|wc) [^\n;&|<>`(]*$/gm;
const OUTSIDE_PATH =
  /['"](?:~|\.\.)?\/[\w.]|\b(?:gettempdir|mk[ds]temp|NamedTemporaryFile|expanduser|Path\.home)\(|['"](?:HOME|TMPDIR)['"]/;

/** `filesAreListed` says that the files which the run left outside its folder are known. */
export function findSideEffects(source: string, filesAreListed: boolean): UncheckedKind[] {
  const code = withoutComments(source).replace(PRINTING_COMMAND, '');
  return [
    ...(SHELL_ESCAPE.test(code) || SHELL_CALL.test(code) ? (['shell_command'] as const) : []),
    ...(!filesAreListed && OUTSIDE_PATH.test(code) ? (['outside_file'] as const) : []),
  ];
}
