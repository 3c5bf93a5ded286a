// Proposes other orders for the cells of a notebook whose author ran them out of order. They come from
// the saved execution counts, and from which cell defines which name.

import type { Notebook } from '../../notebook/index.js';
import { isBinding, isVariable, type Syntax, stringValue } from '../../python/index.js';
import { type Fix, undefinedName } from '../fixers/fixer.js';
import type { Code } from '../syntax/code.js';

interface CellUsage {
  readonly cell: number;
  readonly count: number | undefined;
  readonly defines: ReadonlySet<string>;
  /** What it reads before it has defined it. */
  readonly needs: ReadonlySet<string>;
  /** The notebook's variables, and the names of files, that it mentions. */
  readonly touches: ReadonlySet<string>;
}

const SCOPES = /^(function_definition|class_definition|lambda|\w+_comprehension|generator_expression)$/;

/** The likeliest first. `message` is the exception that the cell `failing` raised. */
export function otherOrders(code: Code, saved: Notebook, failing: number, message: string): Fix[] {
  const all = code.cells.flatMap((text, cell) =>
    text.trim() === '' ? [] : usageOf(code, cell, saved.cells[code.origins[cell] ?? -1]?.execution_count),
  );
  const failed = all.find(({ cell }) => cell === failing);
  if (!failed || /^(Syntax|Indentation|Tab)Error/.test(message)) return [];
  const [earlier, later] = [ranEarlier(all, failed), ranLater(all, failed)];
  const counts = all.flatMap(({ count }) => count ?? []);
  // With no gap in the counts, no cell was run twice, so they give the exact order.
  const ranOnceEach = new Set(counts).size === counts.length && Math.max(...counts) === counts.length;
  const orders: [readonly CellUsage[], string][] = [
    [ranOnceEach ? byCounts(all) : all, 'the saved execution counts give this order'],
    [
      moveBefore(all, failed, earlier),
      `cell ${failing + 1} depends on cells below it, which the author ran first`,
    ],
    [
      moveBefore(all, failed, definingCells(all, failed, undefinedName(message))),
      `cell ${failing + 1} uses what only cells below it define`,
    ],
    [
      moveAboveLater(all, failed, later),
      `the author ran cell ${failing + 1} before a cell that changes what it uses`,
    ],
    [earlier.length + later.length > 0 ? byCounts(all) : all, 'the saved execution counts give this order'],
  ];
  // An order that has the same cells above the failing one would only fail again.
  const above = (order: readonly CellUsage[]): string =>
    order
      .slice(0, order.indexOf(failed))
      .map(({ cell }) => cell)
      .join();
  const seen = new Set([above(all)]);
  return orders.flatMap(([order, reason]) => {
    if (seen.has(above(order))) return [];
    seen.add(above(order));
    return {
      code: code.reordered(
        withOtherCells(
          code,
          order.map(({ cell }) => cell),
        ),
      ),
      reason,
    };
  });
}

function usageOf(code: Code, cell: number, count: number | null | undefined): CellUsage {
  const tree = code.tree(cell);
  const scopeOf = (node: Syntax): Syntax | undefined =>
    node.ancestors.find(
      (above) => SCOPES.test(above.type) && !(above === node.parent && node.role === 'name'),
    );
  const names = tree.all('identifier').filter(isVariable);
  const bindings = names.filter((name) => isBinding(name) && name.parent?.type !== 'augmented_assignment');
  const imported = code.imports.filter((entry) => entry.cell === cell).map(({ local }) => local);
  const isBound = (name: Syntax): boolean =>
    imported.includes(name.text) ||
    bindings.some(
      (binding) =>
        binding.text === name.text &&
        (scopeOf(binding)?.holds(name) ??
          (binding.statement !== name.statement && binding.start < name.start)),
    );
  const defines = new Set([
    ...imported,
    ...bindings.filter((name) => !scopeOf(name)).map(({ text }) => text),
  ]);
  const needs = new Set(
    names.filter((name) => !bindings.includes(name) && !isBound(name)).map(({ text }) => text),
  );
  const files = tree.all('string').flatMap((node) => /^[\w./ -]+\.\w+$/.exec(stringValue(node) ?? '') ?? []);
  const touches = new Set([...[...defines, ...needs].filter((name) => code.defines(name)), ...files]);
  return { cell, count: count ?? undefined, defines, needs, touches };
}

