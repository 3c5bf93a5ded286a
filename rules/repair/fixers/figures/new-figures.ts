// Fixer: starts a new figure for a plot that would be drawn over an earlier one of another kind. That used to
// give an unreadable picture, and now raises, since an axis remembers whether it shows categories or dates.

import { inserting } from '../../syntax/code.js';
import { PendingEdits } from '../../syntax/pending-edits.js';
import type { Failure, Fix } from '../fixer.js';

const MIXED_AXES =
  /^ConversionError: Failed to convert value|'value' must be an instance of str or bytes|tz must be string or tzinfo|view limit minimum|Date ordinal .* converts to|year -?\d+ is out of range/;

export async function* newFigures({ code, message, statements, probe }: Failure): AsyncIterable<Fix> {
  const [statement] = statements;
  if (
    !statement ||
    statement.node.type === 'module' ||
    !MIXED_AXES.test(message) ||
    /\bax *=/.test(statement.node.text)
  )
    return;
  if (!(await probe.exists('matplotlib.pyplot.figure'))) return;
  const pending = new PendingEdits(code);
  const { cell, node } = statement;
  pending.edits.push(
    inserting(
      cell,
      node.start,
      `${pending.nameInCode('matplotlib.pyplot.figure', statement)}()\n${node.indent}`,
    ),
  );
  yield {
    code: pending.finish(),
    reason: 'Matplotlib 2.2: one axis cannot show both categories or dates and other values',
  };
}
