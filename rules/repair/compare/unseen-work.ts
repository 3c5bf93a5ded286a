// What a cell's code may do that leaves no trace in its outputs or in its folder.

import type { UncheckedKind } from '../../notebook/evidence.js';
import { withoutComments } from '../../notebook/neighbours.js';

const SHELL =
  /^[ \t]*(?:[\w,][\w, ]{0,80}=[ \t]*)?(?:!(?!=)|%%?(?:bash|sh|script|system|sx|sc|perl|ruby|python[23]?|!)(?!\w))|\b(?:system|popen|Popen|getoutput|getstatusoutput)\(|\bsubprocess\.(?:run|call)\(|\bfrom subprocess import\b.*\b(?:run|call)\b|\bimport subprocess as\b|\brun_cell_magic\(/m;
/** These only print, and say so when they fail. */
const PRINTING_COMMAND = /^[ \t]*!(?:echo|cat|head|tail|wc) [^\n;&|<>`(]*$/gm;
/** The sandbox lets a notebook write to these, and they are gone when it ends. */
const OUTSIDE =
  /(?<![\w./])(?:\/tmp|\/var\/tmp|\/dev\/shm)\b|['" ]~\/|\b(?:gettempdir|mk[ds]temp|NamedTemporaryFile|expanduser|Path\.home)\(|['"](?:HOME|TMPDIR)['"]/;

export function unseenWorkIn(source: string): UncheckedKind[] {
  const code = withoutComments(source);
  return [
    ...(SHELL.test(code.replace(PRINTING_COMMAND, '')) ? (['shell_command'] as const) : []),
    ...(OUTSIDE.test(code) ? (['outside_file'] as const) : []),
  ];
}
