// Repair with a model, at file level or at cell level: show it the first exception, check its edit,
// run the notebook again, and repeat.

import type { Message } from '../../../src/index.js';
import { CHARACTERS_PER_TOKEN, fenced } from '../../lib/llm-text.js';
import { firstError, tryOut } from '../repair-session.js';
import { causeOf } from '../search/classify-failure.js';
import { isFurther } from '../search/progress.js';
import type { Consultation, Engagement } from './model-session.js';
import { exceptionText, excerpt, type Level, prompt } from './prompt.js';
import { readReply } from './reply.js';

interface Terms {
  readonly level: Level;
  readonly rounds: number;
  readonly system: string;
}

const LEAST_ROOM = 300;
const LONGEST_EXCEPTION = 6000;

export async function consult(
  engagement: Engagement,
  { level, rounds, system }: Terms,
): Promise<Consultation> {
  const { patient, start } = engagement;
  const { step, runner } = patient;
  let [current, best] = [start, start];
  let refused: Message[] = [];
  // Half of the window is left for the reply, which at file level is as long as the code.
  const roomIn = (tokens: number): number => (tokens * CHARACTERS_PER_TOKEN) / 2 - system.length;
  let room = Math.max(LEAST_ROOM, roomIn(engagement.contextTokens));

  for (;;) {
    const error = firstError(current.execution);
    if (!error || causeOf(current.execution, current.code).kind !== 'code') return engagement.conclude(best);
    const limit = engagement.rounds >= rounds ? 'rounds' : engagement.spentLimit;
    if (limit) return engagement.conclude(best, limit);

    const exception = exceptionText(
      current.execution,
      error,
      Math.max(LEAST_ROOM, Math.min(LONGEST_EXCEPTION, room / 3)),
    );
    const shown = excerpt(current.code, level, error.cell - 1, exception.line, room - exception.text.length);
    const user = prompt('user', {
      code: fenced(shown.script, 'python'),
      cell: String(error.cell),
      exception: fenced(exception.text, 'text'),
    });
    const reply = await engagement.chat([
      { role: 'system', content: system },
      { role: 'user', content: user },
      ...refused,
    ]);
    if (reply.ending === 'too_long') {
      if (room === LEAST_ROOM && refused.length === 0) return engagement.conclude(best, 'context_tokens');
      room = Math.max(
        LEAST_ROOM,
        Math.min(user.length / 2, roomIn(reply.contextTokens ?? Number.POSITIVE_INFINITY)),
      );
      if (room === LEAST_ROOM) refused = [];
      continue;
    }
    step.log(`--- round ${++engagement.rounds}, about ${error.type} in cell ${error.cell}\n${reply.text}`);

    const read =
      reply.ending === 'refused'
        ? 'the model declined'
        : readReply(reply.text, current.code, shown, level, error.cell - 1);
    let objection = typeof read === 'string' ? read : engagement.objectionToCode(read.code);
    if (typeof read !== 'string' && objection === undefined) {
      const fixes = [...current.fixes, { code: read.code, reason: read.plan, by: 'model' as const }];
      const next = await tryOut(patient, { code: read.code, fixes }, level);
      objection = await engagement.objectionToRun(next);
      if (objection === undefined) current = next;
      if (objection === undefined && isFurther(next, best)) {
        if (best !== start) runner.discard(best.execution.written);
        best = next;
      } else runner.discard(next.execution.written);
    }
    refused =
      objection === undefined
        ? []
        : [
            { role: 'assistant', content: reply.text.slice(0, room / 3) },
            { role: 'user', content: prompt('refused', { objection }) },
          ];
    if (objection !== undefined) engagement.refuse(objection);
  }
}
