// Code that still runs, but no longer does what it did. A trial run watches the places where that
// may be so, and the values that pass through them decide.

import { calledName } from '../../python/index.js';
import type { Era } from '../notebook-age.js';
import { withHoles } from '../probe.js';
import { type Entry, holesIn } from '../read-catalogue.js';
import { type Code, type Edit, inserting, type Place, replacing } from '../syntax/code.js';
import { Draft } from '../syntax/pending-edits.js';
import type { Fix } from './fixer.js';
import { LISTS_REASON, listMakers, wrapping } from './float-indexes.js';
import { findAt, rewriteIn } from './from-catalogue.js';

export interface Drift {
  /** Counted from 1, over all cells. */
  readonly cell: number;
  readonly line: number;
  readonly code: string;
  readonly reason: string;
}

interface Suspect extends Place {
  readonly reason: string;
  /** The notebook is certainly from before the change. */
  readonly sure: boolean;
  /** Edits that pass its values through the probe, each as what goes before and what goes after. */
  watch(site: number): Edit[];
  fix(draft: Draft): void;
}

const DIVISION = 'Python 3.0: / between whole numbers used to round down';

export class DriftWatch {
  private readonly sites = new Map<string, number>();
  private readonly seen = new Map<number, Set<string>>();
  private known: { code: Code; era: Era; suspects: Suspect[] } | undefined;

  constructor(
    private readonly entries: readonly Entry[],
    public era: Era,
  ) {}

  /** Whether the code has a place worth watching that no trial has watched. */
  hasNews(code: Code): boolean {
    return this.suspects(code).some((suspect) => !this.sites.has(keyOf(suspect)));
  }

  /** A cell's text with the probe in it. Its lines and statements stay where they are. */
  watched(code: Code, cell: number): string {
    const suspects = this.suspects(code).filter((suspect) => suspect.cell === cell);
    const edits = suspects.map((suspect) => {
      const site = this.sites.get(keyOf(suspect)) ?? this.sites.size;
      this.sites.set(keyOf(suspect), site);
      return suspect.watch(site);
    });
    // Where wrappers share an end, the outer one opens first and closes last.
    const pairs = edits.flatMap((all) =>
      all.flatMap((edit, index) => (index % 2 === 0 ? [[edit, all[index + 1] ?? edit] as const] : [])),
    );
    pairs.sort(([a, aEnd], [b, bEnd]) => a.start - b.start || bEnd.end - aEnd.end);
    const middles = suspects.flatMap(({ node, reason }) =>
      reason === DIVISION && node.type === 'binary_operator' ? (node.child('operator') ?? []) : [],
    );
    const all = [
      ...pairs.map(([, close]) => close).reverse(),
      ...pairs.map(([open]) => open),
      ...middles.map((node) => replacing({ cell, node }, ',')),
    ];
    return code.edited(all).cells[cell] ?? '';
  }

  hear(sightings: ReadonlyMap<number, readonly string[]>): void {
    for (const [site, kinds] of sightings)
      this.seen.set(site, new Set([...(this.seen.get(site) ?? []), ...kinds]));
  }

  /** One kind of drift put right, wherever it was all that was seen. `bold` takes in the less sure too. */
  nextFix(code: Code, bold: boolean): Fix | undefined {
    const fixable = this.suspects(code).filter((suspect) => {
      const seen = this.seenAt(suspect);
      return seen.size > 0 && !seen.has('other') && (suspect.sure || bold);
    });
    for (const reason of new Set(fixable.map((suspect) => suspect.reason))) {
      const draft = new Draft(code);
      const chosen = fixable.filter((suspect) => suspect.reason === reason);
      for (const suspect of chosen) suspect.fix(draft);
      const fixed = draft.finish();
      if (fixed.cells.some((text, cell) => text !== code.cells[cell])) return { code: fixed, reason };
    }
    return undefined;
  }

