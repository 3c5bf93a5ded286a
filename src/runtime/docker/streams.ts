// What the daemon streams: a container's output, and the progress of a pull or a build.

import { createInterface } from 'node:readline';
import type { Value } from '../../api/value.js';
import { isRecord } from '../../api/value.js';
import { textOf } from '../../pipeline/expressions/template.js';
import { formatSize } from '../../text/units.js';

export interface Listener {
  /** All that the daemon says. */
  log(text: string): void;
  /** A line for the user, now and then. */
  notify(text: string): void;
}

const PROGRESS_MS = 5_000;
const HEADER_BYTES = 8;
const STANDARD_ERROR = 2;

/** Without a terminal, both streams come as frames. Standard error goes to the log. */
export async function* standardOutput(
  frames: AsyncIterable<string | Buffer>,
  log: (bytes: Buffer) => void,
): AsyncGenerator<Buffer> {
  let held: Buffer = Buffer.alloc(0);
  for await (const chunk of frames) {
    held = Buffer.concat([held, Buffer.from(chunk)]);
    while (held.length >= HEADER_BYTES && held.length >= HEADER_BYTES + held.readUInt32BE(4)) {
      const end = HEADER_BYTES + held.readUInt32BE(4);
      const body = held.subarray(HEADER_BYTES, end);
      if (held[0] === STANDARD_ERROR) log(body);
      else yield body;
      held = held.subarray(end);
    }
  }
}

/** A build or a pull that fails is answered with 200 all the same. The error is in the stream. */
export async function follow(stream: NodeJS.ReadableStream, { log, notify }: Listener): Promise<void> {
  const layers = new Map<string, { current: number; total: number }>();
  let reported = performance.now();
  for await (const line of createInterface({ input: stream })) {
    const { error, errorDetail, progressDetail, status, id, stream: printed } = fieldsIn(line);
    const failure = (isRecord(errorDetail) && errorDetail.message) || error;
    if (failure) throw new Error(textOf(failure));
    const { current, total } = isRecord(progressDetail) ? progressDetail : {};
    if (status === 'Downloading' && id && typeof total === 'number' && total > 0)
      layers.set(textOf(id), { current: typeof current === 'number' ? current : 0, total });
    const text = textOf(printed ?? (total ? null : status) ?? null);
    if (text.trim()) log(text);
    if (performance.now() - reported < PROGRESS_MS) continue;
    const sum = (field: 'current' | 'total'): string =>
      formatSize([...layers.values()].reduce((all, layer) => all + layer[field], 0));
    const news = total ? `downloaded ${sum('current')} of ${sum('total')}` : /^step \d.*/i.exec(text)?.[0];
    if (news === undefined) continue;
    notify(news.slice(0, 100));
    reported = performance.now();
  }
}

/** None for a line that was cut short. Whether the image is there is looked at afterwards. */
function fieldsIn(line: string): Readonly<Record<string, Value>> {
  try {
    const value: unknown = JSON.parse(line);
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}
