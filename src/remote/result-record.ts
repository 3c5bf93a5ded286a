// A result's record as a remote cache or an archive holds it. It is untrusted, so reading checks every field.

import { keyOf } from '../store/key.js';
import type { Result } from '../store/results.js';
import { readChecksummed, withChecksum } from '../store/store.js';

const DIGEST = /^[0-9a-f]{64}$/;

/** `contents` are blobs that travel with the record, which saves a request for each. */
export function recordText(
  key: string,
  { elsewhere: _elsewhere, set: _set, ...result }: Result,
  contents: readonly Buffer[] = [],
): string {
  const record = {
    ...result,
    marks: { ...result.marks, supersedes: undefined },
    contents: contents.length > 0 ? contents.map((bytes) => bytes.toString('base64')) : undefined,
  };
  return withChecksum(key, JSON.stringify(record));
}

/** Undefined unless it is undamaged, is for this key, and names only files within its own folder. */
export function readRecordText(
  key: string,
  text: string,
  onContent?: (bytes: Buffer) => void,
): Result | undefined {
  try {
    // Every field that is used is looked at below, and one of the wrong type throws.
    const {
      contents = [],
      set: _set,
      ...result
    } = readChecksummed(key, text) as Result & { contents?: string[] };
    const {
      fingerprint,
      files,
      marks,
      log,
      step,
      finished,
      seconds,
      cost,
      replies,
      answers = [],
      gpus = [],
    } = result;
    const paths = new Set(files.map(({ path }) => path.replace(/\/$/, '')));
    const leaves = new Set(files.map(({ path }) => path));
    const isInside = (path: string): boolean =>
      path
        .split('/')
        .every(
          (part, at, parts) =>
            !/^\.{0,2}$|\0/.test(part) && (at === 0 || !leaves.has(parts.slice(0, at).join('/'))),
        );
    const isValid =
      paths.size === files.length &&
      [...paths].every(isInside) &&
      files.every(
        ({ path, digest, size, executable }) =>
          typeof digest === 'string' &&
          (path.endsWith('/') ? digest === '' : DIGEST.test(digest)) &&
          Number.isSafeInteger(size) &&
          size >= 0 &&
          typeof executable === 'boolean',
      ) &&
      [
        step,
        finished,
        log ?? '',
        ...gpus,
        ...(marks.tags ?? []).map(String),
        ...answers.map(({ name }) => name),
        ...Object.values(marks.host === undefined ? {} : marks.host.tools),
        ...(marks.host?.written ?? []).map(String),
        ...Object.values(marks.data ?? {}).flatMap(({ places }) => places.map(String)),
      ].every((each) => typeof each === 'string') &&
      (log === undefined || DIGEST.test(log)) &&
      (replies === undefined ||
        (DIGEST.test(replies.digest) && [replies.size, replies.count].every(Number.isSafeInteger))) &&
      Object.values(marks.needed ?? {}).every(Number.isFinite) &&
      Object.values(cost?.roles ?? {}).every(({ calls, input_tokens, output_tokens, seconds }) =>
        [calls, input_tokens, output_tokens, seconds].every(Number.isFinite),
      ) &&
      [seconds, cost?.calls ?? 0, cost?.tokens ?? 0, cost?.dollars ?? 0].every(Number.isFinite) &&
      keyOf(fingerprint) === key;
    if (!isValid) return undefined;
    for (const content of contents) onContent?.(Buffer.from(String(content), 'base64'));
    const { supersedes: _supersedes, host, ...own } = marks;
    return {
      ...result,
      marks: { ...own, ...(host && { host: { ...host, shared: true } }) },
      elsewhere: true,
    };
  } catch {
    return undefined;
  }
}
