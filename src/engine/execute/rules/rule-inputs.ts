// How a rule's body reads its inputs.

import { createReadStream, readFileSync } from 'node:fs';
import type { InputFile, RuleContext } from '../../../api/rule.js';
import { decodeText } from '../../../text/decode.js';
import { bytewise } from '../../../text/order.js';
import type { Build } from '../../build-state.js';
import { pricesOf } from '../../keys/gathered-prices.js';
import type { StepInputFile } from '../../keys/inputs.js';
import type { PreparedStep } from '../../keys/prepared-step.js';
import type { DataFile } from '../../sources/data-files.js';
import { readInput, streamInput } from '../inputs/copy-inputs.js';
import type { StepWorkspace } from '../workspace.js';
import { dataAbsent } from './data-inputs.js';

export function inputReaders(
  prepared: PreparedStep,
  rule: string,
  build: Build,
  workspace: StepWorkspace,
): Pick<RuleContext, 'files' | 'file' | 'gathered'> {
  const filesIn = (files: readonly StepInputFile[]): InputFile[] =>
    files
      .filter((file) => !file.path.endsWith('/'))
      .map((file) => ({
        path: file.path,
        name: file.name,
        size: file.entry?.size ?? 0,
        executable: file.entry?.executable ?? false,
        chunks: () => streamInput(build, file),
        bytes: async () => readInput(build, file),
        text: async () => decodeText(readInput(build, file), file.name),
        copy: (to) => workspace.copyInput(file, to),
      }));
  const dataFile = (file: DataFile): InputFile => ({
    path: file.path,
    name: file.name,
    size: file.size,
    executable: file.executable,
    chunks: () => createReadStream(file.from, { signal: build.signal }),
    bytes: async () => readFileSync(file.from),
    text: async () => decodeText(readFileSync(file.from), file.name),
    copy: (to) => workspace.copyInput(file, to),
  });
  const files = (input: string): InputFile[] => {
    const given = prepared.inputs[input];
    if (given?.linked) {
      if (!given.data) throw dataAbsent(given.linked.path);
      const sorted = [...given.data.files].sort((a, b) => bytewise(a.name, b.name));
      return given.namesOnly
        ? filesIn(sorted.map(({ path, name }) => ({ path, name, origin: undefined, entry: undefined })))
        : sorted.map(dataFile);
    }
    return filesIn(
      given?.namesOnly ? given.files.map((file) => ({ ...file, entry: undefined })) : (given?.files ?? []),
    );
  };

  return {
    files,
    file: (input, name) => {
      const all = files(input);
      const [file, other] =
        all.length > 1 && name !== undefined ? all.filter((each) => each.name === name) : all;
      if (file && !other) return file;
      throw new Error(
        `the rule "${rule}" needs ${name ?? 'one file'} in its input "${input}", which has ${all.length} files`,
      );
    },
    gathered: (input) => {
      const members = prepared.inputs[input]?.members;
      if (prepared.inputs[input] && !members)
        throw new Error(`the rule "${rule}" needs "${input}" under \`gather\`, not \`in\``);
      const { work } = prepared;
      const isPriced = typeof work !== 'string' && work.loaded.rule.inputs?.[input]?.prices;
      return (members ?? []).map(({ step, item, dimensions, status, files }) => ({
        item,
        dimensions,
        status,
        files: filesIn(files),
        ...(isPriced && { prices: pricesOf(step, build) }),
      }));
    },
  };
}
