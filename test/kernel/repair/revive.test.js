// `cmbuild revive` with no model, in a real kernel.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsSandbox, Project } from '../../rig.js';
import { notebook, SHARED_STORE, WITH_LIBRARIES } from '../../support/notebooks.js';

const PYTHON2 = {
  kernelspec: { name: 'python2' },
  language_info: { name: 'python', version: '2.7.11' },
  authors: ['a'],
};
const cell = (source, ...outputs) => ({
  cell_type: 'code',
  source,
  metadata: { tags: ['kept'] },
  outputs: outputs.map((each) =>
    typeof each === 'string' ? { output_type: 'stream', name: 'stdout', text: each } : each,
  ),
});

async function revive(project, args, code = 0) {
  const { notebooks } = await project.build(['revive', '--set', 'vars.base=[]', ...args, ...SHARED_STORE], {
    code,
  });
  return notebooks.map((each) => ({
    ...each,
    sources:
      each.output?.endsWith('nb') && project.json(each.output).cells.map(({ source }) => source.join('')),
  }));
}

test(
  'a notebook from Python 2 comes out running, with its cells compared and its original untouched',
  needsSandbox(),
  async (t) => {
    const text = notebook(
      [
        { cell_type: 'markdown', source: '# Halves', metadata: {} },
        cell('def half(n):  # rounds down\n    return n / 2\nprint half(7), 7.0 / 2', '3 3.5\n'),
        cell(
          'd = {"a": 1}\nsquares = map(lambda v: v * v, xrange(3))\nprint squares, sum(squares), d.keys()[0]',
          '[0, 1, 4] 5 a\n',
        ),
        cell(
          '%%time\nfor k, v in d.iteritems():\n    print k, open("../data/n.txt").read()',
          'a 1\nWall time: 3 ms\n',
        ),
        cell('d["b"]', { output_type: 'error', ename: 'KeyError', evalue: "'b'", traceback: [] }),
        cell('import random\nprint random.random()', '0.25\n'),
      ],
      PYTHON2,
    );
    const project = new Project(t, { "week 1/it's [old] & ${{ x }}.ipynb": text, 'data/n.txt': '1' });
    const path = "week 1/it's [old] & ${{ x }}.ipynb";
    const [result] = await revive(project, [path, '--no-reference']);
    assert.deepEqual(
      [result.path, result.verdict, result.results, result.saved_errors],
      [path, 'repaired', 'unknown', [5]],
    );
    assert.deepEqual(result.sources.slice(0, 4), [
      '# Halves',
      'def half(n):  # rounds down\n    return n // 2\nprint(half(7), 7.0 / 2)',
      'd = {"a": 1}\nsquares = list(map(lambda v: v * v, range(3)))\nprint(squares, sum(squares), list(d.keys())[0])',
      '%%time\nfor k, v in d.items():\n    print(k, open("../data/n.txt").read())',
    ]);
    assert.deepEqual(
      result.cells.map((each) => each.result),
      ['same', 'same', 'same', 'unchecked', 'unseeded'],
    );
    const { metadata, cells } = project.json(result.output);
    assert.deepEqual(
      [metadata.kernelspec.name, metadata.authors, cells[1].metadata],
      ['python3', ['a'], { tags: ['kept'] }],
    );
    assert.match(
      project.read(result.diff),
      /used to round down\n--- cell 2\n.*- {4}return n \/ 2\n.*\+ {4}return n \/\/ 2\n/s,
    );
    assert.match(project.read(result.requirements), /^ipykernel==/m);
    assert.equal(project.read(path), text);
  },
);

test('a silent change in a notebook that runs is fixed, with its reason', needsSandbox(), async (t) => {
  const project = new Project(t, {
    'drift.ipynb': notebook([cell('n = 7\nprint(n / 2)\nprint(n / 2.0)', '3\n3.5\n')], PYTHON2),
    'modern.ipynb': notebook([cell('print(7 / 2)', '3.5\n')]),
  });
  const [modern] = await revive(project, ['modern.ipynb']);
  assert.deepEqual([modern.verdict, modern.results, modern.drift], ['runs', 'same', []]);
  const [fixed] = await revive(project, ['drift.ipynb']);
  assert.deepEqual(
    [fixed.verdict, fixed.results, fixed.sources],
    ['repaired', 'same', ['n = 7\nprint(n // 2)\nprint(n / 2.0)']],
  );
  assert.match(fixed.edits[0].reason, /used to round down/);
  assert.ok(project.has(modern.output), "an earlier call's results stay");
});

