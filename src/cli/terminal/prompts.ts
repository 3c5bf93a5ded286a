// Asks the user the steps' questions, one at a time. It prints to standard error and reads standard input.

import { printable } from '../../text/decode.js';
import type { Reporter } from './reporter.js';

/** Shared by all builds of a command, so that lines which were typed ahead are not lost between them. */
let lines: AsyncIterator<string> | undefined;

export class Prompts {
  private previous: Promise<unknown> = Promise.resolve();
  private closed = false;

  constructor(private readonly reporter: Reporter) {}

  ask(step: string, question: string): Promise<string | undefined> {
    const answer = this.previous.then(() =>
      this.closed ? undefined : this.reporter.pauseFor(() => readAnswer(`\n${step}\n${question.trimEnd()} `)),
    );
    this.previous = answer.catch(() => undefined);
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