function overlap(a: ReadonlySet<string>, b: ReadonlySet<string>): boolean {
  return [...a].some((name) => b.has(name));
}

/** A cell that has no count stays after the cell above it. */
function byCounts(cells: readonly CellUsage[]): CellUsage[] {
  const runPosition = ({ cell }: CellUsage): number =>
    cells.findLast((each) => each.cell <= cell && each.count)?.count ?? 0;
  return cells.toSorted((a, b) => runPosition(a) - runPosition(b));
}

/** The cells below that ran before this one and share a variable or a file with it, directly or through each other. */
function ranEarlier(all: readonly CellUsage[], failed: CellUsage): CellUsage[] {
  const below = all.filter(({ cell, count }) => cell > failed.cell && count && count < (failed.count ?? 0));
  const found = [failed];
  for (const { needs, touches } of found)
    found.push(
      ...below.filter(
        (each) => !found.includes(each) && (overlap(each.touches, touches) || overlap(each.defines, needs)),
      ),
    );
  return byCounts(found.slice(1));
}

function ranLater(all: readonly CellUsage[], failed: CellUsage): CellUsage[] {
  return all.filter(
    ({ cell, count = 0, touches }) =>
      cell < failed.cell && count > (failed.count ?? Infinity) && overlap(touches, failed.touches),
  );
}

/** The cells below that define the names that it lacks, each after the cells that it depends on. */
function definingCells(
  all: readonly CellUsage[],
  failed: CellUsage,
  missing: string | undefined,
): CellUsage[] {
  const known = new Set(all.flatMap(({ cell, defines }) => (cell < failed.cell ? [...defines] : [])));
  const visited = new Set<CellUsage>();
  const provide = (name: string): CellUsage[] => {
    const definer = all.find(
      (each) => each.cell > failed.cell && each.defines.has(name) && !each.needs.has(name),
    );
    if (known.has(name) || !definer || visited.has(definer)) return [];
    visited.add(definer);
    return [...[...definer.needs].flatMap(provide), definer];
  };
  return missing === undefined ? [] : [missing, ...failed.needs].flatMap(provide);
}

function moveBefore(all: readonly CellUsage[], failed: CellUsage, moved: readonly CellUsage[]): CellUsage[] {
  return all.flatMap((each) => (each === failed ? [...moved, failed] : moved.includes(each) ? [] : each));
}

/** Moves the failed cell above the first of `later` at which all the names that it needs are already defined. */
function moveAboveLater(
  all: readonly CellUsage[],
  failed: CellUsage,
  later: readonly CellUsage[],
): readonly CellUsage[] {
  const hasAll = ({ cell }: CellUsage): boolean =>
    [...failed.needs].every((name) => (all.find(({ defines }) => defines.has(name))?.cell ?? -1) < cell);
  const first = later.find(hasAll);
  return first ? moveBefore(all, first, [failed]) : all;
}

/** Adds the Markdown and empty cells to an order. Each moves with the code cell below it. */
function withOtherCells(code: Code, order: readonly number[]): number[] {
  const all = code.cells.map((_text, cell) => cell);
  const [first, last] = [Math.min(...order), Math.max(...order)];
  const ownerOf = (cell: number): number => Math.min(...order.filter((each) => each >= cell));
  const between = all.slice(first, last + 1);
  return [
    ...all.slice(0, first),
    ...order.flatMap((owner) => between.filter((cell) => ownerOf(cell) === owner)),
    ...all.slice(last + 1),
  ];
}
