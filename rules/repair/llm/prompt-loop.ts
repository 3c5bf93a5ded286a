// Repair with a model, at file level or at cell level: show it the first exception, check its edit,
// run the notebook again, and repeat.

import type { Message } from '../../../src/index.js';
import { CHARACTERS_PER_TOKEN, fenced } from '../../lib/llm-text.js';
import { errorLine } from '../../notebook/index.js';
import { firstError, isClean, runAndVerify, type Version } from '../repair-session.js';
import { describeStop } from '../report/text.js';
import { classifyFailure } from '../search/classify-failure.js';
import { isFurther } from '../search/progress.js';
import { excerpt, type Level } from './code-excerpt.js';
import { exceptionText } from './exception-text.js';
import type { Limit, ModelOutcome, ModelSession } from './model-session.js';
import { prompt } from './prompt.js';
import { readReply } from './reply.js';
import { saveTranscript, type TranscriptStep } from './transcript.js';

interface LoopOptions {
  readonly level: Level;
  readonly rounds: number;
  readonly system: string;
}

const MIN_CHARACTERS = 300;
const MAX_EXCEPTION_CHARACTERS = 6000;

export async function runPromptLoop(modelSession: ModelSession, options: LoopOptions): Promise<ModelOutcome> {
  const steps: TranscriptStep[] = [];
  const { best, limit } = await runRounds(modelSession, options, steps);
  const unfinished = limit ? `The model ${describeStop(limit)}.` : 'No edit can remove what is left.';
  saveTranscript(modelSession.session.step, {
    format: 1,
    opening: options.system,
    steps,
    ending: isClean(best.execution) ? 'The notebook was repaired.' : unfinished,
    checkpoints: null,
  });
  return modelSession.finish(best, limit);
}

/** Adds each round to `transcript`. */
async function runRounds(
  modelSession: ModelSession,
  { level, rounds, system }: LoopOptions,
  transcript: TranscriptStep[],
): Promise<{ best: Version; limit?: Limit }> {
  const { session, start } = modelSession;
  const { step, runner } = session;
  let [current, best] = [start, start];
  let refused: Message[] = [];
  // Half of the window is left for the reply, which at file level is as long as the code.
  const charactersFor = (tokens: number): number => (tokens * CHARACTERS_PER_TOKEN) / 2 - system.length;
  let maxCharacters = Math.max(MIN_CHARACTERS, charactersFor(modelSession.contextTokens));

  for (;;) {
    const error = firstError(current.execution);
    if (!error || classifyFailure(current.execution, current.code).kind !== 'code') return { best };
    const limit = modelSession.rounds >= rounds ? 'rounds' : modelSession.reachedLimit;
    if (limit) return { best, limit };

    const exception = exceptionText(
      current.execution,
      error,
      Math.max(MIN_CHARACTERS, Math.min(MAX_EXCEPTION_CHARACTERS, maxCharacters / 3)),
    );
    const shown = excerpt(
      current.code,
      level,
      error.cell - 1,
      exception.line,
      maxCharacters - exception.text.length,
    );
    const user = prompt(step, 'user', {
      code: fenced(shown.script, 'python'),
      cell: String(error.cell),
      exception: fenced(exception.text, 'text'),
    });
    const reply = await modelSession.chat([
      { role: 'system', content: system },
      // The exception's message may hold a time, an address or a temporary path.
      {
        role: 'user',
        content: user,
        steady: [shown.script, error.cell, exception.line, error.type].join('\n'),
      },
      ...refused,
    ]);
    if (reply.repeated) return { best, limit: 'temperature' };
    if (reply.ending === 'too_long') {
      if (maxCharacters === MIN_CHARACTERS && refused.length === 0) return { best, limit: 'context_tokens' };
      maxCharacters = Math.max(
        MIN_CHARACTERS,
        Math.min(user.length / 2, charactersFor(reply.contextTokens ?? Number.POSITIVE_INFINITY)),
      );
      if (maxCharacters === MIN_CHARACTERS) refused = [];
      continue;
    }
    step.log(`--- round ${++modelSession.rounds}, about ${error.type} in cell ${error.cell}\n${reply.text}`);

    const read =
      reply.ending === 'refused'
        ? 'the model declined'
        : readReply(reply.text, current.code, shown, level, error.cell - 1);
    let refusal = typeof read === 'string' ? read : modelSession.checkCode(read.code);
    if (typeof read !== 'string' && refusal === undefined) {
      const fixes = [...current.fixes, { code: read.code, reason: read.plan, by: 'model' as const }];
      const next = await runAndVerify(session, { code: read.code, fixes }, level);
      refusal = await modelSession.checkRun(next);
      if (refusal === undefined) current = next;
      if (refusal === undefined && isFurther(next, best)) {
        if (best !== start) runner.discard(best.execution.written);
        best = next;
      } else runner.discard(next.execution.written);
    }
    transcript.push({
      asked: [user, ...refused.slice(-1).map(({ content }) => content)].join('\n\n'),
      said: reply.text,
      tool: 'edit',
      arguments: {},
      result: refusal === undefined ? describeRun(current) : `Refused: ${refusal}`,
    });
    refused =
      refusal === undefined
        ? []
        : [
            { role: 'assistant', content: reply.text.slice(0, maxCharacters / 3) },
            { role: 'user', content: prompt(step, 'refused', { objection: refusal }) },
          ];
    if (refusal !== undefined) modelSession.refuse(refusal);
  }
}

function describeRun({ execution }: Version): string {
  const error = firstError(execution);
  if (error) return `Cell ${error.cell} raises ${errorLine(error).slice(0, 300)}`;
  return isClean(execution) ? 'The notebook runs to its end.' : 'The notebook does not finish.';
}
