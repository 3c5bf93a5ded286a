// The messages between the agent and its model, kept within the model's context window.

import type { Message, Reply } from '../../../src/index.js';
import { isRecord } from '../../../src/index.js';
import { jsonIn } from '../../lib/json.js';
import { CHARACTERS_PER_TOKEN, fenced, type PromptSource, shortened } from '../../lib/llm-text.js';
import { excerpt } from '../llm/code-excerpt.js';
import { exceptionText } from '../llm/exception-text.js';
import { prompt } from '../llm/prompt.js';
import { firstError, isClean, type Version } from '../repair-session.js';
import { classifyFailure } from '../search/classify-failure.js';

const MIN_CHARACTERS = 600;
const MAX_RESULT_CHARACTERS = 6000;

export class Conversation {
  private opening = '';
  private script = '';
  private turns: Message[][] = [];
  /** A line for each call so far. These replace the turns that no longer fit. */
  private readonly callSummaries: string[] = [];
  private maxCharacters: number;

  constructor(
    private readonly step: PromptSource,
    private readonly system: string,
    /** The characters that the tools' descriptions take, where they are not in `system`. */
    private readonly reserved: number,
    contextTokens: number,
  ) {
    this.maxCharacters = this.charactersFor(contextTokens);
  }

  messagesFor(current: Version): Message[] {
    if (this.opening === '' || this.length > this.maxCharacters) this.restart(current);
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
    // Servers refuse a history in which a call's arguments are not JSON.
    const validCalls = calls?.map((call) =>
      isRecord(jsonIn(call.arguments)) ? call : { ...call, arguments: '{}' },
    );
    this.turns.push([
      { role: 'assistant', content: this.truncate(text), ...(validCalls && { calls: validCalls }) },
      ...answers,
    ]);
    this.callSummaries.push(...summaries);
  }

  /** Call it after a request that was too long. False if the messages cannot get any shorter. */
  shrink(contextTokens = Infinity): boolean {
    if (this.maxCharacters === MIN_CHARACTERS) return false;
    this.maxCharacters = Math.max(
      MIN_CHARACTERS,
      Math.min(this.length / 2, this.charactersFor(contextTokens)),
    );
    this.opening = '';
    return true;
  }

  /** Where a version stops, and why. */
  describeState({ execution, code }: Version): string {
    if (isClean(execution)) return 'The notebook runs to its end.';
    const error = firstError(execution);
    if (!error) return `The notebook stops: ${classifyFailure(execution, code).detail}.`;
    return `Cell ${error.cell} raises:\n\n${fenced(exceptionText(execution, error, this.maxResultCharacters).text, 'text')}`;
  }

  truncate(text: string): string {
    return shortened(text, this.maxResultCharacters);
  }

  private get maxResultCharacters(): number {
    return Math.min(MAX_RESULT_CHARACTERS, Math.floor(this.maxCharacters / 4));
  }

  private get length(): number {
    return this.opening.length + JSON.stringify(this.turns).length;
  }

  /** A quarter of the window is left for the reply. */
  private charactersFor(tokens: number): number {
    return Math.max(
      MIN_CHARACTERS,
      0.75 * tokens * CHARACTERS_PER_TOKEN - this.system.length - this.reserved,
    );
  }

  /** Starts again from the notebook as it now stands, and the last turn if that fits. */
  private restart({ code, execution }: Version): void {
    const error = firstError(execution);
    const exception = error && exceptionText(execution, error, this.maxResultCharacters);
    const failing = error ? error.cell - 1 : code.cells.findLastIndex((text) => text.trim() !== '');
    const script = fenced(
      excerpt(code, 'file', failing, exception?.line ?? 1, this.maxCharacters / 3).script,
      'python',
    );
    this.script = script;
    const state = exception
      ? prompt(this.step, 'user', {
          code: script,
          cell: String(error.cell),
          exception: fenced(exception.text, 'text'),
        })
      : `${script}\n\nThe notebook runs to its end.`;
    const earlier = this.callSummaries.join('\n').slice(-this.maxCharacters / 8);
    this.opening = earlier === '' ? state : `${state}\n\nYour calls so far:\n\n${fenced(earlier, 'text')}`;
    this.turns = this.turns.slice(-1);
    if (this.length > this.maxCharacters) this.turns = [];
  }
}
