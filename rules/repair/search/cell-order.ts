// Other orders for the cells of a notebook that ran only as its author clicked through it. They are
// drawn from the saved execution counts, and from which cell defines which name.

import type { Notebook } from '../../notebook/index.js';
import { isBinding, isVariable, type Syntax, stringValue } from '../../python/index.js';
import { type Fix, undefinedName } from '../fixers/fixer.js';
import type { Code } from '../syntax/code.js';

interface Facts {
  readonly cell: number;
  readonly count: number | undefined;
  readonly defines: ReadonlySet<string>;
  /** What it reads before it has defined it. */
  readonly needs: ReadonlySet<string>;
  /** The notebook's variables, and the names of files, that it mentions. */
  readonly touches: ReadonlySet<string>;
}

const SCOPES = /^(function_definition|class_definition|lambda|\w+_comprehension|generator_expression)$/;

/** The likeliest first. `said` is the exception that the cell `failing` raised. */
export function otherOrders(code: Code, saved: Notebook, failing: number, said: string): Fix[] {
  const all = code.cells.flatMap((text, cell) =>
    text.trim() === '' ? [] : factsOf(code, cell, saved.cells[code.origins[cell] ?? -1]?.execution_count),
  );
  const own = all.find(({ cell }) => cell === failing);
  if (!own || /^(Syntax|Indentation|Tab)Error/.test(said)) return [];
  const [earlier, later] = [ranEarlier(all, own), ranLater(all, own)];
  const counts = all.flatMap(({ count }) => count ?? []);
  // With no gap in the counts, no cell was run twice, and they are the whole story.
  const isWhole = new Set(counts).size === counts.length && Math.max(...counts) === counts.length;
  const orders: [readonly Facts[], string][] = [
    [isWhole ? byCounts(all) : all, 'the saved execution counts give this order'],
    [before(all, own, earlier), `cell ${failing + 1} depends on cells below it, which the author ran first`],
    [
      before(all, own, definers(all, own, undefinedName(said))),
      `cell ${failing + 1} uses what only cells below it define`,
    ],
    [after(all, own, later), `the author ran cell ${failing + 1} before a cell that changes what it uses`],
    [earlier.length + later.length > 0 ? byCounts(all) : all, 'the saved execution counts give this order'],
  ];
  // An order that has the same cells above the failing one would only fail again.
  const above = (order: readonly Facts[]): string =>
    order
      .slice(0, order.indexOf(own))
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

function factsOf(code: Code, cell: number, count: number | null | undefined): Facts {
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

function share(a: ReadonlySet<string>, b: ReadonlySet<string>): boolean {
  return [...a].some((name) => b.has(name));
}

/** A cell that has no count stays behind the cell that is above it. */
function byCounts(cells: readonly Facts[]): Facts[] {
  const turn = ({ cell }: Facts): number =>
    cells.findLast((each) => each.cell <= cell && each.count)?.count ?? 0;
  return cells.toSorted((a, b) => turn(a) - turn(b));
}

/** The cells below that ran before this one and have to do with it, or with another such. */
function ranEarlier(all: readonly Facts[], own: Facts): Facts[] {
  const below = all.filter(({ cell, count }) => cell > own.cell && count && count < (own.count ?? 0));
  const found = [own];
  for (const { needs, touches } of found)
    found.push(
      ...below.filter(
        (each) => !found.includes(each) && (share(each.touches, touches) || share(each.defines, needs)),
      ),
    );
  return byCounts(found.slice(1));
}

function ranLater(all: readonly Facts[], own: Facts): Facts[] {
  return all.filter(
    ({ cell, count = 0, touches }) =>
      cell < own.cell && count > (own.count ?? Infinity) && share(touches, own.touches),
  );
}

/** The cells below that define what it lacks, each after those that it needs in its turn. */
function definers(all: readonly Facts[], own: Facts, missing: string | undefined): Facts[] {
  const known = new Set(all.flatMap(({ cell, defines }) => (cell < own.cell ? [...defines] : [])));
  const visited = new Set<Facts>();
  const provide = (name: string): Facts[] => {
    const definer = all.find(
      (each) => each.cell > own.cell && each.defines.has(name) && !each.needs.has(name),
    );
    if (known.has(name) || !definer || visited.has(definer)) return [];
    visited.add(definer);
    return [...[...definer.needs].flatMap(provide), definer];
  };
  return missing === undefined ? [] : [missing, ...own.needs].flatMap(provide);
}

function before(all: readonly Facts[], own: Facts, moved: readonly Facts[]): Facts[] {
  return all.flatMap((each) => (each === own ? [...moved, own] : moved.includes(each) ? [] : each));
}

/** Puts it above the first of `later` that defines nothing which it lacks. */
function after(all: readonly Facts[], own: Facts, later: readonly Facts[]): readonly Facts[] {
  const hasAll = ({ cell }: Facts): boolean =>
    [...own.needs].every((name) => (all.find(({ defines }) => defines.has(name))?.cell ?? -1) < cell);
  const first = later.find(hasAll);
  return first ? before(all, first, [own]) : all;
}

/** Text stays above the code that it was above. */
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
