// What every way of repairing with a model shares: its limits, the guards, and the account of both.

import type { ChatOptions, Message, Reply } from '../../../src/index.js';
import { printedBy } from '../../compare/index.js';
import { contextTokensOf } from '../../lib/llm-text.js';
import { NO_LIMIT } from '../../notebook/index.js';
import { objectionTo } from '../guards/check-edit.js';
import { constantSubmission } from '../guards/constant-submission.js';
import { isClean, type Patient, type Version } from '../repair-session.js';
import type { Code } from '../syntax/code.js';

/** The setting that ended the work before the notebook ran. */
export type Limit = 'rounds' | 'steps' | 'tokens' | 'dollars' | 'context_tokens' | 'timeout';

export interface Consultation {
  /** The clean one, or else the one that got furthest. */
  readonly version: Version;
  readonly rounds: number;
  readonly tokens: number;
  readonly dollars: number | null;
  /** Why each edit that was refused was refused. */
  readonly refusals: readonly string[];
  /** What the guards have against the version, where they only report. */
  readonly objection: string | undefined;
  readonly stoppedBy: Limit | undefined;
}

export class Engagement {
  rounds = 0;
  readonly refusals: string[] = [];
  private tokens = 0;
  private dollars: number | null = 0;
  private readonly saved: string;

  constructor(
    readonly patient: Patient,
    /** Before any model touched it. */
    readonly start: Version,
    private readonly enforcing: boolean,
  ) {
    this.saved = patient.notebook.cells.map(({ outputs = [] }) => printedBy(outputs).text).join('\n');
  }

  get contextTokens(): number {
    return contextTokensOf(this.patient.step.profile);
  }

  get spentLimit(): Limit | undefined {
    const { limits } = this.patient.step;
    if (this.tokens >= (limits.tokens ?? Infinity)) return 'tokens';
    return (this.dollars ?? 0) >= (limits.dollars ?? Infinity) ? 'dollars' : undefined;
  }

  async chat(messages: readonly Message[], options?: ChatOptions): Promise<Reply> {
    const { step } = this.patient;
    const reply = await step.chat(messages, options);
    if (reply.dollars === null && (step.limits.dollars ?? Infinity) < NO_LIMIT)
      throw new Error('the limit `dollars` needs a `price` in the model profile');
    this.tokens += reply.tokens;
    this.dollars = this.dollars === null || reply.dollars === null ? null : this.dollars + reply.dollars;
    return reply;
  }

  objectionToCode(code: Code): string | undefined {
    return this.enforcing ? objectionTo(this.start.code, code, this.saved) : undefined;
  }

  async objectionToRun({ execution }: Version): Promise<string | undefined> {
    return this.enforcing && isClean(execution)
      ? constantSubmission(this.patient.step, execution)
      : undefined;
  }

  refuse(objection: string): void {
    this.refusals.push(objection);
    this.patient.step.log(`refused: ${objection}`);
  }

  async conclude(version: Version, stoppedBy?: Limit): Promise<Consultation> {
    const { rounds, tokens, dollars, refusals, start, saved, patient } = this;
    const objection =
      !this.enforcing && isClean(version.execution)
        ? (objectionTo(start.code, version.code, saved) ??
          (await constantSubmission(patient.step, version.execution)))
        : undefined;
    return { version, rounds, tokens, dollars, refusals, objection, stoppedBy };
  }
}
