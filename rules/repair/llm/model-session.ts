// What the prompt loop and the agent share: calls to the model, their cost and limits, and the guards.

import type { ChatOptions, Message, Reply } from '../../../src/index.js';
import { normaliseOutputs } from '../../compare/index.js';
import { contextTokensOf } from '../../lib/llm-text.js';
import { NO_LIMIT } from '../../notebook/index.js';
import { checkEdit } from '../guards/check-edit.js';
import { constantSubmission } from '../guards/constant-submission.js';
import { isClean, type RepairSession, type Version } from '../repair-session.js';
import type { Checked } from '../results/check-results.js';
import type { Code } from '../syntax/code.js';

/** The setting that ended the work before the notebook ran. At `temperature` 0, a model that repeats itself ends it. */
export type Limit = 'rounds' | 'steps' | 'tokens' | 'dollars' | 'context_tokens' | 'timeout' | 'temperature';

export interface ModelOutcome {
  /** The version that runs, or else the one that ran furthest. */
  readonly version: Version;
  readonly rounds: number;
  readonly tokens: number;
  readonly dollars: number | null;
  /** The reason for each refused edit. */
  readonly refusals: readonly string[];
  /** Under `guards: report`, why the guards would have refused the version. */
  readonly violation: string | undefined;
  readonly stoppedBy: Limit | undefined;
  /** The comparison of `version`, if it has been made already. */
  readonly checked?: Checked | undefined;
  /** The name of the outside agent that took the model's place. */
  readonly agent?: string;
}

export class ModelSession {
  rounds = 0;
  readonly refusals: string[] = [];
  private tokens = 0;
  private dollars: number | null = 0;
  private readonly savedOutput: string;

  constructor(
    readonly session: RepairSession,
    /** Before any model touched it. */
    readonly start: Version,
    private readonly enforcing: boolean,
  ) {
    // An agent is shown the reference's values where its own differ, and could copy those too.
    this.savedOutput = [...session.notebook.cells, ...(session.reference?.notebook.cells ?? [])]
      .map(({ outputs = [] }) => normaliseOutputs(outputs).text)
      .join('\n');
  }

  get contextTokens(): number {
    return contextTokensOf(this.session.step.profile);
  }

  get reachedLimit(): Limit | undefined {
    const { limits } = this.session.step;
    if (this.tokens >= (limits.tokens ?? Infinity)) return 'tokens';
    return (this.dollars ?? 0) >= (limits.dollars ?? Infinity) ? 'dollars' : undefined;
  }

  async chat(messages: readonly Message[], options?: ChatOptions): Promise<Reply> {
    const { step } = this.session;
    const reply = await step.chat(messages, options);
    if (reply.dollars === null && (step.limits.dollars ?? Infinity) < NO_LIMIT)
      throw new Error('the limit `dollars` needs a `price` in the model profile');
    this.tokens += reply.tokens;
    this.dollars = this.dollars === null || reply.dollars === null ? null : this.dollars + reply.dollars;
    return reply;
  }

  checkCode(code: Code): string | undefined {
    return this.enforcing
      ? checkEdit(this.start.code, code, this.savedOutput, this.session.project.allCode)
      : undefined;
  }

  async checkRun({ execution }: Version): Promise<string | undefined> {
    return this.enforcing && isClean(execution)
      ? constantSubmission(this.session.step, execution)
      : undefined;
  }

  refuse(refusal: string): void {
    this.refusals.push(refusal);
    this.session.step.log(`refused: ${refusal}`);
  }

  async finish(version: Version, stoppedBy?: Limit): Promise<ModelOutcome> {
    const { rounds, tokens, dollars, refusals, start, savedOutput, session } = this;
    const violation =
      !this.enforcing && isClean(version.execution)
        ? (checkEdit(start.code, version.code, savedOutput, session.project.allCode) ??
          (await constantSubmission(session.step, version.execution)))
        : undefined;
    return { version, rounds, tokens, dollars, refusals, violation, stoppedBy };
  }
}
