// What `step.report` does.

import type { Ledger } from '../pages/ledger.js';
import { Site } from '../pages/site.js';
import { writeStatic } from '../pages/static.js';
import type { RuleContext, Workspace } from '../pipeline/rule.js';
import type { Build } from './context.js';
import type { Job } from './job.js';
import { RECORD } from './ledger.js';
import { shelfOf } from './shelf.js';
import { readInput } from './stage.js';

export async function writeReport(
  { inputs }: Job,
  build: Build,
  workspace: Workspace,
  { title, fileBytes }: Parameters<RuleContext['report']>[0],
): Promise<void> {
  const [record] = inputs[RECORD]?.files.map((file) => readInput(build, file)) ?? [];
  const ledger: Ledger = JSON.parse(String(record));
  const shelf = shelfOf(build.project, (digest, size) =>
    build.sharing.fetch([{ path: digest, digest, size, executable: false }]),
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
