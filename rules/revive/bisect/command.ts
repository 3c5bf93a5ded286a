// `cmbuild bisect PATH`: names the releases at which a notebook's results changed.

import { type CommandCall, type PackCommand, printable } from '../../../src/index.js';
import type { Pins } from '../../notebook/index.js';
import { type NotebookPath, onlyNotebook } from '../notebook-paths.js';
import { readOptions } from '../options.js';
import { declarePipeline, escapeLookups } from '../pipeline.js';
import { entryFor } from '../project/entry.js';
import { Projects } from '../visible/projects.js';
import { BuildRunner, Builds, Interrupted } from './builds.js';
import { ChangeFinder } from './changes.js';
import { findPin, requirementFor } from './pin.js';
import { declareBisect, type PipelineOptions } from './pipeline.js';
import { compareEnds } from './recorded-runs.js';
import type { SearchSpace } from './releases-rule.js';
import { type Bisection, describeBisection, describeTrial } from './report.js';
import { isLibrary, versionsAfter } from './timeline.js';
import { Judge, type Judged } from './verdict.js';
import { PYTHON } from './versions.js';

export const bisect: PackCommand = {
  description:
    "Names the package and the release at which a notebook or a script began to fail or to give other results. It searches between the packages of the notebook's date and today's, and prints the pin that keeps the old results.",
  operands: ['<path>'],
  flags: {
    date: { value: 'YYYY-MM-DD', help: 'a day on which it gave the old results, if not as it or git says' },
    releases: { value: 'FILE', help: 'a table of release dates, for a package index that gives none' },
    network: { help: 'let it use the network' },
    'trust-folder': { help: 'this folder is your own: use its .env, cmbuild.lock and cache/' },
    set: {
      value: 'vars.NAME=VALUE',
      multiple: true,
      help: 'change timeout (1h for each run), memory (8G), tolerance (0.00001), base, packages or dates',
    },
  },
  notes:
    'Exit status: 0 if a release was named for each difference, or none was found. 1 if a difference has no named cause, or it fails on its old packages too.',
  example: 'cmbuild bisect old.ipynb',

  async run(call) {
    const notebook = onlyNotebook(call);
    call.reportIgnoredFiles([]);
    const options = readOptions(call);
    const entry = await entryFor(Projects.of(call), notebook);
    const revive = await declarePipeline(call, options, [entry], 'revive.pins');
    const pipeline = { revive, network: options.network };
    if (call.flags['dry-run']) {
      const report = await call.build(declareBisect(pipeline, 'bisect.releases'));
      if (call.flags.json) call.print(`${JSON.stringify({ ...report, dry_run: true })}\n`);
      return report.interrupted ? 130 : 0;
    }
    try {
      const found = await search(call, notebook, pipeline);
      await call.build(
        declareBisect({ ...pipeline, found: escapeLookups(JSON.stringify(found)) }, 'bisect.report'),
      );
      call.print(call.flags.json ? `${JSON.stringify(found)}\n` : printable(describeBisection(found)));
      const isUnsure = found.changes.some(({ moved_with }) => moved_with.length > 0);
      return found.failure !== null || found.unexplained.length > 0 || isUnsure ? 1 : 0;
    } catch (error) {
      if (error instanceof Interrupted) return 130;
      throw error;
    }
  },
};

async function search(
  call: CommandCall,
  notebook: NotebookPath,
  pipeline: PipelineOptions,
): Promise<Bisection> {
  const nothing: Bisection = {
    path: notebook.path,
    results: 'unknown',
    changes: [],
    pin: null,
    unexplained: [],
    failure: null,
    reference: null,
    unchecked: [],
    releases: 0,
    runs: 0,
  };
  const builds = new Builds(call, notebook);
  const failure = await builds.build(declareBisect(pipeline, 'bisect.releases'));
  if (failure !== undefined) return { ...nothing, failure };
  const space: SearchSpace = JSON.parse(builds.read('bisect.releases', 'releases.json'));
  const { date, date_source, python }: Pins = JSON.parse(builds.read('revive.pins', 'pins.json'));
  const runner = new BuildRunner(builds, pipeline, space);

  const old = await runner.runAtEnd('old');
  if (!old.result) return { ...nothing, failure: `it cannot be run on its old packages: ${old.failure}` };
  const now = await runner.runAtEnd('new');
  if (!now.result) return { ...nothing, failure: `it cannot be run on today's packages: ${now.failure}` };
  const errors = [...old.errors].map(([cell, error]) => ({ cell, error }));
  const ends: Bisection = {
    ...nothing,
    ...(await compareEnds(old.result, now.result, space.tolerance)),
    reference: { date, date_source, python, errors },
    releases: countReleases(space),
    runs: runner.runs,
  };
  const judge = await Judge.between(runner, old, now);
  if (judge.sought.length === 0) {
    const trouble = old.failure ?? (errors[0] && `cell ${errors[0].cell} raises ${errors[0].error}`);
    if (trouble) return { ...ends, failure: `it fails on the packages of ${date} too: ${trouble}` };
    return { ...ends, failure: now.failure ? `today's run ended early: ${now.failure}` : null };
  }

  const show = (trial: Judged<unknown>): void => {
    if (!call.flags.json) call.print(printable(describeTrial(space, trial)));
  };
  const findings = await new ChangeFinder(space, runner, judge, show).find();
  const pin = await findPin(space, findings, runner, judge, show);
  if (!call.flags.json) call.print('\n');
  return {
    ...ends,
    results: 'differs',
    changes: findings.changes.map(({ boundary: _boundary, ...change }) => ({
      ...change,
      pin: requirementFor(change),
    })),
    pin: pin ?? null,
    unexplained: findings.unexplained,
    runs: runner.runs,
  };
}

function countReleases(space: SearchSpace): number {
  const { old, new: now } = space.needed;
  const names = Object.keys(old).filter((name) => name in now && (name === PYTHON || isLibrary(space, name)));
  return names.flatMap((name) => versionsAfter(space, name, old[name], now[name])).length;
}
