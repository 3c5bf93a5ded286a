// What a build has spent on models, and whether it may send another request.

import { Fault } from '../errors.js';
import type { Charge, SpendingLog } from '../store/spending-log.js';
import { formatDollars } from '../text/units.js';
import type { Tokens } from './formats/reply.js';
import type { Profile } from './profile.js';

export interface Budget {
  readonly tokens?: number | undefined;
  readonly dollars?: number | undefined;
}

export interface Usage {
  /** Requests that a server worked on, and so paid for. */
  calls: number;
  /** Those of `calls` whose reply was lost, as by a timeout, so that their tokens are estimates. */
  unanswered?: number;
  /** Requests that were answered from the store. */
  replayed: number;
  input_tokens: number;
  output_tokens: number;
  /** Null if a profile that was called has no `price`. */
  dollars: number | null;
}

/** Counts each request against the budget, retries included. */
export interface Meter {
  /** Throws if the request may not be sent. */
  before(estimatedTokens: number): void;
  after(tokens: Tokens, isAnswered: boolean): void;
  /** In place of `after`, for a request that cannot have been billed. */
  turnedAway(): void;
}

/** A later build can resume the step, since the calls made so far are stored. */
export class BudgetSpent extends Error {}

export class Spending {
  usage: Usage | undefined;
  private spent: BudgetSpent | undefined;

  constructor(
    private readonly budget: Budget,
    private readonly onSpent: (message: string) => void,
    private readonly log?: SpendingLog,
  ) {}

  countReplay(): void {
    this.usageSoFar().replayed++;
  }

  meterFor(profile: Profile): Meter {
    if (this.budget.dollars !== undefined && !profile.price)
      throw new Fault(`the budget is in dollars, so the profile "${profile.name}" needs a \`price\``);
    const charge = (state: Charge['state'], inputTokens: number, outputTokens: number): Charge => ({
      state,
      inputTokens,
      outputTokens,
      dollars: cost(profile, inputTokens, outputTokens),
    });
    // A meter has one request under way at a time.
    let correct: ((real: Charge) => void) | undefined;
    return {
      before: (estimate) => {
        this.check(profile, estimate);
        correct = this.log?.add(charge('unanswered', estimate, 0));
      },
      turnedAway: () => correct?.(charge('free', 0, 0)),
      after: ({ inputTokens, outputTokens }, isAnswered) => {
        correct?.(charge(isAnswered ? 'answered' : 'unanswered', inputTokens, outputTokens));
        const usage = this.usageSoFar();
        const dollars = cost(profile, inputTokens, outputTokens);
        usage.calls++;
        if (!isAnswered) usage.unanswered = (usage.unanswered ?? 0) + 1;
        usage.input_tokens += inputTokens;
        usage.output_tokens += outputTokens;
        usage.dollars =
          usage.dollars === null || dollars === null ? null : Number((usage.dollars + dollars).toFixed(9));
      },
    };
  }

  private check(profile: Profile, estimate: number): void {
    const { budget } = this;
    const { input_tokens = 0, output_tokens = 0, dollars } = this.usage ?? {};
    const [tokens, price] = [input_tokens + output_tokens, cost(profile, estimate, 0) ?? 0];
    const overTokens = tokens + estimate > (budget.tokens ?? Infinity);
    const overDollars = (dollars ?? 0) + price > (budget.dollars ?? Infinity);
    if (!this.spent && (overTokens || overDollars)) {
      const [limit, used, needed] = overTokens
        ? [`${budget.tokens} tokens`, `${tokens} tokens`, `${estimate} tokens`]
        : [`$${budget.dollars}`, formatDollars(dollars ?? 0, 4), formatDollars(price)];
      this.spent = new BudgetSpent(
        `the budget of ${limit} allows no more requests: this build has spent ${used}, and the next prompt needs about ${needed}`,
      );
      this.onSpent(this.spent.message);
    }
    if (this.spent) throw this.spent;
  }

  private usageSoFar(): Usage {
    this.usage ??= { calls: 0, replayed: 0, input_tokens: 0, output_tokens: 0, dollars: 0 };
    return this.usage;
  }
}

export function cost({ price }: Profile, input: number, output: number): number | null {
  return price ? (input * price.input + output * price.output) / 1e6 : null;
}
