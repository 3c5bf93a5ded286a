// Which silent changes are fixed, given what a trial run observed.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pythonParser } from '../../dist/rules/python/source/syntax-tree.js';
import { SilentChangeDetector } from '../../dist/rules/repair/fixers/silent-changes.js';
import { readEntries } from '../../dist/rules/repair/read-catalogue.js';
import { Code } from '../../dist/rules/repair/syntax/code.js';

await pythonParser();
const ENTRIES = readEntries(
  'mine.yaml',
  `entries:
  - { in: lib 2.0, why: inner, silent: 2020-01-01, rewrite: { $x.a(): $x.a().old() } }
  - { in: lib 2.0, why: outer, silent: 2020-01-01, rewrite: { $x.b(): $x.b(old=True) } }`,
);

/** The code after every fix, if the same was observed at each site. */
function fixed(text, observed) {
  const detector = new SilentChangeDetector(ENTRIES, { python2: false, lastRanBefore: () => 'yes' });
  let code = new Code([text]);
  const ids = [...detector.instrumented(code, 0).matchAll(/see\((\d+)/g)].map(([, id]) => Number(id));
  detector.record(new Map(ids.map((id) => [id, observed])));
  for (let count = 0; count < 10; count++) code = detector.nextFix(code, false)?.code ?? code;
  return code.cells[0];
}

test('a silent change is fixed only where a value showed it, and none ruled the fix out', () => {
  assert.equal(fixed('x.b()', ['harmless', 'drift']), 'x.b(old=True)');
  assert.equal(fixed('x.b()', ['harmless']), 'x.b()');
  assert.equal(fixed('x.b()', ['drift', 'other']), 'x.b()');
});

test('a fix is made once, and the code around it is still fixed without another run', () => {
  assert.equal(fixed('y.a()\nx.a().b()', ['drift']), 'y.a().old()\nx.a().old().b(old=True)');
});
