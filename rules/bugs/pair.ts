// The rule `bugs.pair`: writes out the two programs of a post, and checks that they behave differently.

import { defineRule, printable } from '../../src/index.js';
import { readRecord, writeJson } from '../lib/json.js';
import { ANSWER_INPUT, QUESTION_INPUT, readAnswer, readQuestion } from './reading/post-inputs.js';
import { type GeneratedProgram, type Pair, SIDES } from './records.js';
import { CHECK_FILE, checkPair } from './running/check-pair.js';
import { ProgramRunner, RUN_LIMITS, type RunSettings, SECONDS_SCHEMA } from './running/run-program.js';

export const pair = defineRule<RunSettings>({
  description: 'Puts the two programs of a post together, and checks them without a model',
  revision: 1,
  data: [CHECK_FILE],
  settings: { seconds: SECONDS_SCHEMA },
  inputs: {
    question: QUESTION_INPUT,
    answer: ANSWER_INPUT,
    buggy: { description: 'Give it program.json of the buggy side.' },
    patched: { description: 'Give it program.json of the patched side.' },
  },
  out: ['pair.json', 'source.txt', 'check.py?', ...SIDES.flatMap((side) => [`${side}.py?`, `${side}.lock?`])],
  limits: RUN_LIMITS,
  installs: true,

  async run(step) {
    const question = await readQuestion(step);
    const answer = await readAnswer(step);
    const read = (side: string): Promise<GeneratedProgram> =>
      readRecord<GeneratedProgram>(step.files(side), 'program.json', 'program');
    const sides = { buggy: await read('buggy'), patched: await read('patched') };
    const { script, ...check } = await checkPair(new ProgramRunner(step), sides);

    writeJson(step, 'pair.json', { ...question, ...answer, ...sides, check } satisfies Pair);
    if (script !== undefined) step.write('check.py', script);
    for (const side of SIDES) {
      const { program, evidence } = sides[side];
      if (program) step.write(`${side}.py`, program.code);
      if (evidence?.lock) step.write(`${side}.lock`, evidence.lock);
    }
    const credit = (what: string, author: string | null, licence: string | null): string =>
      `${what}${author ? ` by ${author}` : ''}. Licence: ${licence ?? 'not known'}`;
    const lines = [
      `Written by a model, from ${question.url ?? question.id}`,
      credit('The question', question.author, question.licence),
      credit('The answer', answer.answer_author, answer.answer_licence),
    ];
    step.write('source.txt', printable(`${lines.join('\n')}\n`));
  },
});
