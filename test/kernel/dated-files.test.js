// Steps get a fixed SOURCE_DATE_EPOCH, so files that would hold the day's date verify.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../rig.js';

test("matplotlib's PDF and SVG verify when they are made again, and a target can give its own date", async (t) => {
  const project = new Project(t, {
    'plot.py':
      'from matplotlib.figure import Figure\nf = Figure()\nf.gca().plot([1, 3], "o")\nf.savefig("f.pdf")\nf.savefig("f.svg")\n',
    'pipeline.yaml': `targets:
      figure:
        environment: { requirements: [matplotlib] }
        in: { script: plot.py }
        out: [f.pdf, f.svg]
        run: python plot.py
      dated: { env: { SOURCE_DATE_EPOCH: 86400 }, out: [o], run: echo $SOURCE_DATE_EPOCH > o }`,
  });
  const store = ['--cache-dir', process.env.CMBUILD_TEST_STORE ?? `${project.base}/store`];
  await project.build(['lock', ...store], { env: { SOURCE_DATE_EPOCH: '1' } });
  assert.match(project.read('outputs/figure/f.pdf'), /CreationDate \(D:20000101000000Z\)/);
  assert.equal(project.read('outputs/dated/o'), '86400\n');
  const verdicts = async (code) =>
    (await project.build(['verify', 'figure', '--rerun', 'figure', ...store], { code })).artifacts.map(
      ({ verdict }) => verdict,
    );
  assert.deepEqual(await verdicts(0), ['identical', 'same but for ids']);
  project.edit('plot.py', '"o"', '"s"');
  assert.deepEqual(await verdicts(1), ['differs', 'differs']);
});
