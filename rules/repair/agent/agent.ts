// The agent: a model that takes over at the first error, looks at the live kernel, and tries edits
// from the point of failure.

import type { Reply } from '../../../src/index.js';
import type { Limit, ModelOutcome, ModelSession } from '../llm/model-session.js';
import { saveTranscript, type TranscriptStep } from '../llm/transcript.js';
import { isClean } from '../repair-session.js';
import { AgentSession } from './agent-session.js';
import { Conversation } from './conversation.js';
import type { AgentSettings } from './settings.js';
import { Toolbox } from './tool-calls.js';

/** Seconds reserved for starting the final run. */
const START_SECONDS = 10;

export function runAgent(
  modelSession: ModelSession,
  system: string,
  settings: AgentSettings,
): Promise<ModelOutcome> {
  return new Agent(modelSession, system, settings).run();
}

class Agent {
  private readonly toolbox: Toolbox;
  private readonly session: AgentSession;
  private isNative: boolean;
  private readonly entries: TranscriptStep[] = [];

  constructor(
    private readonly modelSession: ModelSession,
    private readonly system: string,
    private readonly settings: AgentSettings,
  ) {
    this.toolbox = new Toolbox([settings.tools].flat().flatMap((names) => names.split(/[ ,]+/)));
    this.isNative = settings.calling !== 'text';
    this.session = new AgentSession(modelSession, settings, this.newConversation());
  }

  async run(): Promise<ModelOutcome> {
    const { modelSession, session } = this;
    const { trialEdits } = session;
    if (!trialEdits.isFixable()) return modelSession.finish(modelSession.start);
    const opening = this.session.conversation.describeState(modelSession.start);
    const limit = await this.runSteps();
    // If the notebook runs when the limit is reached, finish on the model's behalf.
    const affordable = !modelSession.session.step.profiles.reviewer || !modelSession.reachedLimit;
    if (limit && affordable && isClean(trialEdits.current.execution))
      this.entries.push({ said: '', tool: 'finish', arguments: {}, result: await session.finish(true) });
    // A repair whose results differ is better than none.
    const repaired = session.accepted ?? session.lastChecked;
    const stoppedBy = repaired ? undefined : limit;
    const unfinished = session.gaveUp ? 'The agent gave up.' : 'No edit can remove what is left.';
    saveTranscript(modelSession.session.step, {
      format: 1,
      opening,
      steps: this.entries,
      ending: repaired
        ? 'The notebook was repaired.'
        : limit
          ? `The limit on ${limit} was reached.`
          : unfinished,
      checkpoints: modelSession.session.kernel.checkpoints,
    });
    return {
      ...(await modelSession.finish(repaired?.version ?? trialEdits.best, stoppedBy)),
      checked: repaired,
    };
  }

  private async runSteps(): Promise<Limit | undefined> {
    const { modelSession } = this;
    const { trialEdits } = this.session;
    while (!this.isOver) {
      const limit = this.limit ?? modelSession.reachedLimit;
      if (limit) return limit;
      const tools = this.isNative ? this.toolbox.native : undefined;
      const reply = await modelSession.chat(this.session.conversation.messagesFor(trialEdits.current), {
        tools,
      });
      if (reply.ending === 'too_long') {
        if (!this.session.conversation.shrink(reply.contextTokens)) return 'context_tokens';
      } else if (tools && !reply.calls && this.settings.calling === 'auto' && modelSession.rounds === 0) {
        // A server silently drops the tools if the model's template has no place for them.
        modelSession.session.step.log(
          'the model made no native call, so it is asked for calls in plain text',
        );
        this.isNative = false;
        this.session.conversation = this.newConversation();
      } else await this.answer(reply);
    }
    return undefined;
  }

  private newConversation(): Conversation {
    const { system, toolbox, modelSession } = this;
    const { step } = modelSession.session;
    return this.isNative
      ? new Conversation(step, system, JSON.stringify(toolbox.native).length, modelSession.contextTokens)
      : new Conversation(step, `${system}\n\n${toolbox.text(step)}`, 0, modelSession.contextTokens);
  }

  private get isOver(): boolean {
    return this.session.hasEnded || !this.session.trialEdits.isFixable();
  }

  private get limit(): Limit | undefined {
    const { session, rounds } = this.modelSession;
    if (rounds >= this.settings.steps) return 'steps';
    const needed = 1.25 * session.kernel.seconds + START_SECONDS;
    return performance.now() + 1000 * needed > session.deadline ? 'timeout' : undefined;
  }

  private async answer(reply: Reply): Promise<void> {
    const results: string[] = [];
    const summaries: string[] = [];
    for (const call of this.toolbox.callsIn(reply, this.session.trialEdits.failing)) {
      if (results.length > 0 && (this.isOver || this.limit)) break;
      const round = ++this.modelSession.rounds;
      const result = await this.session.perform(call);
      const { tool, args } = call;
      const said =
        results.length > 0
          ? ''
          : reply.calls || call.problem
            ? reply.text
            : (args.why ?? reply.text.split(/^[^\w\n]*TOOL/m)[0] ?? '');
      this.entries.push({ said: said.trim(), tool, arguments: args, result });
      const summary =
        `${tool}(${args.cell ?? args.name ?? args.before ?? ''}): ${result.replace(/(\s|`{3,}\w*)+/g, ' ')}`.slice(
          0,
          200,
        );
      this.modelSession.session.step.log(`--- step ${round}, ${summary}`);
      results.push(result);
      summaries.push(summary);
    }
    this.session.conversation.add(reply, results, summaries);
  }
}
