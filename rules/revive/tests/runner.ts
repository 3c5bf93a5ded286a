// The notebook that runs a file of tests, and what it reports of them.

import { basename, dirname, join, relative } from 'node:path';
import { isRecord } from '../../../src/index.js';
import { jsonIn, objectsIn } from '../../lib/json.js';
import { type Cell, type Notebook, writeNotebook } from '../../notebook/index.js';
import { portableSource } from '../../python/index.js';

export interface Runner {
  /** It is in no project, and takes this path in the step. */
  readonly absolute: string;
  readonly text: string;
}

export interface TestResults {
  readonly passed: number;
  readonly skipped: number;
  /** `name` is pytest's for the test, or the file's if that cannot be imported. `place` is as in `a/b.py:12`. */
  readonly failed: readonly { readonly name: string; readonly error: string; readonly place: string }[];
}

/** After this many different exceptions that no edit removes, the other tests run with no repair. */
const TURNS = 12;

export async function runnerFor(
  tests: string,
  project: string,
  leftOut: readonly string[] = [],
): Promise<Runner> {
  const home = dirname(tests);
  const given = [basename(tests), relative(home, project) || '.', leftOut].map((each) =>
    JSON.stringify(each),
  );
  const source = await portableSource(new URL('./run_tests.py', import.meta.url));
  const cells = [
    [
      'import pytest',
      // In a string, it is out of the repair's reach.
      `exec(r'''${source}''')`,
      // A step gets only the code that is named, and pytest loads these by itself.
      'LOADED = ["conftest.py", "__init__.py"]',
      `tests = Tests(${given.join(', ')})`,
    ].join('\n'),
    ...Array.from({ length: TURNS }, (_, turn) => `tests.run(${turn})`),
    `tests.run(${TURNS}, stops=False)`,
    'tests.report()',
  ].map((source): Cell => ({ cell_type: 'code', execution_count: null, metadata: {}, outputs: [], source }));
  return {
    absolute: join(home, `run-${leftOut.length > 0 ? 'passing-' : ''}${basename(tests, '.py')}.ipynb`),
    text: writeNotebook({ cells, metadata: {}, nbformat: 4, nbformat_minor: 4 }),
  };
}

/** Undefined if the run did not get to its end. */
export function testResultsIn({ cells }: Notebook): TestResults | undefined {
  const printed = cells.at(-1)?.outputs?.findLast(({ name }) => name === 'stdout')?.text;
  const results = jsonIn([printed ?? []].flat().join(''));
  if (!isRecord(results)) return undefined;
  return {
    passed: Number(results.passed),
    skipped: Number(results.skipped),
    failed: objectsIn(results.failed).map(({ name, error, place }) => ({
      name: String(name),
      error: String(error),
      place: String(place),
    })),
  };
}
