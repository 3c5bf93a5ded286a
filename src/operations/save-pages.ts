// `cmbuild serve --save`: writes a project's pages as files that need no server, with or without a pipeline.

import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { BuildOptions } from '../engine/options-and-events.js';
import { withheld } from '../engine/status/collect-status.js';
import { createResultReader } from '../engine/status/result-reader.js';
import { withoutOutsideFolders } from '../engine/status/subjects.js';
import { parseId } from '../engine/step.js';
import { usageError } from '../errors.js';
import { ProjectData } from '../pages/project-data.js';
import { leftOutOfReport, writeStaticReport } from '../pages/static-report.js';
import type { StepEntry } from '../pages/status-model.js';
import { locateForPages } from '../store/cache-origin.js';
import { inFolder, namesIn, readIfAny, removeTree } from '../store/disk/files.js';
import { collectProjectStatus } from './project-status.js';

const FILE_BYTES = 5 * 2 ** 20;

/** It shows the targets that are named, or else those that have a view. Gives the path of the first page. */
export async function savePages(options: BuildOptions, folder: string): Promise<string> {
  if (namesIn(folder).length > 0 && !readIfAny(join(folder, 'pages/0.js'))?.includes('cmbuild.pages.set('))
    throw usageError(`${folder} has other files in it`, 'Name a new folder, or one that --save wrote.');
  const project = locateForPages(options);
  const { targets, problem } = (await collectProjectStatus(options)).status;
  if (problem !== undefined && options.targets?.length) throw usageError(problem);
  const steps = targets.flatMap((target) => target.steps);
  if (steps.every(({ key, failure }) => key === undefined && !failure))
    throw usageError('nothing has been built in this folder, so there are no pages to save');

  const data = await ProjectData.open(
    basename(project.root),
    createResultReader(project),
    leftOutOfReport(FILE_BYTES),
  );
  const named = options.targets?.map((id) => parseId(id).target) ?? [];
  const publicSubject = withoutOutsideFolders(steps.flatMap(({ subject }) => subject ?? []));
  // Command lines, and the details of what changed, may name the user's folders or quote data.
  const forReaders = ({
    command: _command,
    details: _details,
    storedFiles: _files,
    ...step
  }: StepEntry): StepEntry => ({
    ...step,
    subject: publicSubject(step.subject),
    state: step.state === 'fresh' ? 'built' : step.state,
  });
  data.setStatus({
    targets: targets.map((target) => {
      const entry = { ...target, steps: target.steps.map(forReaders) };
      const isShown = named.length > 0 ? named.includes(target.name) : data.viewTitleOf(target) !== undefined;
      return isShown ? entry : withheld(entry);
    }),
  });
  for (const part of ['files', 'pages']) removeTree(join(folder, part));
  await writeStaticReport(data, (path, content) => {
    const to = join(folder, path);
    inFolder(to, () => writeFileSync(to, content));
  });
  return join(folder, 'index.html');
}
