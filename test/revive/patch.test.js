// The patch of `cmbuild revive`: git accepts it, and it changes nothing but the edited code.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, utimesSync } from 'node:fs';
import { test } from 'node:test';
import { unifiedDiff } from '../../dist/rules/lib/files/unified-diff.js';
import { editedFile } from '../../dist/rules/revive/patch/edited-file.js';
import { Project } from '../rig.js';

const latin1 = (text) => Buffer.from(text, 'latin1');
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const git = (project, ...args) =>
  execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.org', ...args], {
    cwd: project.dir,
    stdio: 'pipe',
  });

/** Each case is the file's bytes, its edit, and the bytes that it should have after `git apply`. */
function checkApplied(t, cases) {
  const entries = Object.entries(cases).map(([name, [before, edit, after]]) => ({
    name,
    before: Buffer.from(before),
    edit,
    after: Buffer.from(after),
  }));
  const project = new Project(t, Object.fromEntries(entries.map(({ name, before }) => [name, before])));
  const diffs = entries.map(({ name, before, edit }) => unifiedDiff(name, before, editedFile(before, edit)));
  project.write({ '../all.patch': Buffer.concat(diffs) });
  git(project, 'apply', '../all.patch');
  for (const { name, after } of entries)
    assert.equal(readFileSync(project.path(name), 'latin1'), after.toString('latin1'), name);
}

test('a Python file keeps its line endings, its encoding and its last line', (t) => {
  const text = 'a = 1\nimport b\nprint(a)\n';
  const coded = (coding, letters) => `# coding: ${coding}\nprint("${letters}")\n`;
  const old = (coding, bytes) => latin1(`# coding: ${coding}\nprint "${bytes}"\n`);
  checkApplied(t, {
    'crlf.py': ['a = 1\r\nprint a\r\n', { text }, 'a = 1\r\nimport b\r\nprint(a)\r\n'],
    'cr.py': ['a = 1\rprint a\r', { text }, 'a = 1\rimport b\rprint(a)\r'],
    'mixed.py': ['a = 1\nprint a\r\n', { text: 'a = 1\nprint(a)\n' }, 'a = 1\nprint(a)\r\n'],
    'no end.py': ['a = 1\r\nprint a', { text }, 'a = 1\r\nimport b\r\nprint(a)'],
    'end.py': ['print a\n', { text: 'print(a)' }, 'print(a)\n'],
    'empty.py': ['', { text }, text],
    'é/"mark"\\.py': ['\ufeffprint "é"\n', { text: 'print("é")\n' }, '\ufeffprint("é")\n'],
    'wide.py': [utf16('print "é"\r\n'), { text: 'print("é")\n' }, utf16('print("é")\r\n')],
    'latin.py': [old('latin-1', '\xe9'), { text: coded('latin-1', 'é') }, latin1(coded('latin-1', '\xe9'))],
    'windows.py': [old('cp1252', '\x80'), { text: coded('cp1252', '€') }, latin1(coded('cp1252', '\x80'))],
    'chinese.py': [old('gbk', '\xd6\xd0'), { text: coded('gbk', '中') }, latin1(coded('gbk', '\xd6\xd0'))],
  });
  assert.throws(() => editedFile(old('latin-1', '\xe9'), { text: coded('latin-1', '中') }), /has no "中"/);
});

test("a notebook's JSON changes only in its edited sources and its kernel", (t) => {
  const cell = (source) => ({ cell_type: 'code', metadata: {}, outputs: [{ text: '] "}\\' }], source });
  const four = (cells, name = 'python2') => ({ cells, metadata: { kernelspec: { name } }, nbformat: 4 });
  const [before, after] = [
    four([cell(['x = "é"\n', 'print x']), cell('print 2')]),
    four([cell(['import y\n', 'x = "é"\n', 'print(x)']), cell('print(2)')], 'python3'),
  ];
  const edit = {
    cells: [
      { from: 0, source: 'import y\nx = "é"\nprint(x)' },
      { from: 1, source: 'print(2)' },
    ],
    metadata: { kernelspec: { name: 'python3', language: 'python' }, language_info: { version: '3' } },
  };
  const layouts = {
    usual: (json) => `${JSON.stringify(json, null, 1)}\n`,
    tabs: (json) => JSON.stringify(json, null, '\t'),
    line: (json) => JSON.stringify(json),
    windows: (json) => `\ufeff${JSON.stringify(json, null, 2).replaceAll('\n', '\r\n')}`,
    escaped: (json) => JSON.stringify(json, null, 1).replaceAll('é', '\\u00e9'),
    nan: (json) => JSON.stringify(json, null, 1).replace('"nbformat"', '"n": [NaN, 1.0],\n "nbformat"'),
  };
  const three = (...inputs) =>
    JSON.stringify(
      {
        worksheets: inputs.map((input) => ({
          cells: [
            { cell_type: 'heading', level: 1, source: ['T'] },
            { cell_type: 'code', input, outputs: [] },
          ],
        })),
        nbformat: 3,
      },
      null,
      1,
    );
  const inSecondSheet = { cells: [0, 1, 2].map((from) => ({ from })), metadata: {} };
  inSecondSheet.cells.push({ from: 3, source: 'b\nprint(b)' });
  const added = { cell_type: 'code', execution_count: null, metadata: {}, outputs: [], source: ['new'] };
  checkApplied(t, {
    ...Object.fromEntries(
      Object.entries(layouts).map(([name, write]) => [`${name}.ipynb`, [write(before), edit, write(after)]]),
    ),
    'three.ipynb': [three(['a'], ['b\n', 'print b']), inSecondSheet, three(['a'], ['b\n', 'print(b)'])],
    'two.ipynb': [three(['a'], ['b', 'print b']), inSecondSheet, three(['a'], ['b', 'print(b)'])],
    'crlf.ipynb': [three(['a'], ['b\r\n', 'print b']), inSecondSheet, three(['a'], ['b\r\n', 'print(b)'])],
    'moved.ipynb': [
      layouts.usual(four([cell(['a']), cell(['b'])])),
      { cells: [{ from: 1 }, { from: null, source: 'new' }, { from: 0 }], metadata: {} },
      layouts.usual(four([cell(['b']), added, cell(['a'])])),
    ],
  });
});

test("--write needs a clean work tree, and finds that out with none of the repository's programs", async (t) => {
  const project = new Project(t, { 'a.py': 'print(1)\n', '.gitattributes': '* filter=own\n' });
  const args = ['revive', '.', '--write', '-n'];
  assert.match(await project.refusal(args), /needs a git work tree.*git init/s);
  for (const words of [['init'], ['add', '.'], ['commit', '-m', 'all']]) git(project, ...words);
  const program = `touch ${project.base}/ran; cat`;
  for (const name of ['filter.own.clean', 'filter.own.process', 'core.fsmonitor'])
    git(project, 'config', name, program);
  // Git now has to read the file to see that it is the same.
  utimesSync(project.path('a.py'), 1, 1);
  project.write({ 'outputs/revive/a.py/report.txt': '', 'cache/note': '' });
  assert.equal((await project.run(args)).code, 0);

  project.write({ 'a.py': 'print(2)\n', 'new/notes.txt': '' });
  assert.match(await project.refusal(args), /2 uncommitted changes: a\.py, new\/notes\.txt/);
  assert.equal(project.has('../ran'), false);
});
