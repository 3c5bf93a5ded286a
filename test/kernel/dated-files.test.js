// Steps get a fixed SOURCE_DATE_EPOCH, so files that would hold the day's date verify.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../rig.js';

test("matplotlib's PDF has the same bytes when it is made again, and a target can give its own date", async (t) => {
  const project = new Project(t, {
    'plot.py':
      'from matplotlib.figure import Figure\nf = Figure()\nf.gca().plot([1, 3])\nf.savefig("f.pdf")\n',
    'pipeline.yaml': `targets:
      figure:
        environment: { requirements: [matplotlib] }
        in: { script: plot.py }
        out: [f.pdf]
        run: python plot.py
      dated: { env: { SOURCE_DATE_EPOCH: 86400 }, out: [o], run: echo $SOURCE_DATE_EPOCH > o }`,
  });
  const store = ['--cache-dir', process.env.CMBUILD_TEST_STORE ?? `${project.base}/store`];
  await project.build(['lock', ...store], { env: { SOURCE_DATE_EPOCH: '1' } });
  assert.match(project.read('outputs/figure/f.pdf'), /CreationDate \(D:20000101000000Z\)/);
  assert.equal(project.read('outputs/dated/o'), '86400\n');
  assert.deepEqual((await project.build(['verify', '--rerun', 'figure', ...store])).ran, ['figure']);
});
