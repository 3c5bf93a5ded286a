// Letting a rule choose, before its key is made, which files of its inputs it needs.

import { readFileSync } from 'node:fs';
import type { PeekedFile } from '../../api/rule.js';
import type { LoadedRule } from '../../pipeline/model.js';
import type { FileEntry } from '../../store/digest.js';
import { bytewise } from '../../text/order.js';
import type { Build } from '../build-state.js';
import type { DataFile } from '../sources/data-files.js';
import type { Step } from '../step.js';
import { NotDownloaded } from '../stored/remote-sync.js';
import { readUpstream } from '../stored/upstream-files.js';
import type { StepInput, StepInputFile } from './inputs.js';

/**
 * A key must be the same where `{ path, version }` data is absent. So a rule that looks at such data has all of
 * its inputs in its key, and chooses among them only when it is about to run.
 */
export function narrowInputs(
  { rule }: LoadedRule,
  inputs: Record<string, StepInput>,
  build: Build,
  stage: 'key' | 'run' = 'key',
): void {
  if (!rule.narrow) return;
  const originals = new Map<PeekedFile, StepInputFile>();
  const dataFiles = new Map<PeekedFile, DataFile>();
  // A rule may catch this error, and would then choose from only some of the files. So it is thrown again.
  let missing: NotDownloaded | undefined;
  let lookedAtData = false;
  const read = (producer: Step, entry: FileEntry): Buffer => {
    try {
      return readUpstream(build, producer, entry);
    } catch (error) {
      if (error instanceof NotDownloaded) missing = error;
      throw error;
    }
  };
  const peek = (file: StepInputFile): PeekedFile => {
    const { path, name, origin, entry } = file;
    const peeked = {
      path,
      name,
      get size() {
        return typeof origin === 'string' ? build.sources.sizeOf(origin) : (entry?.size ?? 0);
      },
      peek: () =>
        typeof origin === 'string'
          ? build.sources.read(origin)
          : origin && entry && 'target' in origin
            ? read(origin, entry)
            : Buffer.alloc(0),
    };
    originals.set(peeked, file);
    return peeked;
  };
  const peekData = (file: DataFile): PeekedFile => {
    const peeked = { path: file.path, name: file.name, size: file.size, peek: () => readFileSync(file.from) };
    dataFiles.set(peeked, file);
    return peeked;
  };
  const filesOf = (given: StepInput): PeekedFile[] => {
    lookedAtData ||= !!given.linked;
    return given.data?.files.map(peekData) ?? given.files.map(peek);
  };
  // Getters, so that a huge input which the rule does not narrow costs nothing.
  const view = {};
  for (const [name, given] of Object.entries(inputs)) {
    let files: PeekedFile[] | undefined;
    Object.defineProperty(view, name, { enumerable: true, get: () => (files ??= filesOf(given)) });
  }
  let narrowed: ReturnType<typeof rule.narrow> = {};
  try {
    narrowed = rule.narrow(view);
  } catch (error) {
    // For the key the data had no files, which the rule need not be able to deal with.
    if (stage === 'run' || !lookedAtData) throw error;
  }
  if (stage === 'key' && lookedAtData) return;
  if (missing) throw missing;
  for (const [name, kept] of Object.entries(narrowed)) {
    const given = inputs[name];
    if (given?.data)
      inputs[name] = {
        ...given,
        data: given.data.only(new Set(kept.flatMap((each) => dataFiles.get(each) ?? []))),
      };
    if (stage === 'run' && !lookedAtData) continue;
    const files = [...new Set(kept)]
      .flatMap((each) => originals.get(each) ?? [])
      .sort((a, b) => bytewise(a.path, b.path));
    if (given && files.length < given.files.length)
      inputs[name] = {
        files,
        value: given.value,
        namesOnly: given.namesOnly,
        listing: stage === 'run' ? given.listing : undefined,
      };
  }
}
