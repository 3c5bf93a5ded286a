// What `step.report` does.

import type { RuleContext, Workspace } from '../../api/rule.js';
import { ProjectData } from '../../pages/project-data.js';
import { leftOutOfReport, writeStaticReport } from '../../pages/static-report.js';
import type { ProjectStatus } from '../../pages/status-model.js';
import type { Build } from '../build-state.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import { RECORD } from '../keys/prepared-step.js';
import { createResultReader } from '../status/result-reader.js';
import { readInput } from './inputs/copy-inputs.js';

export async function writeReport(
  { inputs }: PreparedStep,
  build: Build,
  workspace: Workspace,
  { title, fileBytes }: Parameters<RuleContext['report']>[0],
): Promise<void> {
  const [record] = inputs[RECORD]?.files.map((file) => readInput(build, file)) ?? [];
  const status: ProjectStatus = JSON.parse(String(record));
  const reader = createResultReader(build.project, (digest, size) =>
    build.remoteSync.fetch([{ path: digest, digest, size, executable: false }]),
  );
  const project = await ProjectData.open(title, reader, leftOutOfReport(fileBytes));
  project.setStatus(status);
  await writeStaticReport(project, (path, data) => {
    workspace.signal.throwIfAborted();
    workspace.write(path, data);
  });
}
