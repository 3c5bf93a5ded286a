// The rule `kaggle.verdict`: whether one notebook gives its reported score.

import { defineRule } from '../../src/index.js';
import { readRecord, writeJson } from '../lib/json.js';
import type { Metadata, Run } from '../notebook/index.js';
import type { Grade } from './grading/graders.js';
import { measurementOf, TOLERANCE_SCHEMA, verdictFor } from './study/replication.js';

export const verdict = defineRule<{ readonly tolerance: number }>({
  description: 'Says whether one notebook gives its reported score, for a condition to read',
  revision: 1,
  settings: { tolerance: TOLERANCE_SCHEMA },
  inputs: {
    metadata: { description: "The notebook's metadata.json, from notebook.metadata." },
    run: { description: "The notebook's run.json, from notebook.execute." },
    grade: { description: "The notebook's grade.json, from kaggle.grade." },
  },
  out: ['verdict.json'],
  timings: ['verdict.json#wall_time'],

  async run(step) {
    const measurement = measurementOf(
      await readRecord<Metadata>(step.files('metadata'), 'metadata.json', 'packages'),
      await readRecord<Run>(step.files('run'), 'run.json', 'wall_time'),
      await readRecord<Grade>(step.files('grade'), 'grade.json', 'valid'),
    );
    writeJson(step, 'verdict.json', verdictFor(measurement, step.settings.tolerance));
  },
});
