// The store's record of every request to a model that was paid for. `cache gc` keeps it, and it is never shared.

import { randomBytes } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { inFolder, isReadable, namesIn, readIfAny } from './disk/files.js';
import type { Store } from './store.js';

export interface Charge {
  /** `free` is a request that the server turned away. */
  readonly state: 'answered' | 'unanswered' | 'free';
  readonly inputTokens: number;
  readonly outputTokens: number;
  /** At the price of the time. Null if the profile had none. */
  readonly dollars: number | null;
}

export interface TotalSpent {
  calls: number;
  /** Those of `calls` whose tokens are estimates. */
  unanswered: number;
  /** Those of `calls` that are not in `dollars`. */
  unpriced: number;
  input_tokens: number;
  output_tokens: number;
  dollars: number;
}

const LINE = /^(\d+)\t(answered|unanswered|free)\t(\d+)\t(\d+)\t(\d+\.\d{12}|-)$/gm;

/** One build's file. It has its own, since appending to a shared file is not safe on NFS. */
export class SpendingLog {
  private readonly path: string;
  private requests = 0;

  constructor(store: Store) {
    this.path = `${store.folder}/spent/${randomBytes(8).toString('hex')}.tsv`;
  }

  /** Records a request before it is sent, in case the build is killed. Gives a function that corrects the record. */
  add(expected: Charge): (real: Charge) => void {
    const number = ++this.requests;
    const write = ({ state, inputTokens, outputTokens, dollars }: Charge): void => {
      const cells = [
        number,
        state,
        Math.round(inputTokens),
        Math.round(outputTokens),
        dollars?.toFixed(12) ?? '-',
      ];
      inFolder(this.path, () => appendFileSync(this.path, `${cells.join('\t')}\n`));
    };
    write(expected);
    return write;
  }
}

export function totalSpent({ folder }: Store): TotalSpent {
  const total = { calls: 0, unanswered: 0, unpriced: 0, input_tokens: 0, output_tokens: 0, dollars: 0 };
  for (const path of namesIn(`${folder}/spent`)
    .map((name) => `${folder}/spent/${name}`)
    .filter(isReadable)) {
    const lines = readIfAny(path)?.toString().matchAll(LINE) ?? [];
    // A request's last line counts.
    for (const [, , state, input, output, dollars] of new Map(
      [...lines].map((line) => [line[1], line]),
    ).values()) {
      if (state === 'free') continue;
      total.calls++;
      if (state === 'unanswered') total.unanswered++;
      total.input_tokens += Number(input);
      total.output_tokens += Number(output);
      if (dollars === '-') total.unpriced++;
      else total.dollars += Number(dollars);
    }
  }
  return { ...total, dollars: Number(total.dollars.toFixed(9)) };
}
