// What running and grading found of one notebook.

import { defineRule } from '../../src/index.js';
import { readRecord, writeJson } from '../lib/json.js';
import { type Metadata, type Run, troubleWith } from '../notebook/index.js';
import type { Grade } from './grade.js';
import { type Finding, judge } from './study/replication.js';

export const TOLERANCE_SCHEMA = {
  description:
    'How far a measured score may be from the reported one and still replicate, as a share of the reported one.',
  type: 'number',
  minimum: 0,
  default: 0.05,
};

/** There are several grades where the notebook was run several times. */
export function findingOf(metadata: Metadata, run: Run, grades: readonly Grade[]): Finding {
  const repeats = grades.flatMap(({ score }) => score ?? []);
  const [grade] = grades;
  return {
    status: run.status,
    passed: grade?.valid ?? false,
    measured_score: grade?.score ?? null,
    reported_score: metadata.reported_score,
    date: metadata.date,
    trivial: grade?.trivial ?? null,
    interval: grade?.interval ?? null,
    score_range: repeats.length > 1 ? [Math.min(...repeats), Math.max(...repeats)] : null,
    errors: run.errors.length,
    first_error: troubleWith({ ...run, reason: null }, metadata),
    reason: run.reason ?? grade?.reason ?? null,
    wall_time: run.wall_time,
    reported_time: metadata.run_time,
  };
}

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

  async run(step) {
    const finding = findingOf(
      await readRecord<Metadata>(step.files('metadata'), 'metadata.json', 'packages'),
      await readRecord<Run>(step.files('run'), 'run.json', 'wall_time'),
      [await readRecord<Grade>(step.files('grade'), 'grade.json', 'valid')],
    );
    writeJson(step, 'verdict.json', judge(finding, step.settings.tolerance));
  },
});
