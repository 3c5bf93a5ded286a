// `cmbuild revive PATH…`: repairs notebooks with no pipeline file.

import { type PackCommand, printable } from '../../src/index.js';
import { unreadProfiles } from '../lib/pipelines/model-profiles.js';
import { Builds, isReadable } from './builds.js';
import { help } from './help.js';
import { findNotebooks } from './notebook-paths.js';
import { readOptions } from './options.js';
import { describeOutcomes, isBroken, jsonEntry, type Outcome } from './report.js';
import { upgrade } from './upgrade.js';

export const revive: PackCommand = {
  ...help,

  async run(call) {
    const notebooks = findNotebooks(call);
    call.reportIgnoredFiles(unreadProfiles(call).length > 0 ? ['the models in pipeline.yaml'] : []);
    const options = readOptions(call);
    const builds = new Builds(call, options);
    const downgrades = options.strategy === 'downgrade';
    let outcomes = downgrades
      ? await builds.repair(notebooks, 'revive.downgrade')
      : await upgrade(call, options, builds, notebooks);
    if (call.flags['dry-run']) {
      if (call.flags.json) call.print(`${JSON.stringify({ ...builds.joinedReport(), dry_run: true })}\n`);
      return builds.interrupted ? 130 : 0;
    }
    if (options.strategy === 'auto') outcomes = await downgradeBroken(builds, outcomes);
    if (downgrades && options.compare) {
      const upgraded = await upgrade(call, options, builds, notebooks);
      outcomes = outcomes.map((outcome, at) => ({ ...outcome, other: upgraded[at] }));
    }
    if (builds.interrupted) return 130;
    const json = { notebooks: outcomes.map((outcome) => jsonEntry(call, outcome)), usage: builds.usage() };
    call.print(call.flags.json ? `${JSON.stringify(json)}\n` : printable(describeOutcomes(call, outcomes)));
    if (outcomes.some(isBroken)) return 1;
    return outcomes.some(({ repair }) => repair?.results === 'differs') ? 3 : 0;
  },
};

/** Tries the notebooks that stayed broken on their original packages, and takes that outcome where it runs. */
async function downgradeBroken(builds: Builds, outcomes: readonly Outcome[]): Promise<Outcome[]> {
  const downgraded = await builds.repair(outcomes.filter(isBroken).filter(isReadable), 'revive.downgrade');
  return outcomes.map((outcome) => {
    const other = downgraded.find(({ id }) => id === outcome.id);
    return !other ? outcome : isBroken(other) ? { ...outcome, other } : { ...other, other: outcome };
  });
}
