// `cmbuild revive` on a project's own modules, on scripts, and where the search has to go back.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsSandbox, Project } from '../../rig.js';
import { notebook, SHARED_STORE, WITH_LIBRARIES } from '../../support/notebooks.js';

const saved = (source, text) => ({
  cell_type: 'code',
  source,
  metadata: {},
  outputs: [{ output_type: 'stream', name: 'stdout', text }],
});

async function revive(project, path, flags = ['--set', 'vars.base=[]']) {
  const { notebooks } = await project.build(['revive', path, '--no-reference', ...flags, ...SHARED_STORE]);
  const [entry] = notebooks;
  const read = (name) => project.read(entry.report.replace(/report\.txt$/, name));
  return { ...entry, read };
}

test(
  'a Python 2 package in the root is found and converted, with its divisions',
  needsSandbox(),
  async (t) => {
    const project = new Project(t, {
      '.git/HEAD': '',
      'shapes/__init__.py': 'from grid import Grid\n',
      'shapes/helper.py': 'def half(n):\n    return n / 2\n\ndef share(n):\n    return n / 2\n',
      'shapes/grid.py': `#!/usr/bin/env python
"""Grids."""
import helper

class Grid:
    def __init__(self, cells):
        self.cells = cells

    def __nonzero__(self):
        return len(self.cells) > 0

    def show(self):
        print helper.half(7), helper.share(7.0), reduce(max, self.cells)

    def unused(self, d):
        assert str(type(d)) == "<type 'dict'>"
        return [k for k in xrange(3) if d.has_key(k)]
`,
      'work/a.ipynb': notebook(
        ['from shapes import Grid', saved('Grid([1, 2]).show()\nprint(bool(Grid([])))', '3 3.5 2\nFalse\n')],
        { language_info: { name: 'python', version: '2.7.11' } },
      ),
    });
    const result = await revive(project, 'work/a.ipynb');
    assert.deepEqual([result.verdict, result.results, result.losses], ['repaired', 'same', []]);
    const modules = JSON.parse(result.read('modules.json'));
    assert.equal(modules['shapes/__init__.py'].text, 'from .grid import Grid\n');
    assert.equal(
      modules['shapes/helper.py'].text,
      'def half(n):\n    return n // 2\n\ndef share(n):\n    return n / 2\n',
    );
    assert.match(
      modules['shapes/grid.py'].text,
      /^#!\/usr\/bin\/env python\n"""Grids."""\nfrom \. import helper\n/,
    );
    assert.match(modules['shapes/grid.py'].text, /"<class 'dict'>"\n.*\[k for k in range\(3\) if k in d\]/);
    assert.match(result.read('report.txt'), /repaired in 1 cell and 3 modules/);
    assert.equal(
      project.json(result.output).cells[0].source.join(''),
      'import os\nimport sys\nsys.path.append(os.path.abspath(".."))\nfrom shapes import Grid',
    );
  },
);

test('a module that uses np.float is repaired, and so are old magics', needsSandbox(), async (t) => {
  const project = new Project(t, {
    'helpers.py': 'import numpy as np\n\ndef load():\n    return np.zeros(2, dtype=np.float)\n',
    'a.ipynb': notebook(
      [
        '% matplotlib inline\nx = (7\n% len("ab"))',
        '%matplotlib inline  # plots',
        '%matplotlib qt',
        '%install_ext https://example.invalid/a.py',
        '# how long\n%%capture\ny = 1',
        saved('from helpers import load\nprint(load().dtype, x, y)', 'float64 1 1\n'),
      ],
      { language_info: { name: 'python', version: '3.6.4' } },
    ),
  });
  const result = await revive(project, 'a.ipynb', WITH_LIBRARIES);
  assert.deepEqual([result.verdict, result.results], ['repaired', 'same']);
  assert.match(JSON.parse(result.read('modules.json'))['helpers.py'].text, /dtype=float\)/);
  assert.deepEqual(
    project.json(result.output).cells.map(({ source }) => source.join('')),
    [
      '%matplotlib inline\nx = (7\n% len("ab"))',
      '# plots\n%matplotlib inline',
      '%matplotlib inline',
      'pass  # %install_ext https://example.invalid/a.py',
      '%%capture\n# how long\ny = 1',
      'from helpers import load\nprint(load().dtype, x, y)',
    ],
  );
});

