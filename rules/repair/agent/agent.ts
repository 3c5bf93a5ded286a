// The agent: a model that takes over at the first error, looks at the live kernel, and tries edits
// from the point of failure.

import type { Reply } from '../../../src/index.js';
import { fenced } from '../../lib/llm-text.js';
import type { Consultation, Engagement, Limit } from '../llm/model-session.js';
import { cellsRunIn, isClean, proven, type Version } from '../repair-session.js';
import type { Code } from '../syntax/code.js';
import { Conversation } from './conversation.js';
import { look } from './inspection-tools.js';
import { approved, reviewed } from './review.js';
import { type Call, OPTIONAL_TOOLS, Toolbox } from './tool-calls.js';
import { type Entry, saveTranscript } from './transcript.js';
import { Drafts } from './trial-edits.js';

export interface AgentSettings {
  readonly tools: string | readonly string[];
  readonly calling: 'auto' | 'native' | 'text';
  readonly interactive: boolean;
  readonly steps: number;
  readonly probe_seconds: number;
  /** For the outputs that a reviewer is shown as differing. */
  readonly tolerance: number;
}

const TOOL = `(all|${OPTIONAL_TOOLS.join('|')})`;

export const AGENT_SETTINGS = {
  tools: {
    description: 'The tools that the agent is offered, besides finish and give_up.',
    type: ['string', 'array'],
    title: `all, or some of: ${OPTIONAL_TOOLS.join(' ')}`,
    pattern: `^${TOOL}([ ,]+${TOOL})*$`,
    items: { enum: OPTIONAL_TOOLS },
    default: 'all',
  },
  calling: {
    description: 'How the model calls tools; auto tries native calls, and then plain text.',
    enum: ['auto', 'native', 'text'],
    default: 'auto',
  },
  interactive: {
    description: "Asks you to accept or reject each of the agent's edits.",
    type: 'boolean',
    default: false,
  },
  steps: {
    description: 'The most calls of tools that the agent may make.',
    type: 'integer',
    minimum: 1,
    default: 30,
  },
  probe_seconds: {
    description: "How long one of the agent's looks into the kernel may take.",
    type: 'number',
    exclusiveMinimum: 0,
    default: 120,
  },
};

/** Seconds that are kept back for the last run to start. */
const START_SECONDS = 10;

export function runAgent(
  engagement: Engagement,
  system: string,
  settings: AgentSettings,
): Promise<Consultation> {
  return new Agent(engagement, system, settings).run();
}

class Agent {
  private readonly toolbox: Toolbox;
  private readonly drafts: Drafts;
  private talk: Conversation;
  private isNative: boolean;
  private readonly entries: Entry[] = [];
  private readonly turnedDown = new Map<Code, string>();
  private accepted: Version | undefined;
  private gaveUp = false;

  constructor(
    private readonly engagement: Engagement,
    private readonly system: string,
    private readonly settings: AgentSettings,
  ) {
    this.toolbox = new Toolbox([settings.tools].flat().flatMap((names) => names.split(/[ ,]+/)));
    this.drafts = new Drafts(engagement);
    this.isNative = settings.calling !== 'text';
    this.talk = this.conversation();
  }

  async run(): Promise<Consultation> {
    const { engagement, drafts } = this;
    if (!drafts.isOpen()) return engagement.conclude(engagement.start);
    const opening = this.talk.stateOf(engagement.start);
    const limit = await this.work();
    // A repair that runs is not lost for want of one more step.
    const affordable = !engagement.patient.step.profiles.reviewer || !engagement.spentLimit;
    if (limit && affordable && isClean(drafts.current.execution))
      this.entries.push({ said: '', tool: 'finish', arguments: {}, result: await this.finish() });
    const stoppedBy = this.accepted ? undefined : limit;
    const unfinished = this.gaveUp ? 'The agent gave up.' : 'No edit can remove what is left.';
    saveTranscript(engagement.patient.step, {
      format: 1,
      opening,
      steps: this.entries,
      ending: this.accepted
        ? 'The notebook was repaired.'
        : limit
          ? `The limit on ${limit} was reached.`
          : unfinished,
      checkpoints: engagement.patient.playground.checkpoints,
    });
    return engagement.conclude(this.accepted ?? drafts.best, stoppedBy);
  }

  private async work(): Promise<Limit | undefined> {
    const { engagement, drafts } = this;
    while (!this.isOver) {
      const limit = this.limit ?? engagement.spentLimit;
      if (limit) return limit;
      const tools = this.isNative ? this.toolbox.native : undefined;
      const reply = await engagement.chat(this.talk.messagesAbout(drafts.current), { tools });
      if (reply.ending === 'too_long') {
        if (!this.talk.shrink(reply.contextTokens)) return 'context_tokens';
      } else if (tools && !reply.calls && this.settings.calling === 'auto' && engagement.rounds === 0) {
        // A server drops the tools, and says nothing, if the model's template has no place for them.
        engagement.patient.step.log('the model made no native call, so it is asked for calls in plain text');
        this.isNative = false;
        this.talk = this.conversation();
      } else await this.answer(reply);
    }
    return undefined;
  }