  /** The places where drift was seen that are still in the code. */
  remaining(code: Code): Drift[] {
    return this.suspects(code)
      .filter((suspect) => this.seenAt(suspect).has('drift'))
      .map(({ cell, node, reason }) => ({
        cell: cell + 1,
        line: node.line,
        code: node.text.split('\n')[0]?.slice(0, 200) ?? '',
        reason,
      }));
  }

  private seenAt(suspect: Suspect): ReadonlySet<string> {
    return this.seen.get(this.sites.get(keyOf(suspect)) ?? -1) ?? new Set();
  }

  private suspects(code: Code): Suspect[] {
    const { era } = this;
    if (this.known?.code !== code || this.known.era !== era) {
      const all = [
        ...(era.python2 ? [...divisions(code), ...lists(code)] : []),
        ...listed(code, this.entries, era),
      ];
      // A decorator such as numba's compiles the function, and would choke on the probe.
      const suspects = all.filter(
        ({ node }) =>
          !node.ancestors.some(
            (above) =>
              above.type === 'decorated_definition' &&
              /^@.*(jit|vectorize|function|script)/m.test(above.text),
          ),
      );
      this.known = { code, era, suspects };
    }
    return this.known.suspects;
  }
}

/** It stays the same when the code within a place is put right, and when other lines are edited. */
function keyOf({ cell, node, reason }: Suspect): string {
  return [cell, reason, node.text.replaceAll('//', '/').replace(/\blist\b|[()\s]/g, '')].join('\0');
}

function divisions(code: Code): Suspect[] {
  const future = code.all('future_import_statement').find(({ node }) => /\bdivision\b/.test(node.text));
  return code.all('binary_operator', 'augmented_assignment').flatMap((place): Suspect | [] => {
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
      sure: true,
      watch: (site) =>
        operator.text === '/'
          ? wrapping(place, `__cmbuild__.divide(${site}, `, ')')
          : wrapping(
              { cell, node: right },
              `__cmbuild__.divisor(${site}, ${left.text.replaceAll('\n', ' ')}, `,
              ')',
            ),
      fix: (draft) => draft.edits.push(inserting(cell, operator.start, '/')),
    };
  });
}

function lists(code: Code): Suspect[] {
  // A range serves as a list nearly everywhere, but does not print as one.
  const matters = ({ node }: Place): boolean =>
    calledName(node) !== 'range' ||
    node.parent?.type !== 'argument_list' ||
    node.parent.parent?.child('function')?.text === 'print';
  return listMakers(code)
    .filter(matters)
    .map((place) => ({
      ...place,
      reason: LISTS_REASON,
      sure: true,
      watch: (site) => wrapping(place, `__cmbuild__.listed(${site}, `, ')'),
      fix: (draft) => draft.edits.push(...wrapping(place, 'list(', ')')),
    }));
}

function listed(code: Code, entries: readonly Entry[], era: Era): Suspect[] {
  const silent = entries.filter((entry) => entry.silent !== undefined && era.precedes(entry.silent) !== 'no');
  const types = new Set(
    silent.flatMap((entry) => entry.rewrites.flatMap(({ find }) => find.root?.type ?? [])),
  );
  return (types.size > 0 ? code.all(...types) : []).flatMap((place) =>
    silent.flatMap((entry): Suspect | [] => {
      const found = findAt(code, entry, place);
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
        sure: era.precedes(entry.silent ?? '') === 'yes',
        watch: (site) =>
          watched.flatMap(([hole, node]) => {
            const [open, close] = node.type === 'slice' ? ['__cmbuild__.key[', ']'] : ['(', ')'];
            return wrapping(
              { cell: place.cell, node },
              `__cmbuild__.see(${site}, "hole_${hole}", ${open}`,
              `${close}, ${watched.length}, ${condition})`,
            );
          }),
        fix: (draft) => void rewriteIn(draft, entry, found),
      };
    }),
  );
}
