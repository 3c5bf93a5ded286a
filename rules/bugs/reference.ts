// The pairs that come with the data, run as they are, with no model.

import { defineRule } from '../../src/index.js';
import { readRecord, writeJson } from '../lib/json.js';
import { formatShare, toCsv } from '../lib/tables.js';
import { HISTORY_FILE } from '../python/index.js';
import { skippedIn } from './leaderboard.js';
import { QUESTION, questionIn, REFERENCE, referenceIn } from './reading/post-inputs.js';
import { type Evidence, SIDES, type Side } from './records.js';
import { linesOf, printsAlike } from './running/check-pair.js';
import {
  Executor,
  RUN_LIMITS,
  type RunSettings,
  SECONDS_SCHEMA,
  troubleWith,
} from './running/run-program.js';

interface Rerun {
  readonly id: string;
  readonly url: string | null;
  readonly licence: string | null;
  readonly ran: boolean;
  /** Null if no output is on record. */
  readonly same_output: boolean | null;
  readonly cause: (typeof CAUSES)[number] | null;
  readonly detail: string;
}

/** The gravest first. */
const CAUSES = [
  'step_failed',
  'no_pair',
  'damaged',
  'not_installed',
  'error',
  'output_differs',
  'output_varies',
] as const;

export const rerun = defineRule<RunSettings>({
  description: "Runs a post's reference programs, and compares their output with what is on record",
  revision: 1,
  data: [HISTORY_FILE],
  settings: { seconds: SECONDS_SCHEMA },
  inputs: {
    question: QUESTION,
    reference: REFERENCE,
  },
  out: ['rerun.json'],
  limits: RUN_LIMITS,
  installs: true,

  async run(step) {
    const { id, url, licence, question } = await questionIn(step);
    const { programs } = await referenceIn(step);
    const executor = new Executor(step);
    const runs: Partial<Record<Side, Evidence>> = {};
    const troubles: [(typeof CAUSES)[number], string][] = [];
    for (const side of SIDES) {
      const program = programs[side];
      if (!program || program.damaged)
        troubles.push(
          program
            ? ['damaged', `the ${side} program is marked unparsable`]
            : ['no_pair', `it has no ${side} program`],
        );
    }
    for (const side of troubles.length > 0 ? [] : SIDES) {
      const program = programs[side];
      if (!program) continue;
      const run = (): Promise<Evidence> =>
        executor.run(program, null, side === 'buggy' ? question : undefined);
      const evidence = await run();
      runs[side] = evidence;
      if (!evidence.ran)
        troubles.push([
          evidence.ending === 'not_installed' ? 'not_installed' : 'error',
          `${side}: ${troubleWith(evidence)}`,
        ]);
      else if (program.stdout !== null && !printsAlike(program.stdout, evidence.stdout)) {
        const varies = !printsAlike(evidence.stdout, (await run()).stdout);
        troubles.push([
          varies ? 'output_varies' : 'output_differs',
          `${side}: ${firstDifference(program.stdout, evidence.stdout)}`,
        ]);
      }
    }
    const [cause = null, detail = ''] =
      troubles.sort(([a], [b]) => CAUSES.indexOf(a) - CAUSES.indexOf(b))[0] ?? [];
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

export const reference = defineRule({
  description: 'Says how many reference pairs run, and give their recorded output',
  revision: 1,
  settings: {},
  inputs: {
    reruns: { description: 'Gather the target that uses bugs.rerun.' },
    skipped: {
      description: 'Give it skipped.csv from bugs.posts, to have those posts mentioned.',
      optional: true,
    },
  },
  out: ['reference.csv', 'reference.txt'],
  show: 'reference.txt',

  async run(step) {
    const rows: Rerun[] = [];
    const failed = {
      url: null,
      licence: null,
      ran: false,
      same_output: null,
      cause: 'step_failed',
      detail: '',
    } as const;
    for (const { item, status, files } of step.gathered('reruns'))
      rows.push(
        status === 'ok' ? await readRecord<Rerun>(files, 'rerun.json', 'ran') : { id: item, ...failed },
      );
    step.write(
      'reference.csv',
      toCsv(['id', 'ran', 'same_output', 'cause', 'detail', 'url', 'licence'], rows),
    );
    const having = (cause: Rerun['cause']): number => rows.filter((row) => row.cause === cause).length;
    const installed = rows.filter(
      ({ cause }) => cause === null || CAUSES.indexOf(cause) > CAUSES.indexOf('not_installed'),
    );
    const recorded = installed.filter(({ same_output }) => same_output !== null);
    const lines = [
      `Of the pairs whose packages install, both programs run in ${formatShare(installed.filter(({ ran }) => ran).length, installed.length)}`,
      `Of those with output on record, it is the same in ${formatShare(recorded.filter(({ same_output }) => same_output).length, recorded.length)}`,
      ...CAUSES.flatMap((cause) => (having(cause) > 0 ? `  ${cause}: ${having(cause)}` : [])),
    ];
    step.write('reference.txt', [`${lines.join('\n')}\n`, ...(await skippedIn(step))].join(''));
  },
});

function firstDifference(recorded: string, now: string): string {
  const [then, lines] = [linesOf(recorded), linesOf(now)];
  const at = [...then, undefined].findIndex((line, index) => line !== lines[index]);
  const shown = (line: string | undefined): string =>
    line === undefined ? 'nothing' : JSON.stringify(line.slice(0, 120));
  return `line ${at + 1} was ${shown(then[at])}, and is ${shown(lines[at])}`;
}
