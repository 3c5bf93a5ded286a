// Bytecode and matplotlib's list of fonts are made once for an environment, while its steps run.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isRunning, needsSandbox, Project } from '../../rig.js';
import { notebook, printed } from '../../support/notebooks.js';

const PIPELINE = `targets:
  short: { environment: &own { requirements: [ipykernel, matplotlib] }, out: [o], run: touch o }
  long:
    environment: *own
    timeout: 5m
    out: [o]
    run: until [ -e "$VIRTUAL_ENV/../sped-up" ]; do sleep 0.1; done; touch o
  execute: { rule: notebook.execute, environment: *own, each: { n: "*.ipynb" }, in: { notebook: "@{each.n}" } }`;

test('a build stops the work, a later one finishes it, and kernels use it', needsSandbox(), async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': PIPELINE,
    'a.ipynb': notebook([
      "import glob, os\nfonts = lambda: [os.stat(p).st_ino for p in glob.glob('/tmp/home/.cache/matplotlib/*.json')]\nbefore = fonts()",
      'import matplotlib.pyplot as plt\nprint(len(before), fonts() == before, os.path.exists(plt.__cached__))',
      "import logging\nfor text in 'Matplotlib is building the font cache; wait', 'other':\n    logging.getLogger('matplotlib.font_manager').warning(text)",
    ]),
  });
  await project.build(['short']);
  assert.equal(isRunning(`${project.dir}/cache/environments`), false);
  await project.build(['long']);
  await project.build(['execute']);
  assert.deepEqual(printed(project, 'a'), ['', '1 True True', 'other']);
});
