// What the tests of each kind of environment share.

import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { Project } from '../../rig.js';

/** One target, `use`, whose output `o` is what the command prints. */
export const pipelineFor = (environment, command) =>
  `environment: ${environment}\ntargets:\n  use: { out: [o], run: ${JSON.stringify(`${command} > o`)} }\n`;

/** A clone with these paths and cmbuild.lock restores the result, with no lookup and nothing installed. */
export async function assertCloneHasSameKeys(t, project, paths, options = {}) {
  const shared = ['--remote', `${project.base}/shared`];
  for (const command of [['lock'], ['cache', 'push', ...shared]]) {
    const { code, stderr } = await project.run(command, options);
    assert.equal(code, 0, stderr);
  }
  const clone = new Project(t);
  for (const path of [...paths, 'cmbuild.lock'])
    cpSync(project.path(path), clone.path(path), { recursive: true });
  assert.deepEqual((await clone.build(['--offline', ...shared], options)).restored, ['use']);
  assert.equal(clone.has('cache/environments'), false);
  project.remove('cmbuild.lock');
}
