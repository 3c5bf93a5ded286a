# The agent's tools, as the model is told of them. In the plain-text form, arguments come in this order.
run:
  does: Run a temporary cell in the kernel, and see its output. Nothing that it changes lasts.
  takes: { code: Python }
describe:
  does: See the type, size and start of a variable.
  takes: { name: "a variable, such as df" }
lookup:
  does: Read about a function or class of an installed package.
  takes: { name: "a dotted name, such as pandas.DataFrame.drop", part: "signature, doc or source" }
  optional: [part]
files:
  does: List the notebook's input files.
read:
  does: Read one cell of the notebook.
  takes: { cell: its number }
edit:
  does: Replace the whole code of a cell, and run the notebook on from there.
  takes: { cell: its number, code: the new code, why: the reason in a sentence }
  optional: [why]
insert:
  does: Add a cell, and run the notebook on from there.
  takes: { before: the number of the cell that it goes above, code: its code, why: the reason in a sentence }
  optional: [why]
move:
  does: Move a cell, and run the notebook on from there.
  takes:
    { cell: its number, before: the number of the cell that it goes above, why: the reason in a sentence }
  optional: [why]
undo:
  does: Take back the last edit, insertion or move.
finish:
  does: Hand in the repair, once the notebook runs to its end.
give_up:
  does: Stop, if no edit can repair the notebook.
  takes: { why: the reason in a sentence }
  optional: [why]