test(
  'the search takes back a fix that leads nowhere, in a script that exits early',
  needsSandbox(),
  async (t) => {
    const entry = (to) =>
      `  - { in: mine 1.0, why: "it became ${to}", rewrite: { "$x.old()": "$x.${to}()" } }\n`;
    const project = new Project(t, {
      'mine.yaml': `entries:\n${entry('split')}${entry('upper')}`,
      'a.py': `import sys
word = 'ab'.old()
shout = word + '!'
sys.exit(0)
raise RuntimeError('not reached')
`,
    });
    const result = await revive(project, 'a.py', ['--set', 'vars.base=[]', '--catalogue', 'mine.yaml']);
    assert.equal(result.verdict, 'repaired');
    assert.deepEqual(
      result.edits.map(({ reason }) => reason),
      ['mine 1.0: it became upper'],
    );
  },
);

test(
  'an edit that left its exception stays only if the one that removed it needs it',
  needsSandbox(),
  async (t) => {
    const entry = (from, to) =>
      `  - { in: mine 1.0, why: ${to}, error: refused, anywhere: true, rewrite: { "${from}": "${to}" } }\n`;
    const check = 'def check(*values):\n    if min(values) < 0:\n        raise ValueError("refused")\n';
    const project = new Project(t, {
      'mine.yaml': `entries:\n${entry('size = 2', 'size = 3')}${entry('-1', 'abs(1)')}${entry('-2', 'abs(2)')}`,
      'one.ipynb': notebook([check, 'size = 2\nlow = -2', 'check(size, low)', 'print(size)']),
      'both.py': `${check}size = 2\nlow = [-1, -2]\ncheck(size, *low)\nprint(size)\n`,
    });
    const flags = ['--set', 'vars.base=[]', '--catalogue', 'mine.yaml'];
    for (const [path, expected] of [
      ['one.ipynb', ['abs(2)']],
      ['both.py', ['abs(1)', 'abs(2)']],
    ]) {
      const { verdict, edits } = await revive(project, path, flags);
      assert.deepEqual(
        [verdict, edits.map(({ reason }) => reason.replace('mine 1.0: ', '')).sort()],
        ['repaired', expected],
      );
    }
    const { stdout } = await project.run(['log', 'one.ipynb', ...SHARED_STORE]);
    assert.match(stdout, /a trial run/);
    assert.doesNotMatch(stdout, /Ctrl-C|--existing/);
  },
);

test(
  'a module keeps what others import from it, and is edited as often as it takes',
  needsSandbox(),
  async (t) => {
    const project = new Project(t, {
      'mine.yaml':
        'entries:\n  - { in: mine 1.0, why: kept, error: old, when: "True", rewrite: { "$x.old()": "$x.upper()" } }\n',
      'compat.py': 'from os import nothing_of_the_kind\n',
      'words.py': `class Words:
    def first(self):
        return 'a'.old()
    def second(self):
        return 'b'.old()
    def third(self):
        return 'c'.old()
`,
      'a.ipynb': notebook(['from words import Words\nw = Words()', 'w.first(), w.second(), w.third()']),
      'helper.py': 'from compat import nothing_of_the_kind\n',
      'b.py': 'import helper\nprint(1)\n',
    });
    const flags = ['--set', 'vars.base=[]', '--catalogue', 'mine.yaml'];
    assert.equal((await revive(project, 'a.ipynb', flags)).verdict, 'repaired');
    const { stdout } = await project.run(['log', 'a.ipynb']);
    assert.equal(stdout.match(/a trial run, to find edits/g).length, 1);

    const args = ['revive', 'b.py', '--no-reference', '--strategy', 'upgrade', ...flags, ...SHARED_STORE];
    const [{ cause, module_edits }] = (await project.build(args, { code: 1 })).notebooks;
    assert.match(cause.detail, /^line 1, in compat\.py:1: ImportError/);
    assert.deepEqual(module_edits, []);
  },
);