  private conversation(): Conversation {
    const { system, toolbox, engagement } = this;
    return this.isNative
      ? new Conversation(system, JSON.stringify(toolbox.native).length, engagement.contextTokens)
      : new Conversation(`${system}\n\n${toolbox.text}`, 0, engagement.contextTokens);
  }

  private get isOver(): boolean {
    return this.accepted !== undefined || this.gaveUp || !this.drafts.isOpen();
  }

  private get limit(): Limit | undefined {
    const { patient, rounds } = this.engagement;
    if (rounds >= this.settings.steps) return 'steps';
    const needed = 1.25 * patient.playground.seconds + START_SECONDS;
    return performance.now() + 1000 * needed > patient.deadline ? 'timeout' : undefined;
  }

  private async answer(reply: Reply): Promise<void> {
    const results: string[] = [];
    const summaries: string[] = [];
    for (const call of this.toolbox.callsIn(reply, this.drafts.failing)) {
      if (results.length > 0 && (this.isOver || this.limit)) break;
      const round = ++this.engagement.rounds;
      const result = call.flaw ? `Nothing was done: ${call.flaw}.` : await this.perform(call);
      const { tool, given } = call;
      const said =
        results.length > 0
          ? ''
          : reply.calls || call.flaw
            ? reply.text
            : (given.why ?? reply.text.split(/^[^\w\n]*TOOL/m)[0] ?? '');
      this.entries.push({ said: said.trim(), tool, arguments: given, result });
      const summary =
        `${tool}(${given.cell ?? given.name ?? given.before ?? ''}): ${result.replace(/(\s|`{3,}\w*)+/g, ' ')}`.slice(
          0,
          200,
        );
      this.engagement.patient.step.log(`--- step ${round}, ${summary}`);
      results.push(result);
      summaries.push(summary);
    }
    this.talk.add(reply, results, summaries);
  }

  private async perform(call: Call): Promise<string> {
    const { drafts, talk, engagement } = this;
    switch (call.tool) {
      case 'edit':
      case 'insert':
      case 'move':
        return this.edit(call);
      case 'undo':
        return drafts.undo() ? `It is undone. ${talk.stateOf(drafts.current)}` : 'There is nothing to undo.';
      case 'read': {
        const text = drafts.current.code.cells[drafts.cellAt(call.given.cell) ?? -1];
        return text === undefined ? 'There is no such code cell.' : `Its code:\n\n${fenced(text, 'python')}`;
      }
      case 'finish':
        return this.finish();
      case 'give_up':
        this.gaveUp = true;
        return 'The work has stopped.';
      default: {
        // The kernel may last have run an edit that was taken back.
        await engagement.patient.playground.walk(cellsRunIn(drafts.current));
        const seen = await look(engagement.patient, call, this.settings.probe_seconds);
        return typeof seen === 'string' ? seen : `It printed:\n\n${fenced(talk.cut(seen.printed), 'text')}`;
      }
    }
  }

  private async edit(call: Call): Promise<string> {
    const { drafts, talk, engagement } = this;
    const tried = await drafts.tryOut(call);
    if (typeof tried === 'string') return tried;
    const { version, helps } = tried;
    const state = talk.stateOf(version);
    if (!helps) return `That did not help, and was taken back. With it: ${state}`;
    if (this.settings.interactive) {
      const outcome = state.replace(/ raises:\n[\s\S]*\n(.+)\n`+$/, ' then raises $1');
      const { accepted, said } = await approved(engagement, drafts.current, version, outcome);
      if (!accepted)
        return `The user rejected that, and it was taken back.${said && ` The user says: ${said}`}`;
    }
    drafts.keep(version);
    const renumbered = call.tool === 'edit' ? '' : ', and the cells are numbered afresh from the top';
    const next = isClean(version.execution) ? ' Call finish, unless you doubt the repair.' : '';
    return `It is kept${renumbered}. ${state}${next}`;
  }

  private async finish(): Promise<string> {
    const { drafts, talk, engagement } = this;
    const { current } = drafts;
    if (!isClean(current.execution)) return `It is not repaired yet. ${talk.stateOf(current)}`;
    const again = this.turnedDown.get(current.code);
    if (again !== undefined) return again;
    const turnDown = (objection: string): string => {
      const words = `The repair was refused, because ${objection}. Change it, or undo it.`;
      engagement.refuse(objection);
      this.turnedDown.set(current.code, words);
      return words;
    };

    const opinion =
      engagement.patient.step.profiles.reviewer &&
      (await reviewed(engagement, current, talk, this.settings.tolerance));
    if (opinion && !opinion.accepted) return turnDown(`the reviewer did not accept it (${opinion.said})`);
    const version = await proven(engagement.patient, current);
    drafts.correct(version);
    if (!isClean(version.execution)) return `In a fresh kernel it goes otherwise. ${talk.stateOf(version)}`;
    const objection = await engagement.objectionToRun(version);
    if (objection !== undefined) return turnDown(objection);
    this.accepted = version;
    return `It ran in a fresh kernel.${opinion ? ` The reviewer says: ${opinion.said}` : ''}`;
  }
}
