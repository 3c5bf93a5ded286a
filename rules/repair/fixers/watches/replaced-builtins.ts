// Watches calls of max, min, round and the like, which `from numpy import *` replaces since NumPy 2.

import { knownPackages } from '../../../python/index.js';
import type { NotebookAge } from '../../notebook-age.js';
import { type Code, inserting, wrapping } from '../../syntax/code.js';
import { NUMPY_2_DAY } from './promotion.js';
import type { WatchedCode } from './watched-code.js';

const REASON =
  "NumPy 2.0: importing all its names now replaces Python's own max, min, round, abs, pow and bool";
const NAMES = /^(max|min|round|abs|pow|bool)$/;

export function replacedBuiltinWatches(code: Code, age: NotebookAge): WatchedCode[] {
  const ranBefore = age.lastRanBefore(NUMPY_2_DAY);
  const sources = ranBefore === 'no' ? [] : endsOfStarImports(code);
  return (sources.length > 0 ? code.all('call') : []).flatMap(({ cell, node: call }): WatchedCode | [] => {
    const node = call.child('function');
    const name = node?.text ?? '';
    if (!node || !NAMES.test(name) || code.importOf(name, { cell, node })) return [];
    return {
      ...{ cell, node: call, reason: REASON, isCertain: ranBefore === 'yes' },
      instrument: (id) => wrapping({ cell, node }, `__cmbuild__.replaced.function(${id}, "${name}", `, ')'),
      fix({ edits }) {
        for (const { cell, at, indent } of sources) {
          const edit = inserting(cell, at, `\n${indent}from builtins import ${name}`);
          if (!edits.some((each) => each.cell === cell && each.start === at && each.text === edit.text))
            edits.push(edit);
        }
      },
    };
  });
}

/** The end of each line that may bring in all of NumPy's names, as a module of the project does if it has that import. */
function endsOfStarImports(code: Code): { cell: number; at: number; indent: string }[] {
  const { packages, standard } = knownPackages();
  const stars = code.imports
    .filter(({ local, bound }) => {
      const [root = ''] = bound.split('.');
      return local === '*' && (bound === 'numpy' || !(packages.has(root) || standard.has(root)));
    })
    .map(({ cell, node }) => ({
      cell,
      at: node.end + (/^.*/.exec(node.source.slice(node.end))?.[0].length ?? 0),
      indent: node.statement.indent,
    }));
  const magics = code.cells.flatMap((text, cell) =>
    [...text.matchAll(/^([ \t]*)%pylab\b.*/gm)].map(({ 0: line, 1: indent = '', index }) => ({
      cell,
      at: index + line.length,
      indent,
    })),
  );
  return [...stars, ...magics];
}
