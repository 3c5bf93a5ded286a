// The agent: a model that takes over at the first error, looks at the live kernel, and tries edits
// from the point of failure.

import type { Reply } from '../../../src/index.js';
import { fenced } from '../../lib/llm-text.js';
import type { Limit, ModelOutcome, ModelSession } from '../llm/model-session.js';
import { cellsRunIn, isClean, type Version, verifyInFreshKernel } from '../repair-session.js';
import type { Code } from '../syntax/code.js';
import { Conversation } from './conversation.js';
import { inspectKernel } from './inspection-tools.js';
import { askReviewer, askUser } from './review.js';
import type { AgentSettings } from './settings.js';
import { type Call, Toolbox } from './tool-calls.js';
import { saveTranscript, type TranscriptStep } from './transcript.js';
import { TrialEdits } from './trial-edits.js';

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
  private readonly trialEdits: TrialEdits;
  private conversation: Conversation;
  private isNative: boolean;
  private readonly entries: TranscriptStep[] = [];
  private readonly refused = new Map<Code, string>();
  private accepted: Version | undefined;
  private gaveUp = false;

  constructor(
    private readonly modelSession: ModelSession,
    private readonly system: string,
    private readonly settings: AgentSettings,
  ) {
    this.toolbox = new Toolbox([settings.tools].flat().flatMap((names) => names.split(/[ ,]+/)));
    this.trialEdits = new TrialEdits(modelSession);
    this.isNative = settings.calling !== 'text';
    this.conversation = this.newConversation();
  }

  async run(): Promise<ModelOutcome> {
    const { modelSession, trialEdits } = this;
    if (!trialEdits.isFixable()) return modelSession.finish(modelSession.start);
    const opening = this.conversation.describeState(modelSession.start);
    const limit = await this.runSteps();
    // If the notebook runs when the limit is reached, finish on the model's behalf.
    const affordable = !modelSession.session.step.profiles.reviewer || !modelSession.reachedLimit;
    if (limit && affordable && isClean(trialEdits.current.execution))
      this.entries.push({ said: '', tool: 'finish', arguments: {}, result: await this.finish() });
    const stoppedBy = this.accepted ? undefined : limit;
    const unfinished = this.gaveUp ? 'The agent gave up.' : 'No edit can remove what is left.';
    saveTranscript(modelSession.session.step, {
      format: 1,
      opening,
      steps: this.entries,
      ending: this.accepted
        ? 'The notebook was repaired.'
        : limit
          ? `The limit on ${limit} was reached.`
          : unfinished,
      checkpoints: modelSession.session.kernel.checkpoints,
    });
    return modelSession.finish(this.accepted ?? trialEdits.best, stoppedBy);
  }

  private async runSteps(): Promise<Limit | undefined> {
    const { modelSession, trialEdits } = this;
    while (!this.isOver) {
      const limit = this.limit ?? modelSession.reachedLimit;
      if (limit) return limit;
      const tools = this.isNative ? this.toolbox.native : undefined;
      const reply = await modelSession.chat(this.conversation.messagesFor(trialEdits.current), { tools });
      if (reply.ending === 'too_long') {
        if (!this.conversation.shrink(reply.contextTokens)) return 'context_tokens';
      } else if (tools && !reply.calls && this.settings.calling === 'auto' && modelSession.rounds === 0) {
        // A server silently drops the tools if the model's template has no place for them.
        modelSession.session.step.log(
          'the model made no native call, so it is asked for calls in plain text',
        );
        this.isNative = false;
        this.conversation = this.newConversation();
      } else await this.answer(reply);
    }
    return undefined;
  }

  private newConversation(): Conversation {
    const { system, toolbox, modelSession } = this;
    return this.isNative
      ? new Conversation(system, JSON.stringify(toolbox.native).length, modelSession.contextTokens)
      : new Conversation(`${system}\n\n${toolbox.text}`, 0, modelSession.contextTokens);
  }

  private get isOver(): boolean {
    return this.accepted !== undefined || this.gaveUp || !this.trialEdits.isFixable();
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
    for (const call of this.toolbox.callsIn(reply, this.trialEdits.failing)) {
      if (results.length > 0 && (this.isOver || this.limit)) break;
      const round = ++this.modelSession.rounds;
      const result = call.problem ? `Nothing was done: ${call.problem}.` : await this.perform(call);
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
    this.conversation.add(reply, results, summaries);
  }

  private async perform(call: Call): Promise<string> {
    const { trialEdits, conversation, modelSession } = this;
    switch (call.tool) {
      case 'edit':
      case 'insert':
      case 'move':
        return this.edit(call);
      case 'undo':
        return trialEdits.undo()
          ? `It is undone. ${conversation.describeState(trialEdits.current)}`
          : 'There is nothing to undo.';
      case 'read': {
        const text = trialEdits.current.code.cells[trialEdits.cellAt(call.args.cell) ?? -1];
        return text === undefined ? 'There is no such code cell.' : `Its code:\n\n${fenced(text, 'python')}`;
      }
      case 'finish':
        return this.finish();
      case 'give_up':
        this.gaveUp = true;
        return 'The work has stopped.';
      default: {
        // The kernel may last have run an edit that was taken back.
        await modelSession.session.kernel.advanceThrough(cellsRunIn(trialEdits.current));
        const seen = await inspectKernel(modelSession.session, call, this.settings.probe_seconds);
        return typeof seen === 'string'
          ? seen
          : `It printed:\n\n${fenced(conversation.truncate(seen.printed), 'text')}`;
      }
    }
  }

  private async edit(call: Call): Promise<string> {
    const { trialEdits, conversation, modelSession } = this;
    const tried = await trialEdits.attempt(call);
    if (typeof tried === 'string') return tried;
    const { version, helps } = tried;
    const state = conversation.describeState(version);
    if (!helps) return `That did not help, and was taken back. With it: ${state}`;
    if (this.settings.interactive) {
      const outcome = state.replace(/ raises:\n[\s\S]*\n(.+)\n`+$/, ' then raises $1');
      const { accepted, comment } = await askUser(modelSession, trialEdits.current, version, outcome);
      if (!accepted)
        return `The user rejected that, and it was taken back.${comment && ` The user says: ${comment}`}`;
    }
    trialEdits.keep(version);
    const renumbered = call.tool === 'edit' ? '' : ', and the cells are numbered afresh from the top';
    const next = isClean(version.execution) ? ' Call finish, unless you doubt the repair.' : '';
    return `It is kept${renumbered}. ${state}${next}`;
  }

  private async finish(): Promise<string> {
    const { trialEdits, conversation, modelSession } = this;
    const { current } = trialEdits;
    if (!isClean(current.execution)) return `It is not repaired yet. ${conversation.describeState(current)}`;
    const again = this.refused.get(current.code);
    if (again !== undefined) return again;
    const refuse = (violation: string): string => {
      const words = `The repair was refused, because ${violation}. Change it, or undo it.`;
      modelSession.refuse(violation);
      this.refused.set(current.code, words);
      return words;
    };

    const review =
      modelSession.session.step.profiles.reviewer &&
      (await askReviewer(modelSession, current, conversation, this.settings.tolerance));
    if (review && !review.accepted) return refuse(`the reviewer did not accept it (${review.comment})`);
    const version = await verifyInFreshKernel(modelSession.session, current);
    trialEdits.replaceCurrent(version);
    if (!isClean(version.execution))
      return `In a fresh kernel it goes otherwise. ${conversation.describeState(version)}`;
    const violation = await modelSession.checkRun(version);
    if (violation !== undefined) return refuse(violation);
    this.accepted = version;
    return `It ran in a fresh kernel.${review ? ` The reviewer says: ${review.comment}` : ''}`;
  }
}
