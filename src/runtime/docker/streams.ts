// What the daemon streams: a container's output, and the progress of a pull or a build.

import { createInterface } from 'node:readline';
import { PassThrough, Writable } from 'node:stream';
import type Docker from 'dockerode';
import { isRecord, type Value } from '../../api/value.js';
import { formatSize } from '../../text/units.js';

export interface Listener {
  /** Every message from the daemon. */
  log(text: string): void;
  /** A line of progress for the user, every few seconds. */
  notify(text: string): void;
}

const PROGRESS_MS = 5_000;
/** dockerode recurses for each frame, so a large chunk of tiny frames would overflow the stack. */
const SLICE_BYTES = 4096;

/** A container's standard output and error arrive as frames of one stream. Standard error goes to `log`. */
export async function* standardOutput(
  modem: Docker['modem'],
  frames: AsyncIterable<string | Buffer>,
  log: (bytes: Buffer) => void,
): AsyncGenerator<Buffer> {
  // dockerode ignores back-pressure, so it gets a chunk only once the output of the last one has been read.
  const input = new PassThrough();
  const output: Buffer[] = [];
  modem.demuxStream(
    input,
    writingTo((bytes) => output.push(bytes)),
    writingTo(log),
  );
  for await (const chunk of frames) {
    const bytes = Buffer.from(chunk);
    for (let at = 0; at < bytes.length; at += SLICE_BYTES)
      input.emit('data', bytes.subarray(at, at + SLICE_BYTES));
    yield* output.splice(0);
  }
}

function writingTo(receive: (bytes: Buffer) => void): Writable {
  return new Writable({
    write(bytes: Buffer, _encoding, done) {
      receive(bytes);
      done();
    },
  });
}

/** Throws if the pull or the build fails. The daemon answers 200 even then, and puts the error in the stream. */
export async function followProgress(
  stream: NodeJS.ReadableStream,
  { log, notify }: Listener,
): Promise<void> {
  const layers = new Map<string, { current: number; total: number }>();
  let reported = performance.now();
  for await (const line of createInterface({ input: stream })) {
    const { error, errorDetail, progressDetail, status, id, stream: printed } = fieldsIn(line);
    const failure = (isRecord(errorDetail) && errorDetail.message) || error;
    if (failure) throw new Error(typeof failure === 'string' ? failure : JSON.stringify(failure));
    const { current, total } = isRecord(progressDetail) ? progressDetail : {};
    if (status === 'Downloading' && typeof id === 'string' && typeof total === 'number' && total > 0)
      layers.set(id, { current: typeof current === 'number' ? current : 0, total });
    const message = printed ?? (total ? '' : status);
    const text = typeof message === 'string' ? message : '';
    if (text.trim()) log(text);
    if (performance.now() - reported < PROGRESS_MS) continue;
    const sum = (field: 'current' | 'total'): string =>
      formatSize([...layers.values()].reduce((all, layer) => all + layer[field], 0));
    const update = total ? `downloaded ${sum('current')} of ${sum('total')}` : /^step \d.*/i.exec(text)?.[0];
    if (update === undefined) continue;
    notify(update.slice(0, 100));
    reported = performance.now();
  }
}

/** Empty for a truncated line. The caller checks afterwards that the image exists. */
function fieldsIn(line: string): Readonly<Record<string, Value>> {
  try {
    const value: unknown = JSON.parse(line);
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}
