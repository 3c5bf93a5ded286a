# The notebook tools of `cmbuild mcp`, as an outside agent is told of them.
revive:
  description: >-
    Runs old Python notebooks on today's packages in a sandbox, repairs them from a catalogue of known library
    changes, and compares their results with the original's. It uses no model, and never changes the originals:
    the repaired copies are under outputs/revive/. Results are cached. For a notebook that is still broken, or
    whose results differ, go on with repair_start.
  takes:
    paths:
      { type: array, items: { type: string }, minItems: 1, description: "Notebooks, scripts or folders." }
    date: &date
      type: string
      description: When it last ran, as YYYY-MM-DD. Needed only if neither the notebook nor git says.
    reference: &reference
      type: boolean
      description: False skips the run of the original on its old packages, and compares with the saved outputs alone.
    strategy:
      enum: [upgrade, downgrade, auto]
      description: upgrade, the default, edits the code. downgrade runs it on its old packages. auto takes the first that works.
  required: [paths]
repair_start:
  description: >-
    Opens a session in which you repair one notebook, in a live sandboxed kernel. It applies the catalogue's edits,
    and gives you the code and the first error that is left. Inspect with repair_run, repair_describe and
    repair_lookup, change cells with repair_edit, and end with repair_finish or repair_give_up. Make the smallest
    edits that let it compute what it did before. Guards refuse an edit that deletes or skips work, catches the
    error, writes in a result, makes up data, or uses less data or training. Do not edit the notebook's file
    yourself. Until it ends, no other session, revive or build can start. The first start may take minutes, to install packages.
  takes:
    path: { type: string, description: The notebook or script. }
    date: *date
    reference: *reference
  required: [path]
repair_show:
  description: Shows the code of the session's notebook as it now stands, and where it stops.
repair_read:
  description: Shows the whole code of one cell. Use it for cells that were left out for length.
  takes:
    cell:
      &cell {
        type: integer,
        description: "The cell's number, as in `# %% cell 3`. Markdown cells count too.",
      }
  required: [cell]
repair_run:
  description: >-
    Runs temporary Python in a copy of the kernel as the error left it, or as the last cell did if there is none, and
    gives its output. Nothing that it changes lasts, neither variables nor files.
  takes:
    code: { type: string }
  required: [code]
repair_describe:
  description: Gives a variable's type, shape, columns and first values. It also sees the locals of the function that failed.
  takes:
    name: { type: string, description: "A name such as df, and not an expression." }
  required: [name]
repair_lookup:
  description: Reads about a function or class of an installed package, or suggests names like one that is missing.
  takes:
    name: { type: string, description: "A dotted name, such as pandas.DataFrame.drop." }
    part: { enum: [signature, doc, source] }
  required: [name]
repair_files:
  description: Lists the input files that the notebook can see.
repair_edit:
  description: >-
    Replaces the whole code of a cell, and runs the notebook from the checkpoint above it to its next error or its
    end. The edit is taken back if the guards refuse it, if it breaks a cell that ran, or if the same error remains.
    To change several cells in one call, start each with its line `# %% cell N`. Do that for edits that only work
    together, and for a change that many cells need.
  takes:
    cell: *cell
    code: { type: string, description: All of the new code. }
    why: &why { type: string, description: "The reason in a sentence, which the user reads above the diff." }
  required: [cell, code, why]
repair_insert:
  description: Adds a cell, and runs on from there like repair_edit. The cells below it get new numbers.
  takes:
    before: &before { type: integer, description: The number of the cell that it goes above. }
    code: { type: string }
    why: *why
  required: [before, code, why]
repair_move:
  description: Moves a cell, and runs on from there like repair_edit. The cells get new numbers.
  takes: { cell: *cell, before: *before, why: *why }
  required: [cell, before, why]
repair_undo:
  description: Takes back your last edit, insertion or move that was kept.
repair_check:
  description: >-
    Once the notebook runs to its end: runs it in a fresh kernel, and gives the guards' verdict and each value, figure
    or file that differs from the original's. The session stays open.
repair_finish:
  description: >-
    Checks like repair_check, and hands in the repair. If results differ and you have not seen how, it shows the
    differences and stays open: fix their cause, or call it again to hand the repair in with them reported. The
    repair is then stored, and the repaired notebook is written under outputs/revive/.
repair_give_up:
  description: Ends the session and stores no repair. Use it when no honest edit helps, as when data is missing.
  takes: { why: *why }
