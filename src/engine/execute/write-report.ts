// What `step.report` does.

import type { RuleContext, Workspace } from '../../api/rule.js';
import { Site } from '../../pages/routes.js';
import { writeStatic } from '../../pages/static-report.js';
import type { Ledger } from '../../pages/status-model.js';
import type { Build } from '../build-state.js';
import type { PreparedStep } from '../keys/prepare-step.js';
import { RECORD } from '../status/collect-status.js';
import { shelfOf } from '../status/result-reader.js';
import { readInput } from './stage-inputs.js';

export async function writeReport(
  { inputs }: PreparedStep,
  build: Build,
  workspace: Workspace,
  { title, fileBytes }: Parameters<RuleContext['report']>[0],
): Promise<void> {
  const [record] = inputs[RECORD]?.files.map((file) => readInput(build, file)) ?? [];
  const ledger: Ledger = JSON.parse(String(record));
  const shelf = shelfOf(build.project, (digest, size) =>
    build.remoteSync.fetch([{ path: digest, digest, size, executable: false }]),
  );
  const site = await Site.open(
    title,
    shelf,
    ({ withheld }, { marks }, { size }) => !withheld && !marks.private && size <= fileBytes,
  );
  site.show(ledger);
  await writeStatic(site, (path, data) => {
    workspace.signal.throwIfAborted();
    workspace.write(path, data);
  });
}
