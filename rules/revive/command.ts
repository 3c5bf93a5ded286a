// `cmbuild revive PATH…`: repairs notebooks with no pipeline file.

import { type PackCommand, printable } from '../../src/index.js';
import { unreadProfiles } from '../lib/pipelines/model-profiles.js';
import { Builds, isReadable } from './builds.js';
import { findNotebooks } from './notebook-paths.js';
import { readOptions } from './options.js';
import { describeOutcomes, jsonEntry, type Outcome } from './report.js';

const HELP = `Usage: cmbuild revive PATH… [flags]

Makes old notebooks run again, and says whether their results still hold. A path is a notebook, a
script, or a folder of notebooks. The originals are never changed.

  --strategy NAME     upgrade, the default, edits the code for today's libraries. downgrade uses the
                      Python and libraries of the notebook's date. auto takes the first that works
  --compare           also run the original on its old libraries, and name the first cell after which
                      its variables differ from those on today's
  --repair METHOD     catalogue uses no model; file and cell show a model the exception; agent lets it
                      look into the kernel. The default, auto, is catalogue, and then cell if there
                      is a model
  --llm NAME          a model's name, or none. OPENAI_BASE_URL names a server other than OpenAI's.
                      Default: gpt-5 if --repair needs a model, and else none
  --trust-folder      this folder is your own: use its .env, cmbuild.lock, rules/ and cache/, and the
                      profiles of its pipeline.yaml, which --llm then names. -f FILE says the same
  --interactive       accept or reject each of the agent's edits, or answer it with a hint
  --reviewer NAME     a second model, which has to accept the agent's repair
  --tools LIST        the agent's tools, from run,describeOutcomes,lookup,files,read,edit,insert,move,undo
  --calling FORM      native, or text for a model that cannot call tools. The default, auto, tries both
  --catalogue FILE    your own entries, which are tried before the built-in ones
  --fix-drift         also edit a notebook that runs, where it silently does something else now
  --date YYYY-MM-DD   when the notebooks last ran, if not as they or git say
  --releases FILE     a table of release dates, for a package index that gives none
  --network           let the notebooks use the network
  --set vars.NAME=…   timeout (1h), memory (8G), rounds (10), steps (30), tolerance (0.00001),
                      checkpoints (true), base, packages, dates

It also takes the flags of a build, such as --json, -j and --offline.
Exit status: 0 if every notebook now runs, 1 if any stays broken.

Example: cmbuild revive old.ipynb
`;

export const revive: PackCommand = {
  help: HELP,
  flags: {
    repair: { type: 'string' },
    llm: { type: 'string' },
    interactive: { type: 'boolean' },
    reviewer: { type: 'string' },
    tools: { type: 'string' },
    calling: { type: 'string' },
    catalogue: { type: 'string', multiple: true },
    'fix-drift': { type: 'boolean' },
    date: { type: 'string' },
    strategy: { type: 'string' },
    compare: { type: 'boolean' },
    releases: { type: 'string' },
    network: { type: 'boolean' },
  },

  async run(call) {
    const notebooks = findNotebooks(call);
    call.noteUnread(unreadProfiles(call).length > 0 ? ['the models in pipeline.yaml'] : []);
    const options = readOptions(call);
    const builds = new Builds(call, options);
    let outcomes = await builds.repair(
      notebooks,
      options.strategy === 'downgrade' ? 'revive.downgrade' : 'revive',
    );
    if (call.flags['dry-run']) {
      if (call.flags.json)
        process.stdout.write(`${JSON.stringify({ ...builds.reports[0], dry_run: true })}\n`);
      return builds.interrupted ? 130 : 0;
    }
    if (options.strategy === 'auto') outcomes = await downgradeBroken(builds, outcomes);
    if (call.flags.compare) outcomes = await builds.addDivergence(outcomes);
    if (builds.interrupted) return 130;
    const json = { notebooks: outcomes.map((outcome) => jsonEntry(call, outcome)), usage: builds.usage() };
    process.stdout.write(
      call.flags.json ? `${JSON.stringify(json)}\n` : printable(describeOutcomes(call, outcomes)),
    );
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