test(
  'a silent fix for code of unknown age stays only if it removes the exception',
  needsSandbox(),
  async (t) => {
    const project = new Project(t, {
      'mine.yaml': `entries:
  - in: mine 1.0
    why: upper used to lower
    silent: 2020-01-01
    when: isinstance($x, str)
    rewrite: { "$x.upper()": "$x.lower()" }
`,
      'helped.py': "word = 'ab'.upper()\nassert word == 'ab'\n",
      'unrelated.py': "word = 'ab'.upper()\nraise RuntimeError(len(word))\n",
    });
    const flags = [
      '--no-reference',
      '--strategy',
      'upgrade',
      '--set',
      'vars.base=[]',
      '--catalogue',
      'mine.yaml',
    ];
    const { notebooks } = await project.build(
      ['revive', 'helped.py', 'unrelated.py', ...flags, ...SHARED_STORE],
      { code: 1 },
    );
    assert.deepEqual(
      notebooks.map(({ verdict, edits }) => [verdict, edits.map(({ reason }) => reason)]),
      [
        ['repaired', ['mine 1.0: upper used to lower']],
        ['broken', []],
      ],
    );
  },
);

test('a module that the notebook writes is repaired in its cell', needsSandbox(), async (t) => {
  const module = (body) => `%%writefile parts.py\ndef show(n):\n${body}\n`;
  const old = module('    print n / 2, n / 2.0\n    return sum(xrange(n))');
  const project = new Project(t, {
    'work/parts.py': old.replace(/.*\n/, ''),
    'work/a.ipynb': notebook(
      [saved(old, 'Overwriting parts.py\n'), 'import parts', saved('print(parts.show(7))', '3 3.5\n21\n')],
      {
        language_info: { name: 'python', version: '2.7.11' },
      },
    ),
  });
  const { verdict, results, module_edits, read } = await revive(project, 'work/a.ipynb');
  assert.deepEqual([verdict, results, module_edits], ['repaired', 'same', []]);
  assert.equal(
    [JSON.parse(read('source/a.ipynb')).cells[0].source].flat().join(''),
    module('    print(n // 2, n / 2.0)\n    return sum(range(n))'),
  );
});

test('an animation gets FFmpeg, and an arrow on 3D axes is drawn', needsSandbox(), async (t) => {
  const project = new Project(t, {
    'a.ipynb': notebook([
      `import matplotlib.pyplot as plt
from matplotlib import animation, patches
from mpl_toolkits.mplot3d import proj3d
plt.rcParams['animation.ffmpeg_path'] = 'no-such-program'

class Arrow(patches.FancyArrowPatch):
    def draw(self, renderer):
        x, y, _ = proj3d.proj_transform([0, 1], [0, 1], [0, 1], renderer.M)
        self.set_positions((x[0], y[0]), (x[1], y[1]))
        super().draw(renderer)`,
      "figure = plt.figure(figsize=(2, 2))\nfigure.add_subplot(projection='3d').add_artist(Arrow((0, 0), (0, 0)));",
      "animation.FuncAnimation(figure, lambda n: None, 2).save('a.mp4', writer='avconv')",
      saved("print(open('a.mp4', 'rb').read()[4:8])", "b'ftyp'\n"),
    ]),
  });
  const { verdict, packages, losses, differences } = await revive(project, 'a.ipynb', WITH_LIBRARIES);
  assert.deepEqual([verdict, losses, differences], ['repaired', [], []]);
  assert.deepEqual(
    packages.map(({ name }) => name),
    ['imageio-ffmpeg'],
  );
});
