// How a rule's body reaches its models and prompts, and whether it did.

import type { ModelUsage, RuleContext } from '../../../api/rule.js';
import { cost } from '../../../llm/budget.js';
import { Conversation } from '../../../llm/conversation.js';
import type { StepReplies } from '../../../llm/replies/step-replies.js';
import { type LoadedRule, PROMPT } from '../../../pipeline/model.js';
import type { Cost } from '../../../store/results.js';
import { decodeText } from '../../../text/decode.js';
import { taskOf } from '../../keys/general-keys.js';
import type { PreparedStep } from '../../keys/prepared-step.js';
import type { Executor } from '../executor.js';
import { readInput } from '../inputs/copy-inputs.js';

/** What outlasts one attempt at a step. */
export interface ModelAccess {
  readonly replies: StepReplies;
  /** Called when the result comes to depend on a model or a prompt. */
  onUse(): void;
}

export class RuleModels {
  isUsed = false;
  private readonly conversations: ReadonlyMap<string, Conversation>;

  constructor(
    private readonly prepared: PreparedStep,
    private readonly loaded: LoadedRule,
    private readonly access: ModelAccess,
    private readonly executor: Executor,
    signal: AbortSignal,
  ) {
    const { repeat } = prepared.fingerprint.fields;
    this.conversations = new Map(
      Object.entries(prepared.profiles).map(([role, profile]) => [
        role,
        new Conversation(executor.models, profile, {
          task: taskOf(prepared),
          repeat,
          replies: access.replies,
          signal,
        }),
      ]),
    );
  }

  context(): Pick<RuleContext, 'profile' | 'profiles' | 'chat' | 'embed' | 'usage' | 'repeat' | 'ownPrompt'> {
    const { default: profile, ...profiles } = Object.fromEntries(
      Object.entries(this.prepared.profiles).map(([role, { identity }]) => [role, this.watched(identity)]),
    );
    return {
      profile,
      profiles,
      chat: async (messages, { role = 'default', tools } = {}) => this.modelFor(role).chat(messages, tools),
      embed: async (text) => this.modelFor('default').embed(text),
      usage: () => this.usage(),
      repeat: () => {
        this.noteUse();
        return Number(this.prepared.fingerprint.fields.repeat ?? 1);
      },
      ownPrompt: (name) => this.ownPrompt(name),
    };
  }

  /** Undefined if no model replied. */
  cost(): Cost | undefined {
    let total: Cost | undefined;
    for (const { usage, profile } of this.conversations.values()) {
      if (!usage) continue;
      const { calls = 0, tokens = 0, dollars = 0 } = total ?? {};
      const own = cost(profile, usage.input_tokens, usage.output_tokens);
      total = {
        calls: calls + usage.calls,
        tokens: tokens + usage.input_tokens + usage.output_tokens,
        dollars: dollars === null || own === null ? null : dollars + own,
      };
    }
    return total && { ...total, roles: this.usage() };
  }

  private usage(): Record<string, ModelUsage> {
    return Object.fromEntries(
      [...this.conversations].flatMap(([role, { usage }]) => (usage ? [[role, usage]] : [])),
    );
  }

  private modelFor(role: string): Conversation {
    this.noteUse();
    const conversation = this.conversations.get(role);
    if (conversation) return conversation;
    const field = role === 'default' ? 'llm' : `llm.${role}`;
    throw new Error(`the rule "${this.loaded.name}" needs a model. Name a profile under \`${field}\``);
  }

  private ownPrompt(name: string): string | undefined {
    if (!this.loaded.rule.prompts?.includes(name))
      throw new Error(`"${name}" is not among the prompts of the rule "${this.loaded.name}"`);
    this.noteUse();
    const [file, other] = this.prepared.inputs[PROMPT + name]?.files ?? [];
    if (other)
      throw new Error(
        `the prompt "${name}" has to be one file. To compare several, list them under \`each\``,
      );
    return file && decodeText(readInput(this.executor.build, file), file.name).replace(/\r\n?/g, '\n');
  }

  /** Looking at any field of a profile is a use of it. Asking whether there is one is not. */
  private watched<Fields extends object>(identity: Fields): Fields {
    const look = (): Fields => {
      this.noteUse();
      return identity;
    };
    return new Proxy(identity, {
      get: (_fields, name) => Reflect.get(look(), name),
      has: (_fields, name) => Reflect.has(look(), name),
      ownKeys: () => Reflect.ownKeys(look()),
      getOwnPropertyDescriptor: (_fields, name) => Reflect.getOwnPropertyDescriptor(look(), name),
    });
  }

  private noteUse(): void {
    this.isUsed = true;
    this.access.onUse();
  }
}
