// A project of two steps that is up to date, for tests of what makes it stale.

import assert from 'node:assert/strict';
import { Project } from '../rig.js';

export const CHAIN = {
  'src/a.txt': 'one',
  'pipeline.yaml': `
targets:
  first: { in: { all: "src/**/*.txt", extra: "extra.cfg?" }, out: [d], run: "mkdir d; (cat @{in.all} @{in.extra}; printf 1) > d/o" }
  second: { in: { d: ":first/d" }, out: [o], run: "(cat @{in.d}/*; printf 2) > o" }
`,
};

/** Built, and then seen to be fresh, so that the next build tries the shortcut. */
export async function settled(t) {
  const project = new Project(t, CHAIN);
  await project.build();
  assert.deepEqual((await project.build()).steps, []);
  return project;
}
