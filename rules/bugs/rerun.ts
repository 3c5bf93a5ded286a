// The rule `bugs.rerun`: runs the two programs that come with a post, unchanged and with no model.

import { defineRule } from '../../src/index.js';
import { writeJson } from '../lib/json.js';
import { HISTORY_FILE } from '../python/index.js';
import { QUESTION_INPUT, REFERENCE_INPUT, readQuestion, readReference } from './reading/post-inputs.js';
import { type ProgramRun, SIDES, type Side } from './records.js';
import { normalisedLines, sameOutput } from './running/check-pair.js';
import {
  describeFailure,
  ProgramRunner,
  RUN_LIMITS,
  type RunSettings,
  SECONDS_SCHEMA,
} from './running/run-program.js';

/** `rerun.json`, without the two runs. */
export interface Rerun {
  readonly id: string;
  readonly url: string | null;
  readonly licence: string | null;
  readonly ran: boolean;
  /** Null if the data set has no recorded output. */
  readonly same_output: boolean | null;
  readonly cause: (typeof CAUSES)[number] | null;
  readonly detail: string;
}

/** Why a pair does not reproduce, the most serious first. */
export const CAUSES = [
  'step_failed',
  'no_pair',
  'damaged',
  'not_installed',
  'error',
  'output_differs',
  'output_varies',
] as const;

export const rerun = defineRule<RunSettings>({
  description: "Runs a post's reference programs, and compares their output with the recorded output",
  revision: 1,
  data: [HISTORY_FILE],
  settings: { seconds: SECONDS_SCHEMA },
  inputs: {
    question: QUESTION_INPUT,
    reference: REFERENCE_INPUT,
  },
  out: ['rerun.json'],
  limits: RUN_LIMITS,
  installs: true,

  async run(step) {
    const { id, url, licence, question } = await readQuestion(step);
    const { programs } = await readReference(step);
    const executor = new ProgramRunner(step);
    const runs: Partial<Record<Side, ProgramRun>> = {};
    const problems: [(typeof CAUSES)[number], string][] = [];
    for (const side of SIDES) {
      const program = programs[side];
      if (!program || program.damaged)
        problems.push(
          program
            ? ['damaged', `the ${side} program is marked unparsable`]
            : ['no_pair', `it has no ${side} program`],
        );
    }
    for (const side of problems.length > 0 ? [] : SIDES) {
      const program = programs[side];
      if (!program) continue;
      const run = (): Promise<ProgramRun> =>
        executor.run(program, null, side === 'buggy' ? question : undefined);
      const evidence = await run();
      runs[side] = evidence;
      if (!evidence.ran)
        problems.push([
          evidence.ending === 'not_installed' ? 'not_installed' : 'error',
          `${side}: ${describeFailure(evidence)}`,
        ]);
      else if (program.stdout !== null && !sameOutput(program.stdout, evidence.stdout)) {
        const varies = !sameOutput(evidence.stdout, (await run()).stdout);
        problems.push([
          varies ? 'output_varies' : 'output_differs',
          `${side}: ${firstDifference(program.stdout, evidence.stdout)}`,
        ]);
      }
    }
    const [cause = null, detail = ''] =
      problems.sort(([a], [b]) => CAUSES.indexOf(a) - CAUSES.indexOf(b))[0] ?? [];
    const found: Rerun = {
      id,
      url,
      licence,
      ran: SIDES.every((side) => runs[side]?.ran),
      same_output: SIDES.some((side) => typeof programs[side]?.stdout === 'string') ? cause === null : null,
      cause,
      detail,
    };
    writeJson(step, 'rerun.json', { ...found, ...runs });
  },
});

function firstDifference(recorded: string, now: string): string {
  const [before, lines] = [normalisedLines(recorded), normalisedLines(now)];
  const at = [...before, undefined].findIndex((line, index) => line !== lines[index]);
  const shown = (line: string | undefined): string =>
    line === undefined ? 'nothing' : JSON.stringify(line.slice(0, 120));
  return `line ${at + 1} was ${shown(before[at])}, and is ${shown(lines[at])}`;
}
