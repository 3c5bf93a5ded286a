// Finding a missing file in a project, without a kernel.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pythonParser } from '../../dist/rules/python/source/syntax-tree.js';
import { withoutColab } from '../../dist/rules/repair/data/colab.js';
import { Listing } from '../../dist/rules/repair/data/listing.js';
import { locate } from '../../dist/rules/repair/data/locate.js';
import { withPath } from '../../dist/rules/repair/data/path-edits.js';
import { missingPathIn } from '../../dist/rules/repair/data/path-text.js';
import { Code } from '../../dist/rules/repair/syntax/code.js';
import { inputFile } from '../fuzz/rule-context.js';

await pythonParser();

test("the missing path is read from each library's message", () => {
  for (const [message, path] of [
    [`FileNotFoundError: [Errno 2] No such file or directory: "it's.csv"`, "it's.csv"],
    ["IOError: [Errno 2] No such file or directory: u'C:\\\\a\\\\b.csv'", 'C:/a/b.csv'],
    ["FileNotFoundError: File b'a b.csv' does not exist", 'a b.csv'],
    ['IOError: File a.csv does not exist', 'a.csv'],
    ['FileNotFoundError: d/a.txt not found.', 'd/a.txt'],
    ["OSError: Unable to open file (unable to open file: name = 'a.h5', errno = 2)", 'a.h5'],
    ["OSError: Cannot save file into a non-existent directory: 'out'", 'out'],
    [
      "CommandFailed: `head a` ended with exit status 1: head: cannot open 'a' for reading: No such file",
      'a',
    ],
    ['KeyError: 1', undefined],
  ])
    assert.equal(missingPathIn(message), path, message);
});

test('a file is chosen only where one fits best', async () => {
  for (const [written, contents, expected] of [
    ['/me/b/X.csv', { 'a/x.csv': '1', 'b/x.csv': '2' }, 'b/x.csv'],
    ['x.csv', { 'a/x.csv': '1', 'nb/data/x.csv': '2' }, 'nb/data/x.csv'],
    ['x.csv', { 'a/x.csv': '1', 'b/x.csv': '1' }, 'a/x.csv'],
    ['x.csv', { 'a/x.csv': '1', 'b/x.csv': '2' }, undefined],
    ['train/x.csv', { 'test/x.csv': '1' }, undefined],
    ['d/2019/x.csv', { 'd/2020/x.csv': '1' }, undefined],
    ['x.csv', { 'y.csv': '1', 'damaged.zip': 'PK' }, undefined],
  ]) {
    const files = new Map(Object.entries(contents).map(([path, text]) => [path, inputFile(path, text)]));
    const { matches, isCertain } = await locate(written, Listing.ofProject({ files, home: 'nb' }), { files });
    assert.equal(isCertain ? matches[0].path : undefined, expected, written);
  }
});

test("a file's name stays text in the edit, and a folder that other files are in stays", () => {
  for (const [source, path, to, expected] of [
    ["f('/a/x.csv')", '/a/x.csv', "it's {a}/x.csv", `f("it's {a}/x.csv")`],
    ["d = 'data/'\nf(d + 'x.csv')", 'data/x.csv', 'b/x.csv', "d = 'data/'\nf('b/x.csv')"],
    ['!cat /a/x.csv', '/a/x.csv', '$(a)/x.csv', undefined],
  ]) {
    const code = new Code([source]);
    const uses = code.all('argument_list').map(({ cell, node }) => ({ cell, node: node.parts[0], path }));
    const missing = { path, uses, listing: new Listing(new Set(['data/y.csv']), '.') };
    assert.equal(withPath(code, { modules: new Map() }, missing, to)?.cells[0], expected);
  }
});

test("Colab's uploads become files, unless the code does more with them", async () => {
  const fixed = async (use) => {
    const code = new Code([`from google.colab import files\nup = files.upload()\n${use}`]);
    const message = "ModuleNotFoundError: No module named 'google'";
    for await (const fix of withoutColab({ code, message })) return fix.code.cells[0];
  };
  assert.equal(await fixed("read(up['a.csv'])"), "read(open('a.csv', 'rb').read())");
  assert.equal(await fixed('print(up.keys())'), undefined);
});
