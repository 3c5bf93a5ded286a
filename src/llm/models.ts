// A build's model calls. Each is recorded in the store by its request, and paid for once.

import { Fault } from '../errors.js';
import { SpendingLog } from '../store/spending-log.js';
import type { Store } from '../store/store.js';
import { type Budget, type Meter, Spending, type Usage } from './budget.js';
import type { Credentials } from './credentials.js';
import type { Endpoint } from './endpoint.js';
import type { Completion } from './formats/reply.js';
import type { Profile } from './profile.js';
import type { StepReplies } from './replies/step-replies.js';
import { nameOf, type Request, StoredReplies } from './replies/stored-replies.js';

export interface ModelOptions {
  readonly store: Store;
  /** The flag under which no request may be sent, if any. */
  readonly forbiddenBy: string | undefined;
  readonly verifying: boolean;
  readonly budget: Budget;
  readonly credentials: Credentials;
  notify(message: string): void;
  notifyOnce(message: string): void;
}

export class Models {
  private readonly endpoints = new Map<string, Promise<Endpoint>>();
  private readonly spending: Spending;
  private readonly stored: StoredReplies;

  constructor(private readonly options: ModelOptions) {
    this.stored = new StoredReplies(options.store, options.notifyOnce);
    this.spending = new Spending(
      options.budget,
      (message) => options.notify(`${message}. Every reply is kept, so the next build goes on from here`),
      new SpendingLog(options.store),
    );
  }

  get usage(): Usage | undefined {
    return this.spending.usage;
  }

  /** `requests` are the forms of one request, of which the last is what is sent. */
  async answer(
    profile: Profile,
    requests: readonly Request[],
    { replies, signal }: { readonly replies: StepReplies; readonly signal: AbortSignal },
    ask: (endpoint: Endpoint, meter: Meter) => Promise<Completion>,
  ): Promise<Completion> {
    const { stored } = this;
    const { locks } = this.options.store;
    const names = requests.map(nameOf);
    const refusal = this.whyNotSent(profile);
    const isRejected = refusal === undefined && replies.isRejected(names);
    const usable = (reply: Completion | undefined): Completion | undefined =>
      reply && !isRejected && (refusal !== undefined || this.options.verifying || !isFreeRefusal(reply))
        ? reply
        : undefined;
    const lock = `call-${names.at(-1)}`;

    let reply = usable(await replies.find(names));
    if (reply) this.spending.countReplay();
    else {
      await locks.acquire(lock, signal);
      try {
        const known = usable(stored.find(requests, profile));
        if (known) this.spending.countReplay();
        else if (refusal !== undefined)
          throw new Fault(`no reply is stored for this request to the model, and ${refusal}`);
        reply = known ?? (await ask(await this.endpointFor(profile), this.spending.meterFor(profile)));
        stored.save(requests, reply, !known);
      } finally {
        locks.release(lock);
      }
    }
    if (isRejected) await replies.replace(names, reply);
    replies.add(names, reply);
    return reply;
  }

  private whyNotSent({ usualUrl }: Profile): string | undefined {
    const { forbiddenBy } = this.options;
    if (forbiddenBy)
      return `${forbiddenBy} forbids sending it. Build once without ${forbiddenBy}, or ask whoever made the result to name this target in \`cmbuild cache export\` or \`cache push\``;
    if (!usualUrl?.isOnlyLocked) return undefined;
    return usualUrl.url === undefined
      ? "cmbuild.lock was made with OpenAI's server. Unset OPENAI_BASE_URL to call it"
      : `only cmbuild.lock names the server ${usualUrl.url}. Set OPENAI_BASE_URL to call it or another, or run \`cmbuild lock --refresh\` to use OpenAI's`;
  }

  private endpointFor(profile: Profile): Promise<Endpoint> {
    const { credentials, notify } = this.options;
    const name = JSON.stringify({ ...profile, name: undefined });
    const endpoint =
      this.endpoints.get(name) ??
      import('./endpoint.js').then(({ openEndpoint }) => openEndpoint(profile, credentials, notify));
    this.endpoints.set(name, endpoint);
    return endpoint;
  }
}

/** A server refuses a prompt that is too long for nothing, and its window may have been raised since. */
function isFreeRefusal({ ending, inputTokens }: Completion): boolean {
  return ending === 'too_long' && inputTokens === 0;
}
