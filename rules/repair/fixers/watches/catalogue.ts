// Watches the code that the catalogue's `silent` entries match.

import type { Syntax } from '../../../python/index.js';
import type { NotebookAge } from '../../notebook-age.js';
import { withHoles } from '../../probe.js';
import { type CatalogueEntry, holesIn } from '../../read-catalogue.js';
import { type Code, type Edit, wrapping } from '../../syntax/code.js';
import type { Match } from '../../syntax/pattern.js';
import { applyRewrite, matchEntry } from '../from-catalogue.js';
import type { WatchedCode } from './watched-code.js';

export function catalogueWatches(
  code: Code,
  entries: readonly CatalogueEntry[],
  age: NotebookAge,
): WatchedCode[] {
  const text = code.cells.join('\n');
  const silent = entries
    .filter(
      ({ silent, mentions }) =>
        silent !== undefined && age.lastRanBefore(silent) !== 'no' && (mentions?.test(text) ?? true),
    )
    // Trying every pattern at every node of a large module would take longer than running it.
    .map((entry) => ({
      ...entry,
      rewrites: entry.rewrites.filter(({ find }) => find.words.every((word) => text.includes(word))),
    }))
    .filter(({ rewrites }) => rewrites.length > 0);
  const types = new Set(
    silent.flatMap((entry) => entry.rewrites.flatMap(({ find }) => find.root?.type ?? [])),
  );
  return (types.size > 0 ? code.all(...types) : []).flatMap((place) =>
    silent.flatMap((entry): WatchedCode | [] => {
      const found = matchEntry(code, entry, place);
      if (!found) return [];
      return {
        ...place,
        reason: entry.reason,
        isCertain: age.lastRanBefore(entry.silent ?? '') === 'yes',
        instrument: (id) => instrument(id, entry, found.match),
        fix: (pending) => void applyRewrite(pending, entry, found),
      };
    }),
  );
}

/** Passes each hole that the conditions name through the probe, which tests them once it has all. */
function instrument(id: number, { when = 'True', shows = 'True' }: CatalogueEntry, match: Match): Edit[] {
  // An assignment cannot be passed to the probe, but its value can.
  const whole = (match.node.type.endsWith('assignment') && match.node.child('right')) || match.node;
  const named = holesIn(when, shows).map((hole) => [hole, match.captured.get(hole) ?? whole] as const);
  // The name after a dot has no value of its own, and stands for itself as text.
  const values = named.filter(([, node]) => node.role !== 'attribute');
  const watched = values.length > 0 ? values : [['result', whole] as const];
  const conditions = [when, shows].map((condition) =>
    JSON.stringify(
      withHoles(
        condition.replace(/\$(\w+)/g, (written, hole: string) => {
          const node = match.captured.get(hole);
          return node?.role === 'attribute' ? `'${node.text}'` : written;
        }),
      ),
    ),
  );
  return watched.flatMap(([hole, node]) => {
    const [open, close] = node.type === 'slice' ? ['__cmbuild__.key[', ']'] : ['(', ')'];
    const [before, after] = isSoleGenerator(node) ? ['(', ')'] : ['', ''];
    return wrapping(
      { cell: match.cell, node },
      `${before}__cmbuild__.see(${id}, "hole_${hole}", ${open}`,
      `${close}, ${watched.length}, ${conditions.join(', ')})${after}`,
    );
  });
}

/** As in `f(x for x in y)`, where the generator's brackets are the call's too. */
function isSoleGenerator(node: Syntax): boolean {
  return node.role === 'arguments';
}
