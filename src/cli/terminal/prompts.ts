// Steps' questions to the user, one at a time: on standard error, and answered on standard input.

import { printable } from '../../text/decode.js';
import type { Reporter } from './reporter.js';

/** One for the process, since lines that were typed ahead belong to the next build of a command too. */
let lines: AsyncIterator<string> | undefined;

export class Prompts {
  private turn: Promise<unknown> = Promise.resolve();
  private closed = false;

  constructor(private readonly reporter: Reporter) {}

  put(step: string, question: string): Promise<string | undefined> {
    const answer = this.turn.then(() =>
      this.closed ? undefined : this.reporter.aside(() => readAnswer(`\n${step}\n${question.trimEnd()} `)),
    );
    this.turn = answer.catch(() => undefined);
    return answer;
  }

  close(): void {
    this.closed = true;
    if (lines) process.stdin.pause();
  }
}

async function readAnswer(question: string): Promise<string | undefined> {
  const { createInterface } = await import('node:readline');
  lines ??= createInterface({ input: process.stdin, terminal: false })[Symbol.asyncIterator]();
  process.stdin.resume();
  process.stderr.write(printable(question));
  const { value } = await lines.next();
  if (!process.stdin.isTTY) process.stderr.write(`${printable(value ?? '')}\n`);
  return value;
}
