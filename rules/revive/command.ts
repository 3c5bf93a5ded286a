// `cmbuild revive PATH…`: repairs a project's notebooks, scripts and modules with no pipeline file.

import { type PackCommand, printable } from '../../src/index.js';
import { unreadProfiles } from '../lib/pipelines/model-profiles.js';
import { Builds } from './builds.js';
import { help } from './help.js';
import { readOptions } from './options.js';
import { requireCleanWorkTree } from './patch/work-tree.js';
import { deliver, describeDelivery, patchRoot } from './project/deliver.js';
import { type Entry, entryFor } from './project/entry.js';
import { findEntries } from './project/find-entries.js';
import { asInLastRuns, keepLastRuns } from './project/last-runs.js';
import { reviveProject } from './project/project-run.js';
import { describeEntries, describeNextSteps, isBroken, jsonEntry } from './report.js';
import { upgrade } from './upgrade.js';
import { Projects } from './visible/projects.js';

export const revive: PackCommand = {
  ...help,

  async run(call) {
    const projects = Projects.of(call);
    const { entries: found, notRun } = await findEntries(call, projects);
    call.reportIgnoredFiles(unreadProfiles(call).length > 0 ? ['the models in pipeline.yaml'] : []);
    const options = readOptions(call);
    let entries: Entry[] = [];
    for (const each of found) entries.push(await entryFor(projects, each, each.isTest));
    if (call.flags.write) await requireCleanWorkTree(call, patchRoot(call, entries));

    const builds = new Builds(call, options);
    const downgrades = options.strategy === 'downgrade';
    entries = await builds.withRunners(entries);
    if (!downgrades && entries.some(({ path }) => !call.words.includes(path)))
      entries = await builds.withSharedLocks(entries);
    if (call.flags['dry-run']) {
      entries = asInLastRuns(call, entries);
      await (downgrades
        ? builds.repair(entries, 'revive.downgrade')
        : upgrade(call, options, builds, entries));
      if (call.flags.json) call.print(`${JSON.stringify({ ...builds.joinedReport(), dry_run: true })}\n`);
      return builds.interrupted ? 130 : 0;
    }

    const project = await reviveProject(call, options, builds, projects, entries);
    const upgraded = downgrades && options.compare ? await upgrade(call, options, builds, entries) : [];
    const outcomes = project.outcomes.map((outcome, at) => ({
      ...outcome,
      other: upgraded[at] ?? outcome.other,
    }));
    const delivery =
      !builds.interrupted && (await deliver(call, builds, { entries, notRun }, { ...project, outcomes }));
    if (!delivery) return 130;
    keepLastRuns(call, outcomes);

    const notebooks = outcomes.map((outcome) => jsonEntry(call, outcome));
    const text = (): string =>
      describeEntries(call, outcomes) +
      describeDelivery(call, outcomes, delivery) +
      describeNextSteps(call, outcomes);
    call.print(
      call.flags.json
        ? `${JSON.stringify({ notebooks, ...delivery, usage: builds.usage() })}\n`
        : printable(text()),
    );
    const isUnsettled = outcomes.some(({ fitsPatch, other }) => !fitsPatch && !other);
    if (outcomes.some(isBroken) || isUnsettled || delivery.not_written?.length) return 1;
    return outcomes.some(({ repair }) => repair?.results === 'differs') ? 3 : 0;
  },
};
