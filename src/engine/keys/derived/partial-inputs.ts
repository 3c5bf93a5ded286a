// Inputs that are part of a settings file, as `params.yaml#train`, or that `set` a key in one. The step gets a file
// of the same name that holds only those keys, so its key covers all that it can read.

import { isRecord, type Value } from '../../../api/value.js';
import { messageOf, PipelineError } from '../../../errors.js';
import { type Resolver, renderText, renderValue } from '../../../pipeline/expressions/template.js';
import type { Input, Reference } from '../../../pipeline/model.js';
import { digestOf } from '../../../store/digest.js';
import { decodeText } from '../../../text/decode.js';
import { editSettings } from '../../../text/settings/edit-settings.js';
import type { Step } from '../../step.js';
import { readUpstream } from '../../stored/upstream-files.js';
import type { Inputs, StepInput, StepInputFile } from '../inputs.js';
import { placed } from './placed-inputs.js';

interface Selection {
  readonly file: StepInputFile;
  readonly where: Reference['where'];
  /** Undefined for the whole file. */
  keys: string[] | undefined;
  readonly values: Record<string, Value>;
}

export function isPartial({ set, parts }: Input): boolean {
  return set !== undefined || parts.some(({ keys }) => keys);
}

/** Replaces those files in `inputs`, also where a folder or a glob holds them. */
export function selectKeys(
  step: Step,
  inputs: Record<string, StepInput>,
  resolve: Resolver,
  finder: Inputs,
): void {
  const selections = new Map<string, Selection>();
  for (const input of step.target.inputs.filter(isPartial)) {
    const values = input.set && renderValue(input.set, resolve);
    for (const part of input.parts.filter(({ keys }) => keys ?? values)) {
      const keys =
        part.keys &&
        renderText(part.keys, resolve)
          .split(',')
          .map((key) => key.trim());
      const alone = { ...input, parts: [part] };
      for (const file of placed(finder.resolve(step, alone, resolve), input, resolve).files) {
        const selection = selections.get(file.path) ?? { file, where: part.where, keys: [], values: {} };
        selection.keys = keys && selection.keys && [...selection.keys, ...keys];
        Object.assign(selection.values, isRecord(values) ? values : {});
        selections.set(file.path, selection);
      }
    }
  }
  const written = new Map([...selections].map(([path, each]) => [path, selected(each, step, finder)]));
  for (const [name, given] of Object.entries(inputs))
    if (given.files.some(({ path }) => written.has(path)))
      inputs[name] = {
        files: given.files.map((file) => ({ ...file, ...written.get(file.path) })),
        value: given.value,
        namesOnly: given.namesOnly,
      };
}

function selected(
  { file: { path, name, origin, entry }, where, keys, values }: Selection,
  { target }: Step,
  { finders }: Inputs,
): Pick<StepInputFile, 'origin' | 'entry'> {
  const bytes =
    typeof origin === 'string'
      ? finders.for(target).read(origin)
      : origin && entry && 'target' in origin
        ? readUpstream(finders.build, origin, entry)
        : Buffer.alloc(0);
  try {
    const text = editSettings(name, decodeText(bytes, name), keys, values);
    return {
      origin: { text, from: origin },
      entry: { path, digest: digestOf(text), size: Buffer.byteLength(text), executable: false },
    };
  } catch (error) {
    throw new PipelineError([
      { message: `in ${typeof origin === 'string' ? origin : name}, ${messageOf(error)}`, place: where() },
    ]);
  }
}
