// Detects and fixes silent changes (`drift` in settings and reports): code that still runs, but behaves
// differently now. A trial run wraps each candidate in a call to probe.py, which checks the actual values.

import type { Syntax } from '../../python/index.js';
import type { NotebookAge } from '../notebook-age.js';
import type { CatalogueEntry } from '../read-catalogue.js';
import type { Code } from '../syntax/code.js';
import { PendingEdits } from '../syntax/pending-edits.js';
import type { Fix } from './fixer.js';
import { catalogueWatches } from './watches/catalogue.js';
import { promotionWatches } from './watches/promotion.js';
import { divisionWatches, listWatches } from './watches/python2.js';
import { viewWatches } from './watches/views.js';
import type { WatchedCode } from './watches/watched-code.js';

export interface SilentChange {
  /** Counted from 1, over all cells. */
  readonly cell: number;
  readonly line: number;
  readonly code: string;
  readonly reason: string;
}

export class SilentChangeDetector {
  /** The reasons of fixes that made the results worse. Their changes are neither fixed nor reported. */
  readonly rejected = new Set<string>();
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
    const idOf = (watch: WatchedCode): number => {
      const id = this.ids.get(keyOf(watch)) ?? this.ids.size;
      this.ids.set(keyOf(watch), id);
      return id;
    };
    const edits = watches.map((watch) => watch.instrument(idOf(watch)));
    // Where wrappers share an end, the outer one opens first and closes last.
    const pairs = edits.flatMap((all) =>
      all.flatMap((edit, index) => (index % 2 === 0 ? [[edit, all[index + 1] ?? edit] as const] : [])),
    );
    pairs.sort(([a, aEnd], [b, bEnd]) => a.start - b.start || bEnd.end - aEnd.end);
    const all = [
      ...pairs.map(([, close]) => close).reverse(),
      ...pairs.map(([open]) => open),
      ...watches.flatMap((watch) => watch.replaceOperator?.(idOf(watch)) ?? []),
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
      if (this.rejected.has(watch.reason)) return false;
      const seen = this.seenAt(watch);
      const isShown = watch.fixesHarmless ? seen.size > 0 : seen.has('drift');
      return isShown && !seen.has('other') && (watch.isCertain || includeUncertain);
    });
    for (const reason of new Set(fixable.map((watch) => watch.reason))) {
      const pending = new PendingEdits(code);
      const chosen = fixable.filter((watch) => watch.reason === reason);
      for (const watch of chosen) watch.fix(pending, this.seenAt(watch));
      const fixed = pending.finish();
      if (fixed.cells.every((text, cell) => text === code.cells[cell])) continue;
      this.carryOver(code, fixed, reason);
      return { code: fixed, reason, entries: this.entries.filter((entry) => entry.reason === reason) };
    }
    return undefined;
  }

  /** The silent changes that were observed and have not been fixed. */
  remaining(code: Code): SilentChange[] {
    return this.findWatches(code)
      .filter((watch) => this.seenAt(watch).has('drift') && !this.rejected.has(watch.reason))
      .map(({ cell, node, reason }) => ({
        cell: cell + 1,
        line: node.line,
        code: node.text.split('\n')[0]?.slice(0, 200) ?? '',
        reason,
      }));
  }

  /** A fix changes the text of the watched code around it. What was observed there still holds. */
  private carryOver(code: Code, fixed: Code, fixedReason: string): void {
    const [before = [], after = []] = [code, fixed].map((each) => this.findWatches(each));
    for (const watch of after) {
      if (watch.reason === fixedReason || this.ids.has(keyOf(watch))) continue;
      const isAlike = ({ cell, reason }: WatchedCode): boolean =>
        cell === watch.cell && reason === watch.reason;
      const [old, fresh] = [before.filter(isAlike), after.filter(isAlike)];
      const earlier = old.length === fresh.length ? old[fresh.indexOf(watch)] : undefined;
      const seen = earlier && this.seenAt(earlier);
      if (!seen?.has('drift')) continue;
      this.seen.set(this.ids.size, new Set(seen));
      this.ids.set(keyOf(watch), this.ids.size);
    }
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
        ...viewWatches(code, age),
        ...promotionWatches(code, age),
      ];
      const text = code.cells.join('\n');
      const watches = all.filter(({ node }) => !node.ancestors.some((above) => runsElsewhere(above, text)));
      this.cached = { code, age, watches };
    }
    return this.cached.watches;
  }
}

/** Identifies watched code across edits: the key survives fixes inside that code, and edits to other lines. */
function keyOf({ cell, node, reason }: WatchedCode): string {
  return [cell, reason, node.text.replaceAll('//', '/').replace(/\blist\b|[()\s]/g, '')].join('\0');
}

/** A function that is compiled, as by numba, or sent to another process, cannot call the probe. */
function runsElsewhere(node: Syntax, notebook: string): boolean {
  if (node.type === 'decorated_definition')
    return /^@.*(jit|vectorize|function|script|delayed|remote|udf)/m.test(node.text);
  const name = node.type === 'function_definition' ? node.child('name')?.text : undefined;
  return name !== undefined && new RegExp(`\\b(n?jit|delayed|udf)\\(\\s*${name}\\b`).test(notebook);
}
