// Compares an observed run with the reference: the untouched notebook, observed on its original packages.

import { type Cell, codeOfCells, type RunResults } from './cells.js';
import { compareFiles } from './files/compare-files.js';
import { type Compared, changed, combined, type Finding, isAgreement, skipped } from './findings.js';
import { compareObservedCell } from './outputs/observed-cell.js';
import { savedFigures, withoutDescriptions } from './outputs/observed-outputs.js';
import { type CellOptions, compareSavedCell } from './outputs/saved-cell.js';
import { namesOutsidePath, startsProcesses } from './side-effects.js';
import { Tally } from './tally.js';
import { cellNaming, compareWithCommitted, type Saved, warningsIn } from './with-saved.js';

export interface ReferenceRuns {
  readonly first: RunResults;
  /** With the same seeds and clock. It is made only if `reseeded` differs from the first. */
  readonly twin?: RunResults | undefined;
  /** With other seeds, another hash seed and another clock. */
  readonly reseeded?: RunResults | undefined;
  /** How many of its cells the first run got through. */
  readonly reached: number;
}

export interface ReferenceOptions {
  readonly tolerance: number;
  /** For each cell of the new run, its index in the reference, or a negative number for a new cell. Default: its own. */
  readonly origins?: readonly number[];
  /** In the order of the new run's cells. With this, what the author saved has to agree too. */
  readonly saved?: Saved;
  /** The comparison with the saved outputs, which stands in where the reference failed. */
  readonly fallback?: () => Promise<Compared>;
}

