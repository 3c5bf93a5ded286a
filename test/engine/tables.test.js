// A table is read correctly, or refused with the cause.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readNotebook } from '../../dist/rules/notebook/reading/document.js';
import { readReleases } from '../../dist/rules/python/releases/release-dates.js';
import { decodePython } from '../../dist/rules/python/source/source-encoding.js';
import { readPaperList } from '../../dist/rules/repo/papers.js';
import { decodeLossy, decodeText, parseSheet, parseTable } from '../../dist/src/library.js';
import { Project } from '../rig.js';

const latin1 = (text) => Buffer.from(text, 'latin1');

function idsIn(text, options) {
  const sheet = parseSheet(Buffer.from(text), 'id', options);
  return sheet.rows.map((cells) => cells[sheet.find('id')]);
}

const READ = {
  'a title that names the column': ['Sorted by,ID\nid,v\na,1\n', ['a']],
  'such a title, padded': ['Sorted by,id,\n\nv,id,w\n1,a,x\n', ['a']],
  'such a title with another separator': ['Sorted by,ID\nid;v\na;1\n', ['a']],
  'such a title above a short row': ['Sorted by,ID\nid;v;w\na;1\n', ['a']],
  'a title that is the name alone': ['ID\nid,v\na,1\n', ['a']],
  'a value that is the name of the column': ['id,language\na,id\nb,en\n', ['a', 'b']],
  'the same below a header with #': ['#id,language\na,en\n2,id\n', ['a', '2']],
  'a commented-out row': ['id,group\na,ctl\n#b,ctl\nc,ctl\n', ['a', 'c']],
  'a commented-out first and last row': ['id,v\r\n#a,1\r\nb,2\r\n  #c,3', ['b']],
  'a commented-out number among numbers': ['id,v\n1,a\n#2,b\n3,c\n', ['1', '3']],
  'a commented-out row whose name comes second': ['group,id\nctl,a\n#ctl,b\n', ['a']],
  'notes with commas and quotes': ['# by id, "May\nid,v\na,1\n# second, "batch, x\n#todo\nb,2\n', ['a', 'b']],
  'a note in a single column': ['id\na\n# second batch\nb\n', ['a', 'b']],
  'a long preamble': [`${'## made by a tool\n'.repeat(500)}id\tv\na\t1\n`, ['a']],
  'a header that starts with #': ['#id,v\na,1\n#b,2\n', ['a']],
  "NumPy's header": ['# id,v\na,1\n', ['a']],
  'a first column called #': ['#,id\n1,a\n2,b\n', ['a', 'b']],
  'an old header, commented out': ['#id,old\nid,v\na,1\n', ['a']],
  'a quoted #': ['id,v\n"#b",1\n"#1",2\n', ['#b', '#1']],
  'a # within a row': ['v,id\n1,#a\n2,b#c\n', ['#a', 'b#c']],
  'a # after an empty cell': ['v\tid\n\t#a\n', ['#a']],
  'a # on the second line of a value': ['id,v\na,"x\n#b,y"\nc,z\n', ['a', 'c']],
  'joined files': ['id,v\na,1\n\ufeffid,v\nb,2\nID,V\nc,3\n', ['a', 'b', 'c']],
  'joined files with # headers': ['#id,v\na,1\n#id,v\nb,2\n', ['a', 'b']],
  'a quoted Total': ['id,v\na,1\nb,2\n"Total",3\n', ['a', 'b', 'Total']],
  'kinds of pooling': ['id,size\nmax,2\nmean,2\nsum,2\n', ['max', 'mean', 'sum']],
  'total as a setting': ['id,loss,v\na,main,1\nb,aux,5\nc,total,2\n', ['a', 'b', 'c']],
  'rows without their last cells': ['id,v,note\na,1\nb,2,x\nc,,\n', ['a', 'b', 'c']],
  'names with spaces': ['id,v\nNew York,1\nSan Jose,\n', ['New York', 'San Jose']],
  'total as a name among others': [
    'id,kit\nnuclear,a\ntotal,b\ncytosol,c\n',
    ['nuclear', 'total', 'cytosol'],
  ],
  'a network path': ['id,v\n//server/a,1\n', ['//server/a']],
  'no rows': ['id,v\n# none yet\n', []],
};
for (const [name, [text, ids]] of Object.entries(READ))
  test(`a sheet is read with ${name}`, () => assert.deepEqual(idsIn(text), ids));

