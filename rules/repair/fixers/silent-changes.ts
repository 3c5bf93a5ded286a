// Detects and fixes silent changes (`drift` in settings and reports): code that still runs, but behaves
// differently now. A trial run wraps each candidate in a call to probe.py, which checks the actual values.

import { calledName } from '../../python/index.js';
import type { NotebookAge } from '../notebook-age.js';
import { withHoles } from '../probe.js';
import { type CatalogueEntry, holesIn } from '../read-catalogue.js';
import { type CellNode, type Code, type Edit, inserting, replacing, wrapping } from '../syntax/code.js';
import { PendingEdits } from '../syntax/pending-edits.js';
import type { Fix } from './fixer.js';
import { applyRewrite, matchEntry } from './from-catalogue.js';
import { LISTS_REASON, listCalls } from './lazy-iterators.js';

export interface SilentChange {
  /** Counted from 1, over all cells. */
  readonly cell: number;
  readonly line: number;
  readonly code: string;
  readonly reason: string;
}

interface WatchedCode extends CellNode {
  readonly reason: string;
  /** The notebook is certainly from before the change. */
  readonly isCertain: boolean;
  /** Edits that wrap its values in calls to the probe, in pairs: the opening text, then the closing text. */
  instrument(id: number): Edit[];
  fix(pending: PendingEdits): void;
}

const DIVISION = 'Python 3.0: / between whole numbers used to round down';

export class SilentChangeDetector {
  private readonly ids = new Map<string, number>();
  private readonly seen = new Map<number, Set<string>>();
  private cached: { code: Code; age: NotebookAge; watches: WatchedCode[] } | undefined;

  constructor(
    private readonly entries: readonly CatalogueEntry[],
    public age: NotebookAge,
  ) {}

  /** Whether the code has a possible silent change that no trial has watched. */
  hasUnwatched(code: Code): boolean {
    return this.findWatches(code).some((watch) => !this.ids.has(keyOf(watch)));
  }

  /** A cell's text with the probe in it. Its lines and statements stay where they are. */
  instrumented(code: Code, cell: number): string {
    const watches = this.findWatches(code).filter((watch) => watch.cell === cell);
    const edits = watches.map((watch) => {
      const id = this.ids.get(keyOf(watch)) ?? this.ids.size;
      this.ids.set(keyOf(watch), id);
      return watch.instrument(id);
    });
    // Where wrappers share an end, the outer one opens first and closes last.
    const pairs = edits.flatMap((all) =>
      all.flatMap((edit, index) => (index % 2 === 0 ? [[edit, all[index + 1] ?? edit] as const] : [])),
    );
    pairs.sort(([a, aEnd], [b, bEnd]) => a.start - b.start || bEnd.end - aEnd.end);
    const middles = watches.flatMap(({ node, reason }) =>
      reason === DIVISION && node.type === 'binary_operator' ? (node.child('operator') ?? []) : [],
    );
    const all = [
      ...pairs.map(([, close]) => close).reverse(),
      ...pairs.map(([open]) => open),
      ...middles.map((node) => replacing({ cell, node }, ',')),
    ];
    return code.edited(all).cells[cell] ?? '';
  }

  record(observations: ReadonlyMap<number, readonly string[]>): void {
    for (const [id, kinds] of observations)
      this.seen.set(id, new Set([...(this.seen.get(id) ?? []), ...kinds]));
  }

  /**
   * Fixes one kind of silent change, wherever every observed value fitted it. `includeUncertain` also
   * fixes changes that the notebook may be too recent for.
   */
  nextFix(code: Code, includeUncertain: boolean): Fix | undefined {
    const fixable = this.findWatches(code).filter((watch) => {
      const seen = this.seenAt(watch);
      return seen.size > 0 && !seen.has('other') && (watch.isCertain || includeUncertain);
    });
    for (const reason of new Set(fixable.map((watch) => watch.reason))) {
      const pending = new PendingEdits(code);
      const chosen = fixable.filter((watch) => watch.reason === reason);
      for (const watch of chosen) watch.fix(pending);
      const fixed = pending.finish();
      if (fixed.cells.some((text, cell) => text !== code.cells[cell])) return { code: fixed, reason };
    }
    return undefined;
  }

  /** The silent changes that were observed and have not been fixed. */
  remaining(code: Code): SilentChange[] {
    return this.findWatches(code)
      .filter((watch) => this.seenAt(watch).has('drift'))
      .map(({ cell, node, reason }) => ({
        cell: cell + 1,
        line: node.line,
        code: node.text.split('\n')[0]?.slice(0, 200) ?? '',
        reason,
      }));
  }

