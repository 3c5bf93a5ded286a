// A second opinion on the cells that a repair reports as the same as in its reference run. It shares no code with
// cmbuild's comparison: it takes the numbers out of both outputs' text, and compares them in order.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const TOLERANCE = 1e-4;
/** Addresses of objects, and the sizes in a figure's description. */
const NOT_A_RESULT = /0x[0-9a-f]+|<Figure size[^>]*>|\b(u?int|float|complex)\d+/g;

/** `folder` holds a result of repair.notebook. Gives how many cells were checked, and those whose numbers differ. */
export function checkCellsCalledSame(folder) {
  if (!existsSync(join(folder, 'reference.ipynb'))) return { checked: 0, differing: [] };
  const [repair, old, now] = ['repair.json', 'reference.ipynb', 'seeded.ipynb'].map((name) =>
    JSON.parse(readFileSync(join(folder, name), 'utf8')),
  );
  const pairs = repair.cells
    .filter(({ result }) => result === 'same')
    .map(({ cell }) => ({
      cell,
      sides: [old.cells[repair.origins[cell - 1] - 1], now.cells[cell - 1]].map(numbersIn),
    }))
    .filter(({ sides }) => sides.flat().length > 0);
  const agree = ([a, b]) =>
    a.length === b.length &&
    a.every(
      (value, at) => Math.abs(value - b[at]) <= TOLERANCE * Math.max(Math.abs(value), Math.abs(b[at]), 1e-6),
    );
  return {
    checked: pairs.length,
    differing: pairs.filter(({ sides }) => !agree(sides)).map(({ cell }) => cell),
  };
}

function numbersIn({ outputs = [] } = {}) {
  const text = outputs.flatMap((output) =>
    output.name === 'stderr' ? [] : (output.text ?? output.data?.['text/plain'] ?? []),
  );
  return (
    text
      .join('')
      .replace(NOT_A_RESULT, '')
      .match(/-?\d+\.?\d*(e[-+]?\d+)?/g) ?? []
  ).map(Number);
}
