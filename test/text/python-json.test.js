// JSON with NaN and Infinity, as Python writes it.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parsePythonJson } from '../../dist/src/index.js';

test('NaN and Infinity are replaced, except within text', (t) => {
  const warn = t.mock.method(console, 'warn');
  assert.deepEqual(parsePythonJson('{"a": [NaN, -Infinity, 1.5], "b": "NaN\u2028"}', String), {
    a: ['NaN', '-Infinity', 1.5],
    b: 'NaN\u2028',
  });
  assert.equal(
    parsePythonJson('Infinity\n', () => null),
    null,
  );
  assert.equal(warn.mock.callCount(), 0);
});

test('broken or oversized JSON is refused', () => {
  for (const text of ['{"a": 1,}', '{"a": NaN, "b'])
    assert.throws(() => parsePythonJson(text, String), SyntaxError);
  assert.throws(() => parsePythonJson(`[NaN, "${'x'.repeat(2 ** 25)}"]`, String), /only up to 32 MiB/);
});