test(
  'of several repairs, the one whose results agree is taken, and what an edit loses is reported',
  needsSandbox(),
  async (t) => {
    const entry = (why, from, to, more = '') =>
      `  - { in: lib 2.0, why: ${why}, rewrite: { "${from}": "${to}" }${more} }\n`;
    const project = new Project(t, {
      ...LIBRARY,
      'own.yaml': `entries:\n${[
        entry('the first', 'lib.add($a, $b)', 'lib.first([$a, $b])'),
        entry('the total', 'lib.add($a, $b)', 'lib.total([$a, $b])'),
        entry('no weights', 'lib.weigh($a, weights=$w)', 'lib.total($a)'),
        entry('a new default', 'lib.first($a)', 'lib.first($a, skip=1)', ', silent: 2022-01-01'),
      ].join('')}`,
      'a.ipynb': notebook([cell('import lib\nprint(lib.add(1, 2))', '3\n')]),
      'b.ipynb': notebook([cell('import lib\nprint(lib.weigh([1, 2], weights=[2, 2]))', '6\n')]),
      'c.ipynb': notebook([cell('import lib\nprint(lib.first([4, 5]))', '5\n')]),
      'd.ipynb': notebook([cell('import lib\nprint(lib.first([4, 5]))', '4\n')]),
    });
    const [a, b, c, d] = await revive(project, ['.', '--catalogue', 'own.yaml'], 3);
    assert.deepEqual([a.results, a.sources], ['same', ['import lib\nprint(lib.total([1, 2]))']]);
    assert.deepEqual([b.verdict, b.results, b.success.guards_passed], ['repaired', 'differs', false]);
    assert.match(
      project.read(b.report),
      /the edit to cell 1 drops the argument weights.*likely cause: the edit to cell 1/s,
    );
    assert.deepEqual([c.verdict, c.results, d.verdict, d.edits], ['repaired', 'same', 'runs', []]);
    assert.match(a.reference.reason, /--date/);
  },
);

test(
  'a shell command that fails is an error of its cell, unless it was saved so or only installs or lists',
  needsSandbox(),
  async (t) => {
    const failing = {
      escape: '!python crash.py',
      assigned: 'lines = !python crash.py',
      bash: '%%bash\nexit 3',
      run: '%run crash.py',
      exit: '%run quit.py',
    };
    const passing = {
      saved: cell('!cat absent.txt', 'cat: absent.txt: No such file or directory\n'),
      harmless: '!pip install absent-package\n!ls absent',
      handled: 'import subprocess\nassert subprocess.call(["false"]) == 1',
      local: 'def f(word):\n    !echo {word} | grep -q yes && true\nf("yes")',
    };
    const project = new Project(t, {
      ...Object.fromEntries(
        Object.entries({ ...failing, ...passing }).map(([name, each]) => [`${name}.ipynb`, notebook([each])]),
      ),
      'crash.py': '1 / 0\n',
      'quit.py': 'import sys\nsys.exit(2)\n',
    });
    const found = await revive(project, ['.'], 1);
    const named = (wanted) =>
      found.flatMap(({ path, verdict }) => (verdict === wanted ? path.replace('.ipynb', '') : []));
    assert.deepEqual(
      [named('broken'), named('runs')],
      [failing, passing].map((each) => Object.keys(each).sort()),
    );
  },
);

const LIBRARY = {
  'lib/__init__.py': `def __getattr__(name):
    if name == "oldest":
        raise AttributeError("\`lib.oldest\` was removed. Use \`lib.first\` instead.")
    raise AttributeError("module 'lib' has no attribute '%s'" % name)
def first(rows, *, skip=0):
    return rows[skip]
def total(rows):
    return sum(rows)
`,
  'lib/text/__init__.py': 'def shout(word):\n    return word.upper()\n',
};

test(
  'a library that is not in the catalogue is repaired by search, error message and signature',
  needsSandbox(),
  async (t) => {
    const project = new Project(t, {
      ...LIBRARY,
      'own.yaml':
        'entries:\n  - in: lib 2.0\n    why: add became total\n    rewrite: { "lib.add($a, $b)": "lib.total([$a, $b])" }\n',
      'n.ipynb': notebook([
        'import lib\nfrom lib.words import shout',
        'shout(lib.oldest("ab", 1))',
        'lib.add(1, 2)',
        '[0, 1][2 / 2]',
      ]),
    });
    const [{ verdict, sources }] = await revive(project, ['n.ipynb', '--catalogue', 'own.yaml']);
    assert.deepEqual(sources, [
      'import lib\nfrom lib.text import shout',
      'shout(lib.first("ab", skip=1))',
      'lib.total([1, 2])',
      '[0, 1][int(2 / 2)]',
    ]);
    assert.equal(verdict, 'repaired');
  },
);

test(
  'a name that a module which cannot be edited needs is put back from the notebook',
  needsSandbox(),
  async (t) => {
    const project = new Project(t, {
      ...LIBRARY,
      'lost.py': 'from lib import nowhere\nnowhere()\n',
      'a.ipynb': notebook([
        `import pathlib
pathlib.Path('helper.py').write_text("""
import cPickle, json
from lib.words import shout
import lib
def greet(words):
    return [shout(lib.oldest(words)) for _ in xrange(cPickle.loads(cPickle.dumps(2)))]
""");`,
        cell('from lib import first, text\nimport helper'),
        cell('print(helper.greet(["hi"]));  # why', "['HI', 'HI']\n"),
      ]),
      'b.ipynb': notebook(['import lost']),
    });
    const [a, b] = await revive(project, ['a.ipynb', 'b.ipynb'], 1);
    assert.deepEqual([a.verdict, a.differences], ['repaired', []]);
    assert.match(
      a.sources[2],
      /^pkgutil\.resolve_name\('lib'\)\.oldest = pkgutil\.resolve_name\('lib\.first'\) {2}# for helper$/m,
    );
    assert.deepEqual([b.verdict, b.sources], ['broken', ['import lost']]);
  },
);

