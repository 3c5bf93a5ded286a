// Bazel's ActionResult, in protocol buffers. A server such as bazel-remote takes nothing else under
// /ac, and keeps an entry only while it has the files that the entry lists.

import protobuf from 'protobufjs/minimal.js';
import { isFolderEntry } from '../store/digest.js';
import type { Result } from '../store/results.js';
import { CorruptEntry } from './backend.js';

const tag = (field: number, delimited = true): number => (field << 3) | (delimited ? 2 : 0);
const ACTION_RESULT = { outputFiles: tag(2), stdoutRaw: tag(5) };
const OUTPUT_FILE = { path: tag(1), digest: tag(2), isExecutable: tag(4, false) };
const DIGEST = { hash: tag(1), sizeBytes: tag(2, false) };

/** cmbuild's own record goes where a command's standard output would. */
export function encodeActionResult(record: string, { files }: Result): Buffer {
  const writer = protobuf.Writer.create();
  for (const file of files.filter((each) => !isFolderEntry(each))) {
    writer.uint32(ACTION_RESULT.outputFiles).fork().uint32(OUTPUT_FILE.path).string(file.path);
    writer.uint32(OUTPUT_FILE.digest).fork().uint32(DIGEST.hash).string(file.digest);
    writer.uint32(DIGEST.sizeBytes).int64(file.size).ldelim();
    writer.uint32(OUTPUT_FILE.isExecutable).bool(file.executable).ldelim();
  }
  return Buffer.from(writer.uint32(ACTION_RESULT.stdoutRaw).string(record).finish());
}

export function recordIn(actionResult: Buffer): string {
  try {
    for (const reader = protobuf.Reader.create(actionResult); reader.pos < reader.len; ) {
      const found = reader.uint32();
      if (found === ACTION_RESULT.stdoutRaw) return reader.string();
      reader.skipType(found & 7);
    }
  } catch {
    // A malformed message gets the same error as one without a record.
  }
  throw new CorruptEntry();
}
