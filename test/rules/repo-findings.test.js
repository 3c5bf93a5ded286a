// What is read from a repository's run: its stated results, the causes of its failures, and edits to its examples.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { withEditedExamples } from '../../dist/rules/repo/running/example-edits.js';
import { compareStatedOutput } from '../../dist/rules/repo/running/stated-output.js';
import { causeOf } from '../../dist/rules/repo/scoring/failure-causes.js';
import { whatRuns } from '../../dist/rules/repo/scoring/what-runs.js';

const logOf = (command, returncode, stdout, stderr = '') => ({ command, returncode, stdout, stderr });

test('a stated output is reproduced only if each of its lines is printed, in order and to its last digit', () => {
  const cases = [
    ['accuracy: 0.85', 'loading\naccuracy:  0.8512', 'same'],
    ['accuracy: 0.85', 'accuracy: 0.856', 'differs'],
    ['rows: 100', 'rows: 100.4', 'differs'],
    ["{'p': 0.4999999999999999}", "{'p': np.float64(0.5)}", 'same'],
    ['p = 1.5e-08', 'p = 2.5e-08', 'differs'],
    [
      'epoch 1 loss 0.9\n...\nepoch 3 loss 0.2',
      'epoch 1 loss 0.9\nepoch 2 loss 0.5\nepoch 3 loss 0.2',
      'same',
    ],
    ['A\nscore 1\nB\nscore 2', 'A\nscore 2\nB\nscore 1', 'unknown'],
    ['accuracy: 0.85\nrecall: 0.5', 'accuracy: 0.85', 'unknown'],
    ['True', 'False', 'unknown'],
    ['took 3.2 s', 'took 9.0 s', undefined],
  ];
  for (const [stated, printed, verdict] of cases)
    assert.equal(compareStatedOutput(stated, printed)?.verdict, verdict, stated);
});

test("a failed install names the package and its own error, not pip's last words", () => {
  const failed = (...lines) =>
    causeOf(
      logOf('pip install', 1, 'Collecting six\nCollecting old==0.1 (from -r a)', lines.join('\n')),
      true,
    );
  const end = [
    '[end of output]',
    'note: This error originates from a subprocess',
    "ERROR: Failed to build 'old'",
  ];
  assert.equal(
    failed("ModuleNotFoundError: No module named 'imp'", ...end),
    "old==0.1 does not build: ModuleNotFoundError: No module named 'imp'",
  );
  assert.equal(
    failed('need setuptools', 'for Py3k', ...end),
    'old==0.1 does not build: need setuptools for Py3k',
  );
  assert.equal(
    failed('ERROR: No matching distribution found for a==9'),
    'No matching distribution found for a==9',
  );
  assert.match(
    causeOf(logOf('python a.py', 1, '', 'urllib.error.URLError: <urlopen error>')),
    /Steps have no network/,
  );
});

test("a failed test's cause is its count and its own error", () => {
  const output = "E       fixture 'rows' not found\nERROR a.py::test_b\n2 passed, 1 error in 0.1s";
  const make = 'make: cython: No such file or directory\nmake: *** [Makefile:23: a.c] Error 127';
  assert.equal(causeOf(logOf('make test', 2, '', make)), 'make: cython: No such file or directory');
  assert.equal(causeOf(logOf('pytest', 1, output)), "2 passed, 1 error. fixture 'rows' not found");
});

test('a step that ends well without running anything does not count as a run', () => {
  const verdictOf = (command, stdout) => {
    const step_logs = [{ id: 'a', commands: [logOf(command, 0, stdout)], artifacts: {} }];
    return whatRuns('a', { obstacle: null, added: [], dated: null, log: { env_logs: [], step_logs } }, null)
      .documented.verdict;
  };
  assert.deepEqual(
    [
      verdictOf('pytest', '2 passed, 1 skipped in 0.1s'),
      verdictOf('pytest', 'ss\n2 skipped in 0.1s'),
      verdictOf('python -m unittest', 'Ran 0 tests in 0.000s'),
      verdictOf('python a.py', 'Usage: a.py FILE'),
      verdictOf('python a.py --help', 'Options'),
    ],
    ['yes', 'no', 'no', 'no', 'no'],
  );
});

test('an edit to an example keeps the prompts, the indentation and the line endings of its document', () => {
  const document =
    'Use::\r\n\r\n    >>> import a\r\n    >>> for n in a.old():\r\n    ...     print n\r\n    1\r\n\r\n    x = a.old()\r\n\r\n    y = 2\r\n';
  const before = ['import a\nfor n in a.old():\n    print n', 'x = a.old()\n\ny = 2'];
  const after = ['import b\nimport a\nfor n in a.old():\n    print(n)', 'x = b.new()\n\ny = 2'];
  assert.equal(
    withEditedExamples(document, before, after),
    'Use::\r\n\r\n    >>> import b\r\n    >>> import a\r\n    >>> for n in a.old():\r\n    ...     print(n)\r\n    1\r\n\r\n    x = b.new()\r\n\r\n    y = 2\r\n',
  );
  assert.equal(withEditedExamples(document, ['z = 1'], ['z = 2']), undefined);
});
