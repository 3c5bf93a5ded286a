// Carries out an agent's calls on a notebook, whether they come from a model that cmbuild asks or from an outside agent.

import { fenced } from '../../lib/llm-text.js';
import { lossesOf } from '../guards/edit-losses.js';
import type { ModelSession } from '../llm/model-session.js';
import { cellsRunIn, isClean, verifyInFreshKernel } from '../repair-session.js';
import type { Checked } from '../results/check-results.js';
import { checkResults } from '../results/check-results.js';
import type { Code } from '../syntax/code.js';
import { describeResults } from './comparison-text.js';
import type { Conversation } from './conversation.js';
import { inspectKernel } from './inspection-tools.js';
import { askReviewer, askUser } from './review.js';
import type { AgentSettings } from './settings.js';
import type { Call } from './tool-calls.js';
import { TrialEdits } from './trial-edits.js';

export class AgentSession {
  readonly trialEdits: TrialEdits;
  accepted: Checked | undefined;
  /** The last version that ran clean in a fresh kernel and passed the guards. The agent has seen its comparison. */
  lastChecked: Checked | undefined;
  gaveUp = false;
  private readonly refused = new Map<Code, string>();

  constructor(
    private readonly modelSession: ModelSession,
    private readonly settings: AgentSettings,
    /** It cuts results to fit. */
    public conversation: Conversation,
  ) {
    this.trialEdits = new TrialEdits(modelSession);
  }

  get hasEnded(): boolean {
    return this.accepted !== undefined || this.gaveUp;
  }

  /** Gives what the agent is told. */
  async perform(call: Call): Promise<string> {
    const { trialEdits, conversation, modelSession } = this;
    if (call.problem) return `Nothing was done: ${call.problem}.`;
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

  /** Runs the current version in a fresh kernel, and says what the guards and the comparison find. */
  async check(): Promise<string> {
    const checked = await this.verify();
    return typeof checked === 'string' ? checked : checked.words;
  }

  /** A repair whose results differ is accepted only once the agent has seen how, unless it `isLastCall`. */
  async finish(isLastCall = false): Promise<string> {
    const hasSeen = isLastCall || this.lastChecked?.version.code === this.trialEdits.current.code;
    const verified = await this.verify();
    if (typeof verified === 'string') return verified;
    const { checked, words } = verified;
    if (!hasSeen && checked.compared.differences.length > 0)
      return `It is not handed in yet. ${words}\n\nIf an edit can remove the cause of a difference, make it. Otherwise call finish again, and the differences are reported to the user.`;
    this.accepted = checked;
    return words;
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
    const losses = lossesOf(trialEdits.current.code, version.fixes.slice(-1)).map(
      ({ cell, loses }) =>
        `\n\nThe user will be told that this edit to cell ${cell} ${loses}. Undo it if that can be avoided.`,
    );
    trialEdits.keep(version);
    const renumbered = call.tool === 'edit' ? '' : ', and the cells are numbered afresh from the top';
    const next = isClean(version.execution) ? ' Call finish, unless you doubt the repair.' : '';
    return `It is kept${renumbered}. ${state}${next}${losses.join('')}`;
  }

  /** A string is the reason why the current version cannot be handed in. */
  private async verify(): Promise<{ checked: Checked; words: string } | string> {
    const { trialEdits, conversation, modelSession, settings, lastChecked } = this;
    const { session } = modelSession;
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
    const passed = (checked: Checked, comment?: string) => ({
      checked,
      words: `It ran in a fresh kernel.${comment ? ` The reviewer says: ${comment}` : ''}\n\n${describeResults(session, checked, conversation)}`,
    });
    if (lastChecked?.version.code === current.code) return passed(lastChecked);

    const review =
      session.step.profiles.reviewer &&
      (await askReviewer(modelSession, current, conversation, settings.tolerance));
    if (review && !review.accepted) return refuse(`the reviewer did not accept it (${review.comment})`);
    const version = await verifyInFreshKernel(session, current);
    trialEdits.replaceCurrent(version);
    if (!isClean(version.execution))
      return `In a fresh kernel it goes otherwise. ${conversation.describeState(version)}`;
    const violation = await modelSession.checkRun(version);
    if (violation !== undefined) return refuse(violation);
    this.lastChecked = await checkResults(session, version, settings.tolerance);
    return passed(this.lastChecked, review?.comment);
  }
}
