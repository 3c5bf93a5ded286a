// Repair with a model, at file level or at cell level: show it the first exception, check its edit,
// run the notebook again, and repeat.

import type { Message } from '../../src/index.js';
import { causeOf } from './causes.js';
import { objectionTo } from './guards.js';
import { firstError, isClean, type Patient, runClean, type Version } from './patient.js';
import { printedBy } from './printed.js';
import { exceptionText, excerpt, fenced, type Level, prompt } from './prompt.js';
import { readReply } from './reply.js';
import { constantSubmission } from './submission.js';

export interface Consultation {
  /** The clean one, or else the one that got furthest. */
  readonly version: Version;
  readonly rounds: number;
  readonly tokens: number;
  /** Why each edit that was refused was refused. */
  readonly refusals: readonly string[];
  /** The setting that ended it before the notebook ran. */
  readonly stoppedBy?: 'rounds' | 'tokens' | 'dollars' | 'context_tokens';
}

export interface Terms {
  readonly level: Level;
  readonly rounds: number;
  /** The installed packages that the notebook imports, with their versions. */
  readonly packages: string;
  /** They are those of the notebook's own day. */
  readonly old: boolean;
}

const USUAL_CONTEXT = 32_000;
const CHARACTERS_PER_TOKEN = 3;
const LEAST_ROOM = 300;
const LONGEST_EXCEPTION = 6000;

export async function consult(patient: Patient, start: Version, terms: Terms): Promise<Consultation> {
  const { step, notebook, runner } = patient;
  const { level } = terms;
  const system =
    prompt(`system-${level}`, { packages: terms.packages }) +
    (terms.old ? `\n\n${prompt('downgrade', {})}` : '');
  const saved = notebook.cells.map(({ outputs = [] }) => printedBy(outputs).text).join('\n');
  const spent = { rounds: 0, tokens: 0, dollars: 0 };
  const refusals: string[] = [];
  let [current, best] = [start, start];
  let refused: Message[] = [];
  // Half of the window is left for the reply, which at file level is as long as the code.
  const roomIn = (tokens: number): number => (tokens * CHARACTERS_PER_TOKEN) / 2 - system.length;
  let room = Math.max(LEAST_ROOM, roomIn(Number(step.profile?.context_tokens ?? USUAL_CONTEXT)));
  const end = (stoppedBy?: Consultation['stoppedBy']): Consultation => ({
    version: best,
    rounds: spent.rounds,
    tokens: spent.tokens,
    refusals,
    stoppedBy,
  });

  for (;;) {
    const error = firstError(current.execution);
    if (!error || causeOf(current.execution, current.code).kind !== 'code') return end();
    if (spent.rounds >= terms.rounds) return end('rounds');
    for (const limit of ['tokens', 'dollars'] as const)
      if (spent[limit] >= (step.limits[limit] ?? Number.POSITIVE_INFINITY)) return end(limit);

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
    const reply = await step.chat([
      { role: 'system', content: system },
      { role: 'user', content: user },
      ...refused,
    ]);
    if (reply.dollars === null && (step.limits.dollars ?? Number.POSITIVE_INFINITY) < Number.MAX_SAFE_INTEGER)
      throw new Error('the limit `dollars` needs a `price` in the model profile');
    spent.tokens += reply.tokens;
    spent.dollars += reply.dollars ?? 0;
    if (reply.ending === 'too_long') {
      if (room === LEAST_ROOM && refused.length === 0) return end('context_tokens');
      room = Math.max(
        LEAST_ROOM,
        Math.min(user.length / 2, roomIn(reply.contextTokens ?? Number.POSITIVE_INFINITY)),
      );
      if (room === LEAST_ROOM) refused = [];
      continue;
    }
    spent.rounds++;
    step.log(`--- round ${spent.rounds}, about ${error.type} in cell ${error.cell}\n${reply.text}`);

    const read =
      reply.ending === 'refused'
        ? 'the model declined'
        : readReply(reply.text, current.code, shown, level, error.cell - 1);
    let objection = typeof read === 'string' ? read : objectionTo(start.code, read.code, saved);
    if (typeof read !== 'string' && objection === undefined) {
      const execution = await runClean(patient, read.code, level === 'file');
      objection = isClean(execution) ? await constantSubmission(step, execution) : undefined;
      if (objection === undefined) {
        current = {
          code: read.code,
          fixes: [...current.fixes, { code: read.code, reason: read.plan, by: 'model' }],
          execution,
        };
        if (reach(current) > reach(best)) {
          if (best !== start) runner.discard(best.execution.written);
          best = current;
        }
      }
      if (best.execution !== execution) runner.discard(execution.written);
    }
    refused =
      objection === undefined
        ? []
        : [
            { role: 'assistant', content: reply.text.slice(0, room / 3) },
            { role: 'user', content: prompt('refused', { objection }) },
          ];
    if (objection !== undefined) {
      refusals.push(objection);
      step.log(`refused: ${objection}`);
    }
  }
}

/** How far a version gets before its first error. */
function reach({ execution }: Version): number {
  const error = firstError(execution);
  if (!error) return isClean(execution) ? Number.POSITIVE_INFINITY : execution.run.cells_run;
  // A cell that does not parse has not run at all, whichever line is blamed.
  return (
    error.cell +
    (/^(Syntax|Indentation|Tab)Error$/.test(error.type)
      ? 0
      : 1 - 1 / (1 + exceptionText(execution, error, LONGEST_EXCEPTION).line))
  );
}