const REFUSED = {
  'two rows that could be the header': [
    'Key,ID\nid,v\na,1\n',
    /line 1 \(Key,ID\) and line 2 \(id,v\) could each/,
  ],
  'a title that starts with the name': [
    'ID,ascending\nid,v\na,1\n',
    /line 2 \(id,v\) looks like a second header/,
  ],
  'joined files in another order': ['id,v\na,1\nv,id\n2,b\n', /line 3 \(v,id\) looks like a second header/],
  'joined files of different widths': ['id,v\na,1\nid,v,w\nb,2,3\n', /line 3 \(id,v,w\) has 3 cells/],
  'joined files of one column': ['id\na\nid\nb\n', /line 3 \(id\) looks like a second header/],
  '# before every name': [
    'id,v\n#a,1\n#b,2\n',
    /line 2 \(#a,1\) could be a comment or a row.*"#a" in quotes/,
  ],
  'a numbered name': ['id,v\na,1\n#1,2\n', /line 3 \(#1,2\) could be a comment/],
  'a colour': ['id,v\nred,1\n#ff0000,2\n', /line 3 .* could be a comment/],
  "a spreadsheet's error": ['id,v\na,1\n#REF!,2\n', /line 3 .* could be a comment/],
  'a # in a column before the name': ['channel,id\nnews,a\n#general,b\n', /line 3 .* could be a comment/],
  'a commented-out row of two lines': ['id,v\na,1\n#b,"x\ny,z"\n', /line 3 .* could be a comment/],
  'a last row Total': [
    'id,v\na,1\nTotal,1\n',
    /line 3 \(Total,1\) looks like a row of totals.*"Total" in quotes/,
  ],
  'a subtotal': ['id,v\na,1\nSubtotal:,1\nb,2\n', /line 3 .* totals/],
  'a total above a note': ['id,v\na,1\nTOTAL,1\n# checked\n', /line 3 .* totals/],
  'Total in another column': ['group,id,v\nx,1,5\ny,2,6\nTotal,2 runs,11\n', /line 4 .* totals/],
  'a sum': ['id;v\na;1,5\nb;2\nSum;3,5\n', /line 4 .* totals/],
  'a rounded mean': ['id,v\na,1\nb,1\nc,2\nAverage,1.33\n', /line 5 .* totals/],
  'a total where all is quoted': ['"id","v"\n"a",2\n"b",5\n"Total",7\n', /line 4 .* totals/],
  'a footer': ['id,v\na,1\n\nExported 2024-05-01\n', /line 4 \(Exported 2024-05-01\) could be a note/],
  'a padded footer': ['id,v,w\na,1,2\nSource: the lab,,\n', /line 3 .* could be a note/],
  'a footer with a comma': ['id,v,w\na,1,2\nMade by Ann, 2024\n', /line 3 .* could be a note/],
  'a heading between rows': ['id,v\na,1\nControls\nb,2\n', /line 3 .* could be a note.*2 cells/],
  'a note that a spreadsheet quoted': ['id,v\na,1\n"# second, late",\nb,2\n', /line 3 .* looks like a note/],
  'such a note with no space after #': ['id\tv\n"#Mice, 2009"\t\na\t1\n', /line 2 .* looks like a note/],
  'a row behind //': ['id,v\na,1\n// b,2\n', /line 3 .* looks like a note/],
  'a line of dashes': ['| id | v |\n|---|:---:|\n| a | 1 |\n', /line 2 .* looks like a note/],
  'rows that are wider than a header of one column': ['id\na,1\nb,2\n', /line 2 \(a,1\) has 2 cells/],
  'a last row total': ['id,v\na,x\ntotal,y\n', /line 3 .* totals/],
  'a quote left open in a name': ['id,v\n"a,1\nb,2\n"c",3\n', /line 2 opens a quote/],
  'a quote left open': [
    'id,v\r\na,"x\r\ny"\r\n# note\r\n"b,2\r\nc,3\r\n',
    /line 5 opens a quote that is never/,
  ],
  'a quote left open in the header': ['"id,v\na,1\n', /line 1 opens a quote that is never/],
  'a quote left open before another': [
    'id;v\na;"x\nb;y\nc;"z"\n',
    /line 2 opens a quote that does not close/,
  ],
  'one Latin-1 byte': [
    Buffer.concat([Buffer.from('id\nzoë\ufffd\n'), latin1('é\n')]),
    /line 3 is not UTF-8 text/,
  ],
  'UTF-16 without its mark': [
    Buffer.from('id\na\n', 'utf16le'),
    /line 1 holds a zero byte.*Save it as UTF-8/,
  ],
};
for (const [name, [text, message]] of Object.entries(REFUSED))
  test(`a sheet is refused with ${name}`, () => assert.throws(() => idsIn(text), message));

test('every comment with the form of a row is counted as left out', () => {
  const { leftOut } = parseSheet(Buffer.from('id,v,w\na,1,2\n# note\n# b,1,2\n##c,1,2\n#d,1\n'), 'id');
  assert.deepEqual(leftOut, { count: 3, first: 'line 4 (# b,1,2)' });
});

test('a row with the name as a value is not taken for a header that lacks it', () => {
  assert.deepEqual(parseSheet(Buffer.from('n,language\n1,en\n2,id\n3,fr\n'), 'id').columns, [
    'n',
    'language',
  ]);
});

test('the separator is found when the values or the title hold another one', () => {
  for (const [text, columns] of [
    ['a;b\n1,5;2,5\n3,5;4,5\n\nExported today\n', ['a', 'b']],
    ['Results, lab 2, May\na\tb\n1\tx|y|z\n', ['a', 'b']],
    ['a,b\n1,x;y;z\n2,x;y;z\n', ['a', 'b']],
    ['a;mass (g, dry);c\n', ['a', 'mass (g, dry)', 'c']],
  ])
    assert.deepEqual(parseTable(Buffer.from(text)).columns, columns);
});

test('a table of data keeps every row', () => {
  for (const column of ['id', undefined]) {
    const { rows } = parseTable(Buffer.from('id,y\n#1,0\n# b,1\nTotal,1\nid,y\n'), column);
    assert.deepEqual(
      rows.map(([id]) => id),
      ['#1', '# b', 'Total', 'id'],
    );
  }
});

test('a list of papers is a sheet', async () => {
  const listed = (text) =>
    readPaperList({ name: 'p.csv', text: async () => text, bytes: async () => Buffer.from(text) });
  const papers = await listed('url,title\nhttps://h/a\n#https://h/b,B\n# later\nhttps://h/c,C\n');
  assert.deepEqual(
    papers.map(({ source }) => source),
    ['https://h/a', 'https://h/c'],
  );
  await assert.rejects(listed('id,url\na,https://h/a\n#1,https://h/b\n'), /cannot read p\.csv: line 3/);
});

test('a release whose package ends in a full stop is refused', async () => {
  const bytes = async () => Buffer.from('package,version,date\nnumpy.,1.9.2,2015-03-01\n');
  await assert.rejects(readReleases({ name: 'r.csv', bytes }), /row 1 has "numpy\."/);
});

const ROWS = (from, id = 'id') =>
  `targets:\n  t: { each: { r: { rows: "${from}", id: ${id} } }, run: "echo @{each.r}" }\n`;

test('a commented-out sample is not built, and the build says so', async (t) => {
  const project = new Project(t, {
    's.csv': 'sample,group\na,ctl\n#b,ctl\n# second batch\nc,ctl\n',
    'pipeline.yaml': ROWS('s.csv', 'sample'),
  });
  const { ran, stderr } = await project.build();
  assert.deepEqual(ran, ['t:a', 't:c']);
  assert.match(stderr, /s\.csv: left out line 3 \(#b,ctl\)\n/);
});

test('a refusal names the file, the line and the place in the pipeline', async (t) => {
  const project = new Project(t, { 'pipeline.yaml': ROWS('s.csv') });
  for (const [text, message] of [
    ['id,v\na,1\nTotal,1\n', /line 3 \(Total,1\) looks like a row of totals/],
    ['id,v\na,1\n,1\n', /line 3 \(,1\) has nothing in "id"/],
    ['a,1\n', /it has no column "id"/],
    [latin1('id\né\n'), /line 2 is not UTF-8 text\. Save it as UTF-8/],
  ]) {
    const said = await project.write({ 's.csv': text }).refusal();
    assert.match(said, /pipeline\.yaml:2:\d+: cannot read rows from s\.csv/);
    assert.match(said, message);
  }
});

test('a # row that a step wrote is not taken for a comment', async (t) => {
  const list = `  list: { out: [s.csv], run: "printf 'id,n\\\\ncats,1\\\\n#dogs,2\\\\n' > s.csv" }\n`;
  const project = new Project(t, { 'pipeline.yaml': ROWS(':list/s.csv') + list });
  assert.match(await project.refusal(), /line 3 \(#dogs,2\) could be a comment or a row/);
});

test('each file that is not UTF-8 is named, with the line', async (t) => {
  const target = (fields) => `targets:\n  t: { run: "true", ${fields} }\n`;
  const odd = latin1('# ok\n# é\n');
  for (const [name, pipeline] of [
    ['pipeline.yaml', odd],
    ['r.jsonl', ROWS('r.jsonl')],
    ['flag.json', target('if: flag.json')],
    ['r.txt', target('environment: { python: "3.11", requirements: r.txt }')],
    ['.env', target('secrets: [KEY]')],
    ['cmbuild.lock', target('out: []')],
  ]) {
    const project = new Project(t, { 'pipeline.yaml': pipeline, [name]: odd });
    const { code, stderr } = await project.run(name === 'cmbuild.lock' ? ['verify'] : []);
    assert.notEqual(code, 0, stderr);
    assert.match(stderr, new RegExp(`(line 2 of ${name}|${name}: line 2) is not UTF-8 text`));
  }
});

test('a byte order mark decides the encoding', () => {
  const wide = Buffer.from('\ufeffé\n', 'utf16le');
  for (const bytes of [Buffer.from('\ufeffé\n'), wide, Buffer.from(wide).swap16()])
    assert.equal(decodeText(bytes), 'é\n');
  assert.throws(() => decodeText(Buffer.concat([wide, latin1('x')]), 'a'), /line 2 of a is not UTF-16LE/);
  assert.equal(decodeLossy(Buffer.concat([Buffer.from('ë'), latin1('é')])), 'ë\ufffd');
});

test("a Python file's coding line decides its encoding", () => {
  const last = (text) => decodePython(latin1(text)).split('\n').at(-1);
  assert.equal(last('# -*- coding: latin-1 -*-\n\xe9\x80'), 'é\x80');
  assert.equal(last('#!/bin/python\n# coding=cp1252\n\x80'), '€');
  assert.equal(last('# vim: set fileencoding=cp936 :\n\xd6\xd0'), '中');
  assert.throws(() => last('x = 1\n# coding: latin-1\n\xe9'), /line 3 is not UTF-8/);
  assert.throws(() => last('# coding: nothing\n\xe9'), /cannot be read as nothing/);
  for (const name of ['a.py', 'a.ipynb'])
    assert.match(readNotebook(name, latin1('\n"é"')).unreadable, /line 2 is not UTF-8/);
});
