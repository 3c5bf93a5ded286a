// `cmbuild bisect`, with real releases and kernels.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { needsSandbox, Project } from '../../rig.js';
import { notebook, SHARED_STORE } from '../../support/notebooks.js';
import { serving } from '../../system/web/serving.js';

const DATE = ['--date', '2024-05-01'];

/** Saved with this machine's Python, so that no other has to be fetched. */
function saved(cells) {
  const version = execFileSync('python3', ['-c', 'import platform; print(platform.python_version())']);
  return notebook(cells, { language_info: { name: 'python', version: String(version).trim() } });
}

async function bisect(project, args, code = 0) {
  const result = await project.run(['bisect', ...args, '--set', 'vars.base=[]', ...SHARED_STORE]);
  assert.equal(result.code, code, result.stdout + result.stderr);
  return args.includes('--json') ? JSON.parse(result.stdout) : result;
}

test(
  'it names the release, the cell and the variable, and a second time runs nothing',
  needsSandbox(),
  async (t) => {
    const project = new Project(t, {
      'sum.ipynb': saved([
        'import os, numpy as np\nprint(os.urandom(8).hex())',
        'total = int(sum(np.array([200, 180, 90], dtype=np.uint8)))',
        'open("total.txt", "w").write(str(total));',
      ]),
    });
    const { changes, pin, releases } = await bisect(project, ['sum.ipynb', ...DATE, '--json']);
    const [{ runs, what: _what, ...change }, ...others] = changes;
    assert.deepEqual(change, {
      package: 'numpy',
      last_same: '1.26.4',
      first_different: '2.0.0',
      cell: 2,
      variable: 'total',
      old: '470',
      new: '214',
      cells: [2, 3],
      imported: true,
      skipped: [],
      moved_with: [],
      pin: 'numpy<2.0.0',
    });
    assert.deepEqual([others, pin], [[], { requirements: ['numpy<2.0.0'], python: null, checked: true }]);
    assert.ok(runs <= Math.log2(releases) + 2, `${runs} runs for ${releases} releases`);

    const again = await bisect(project, ['sum.ipynb', ...DATE]);
    assert.match(again.stdout, /^ {2}pip install 'numpy<2\.0\.0'$/m);
    assert.doesNotMatch(again.stderr, /\bran\b|installing|Warning/);

    await project.run(['revive', 'sum.ipynb', '--no-reference', '--set', 'vars.base=[]', ...SHARED_STORE]);
    const page = await (await serving(project, SHARED_STORE)).page('about/sum.ipynb');
    assert.match(JSON.stringify(page), /Its results changed with numpy 2\.0\.0\..*old: 470/);

    const refused = await bisect(
      project,
      ['sum.ipynb', ...DATE, '--json', '--set', 'vars.tolerance=high'],
      2,
    );
    assert.match(refused.errors[0].message, /vars\.tolerance/);
  },
);

test('it says why there is nothing to search for', needsSandbox(), async (t) => {
  const project = new Project(t, {
    'same.ipynb': saved(['import numpy as np\nprint(np.arange(4).sum())']),
    'wrong.ipynb': saved(['import numpy as np\nnp.never_existed']),
    'undated.py': 'print(1)\n',
  });
  const same = await bisect(project, ['same.ipynb', ...DATE, '--json']);
  assert.deepEqual([same.results, same.changes, same.pin, same.runs], ['same', [], null, 2]);
  const wrong = await bisect(project, ['wrong.ipynb', ...DATE], 1);
  assert.match(wrong.stdout, /fails on the packages of 2024-05-01 too: cell 1 raises AttributeError/);
  assert.match((await bisect(project, ['undated.py'], 1)).stdout, /nothing says when.*--date/);
  assert.match((await bisect(project, ['.'], 2)).stderr, /is a folder/);
});
