// A notebook whose inputs are all `{ path, version }` data.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsSandbox, Project } from '../../rig.js';
import { executing, notebook, printed, SHARED_STORE } from '../../support/notebooks.js';

test("a notebook reads a competition's public data, and not its answers", needsSandbox(), async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': executing(`
in:
  notebook: { path: "@{each.notebook}", version: v1 }
  files: { path: code, version: v1 }
  data: { path: ../cup/public, version: v1 }
with: { layout: kaggle, competition: cup }`),
    '../cup/public/train.csv': 'id',
    '../cup/public/images/a.txt': 'an image',
    '../cup/private/test.csv': 'answers',
    'code/helper.py': 'NAME = "helper"',
    'code/unused.py': '',
  });
  project.write({
    'nb/a.ipynb': notebook([
      'import os, zipfile, helper\nprint(helper.NAME, sorted(n for n in os.listdir() if n.endswith(".py")))',
      'print(open("../input/cup/train.csv").read(), zipfile.ZipFile("../input/train.zip").namelist())',
      'print([n for _, _, names in os.walk("/kaggle/input/cup") for n in names if n.endswith(".txt")])',
      `print(os.path.exists("${project.base}/cup/private"), os.access("../input/train.csv", os.W_OK))`,
    ]),
  });
  await project.build(SHARED_STORE);
  assert.deepEqual(printed(project, 'a'), [
    "helper ['helper.py']",
    "id ['train.csv']",
    "['a.txt']",
    'False False',
  ]);
});
