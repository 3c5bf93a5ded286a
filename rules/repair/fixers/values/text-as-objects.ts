// Fixer: asks pandas 3 to keep text in columns of objects, as it used to. Code relies on that in more ways than
// the catalogue can list, so this is tried for any exception that nothing else removes.

import { isAtLeast } from '../../packages/installed-packages.js';
import { NOTEBOOK_GLOBALS } from '../../probe.js';
import { inserting } from '../../syntax/code.js';
import type { Failure, Fix } from '../fixer.js';

const OPTION = 'options.future.infer_string = False';
const UNRELATED =
  /^(Import|ModuleNotFound|Name|Syntax|Indentation|FileNotFound|OS|URL|Usage)Error$|unexpected keyword/;
const HAS_TEXT = `any(is_a(each, 'StringDtype') for table in $all.values() if is_a(table, 'DataFrame')
for each in [table.columns.dtype] + list(table.dtypes))`.replace('\n', ' ');

export async function* textAsObjects({ code, type, message, probe, project }: Failure): AsyncIterable<Fix> {
  const first = code.imports.find(
    ({ bound, node }) => bound === 'pandas' && node.statement.parent?.type === 'module',
  );
  if (
    !first ||
    UNRELATED.test(type) ||
    UNRELATED.test(message) ||
    code.cells.some((text) => text.includes(OPTION))
  )
    return;
  if (!project.installed.has('pandas') || !isAtLeast(project.installed, 'pandas', '3')) return;
  if (!(await probe.isTrue(HAS_TEXT, { all: 'globals()' }, NOTEBOOK_GLOBALS))) return;
  const { source, end } = first.node.statement;
  yield {
    code: code.edited([
      inserting(first.cell, `${source}\n`.indexOf('\n', end), `\n${first.local}.${OPTION}`),
    ]),
    reason: 'pandas 3.0: text has the type str, where this code expects objects',
  };
}
