// `cmbuild record`, and the files that a real Python opens.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { needs, Project } from '../../rig.js';

const STRACE = needs('strace', '-V');
const record = async (project, name, ...command) => {
  const { code, stderr } = await project.run(['record', name, '--', ...command]);
  assert.equal(code, 0, stderr);
  return stderr;
};

test('scripts with fixed paths chain with no edit, and the next build runs nothing', STRACE, async (t) => {
  const before =
    '# Mine.\r\ntargets:\r\n    hello: { out: [o], run: date > o } # kept\r\n\r\n# The end.\r\nvars: {}\r\n';
  const project = new Project(t, {
    'pipeline.yaml': before,
    'data/raw/a.csv': '1\n',
    'data/raw/b.csv': '2\n',
    'data/unused.csv': '',
    'lib/text.py': 'def tidy(text):\n    return text\n',
    'plots.py': 'MARK = "*"\n',
    'clean.py': `import glob, os
from lib.text import tidy
with open("data/clean.tmp", "w") as file:
    file.writelines(tidy(open(path).read()) for path in sorted(glob.glob("data/raw/*.csv")))
os.rename("data/clean.tmp", "data/clean.csv")`,
    'plot.py':
      'import os, sys, plots\nos.makedirs("figures")\nopen("figures/a.txt", "w").write(sys.argv[1] + plots.MARK + open("data/clean.csv").read())',
  });
  await project.build();
  await record(project, 'clean', 'python3', 'clean.py');
  assert.match(await record(project, 'plot', 'python3', 'plot.py', "it's $1"), /Its result is stored/);
  const text = project.read('pipeline.yaml');
  assert.ok(
    text.startsWith(before.split('\r\n\r\n')[0]) && text.endsWith('\r\n\r\n# The end.\r\nvars: {}\r\n'),
    text,
  );
  assert.match(
    text,
    /files: \[ clean.py, data\/raw \].*from: "?:clean\/data\/clean.csv"?, at: data\/clean.csv/s,
  );
  assert.equal((await project.build()).counts.fresh, 3);

  assert.deepEqual(
    (await project.write({ 'plots.py': 'MARK = "+"\n', 'data/unused.csv': '1' }).build()).ran,
    ['plot'],
  );
  assert.deepEqual((await project.write({ 'data/raw/c.csv': '3\n' }).build()).ran, ['clean', 'plot']);
  assert.deepEqual((await project.write({ 'lib/text.py': 'tidy = str.strip\n' }).build()).ran, [
    'clean',
    'plot',
  ]);
  assert.equal(project.read('figures/a.txt'), "it's $1+123");
});

test('a result is not stored where a step would give another', STRACE, async (t) => {
  const project = new Project(t, { a: '1\n', edited: '1\n', log: 'old\n' });
  await record(project, 'first', 'cat a > b');
  project.write({ a: '2\n' });
  assert.match(
    await record(project, 'second', 'cat b > c'),
    /not stored: it needs first, which is not up to date/,
  );
  await project.build();
  assert.equal(project.read('c'), '2\n');
  assert.match(
    await record(project, 'inplace', 'sed -i s/1/2/ edited'),
    /not stored: it changed or removed edited/,
  );
  assert.match(await record(project, 'logs', 'echo new >> log; date > d'), /it added to log.*is stored/s);

  const text = project.read('pipeline.yaml');
  assert.match(await project.refusal(['record', 'bad', '--', 'false'], 1), /nothing was recorded/);
  assert.match(
    await project.refusal(['record', 'first', '--', 'touch', 'ran']),
    /already has a target "first"/,
  );
  assert.deepEqual([project.read('pipeline.yaml'), project.has('ran')], [text, false]);
});

test("the shell's redirections count, and so does a file outside the project", STRACE, async (t) => {
  const project = new Project(t, { 'in.txt': 'b\n' });
  const outside = `${project.base}/outside.txt`;
  writeFileSync(outside, 'a\n');
  project.write({ 'where.txt': outside });
  const prefix = ['sh', '-c', '"$@" < in.txt > out.txt', 'sh'];
  await project.run(['record', 'sorted', '--', 'sort - "$(cat where.txt)"'], { prefix });
  assert.deepEqual([(await project.build()).ran, project.read('outputs/sorted/out.txt')], [[], 'a\nb\n']);
  writeFileSync(outside, 'c\n');
  assert.deepEqual([(await project.build()).ran, project.read('out.txt')], [['sorted'], 'b\nc\n']);
});

test('a file that Python opens by a path that it computes is checked, and one that it writes is not', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml':
      'targets: { t: { in: { s: [a.py, base] }, env: { PYTHONPATH: site }, out: [o], run: python3 a.py } }',
    'a.py': `import sys, sitecustomize
base = open("base").read()
open(base + "/scratch", "w").write("x")
open("o", "w").write(open(base + "/scratch").read() + open(base + "/rows").read() + sitecustomize.OWN)`,
    'site/sitecustomize.py': 'OWN = "own"',
  });
  project.write({ base: project.base });
  writeFileSync(`${project.base}/rows`, '1');
  await project.build();
  writeFileSync(`${project.base}/scratch`, 'other');
  assert.deepEqual((await project.build()).ran, []);
  writeFileSync(`${project.base}/rows`, '2');
  const built = await project.build();
  assert.deepEqual(
    [built.reason('t'), project.read('outputs/t/o')],
    [`the file ${project.base}/rows changed`, 'x2own'],
  );
});

test('a module that is imported by a computed name gets the line to add', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': 'targets: { t: { in: { s: code/a.py }, run: python3 code/a.py } }',
    'code/a.py': 'name = "plugin"\n__import__(name)',
    'code/plugin.py': '',
  });
  assert.match((await project.build([], { code: 1 })).reason('t'), /\n {2}plugin: code\/plugin.py/);
});
