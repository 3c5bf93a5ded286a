// Letting a rule choose, before its key is made, which files of its inputs it needs.

import type { PeekedFile } from '../../api/rule.js';
import type { LoadedRule } from '../../pipeline/model.js';
import type { FileEntry } from '../../store/digest.js';
import { bytewise } from '../../text/order.js';
import type { Build } from '../build-state.js';
import type { Step } from '../step.js';
import { NotDownloaded } from '../stored/remote-sync.js';
import { readUpstream } from '../stored/upstream-files.js';
import type { StepInput, StepInputFile } from './inputs.js';

export function narrowInputs({ rule }: LoadedRule, inputs: Record<string, StepInput>, build: Build): void {
  if (!rule.narrow) return;
  const originals = new Map<PeekedFile, StepInputFile>();
  // A rule may catch this error, and would then choose from only some of the files. So it is thrown again.
  let missing: NotDownloaded | undefined;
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
  // Getters, so that a huge input which the rule does not narrow costs nothing.
  const view = {};
  for (const [name, given] of Object.entries(inputs)) {
    let files: PeekedFile[] | undefined;
    Object.defineProperty(view, name, { enumerable: true, get: () => (files ??= given.files.map(peek)) });
  }
  const narrowed = rule.narrow(view);
  if (missing) throw missing;
  for (const [name, kept] of Object.entries(narrowed)) {
    const given = inputs[name];
    const files = [...new Set(kept)]
      .flatMap((each) => originals.get(each) ?? [])
      .sort((a, b) => bytewise(a.path, b.path));
    if (given && files.length < given.files.length)
      inputs[name] = { files, value: given.value, namesOnly: given.namesOnly };
  }
}
