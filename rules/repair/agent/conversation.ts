// The messages between the agent and its model, kept within the model's window.

import type { Message, Reply } from '../../../src/index.js';
import { isRecord } from '../../../src/index.js';
import { jsonIn } from '../../lib/json.js';
import { CHARACTERS_PER_TOKEN, fenced, shortened } from '../../lib/llm-text.js';
import { exceptionText, excerpt, prompt } from '../llm/prompt.js';
import { firstError, isClean, type Version } from '../repair-session.js';
import { causeOf } from '../search/classify-failure.js';

const LEAST_ROOM = 600;
const LONGEST_RESULT = 6000;

export class Conversation {
  private opening = '';
  private script = '';
  private turns: Message[][] = [];
  /** A line for each call so far, which is all that is left of those that no longer fit. */
  private readonly done: string[] = [];
  private room: number;

  constructor(
    private readonly system: string,
    /** The characters that the tools' descriptions take, where they are not in `system`. */
    private readonly reserved: number,
    contextTokens: number,
  ) {
    this.room = this.roomIn(contextTokens);
  }

  messagesAbout(current: Version): Message[] {
    if (this.opening === '' || this.length > this.room) this.reopen(current);
    return [
      { role: 'system', content: this.system },
      { role: 'user', content: this.opening, steady: this.script },
      ...this.turns.flat(),
    ];
  }

  add({ text, calls }: Reply, results: readonly string[], summaries: readonly string[]): void {
    const answers = results.map((content, index): Message => {
      const callId = calls?.[index]?.id;
      return callId === undefined
        ? { role: 'user', content, steady: '' }
        : { role: 'tool', content, callId, steady: '' };
    });
    // A server refuses to be sent back arguments that are not JSON.
    const sound = calls?.map((call) =>
      isRecord(jsonIn(call.arguments)) ? call : { ...call, arguments: '{}' },
    );
    this.turns.push([
      { role: 'assistant', content: this.cut(text), ...(sound && { calls: sound }) },
      ...answers,
    ]);
    this.done.push(...summaries);
  }

  /** After a request that did not fit. False if there is no less to send. */
  shrink(contextTokens = Infinity): boolean {
    if (this.room === LEAST_ROOM) return false;
    this.room = Math.max(LEAST_ROOM, Math.min(this.length / 2, this.roomIn(contextTokens)));
    this.opening = '';
    return true;
  }

  /** Where a version stops, and why. */
  stateOf({ execution, code }: Version): string {
    if (isClean(execution)) return 'The notebook runs to its end.';
    const error = firstError(execution);
    if (!error) return `The notebook stops: ${causeOf(execution, code).detail}.`;
    return `Cell ${error.cell} raises:\n\n${fenced(exceptionText(execution, error, this.longest).text, 'text')}`;
  }

  cut(text: string): string {
    return shortened(text, this.longest);
  }

  private get longest(): number {
    return Math.min(LONGEST_RESULT, Math.floor(this.room / 4));
  }

  private get length(): number {
    return this.opening.length + JSON.stringify(this.turns).length;
  }

  /** A quarter of the window is left for the reply. */
  private roomIn(tokens: number): number {
    return Math.max(LEAST_ROOM, 0.75 * tokens * CHARACTERS_PER_TOKEN - this.system.length - this.reserved);
  }

  /** Starts again from the notebook as it now stands, and the last turn if that fits. */
  private reopen({ code, execution }: Version): void {
    const error = firstError(execution);
    const exception = error && exceptionText(execution, error, this.longest);
    const failing = error ? error.cell - 1 : code.cells.findLastIndex((text) => text.trim() !== '');
    const script = fenced(
      excerpt(code, 'file', failing, exception?.line ?? 1, this.room / 3).script,
      'python',
    );
    this.script = script;
    const state = exception
      ? prompt('user', { code: script, cell: String(error.cell), exception: fenced(exception.text, 'text') })
      : `${script}\n\nThe notebook runs to its end.`;
    const earlier = this.done.join('\n').slice(-this.room / 8);
    this.opening = earlier === '' ? state : `${state}\n\nYour calls so far:\n\n${fenced(earlier, 'text')}`;
    this.turns = this.turns.slice(-1);
    if (this.length > this.room) this.turns = [];
  }
}