  private seenAt(watch: WatchedCode): ReadonlySet<string> {
    return this.seen.get(this.ids.get(keyOf(watch)) ?? -1) ?? new Set();
  }

  private findWatches(code: Code): WatchedCode[] {
    const { age } = this;
    if (this.cached?.code !== code || this.cached.age !== age) {
      const all = [
        ...(age.python2 ? [...divisionWatches(code), ...listWatches(code)] : []),
        ...catalogueWatches(code, this.entries, age),
      ];
      // A decorator such as numba's compiles the function, and cannot compile a call to the probe.
      const watches = all.filter(
        ({ node }) =>
          !node.ancestors.some(
            (above) =>
              above.type === 'decorated_definition' &&
              /^@.*(jit|vectorize|function|script)/m.test(above.text),
          ),
      );
      this.cached = { code, age, watches };
    }
    return this.cached.watches;
  }
}

/** Identifies watched code across edits: the key survives fixes inside that code, and edits to other lines. */
function keyOf({ cell, node, reason }: WatchedCode): string {
  return [cell, reason, node.text.replaceAll('//', '/').replace(/\blist\b|[()\s]/g, '')].join('\0');
}

function divisionWatches(code: Code): WatchedCode[] {
  const future = code.all('future_import_statement').find(({ node }) => /\bdivision\b/.test(node.text));
  return code.all('binary_operator', 'augmented_assignment').flatMap((place): WatchedCode | [] => {
    const { cell, node } = place;
    const [left, operator, right] = [node.child('left'), node.child('operator'), node.child('right')];
    if (!left || !right || !operator || !/^\/=?$/.test(operator.text) || (future && future.cell <= cell))
      return [];
    if (
      [left, right].some(({ type }) => type === 'float') ||
      (operator.text === '/=' && left.all('call').length > 0)
    )
      return [];
    return {
      ...place,
      reason: DIVISION,
      isCertain: true,
      instrument: (id) =>
        operator.text === '/'
          ? wrapping(place, `__cmbuild__.divide(${id}, `, ')')
          : wrapping(
              { cell, node: right },
              `__cmbuild__.divisor(${id}, ${left.text.replaceAll('\n', ' ')}, `,
              ')',
            ),
      fix: (pending) => pending.edits.push(inserting(cell, operator.start, '/')),
    };
  });
}

function listWatches(code: Code): WatchedCode[] {
  // A range serves as a list nearly everywhere, but does not print as one.
  const matters = ({ node }: CellNode): boolean =>
    calledName(node) !== 'range' ||
    node.parent?.type !== 'argument_list' ||
    node.parent.parent?.child('function')?.text === 'print';
  return listCalls(code)
    .filter(matters)
    .map((place) => ({
      ...place,
      reason: LISTS_REASON,
      isCertain: true,
      instrument: (id) => wrapping(place, `__cmbuild__.listed(${id}, `, ')'),
      fix: (pending) => pending.edits.push(...wrapping(place, 'list(', ')')),
    }));
}

function catalogueWatches(code: Code, entries: readonly CatalogueEntry[], age: NotebookAge): WatchedCode[] {
  const silent = entries.filter(
    (entry) => entry.silent !== undefined && age.lastRanBefore(entry.silent) !== 'no',
  );
  const types = new Set(
    silent.flatMap((entry) => entry.rewrites.flatMap(({ find }) => find.root?.type ?? [])),
  );
  return (types.size > 0 ? code.all(...types) : []).flatMap((place) =>
    silent.flatMap((entry): WatchedCode | [] => {
      const found = matchEntry(code, entry, place);
      if (!found) return [];
      const holes = holesIn(entry.when);
      // An assignment cannot be passed to the probe, but its value can.
      const whole = (place.node.type.endsWith('assignment') && place.node.child('right')) || place.node;
      const watched =
        holes.length > 0
          ? holes.map((hole) => [hole, found.match.captured.get(hole) ?? whole] as const)
          : [['all', whole] as const];
      const condition = JSON.stringify(withHoles(entry.when ?? 'True'));
      return {
        ...place,
        reason: entry.reason,
        isCertain: age.lastRanBefore(entry.silent ?? '') === 'yes',
        instrument: (id) =>
          watched.flatMap(([hole, node]) => {
            const [open, close] = node.type === 'slice' ? ['__cmbuild__.key[', ']'] : ['(', ')'];
            return wrapping(
              { cell: place.cell, node },
              `__cmbuild__.see(${id}, "hole_${hole}", ${open}`,
              `${close}, ${watched.length}, ${condition})`,
            );
          }),
        fix: (pending) => void applyRewrite(pending, entry, found),
      };
    }),
  );
}
