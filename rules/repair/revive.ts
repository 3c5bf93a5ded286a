// `cmbuild revive PATH…`: repairs notebooks with no pipeline file.

import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { type CommandCall, type PackCommand, printable } from '../../src/index.js';
import { count, findings, headline, type Repair } from './report.js';
import { pipelineFor, type Subject, subjectsOf } from './revive-plan.js';

const HELP = `Usage: cmbuild revive PATH… [flags]

Makes old notebooks run on today's packages, and says whether their results still hold. A path is a
notebook, a script, or a folder of notebooks. The originals are never changed.

  --repair METHOD     catalogue uses no model; file and cell use only a model. The default, auto, is
                      catalogue, and then cell if there is a model
  --llm NAME          a profile of pipeline.yaml, a model's name, or none. OPENAI_BASE_URL names a
                      server other than OpenAI's
  --catalogue FILE    your own entries, which are tried before the built-in ones
  --fix-drift         also edit a notebook that runs, where it silently does something else now
  --date YYYY-MM-DD   when the notebooks last ran
  --strategy upgrade  today's libraries, which is the only strategy so far
  --network           let the notebooks use the network
  --set vars.NAME=…   timeout (1h), memory (8G), rounds (10), tolerance (0.00001), base, packages

It also takes the flags of a build, such as --json, -j and --offline.
Exit status: 0 if every notebook now runs, 1 if any stays broken.

Example: cmbuild revive old.ipynb
`;

const DIFF_LINES = 60;
const FINDINGS = 5;

interface Outcome extends Subject {
  readonly folder: string;
  /** Undefined if its step failed, for `failure`. */
  readonly repair: Repair | undefined;
  readonly failure: string | undefined;
}

export const revive: PackCommand = {
  help: HELP,
  flags: {
    repair: { type: 'string' },
    llm: { type: 'string' },
    catalogue: { type: 'string', multiple: true },
    'fix-drift': { type: 'boolean' },
    date: { type: 'string' },
    strategy: { type: 'string' },
    network: { type: 'boolean' },
  },

  async run(call) {
    const subjects = subjectsOf(call);
    const report = await call.build(pipelineFor(call, subjects));
    if (report.interrupted) return 130;
    if (call.flags['dry-run']) {
      if (call.flags.json) process.stdout.write(`${JSON.stringify({ ...report, dry_run: true })}\n`);
      return 0;
    }
    const outcomes = subjects.map((subject): Outcome => {
      const folder = join(dirname(call.pipelineFile), 'outputs/revive', subject.id);
      const ended = report.steps.filter(
        ({ id, status }) => id.slice(id.indexOf(':') + 1) === subject.id && /failed|blocked/.test(status),
      );
      const repair = ended.length > 0 ? undefined : JSON.parse(readFileSync(`${folder}/repair.json`, 'utf8'));
      return { ...subject, folder, repair, failure: ended[0]?.reason };
    });
    const json = { notebooks: outcomes.map((outcome) => entryFor(call, outcome)), usage: report.usage };
    process.stdout.write(call.flags.json ? `${JSON.stringify(json)}\n` : printable(describe(call, outcomes)));
    return json.notebooks.some(({ verdict }) => verdict === 'broken') ? 1 : 0;
  },
};

function entryFor({ directory }: CommandCall, { path, full, folder, repair, failure }: Outcome) {
  const file = (name: string): string | null =>
    repair && existsSync(join(folder, name)) ? relative(directory, join(folder, name)) : null;
  const {
    notebook: _name,
    verdict = 'broken',
    results = 'unknown',
    ...rest
  } = repair ?? {
    notebook: path,
    verdict: undefined,
    results: undefined,
    cause: { kind: 'fault', detail: failure },
  };
  return {
    path,
    verdict,
    results,
    output: file(`notebook/${basename(full)}`),
    diff: file('changes.diff'),
    report: file('report.txt'),
    requirements: file('requirements.lock'),
    ...rest,
  };
}

function describe(call: CommandCall, outcomes: readonly Outcome[]): string {
  const alone = outcomes.length === 1;
  const parts = outcomes.map((outcome) => {
    const { path, repair, folder, failure } = outcome;
    if (!repair) return `${path}: could not be tried: ${failure}\n`;
    const { output, report } = entryFor(call, outcome);
    const notes = findings(repair);
    const diff = alone
      ? readFileSync(`${folder}/changes.diff`, 'utf8')
          .trimEnd()
          .split('\n')
          .filter((line) => !/^(\+\+\+ |@@ )/.test(line))
      : [];
    const shown = alone ? notes.slice(0, FINDINGS) : [];
    const more =
      notes.length > shown.length || diff.length > DIFF_LINES || (!alone && repair.edits.length > 0);
    return [
      `${path}: ${headline(repair)}`,
      ...(repair.edits.length > 0 && alone ? ['', ...diff.slice(0, DIFF_LINES)] : []),
      ...shown.map((note) => `\n${note}`),
      ...(alone && output ? [''] : []),
      ...(output && (alone || repair.edits.length > 0) ? [`  notebook: ${output}`] : []),
      ...(more ? [`  in full:  ${report}`] : []),
      '',
    ].join('\n');
  });
  const having = (verdict: Repair['verdict']): number =>
    outcomes.filter(({ repair }) => (repair?.verdict ?? 'broken') === verdict).length;
  const total = `\n${count(outcomes.length, 'notebook')}: ${having('runs')} ran already, ${having('repaired')} repaired, ${having('broken')} still broken.\n`;
  return parts.join('') + (alone ? '' : total);
}