const DRAWS_AT_RANDOM = /random|\brand\w*\(|\b(sample|shuffle|choice|permutation|rvs|empty|empty_like)\(/;
const NOT_AS_SAVED =
  'the original gives the new value on its old packages too, so the saved one came from other versions, other data or another order of cells';

export async function compareWithReference(
  reference: ReferenceRuns,
  now: RunResults,
  options: ReferenceOptions,
): Promise<Compared> {
  return new ReferenceComparison(reference, now, options).run();
}

class ReferenceComparison {
  private readonly tally = new Tally();
  private readonly cellOptions: CellOptions;
  /** The index of the first cell that the reference could not run. What comes after it may be wrong. */
  private readonly failsAt: number;

  constructor(
    private readonly reference: ReferenceRuns,
    private readonly now: RunResults,
    private readonly options: ReferenceOptions,
  ) {
    const { first, reached } = reference;
    this.cellOptions = { code: codeOfCells(first.cells), tolerance: options.tolerance };
    const failure = options.fallback && first.errors.find(({ saved }) => !saved);
    this.failsAt = Math.min(
      failure ? failure.cell - 1 : Infinity,
      reached < first.cells.length ? reached : Infinity,
    );
  }

  async run(): Promise<Compared> {
    const { first } = this.reference;
    for (const [index, cell] of this.now.cells.entries())
      if (cell.cell_type === 'code') await this.addCell(index, cell);
    const figures = [...savedFigures(first.cells), ...savedFigures(this.now.cells)];
    const isFigure = (name: string): boolean =>
      figures.some((path) =>
        [path, `${path}.png`].some((each) => each.endsWith(`/${name.replace(/^\//, '')}`)),
      );
    for (const name of new Set([...first.files.keys(), ...this.now.files.keys()]))
      if (!isFigure(name) || first.files.has(name) !== this.now.files.has(name)) await this.addFile(name);
    for (const name of (this.now.outside ?? []).filter((each) => !isFigure(each)))
      this.tally.addFile(name, null, skipped('file'), 'reference');
    return this.tally.finish(
      warningsIn(this.now.cells),
      new Set(warningsIn(first.cells).map(({ meaning }) => meaning)),
    );
  }

  private async addCell(index: number, now: Cell): Promise<void> {
    const { first, twin, reseeded, reached } = this.reference;
    const origin = this.options.origins?.[index] ?? index;
    const old = first.cells[origin] ?? { ...now, outputs: [] };
    const raised = first.errors.some(({ cell, saved }) => cell === origin + 1 && !saved);
    const hasFailed = origin >= reached || (origin >= this.failsAt && raised);
    const found = hasFailed
      ? skipped('no_reference')
      : (this.compareEndings(origin + 1, index + 1) ??
        (await compareObservedCell(
          { old, now, twin: twin?.cells[origin], reseeded: reseeded?.cells[origin] },
          this.cellOptions,
        )));
    if (hasFailed || (origin > this.failsAt && !isAgreement(found))) return this.fallBack(index + 1, now);
    const unlisted =
      this.now.outside === undefined && namesOutsidePath(now.source) ? [skipped('outside_file')] : [];
    const asSaved = isAgreement(found)
      ? await this.changeFromSaved(this.options.saved?.cells[index], old, now, origin)
      : undefined;
    if (asSaved) this.tally.addCell(index + 1, asSaved, 'saved', NOT_AS_SAVED);
    else this.tally.addCell(index + 1, combined([found, ...unlisted]), 'reference');
  }

  /** Undefined if both ended alike, so that their outputs can be compared. */
  private compareEndings(oldCell: number, newCell: number): Finding | undefined {
    const endOf = ({ errors, failedCommands }: RunResults, number: number) => ({
      error: errors.find(({ cell }) => cell === number),
      commands: failedCommands.filter(({ cell, is_harmless }) => cell === number && !is_harmless),
    });
    const [old, now] = [endOf(this.reference.first, oldCell), endOf(this.now, newCell)];
    const [failed] = now.commands;
    if (failed && old.commands.length === 0)
      return changed({
        kind: 'command',
        where: failed.command.slice(0, 200),
        old: 'succeeds',
        new: `fails with exit status ${failed.status}`,
      });
    if (old.commands.length > 0) return skipped('shell_command');
    // The type of an error may have become more specific.
    if (old.error?.type === now.error?.type || (old.error?.saved && now.error?.saved)) return undefined;
    const [before = '', after = ''] = [old, now].map(({ error }) =>
      error ? `raises ${error.type}` : 'no error',
    );
    return changed({ kind: 'error', where: 'how it ends', old: before, new: after });
  }

  /** The date of the reference can be wrong. So a saved value that owes nothing to chance still has to hold. */
  private async changeFromSaved(
    saved: Cell | undefined,
    old: Cell,
    now: Cell,
    origin: number,
  ): Promise<Finding | undefined> {
    const reseeded = this.reference.reseeded?.cells[origin];
    if (!saved || !reseeded || DRAWS_AT_RANDOM.test(old.source)) return undefined;
    const changesIn = async (cell: Cell) =>
      (await compareSavedCell(saved, withoutDescriptions(cell), this.cellOptions)).changes;
    const [change] = (await changesIn(old)).length > 0 ? await changesIn(now) : [];
    const isSteady =
      change && isAgreement(await compareObservedCell({ old, now: reseeded }, this.cellOptions));
    return isSteady ? changed(change) : undefined;
  }

  private async addFile(name: string): Promise<void> {
    const { first, twin, reseeded } = this.reference;
    const { tolerance, saved } = this.options;
    const [old, now] = [first.files.get(name), this.now.files.get(name)];
    const presence = (run: RunResults): string => (run.files.has(name) ? 'written' : 'not written');
    let found = skipped('file');
    // A figure that another process saves is not seen.
    const cell = cellNaming(name, this.now.cells);
    const isNoFigure = !startsProcesses(this.now.cells[(cell ?? 0) - 1]?.source ?? this.cellOptions.code);
    if (old && now)
      found = await compareFiles(name, { old, now, twin: twin?.files.get(name), isNoFigure }, tolerance);
    else if (presence(first) !== presence(this.now)) {
      const namesVary = twin && [...first.files.keys()].some((each) => !twin.files.has(each));
      found = namesVary
        ? skipped('unseeded')
        : changed({ kind: 'file', where: name, old: presence(first), new: presence(this.now) });
    }
    if (Number.isFinite(this.failsAt) && !isAgreement(found)) return this.fallBack(name);
    const other = reseeded?.files.get(name);
    if (saved && old && other && isAgreement(found)) {
      const committed = await compareWithCommitted(name, now, saved, tolerance);
      const byValue = committed.changes.some(({ where }) => !where.endsWith('its bytes'));
      if (byValue && isAgreement(await compareFiles(name, { old, now: other }, tolerance)))
        return this.tally.addFile(
          name,
          cell,
          committed,
          'committed',
          NOT_AS_SAVED.replace('saved', 'committed'),
        );
    }
    this.tally.addFile(name, cell, found, 'reference');
  }

  private async fallBack(place: number | string, cell?: Cell): Promise<void> {
    const compared = await this.options.fallback?.();
    if (compared) this.tally.copy(compared, place);
    else if (typeof place === 'string') this.tally.addFile(place, null, skipped('no_reference'), 'reference');
    else if (cell?.source.trim()) this.tally.addCell(place, skipped('no_reference'), 'reference');
  }
}
