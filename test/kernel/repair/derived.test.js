// Repairs that no catalogue has, derived from the real releases of imbalanced-learn.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MINED_FILES } from '../../../dist/rules/repair/derived/from-mined-entries.js';
import { CATALOGUE_FILES } from '../../../dist/rules/repair/read-catalogue.js';
import { readPackFile } from '../../../dist/src/index.js';
import { needsSandbox, Project } from '../../rig.js';
import { SHARED_STORE } from '../../support/notebooks.js';

test(
  "SMOTE's old keyword and method are derived, and a dropped argument is a loss",
  needsSandbox(),
  async (t) => {
    for (const file of [...CATALOGUE_FILES, ...MINED_FILES])
      assert.doesNotMatch(readPackFile(file), /fit_sample|sampling_strategy/, file.pathname);
    const script = (call) => `import numpy as np
from imblearn.over_sampling import SMOTE
X, y = np.arange(60.0).reshape(30, 2), np.arange(30) < 10
rows, labels = ${call}
assert labels.sum() == 20
`;
    const project = new Project(t, {
      'old.py': script("SMOTE(ratio=1.0, kind='borderline1').fit_sample(X, y)"),
    });
    const flags = ['--json', '--strategy', 'upgrade', '--set', 'vars.base=[]', ...SHARED_STORE];
    const { stdout } = await project.run(['revive', 'old.py', ...flags]);
    const [{ verdict, edits, losses, output }] = JSON.parse(stdout).notebooks;
    assert.equal(verdict, 'repaired');
    assert.equal(project.read(output), script('SMOTE(sampling_strategy=1.0).fit_resample(X, y)'));
    assert.match(
      JSON.stringify(edits),
      /imbalanced-learn 0\.6: SMOTE's ratio became sampling_strategy, by its release 0\.5\.0/,
    );
    assert.match(
      JSON.stringify(edits),
      /imbalanced-learn 0\.8: SMOTE\.fit_sample became fit_resample, by its release 0\.7\.0/,
    );
    assert.deepEqual(
      losses.map(({ loses }) => loses),
      ['drops the argument kind'],
    );
  },
);
