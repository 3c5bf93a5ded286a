// One step's calls to one model: which request each of them is, and what they have taken.

import type { Message, ModelUsage, Reply, Tool } from '../api/rule.js';
import type { Value } from '../api/value.js';
import { cost } from './budget.js';
import type { Completion } from './formats/reply.js';
import type { Models } from './models.js';
import type { Profile } from './profile.js';
import { EarlierReplies } from './replies/earlier-replies.js';
import type { StepReplies } from './replies/step-replies.js';
import { nameOf, type Request } from './replies/stored-replies.js';

export interface CallingStep {
  /** The same for the steps whose `steady` texts stand for the same thing. */
  readonly task: string;
  /** Undefined for the first. */
  readonly repeat: string | undefined;
  readonly replies: StepReplies;
  readonly signal: AbortSignal;
}

export class Conversation {
  /** Undefined until the first reply. */
  usage: ModelUsage | undefined;
  private readonly timesSent = new Map<string, number>();
  /** At temperature 0, by request. */
  private readonly answered = new Map<string, Promise<Reply>>();
  private readonly earlier = new EarlierReplies();

  constructor(
    private readonly models: Models,
    readonly profile: Profile,
    private readonly step: CallingStep,
  ) {}

  /** A request that the step makes a second time is a fresh sample, except at temperature 0. */
  async chat(written: readonly Message[], tools?: readonly Tool[]): Promise<Reply> {
    const exact = this.requestFor(written, tools);
    const steady = written.map((message) =>
      message.steady === undefined ? message : { ...message, content: `\0${message.steady}` },
    );
    const alias = written.some((message) => message.steady !== undefined)
      ? { ...this.requestFor(steady, tools), step: this.step.task }
      : undefined;
    const name = nameOf(alias ?? exact);
    const before = await this.answered.get(name);
    // A rule shortens a prompt that was too long, and its steady part may stay the same.
    if (before && before.ending !== 'too_long')
      return { ...before, tokens: 0, dollars: 0, seconds: 0, repeated: true };

    const numbered = this.numbered(exact);
    const question = {
      messages: this.earlier.withReasoning(withPrompt(written, this.profile.prompt)),
      tools,
      sample: 1000 * (Number(this.step.repeat ?? 1) - 1) + numbered.draw,
    };
    const requests = alias ? [this.numbered(alias), numbered] : [numbered];
    const reply = this.models
      .answer(this.profile, requests, this.step, (endpoint, meter) =>
        endpoint.complete(question, meter, this.step.signal),
      )
      .then((completion) => this.replyOf(completion));
    if (this.profile.parameters.temperature === 0) this.answered.set(name, reply);
    reply.catch(() => this.answered.delete(name));
    return reply;
  }

  async embed(text: string): Promise<readonly number[] | undefined> {
    const { profile, step } = this;
    const completion = await this.models.answer(
      profile,
      [{ profile: profile.identity, embed: text }],
      step,
      (endpoint, meter) => endpoint.embed(text, meter, step.signal),
    );
    this.count(completion);
    return completion.vector;
  }

  private requestFor(messages: readonly Message[], tools: readonly Tool[] | undefined): Request {
    return {
      profile: this.profile.identity,
      messages: withPrompt(messages, this.profile.prompt).map(storedForm),
      repeat: this.step.repeat ?? null,
      ...(tools && { tools: tools.map((tool) => ({ ...tool })) }),
    };
  }

  /** `draw` counts how often the step has sent the same request before. */
  private numbered(request: Request): Request & { readonly draw: number } {
    const name = nameOf(request);
    const draw = this.timesSent.get(name) ?? 0;
    this.timesSent.set(name, draw + 1);
    return { ...request, draw };
  }

  private replyOf(completion: Completion): Reply {
    this.earlier.add(completion);
    this.count(completion);
    const { text, calls, ending, contextTokens, seconds, inputTokens, outputTokens } = completion;
    return {
      text,
      ...(calls && { calls }),
      ending,
      ...(contextTokens !== undefined && { contextTokens }),
      seconds,
      tokens: inputTokens + outputTokens,
      dollars: cost(this.profile, inputTokens, outputTokens),
    };
  }

  private count({ inputTokens, outputTokens, seconds, version, fingerprint }: Completion): void {
    const { usage } = this;
    const including = (name: string | undefined, names: readonly string[] = []): string[] =>
      [...new Set([...names, name ?? []].flat())].sort();
    this.usage = {
      calls: (usage?.calls ?? 0) + 1,
      input_tokens: (usage?.input_tokens ?? 0) + inputTokens,
      output_tokens: (usage?.output_tokens ?? 0) + outputTokens,
      seconds: Number(((usage?.seconds ?? 0) + seconds).toFixed(3)),
      versions: including(version, usage?.versions),
      fingerprints: including(fingerprint, usage?.fingerprints),
    };
  }
}

function withPrompt(messages: readonly Message[], prompt: string | undefined): readonly Message[] {
  const [first, ...rest] = messages;
  if (prompt === undefined) return messages;
  return first?.role === 'system'
    ? [{ ...first, content: `${first.content.trimEnd()}\n\n${prompt}` }, ...rest]
    : [{ role: 'system', content: prompt }, ...messages];
}

function storedForm({ role, content, calls, callId }: Message): Value {
  return {
    role,
    content,
    ...(calls && { calls: calls.map((call) => ({ ...call })) }),
    ...(callId !== undefined && { callId }),
  };
}
