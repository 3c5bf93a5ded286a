// What a plan without a model reads from a README and from a package's configuration.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readPackageInfo } from '../../dist/rules/repo/planning/package-files.js';
import { readmeCommands } from '../../dist/rules/repo/planning/readme-commands.js';

const commands = (path, lines) =>
  readmeCommands(lines.join('\n'), path).map(({ line, command }) => `${line} ${command}`);
const packageOf = (files) =>
  readPackageInfo({
    paths: Object.keys(files),
    sizes: new Map(Object.keys(files).map((path) => [path, 1])),
    texts: new Map(Object.entries(files)),
  });

test("a Markdown README's commands are found in lists and quotations, with their line numbers", () => {
  const lines = [
    ...['> ```sh', '> make a', '> ```', ''],
    ...['1. Train:', '', '    make b', '2. `make c`', ''],
    ...['~~~~bash', 'make d', '~~~~', '```python', 'make = 1', '```', ''],
    ...['| Shell |', '| --- |', '| `bash` |'],
  ];
  assert.deepEqual(commands('README.md', lines), ['2 make a', '7 make b', '8 make c', '11 make d']);
});

test('in reStructuredText, a heading is no fence, and a directive names the language', () => {
  const lines = ['Use', '~~~', 'Run::', '', '  make a', '', '.. code-block:: python', '', '    make = 1'];
  assert.deepEqual(commands('README.rst', lines), ['5 make a']);
});

test('programs and the test extra come from their own tables', () => {
  const { isPackage, testExtra, programs } = packageOf({
    'pyproject.toml':
      '[project]\nreadme = "README.md"\noptional-dependencies = { "tests" = ["a"] }\nscripts."fit" = "a.b:c"',
    'setup.cfg':
      '[metadata]\nversion = 1.0\n[options.entry_points]\nconsole_scripts =\n    plot = a:b\n    show=a:c\n',
  });
  assert.deepEqual([isPackage, testExtra, [...programs]], [true, 'tests', ['fit', 'plot', 'show']]);
  assert.ok(packageOf({ 'setup.cfg': '[entry_points]\nconsole_scripts = one = a:b' }).programs.has('one'));
});

test('a pyproject.toml of tool settings is not installed, and an invalid one is left for pip to report', () => {
  assert.equal(packageOf({}).isPackage, false);
  assert.equal(packageOf({ 'pyproject.toml': '[tool.black]\nline-length = 100' }).isPackage, false);
  assert.equal(packageOf({ 'pyproject.toml': '[project\nname =' }).isPackage, true);
});
