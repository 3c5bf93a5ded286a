// `cmbuild revive PATH…`: repairs notebooks with no pipeline file.

import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type CommandCall, type PackCommand, printable } from '../../src/index.js';
import { unreadProfiles } from '../lib/pipelines/model-profiles.js';
import { pipelineFor, type Subject, strategyOf, subjectsOf } from './pipeline.js';
import { describe, entryFor, type Outcome } from './report.js';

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
  --tools LIST        the agent's tools, from run,describe,lookup,files,read,edit,insert,move,undo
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

type Report = Awaited<ReturnType<CommandCall['build']>>;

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
    const strategy = strategyOf(call);
    const subjects = subjectsOf(call);
    call.noteUnread(unreadProfiles(call).length > 0 ? ['the models in pipeline.yaml'] : []);
    const builds = new Builds(call);
    const first = strategy === 'downgrade' ? 'revive.downgrade' : 'revive';
    let outcomes = await builds.repair(subjects, first);
    if (call.flags['dry-run']) {
      if (call.flags.json)
        process.stdout.write(`${JSON.stringify({ ...builds.reports[0], dry_run: true })}\n`);
      return builds.interrupted ? 130 : 0;
    }
    const readable = ({ repair }: Outcome): boolean => repair?.cause?.kind !== 'unreadable';
    if (strategy === 'auto') {
      const again = await builds.repair(outcomes.filter(isBroken).filter(readable), 'revive.downgrade');
      outcomes = outcomes.map((outcome) => {
        const other = again.find(({ id }) => id === outcome.id);
        return !other ? outcome : isBroken(other) ? { ...outcome, other } : { ...other, other: outcome };
      });
    }
    if (call.flags.compare) {
      const failureOf = await builds.build(outcomes.filter(readable), 'revive.divergence');
      outcomes = outcomes.map((outcome) => {
        const failure = readable(outcome) ? failureOf(outcome) : 'it cannot be read';
        return {
          ...outcome,
          divergence: failure ?? builds.read(outcome, 'revive.divergence', 'divergence.json'),
        };
      });
    }
    if (builds.interrupted) return 130;
    const json = { notebooks: outcomes.map((outcome) => entryFor(call, outcome)), usage: builds.usage() };
    process.stdout.write(call.flags.json ? `${JSON.stringify(json)}\n` : printable(describe(call, outcomes)));
    return outcomes.some(isBroken) ? 1 : 0;
  },
};

function isBroken({ repair }: Outcome): boolean {
  return (repair?.verdict ?? 'broken') === 'broken';
}

/** The builds of one call, and what they leave in `outputs/`. */
class Builds {
  readonly reports: Report[] = [];

  constructor(private readonly call: CommandCall) {}

  get interrupted(): boolean {
    return this.reports.some((report) => report.interrupted);
  }

  /** Gives a way to learn why a notebook's steps did not finish, if they did not. */
  async build(subjects: readonly Subject[], goal: string): Promise<(subject: Subject) => string | undefined> {
    if (subjects.length === 0 || this.interrupted) return () => 'the build was interrupted';
    const report = await this.call.build(pipelineFor(this.call, subjects, goal));
    this.reports.push(report);
    return (subject) =>
      report.steps.find(
        ({ id, status }) => id.slice(id.indexOf(':') + 1) === subject.id && /failed|blocked/.test(status),
      )?.reason;
  }

  async repair(subjects: readonly Subject[], goal: string): Promise<Outcome[]> {
    const failureOf = await this.build(subjects, goal);
    return subjects.map(({ path, full, id }) => {
      const subject = { path, full, id };
      const failure = failureOf(subject);
      const read = (target: string, name: string) =>
        failure === undefined ? this.read(subject, target, name) : undefined;
      return {
        ...subject,
        folder: this.folderOf(subject, goal),
        repair: read(goal, 'repair.json'),
        pins: goal === 'revive' ? undefined : read('revive.pins', 'pins.json'),
        failure,
      };
    });
  }

  read(subject: Subject, target: string, name: string) {
    const path = join(this.folderOf(subject, target), name);
    return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
  }

  /** Summed over the builds. A cost that one of them does not know is not known. */
  usage(): Record<string, number | null> | undefined {
    const sums: Record<string, number | null> = {};
    for (const [name, amount] of this.reports.flatMap(({ usage = {} }) => Object.entries(usage)))
      sums[name] = typeof amount === 'number' && sums[name] !== null ? (sums[name] ?? 0) + amount : null;
    return Object.keys(sums).length > 0 ? sums : undefined;
  }

  private folderOf({ id }: Subject, target: string): string {
    return join(dirname(this.call.pipelineFile), 'outputs', target, id);
  }
}