test(
  'what pylab provided is imported, but a name that an earlier error left unset is not',
  needsSandbox(),
  async (t) => {
    const project = new Project(t, {
      'a.ipynb': notebook([
        'import numpy\nx = linspace(0, pi, 3)',
        'size = open("absent").read()',
        'size(x)',
      ]),
    });
    const [{ verdict, sources, cause, remaining }] = await revive(project, ['a.ipynb', ...WITH_LIBRARIES], 1);
    assert.deepEqual([verdict, cause.kind, remaining.length], ['broken', 'data', 2]);
    assert.match(sources[0], /^import numpy\nfrom numpy import linspace\nfrom numpy import pi\nx = /);
    assert.equal(sources[2], 'size(x)');
  },
);

test(
  'an import below its first use is repeated above it, but not one that failed',
  needsSandbox(),
  async (t) => {
    const project = new Project(t, {
      'late.ipynb': notebook([
        'print(isinstance({}, Map), op.add(1, 2))',
        'import operator as op\nfrom collections import Mapping as Map',
      ]),
      'failed.ipynb': notebook(['import solutions', 'solutions.run()']),
    });
    const [late, failed] = await revive(project, ['late.ipynb', 'failed.ipynb'], 1);
    assert.equal(late.verdict, 'repaired');
    assert.match(
      late.sources[0],
      /^from collections.abc import Mapping as Map\nimport operator as op\nprint/,
    );
    assert.deepEqual([failed.cause.kind, failed.edits], ['package', []]);
  },
);

test('backslashes in a path become slashes, if the file is there', needsSandbox(), async (t) => {
  const project = new Project(t, {
    'data/rows.csv': '1\t2',
    'a.ipynb': notebook(['path = r"data\\rows.csv"', 'print(open(path).read().split("\\t"))']),
    'b.ipynb': notebook(['open("data\\\\lost.csv")']),
  });
  const [a, b] = await revive(project, ['a.ipynb', 'b.ipynb'], 1);
  assert.deepEqual(
    [a.verdict, a.sources],
    ['repaired', ['path = r"data/rows.csv"', 'print(open(path).read().split("\\t"))']],
  );
  assert.deepEqual([b.cause.kind, b.edits], ['data', []]);
});

test('a script is repaired as a script, and an unreadable file is one row', needsSandbox(), async (t) => {
  const project = new Project(t, { 's.py': 'print "a script"\n', 'cut.ipynb': '{"cells": [' });
  const [script, cut] = await revive(project, ['s.py', 'cut.ipynb'], 1);
  assert.equal(project.read(script.output), 'print("a script")\n');
  assert.deepEqual([cut.verdict, cut.output, cut.cause.kind], ['broken', null, 'unreadable']);
});

test(
  'a notebook in the home folder sees only what it names, and never a hidden file',
  needsSandbox(),
  async (t) => {
    const code =
      'import os\nopen("data.csv")\nassert sorted(os.listdir()) == ["data.csv", "n.ipynb"], [".key"]';
    const project = new Project(t, {
      'n.ipynb': notebook([code]),
      'data.csv': '',
      'taxes.pdf': '',
      '.key': '',
    });
    const env = {
      HOME: project.dir,
      XDG_CACHE_HOME: process.env.XDG_CACHE_HOME ?? `${process.env.HOME}/.cache`,
    };
    const args = ['revive', 'n.ipynb', '--set', 'vars.base=[]', ...SHARED_STORE];
    assert.equal((await project.build(args, { env })).notebooks[0].verdict, 'runs');
  },
);

test('bad usage is refused before anything runs', async (t) => {
  const project = new Project(t, { 'n.ipynb': notebook(['1']) });
  for (const [args, words] of [
    [[], /missing required argument 'path'\n.*cmbuild revive old.ipynb/],
    [['absent.ipynb'], /there is no absent.ipynb/],
    [['n.ipynb', '--repair', 'magic'], /Choose from: auto, catalogue, file, cell/],
    [['n.ipynb', '--repair', 'cell'], /none is named.*--llm MODEL/s],
    [['n.ipynb', '--repair', 'cell', '--llm', 'none'], /needs a model/],
    [['n.ipynb', '--date', '1/2/2016'], /YYYY-MM-DD/],
    [['n.ipynb', '--set', 'rounds=3'], /Did you mean "vars.rounds"/],
    [
      ['n.ipynb', '--set', 'vars.timeout=soon'],
      /^cmbuild: --set vars.timeout: "soon" is not a valid timeout\n.*\n$/,
    ],
  ])
    assert.match(await project.refusal(['revive', ...args]), words);
  assert.equal(project.has('outputs'), false);
});
