// `cmbuild revive PATH…`: repairs notebooks with no pipeline file.

import { type PackCommand, printable } from '../../src/index.js';
import { unreadProfiles } from '../lib/pipelines/model-profiles.js';
import { Builds, isReadable } from './builds.js';
import { help } from './help.js';
import { findNotebooks } from './notebook-paths.js';
import { readOptions } from './options.js';
import { describeOutcomes, jsonEntry, type Outcome } from './report.js';

export const revive: PackCommand = {
  ...help,

  async run(call) {
    const notebooks = findNotebooks(call);
    call.reportIgnoredFiles(unreadProfiles(call).length > 0 ? ['the models in pipeline.yaml'] : []);
    const options = readOptions(call);
    const builds = new Builds(call, options);
    let outcomes = await builds.repair(
      notebooks,
      options.strategy === 'downgrade' ? 'revive.downgrade' : 'revive',
    );
    if (call.flags['dry-run']) {
      if (call.flags.json) call.print(`${JSON.stringify({ ...builds.reports[0], dry_run: true })}\n`);
      return builds.interrupted ? 130 : 0;
    }
    if (options.strategy === 'auto') outcomes = await downgradeBroken(builds, outcomes);
    if (call.flags.compare) outcomes = await builds.addDivergence(outcomes);
    if (builds.interrupted) return 130;
    const json = { notebooks: outcomes.map((outcome) => jsonEntry(call, outcome)), usage: builds.usage() };
    call.print(call.flags.json ? `${JSON.stringify(json)}\n` : printable(describeOutcomes(call, outcomes)));
    return outcomes.some(isBroken) ? 1 : 0;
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

function isBroken({ repair }: Outcome): boolean {
  return (repair?.verdict ?? 'broken') === 'broken';
}
