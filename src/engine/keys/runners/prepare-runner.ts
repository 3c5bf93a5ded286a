// The part of a key that comes from a runner's file and the target's `params`.

import { posix } from 'node:path';
import type { Params, Runnable, Runner } from '../../../api/runner.js';
import { messageOf, PipelineError } from '../../../errors.js';
import type { Resolver } from '../../../pipeline/expressions/template.js';
import type { RunnerRecipe } from '../../../pipeline/model.js';
import { digestOf } from '../../../store/digest.js';
import { SourceChanged } from '../../../store/working-copy/sources.js';
import type { Build } from '../../build-state.js';
import type { Step } from '../../step.js';
import { readUpstream } from '../../stored/upstream-files.js';
import type { StepInput, StepInputFile } from '../inputs.js';
import { paramText, renderParams } from './params.js';

export interface RunnerWork {
  /** The input that is the file. */
  readonly input: string;
  readonly runner: Runner;
  readonly runnable: Runnable;
  /** Where the code starts, below the step's folder. */
  readonly folder: string;
  /** The code as a file in that folder, to find its imports. Its name changes with its text. */
  readonly program: { readonly path: string; readonly text: string };
  readonly params: Params;
  /** For the key. With the other inputs, they decide all that the code does. */
  readonly fields: Readonly<Record<string, string>>;
}

interface Opened {
  readonly runnable: Runnable;
  readonly code: string;
}

/** Many steps share a file, which is read once in a build. */
const opened = new WeakMap<Build, Map<string, Opened>>();

/** Call it once the inputs have been hashed. */
export function prepareRunner(
  step: Step,
  recipe: RunnerRecipe,
  inputs: Readonly<Record<string, StepInput>>,
  resolve: Resolver,
  build: Build,
): RunnerWork {
  const { field, runner } = recipe;
  const refuse = (message: string, fix?: string): never => {
    const place = step.target.inputs.find(({ name }) => name === field)?.parts[0]?.where();
    throw new PipelineError([{ message, fix, place }]);
  };
  const files = inputs[field]?.files ?? [];
  const [file] = files;
  if (!file || files.length > 1)
    return refuse(
      `\`${field}\` must name one file, and this names ${files.length}`,
      `To run several, write \`each: { file: "GLOB" }\` and \`${field}: \${{ each.file }}\`.`,
    );
  // A file from another target or from outside the project has no folder of its own in the step's.
  const folder = file.path.startsWith(`in/${field}/`) ? '' : posix.dirname(`/${file.path}`).slice(1);
  const name = `${field} ${file.entry?.digest} ${file.path}`;
  const known = opened.get(build) ?? new Map<string, Opened>();
  opened.set(build, known);
  const open = (): Opened => {
    const bytes = bytesOf(file, build);
    try {
      const runnable = runner.open({ path: file.path, folder, bytes });
      return { runnable, code: digestOf(runnable.code) };
    } catch (error) {
      return refuse(`cannot run ${file.path}: ${messageOf(error)}`);
    }
  };
  const { runnable, code } = known.get(name) ?? open();
  known.set(name, { runnable, code });
  const params = renderParams(step, recipe, build.pipeline, folder, resolve);
  const fields = {
    command: `${field} revision ${runner.revision}, in ${folder || '.'}`,
    [`code of the ${field}`]: code,
    ...Object.fromEntries(
      Object.entries(params).map(([param, value]) => [`param ${param}`, paramText(value)]),
    ),
  };
  const program = {
    path: posix.join(folder, code + runnable.program.extension),
    text: runnable.program.text,
  };
  return { input: field, runner, runnable, folder, program, params, fields };
}

function bytesOf({ origin, entry }: StepInputFile, build: Build): Buffer {
  if (!origin || !entry) return Buffer.alloc(0);
  if (typeof origin !== 'string')
    return 'text' in origin ? Buffer.from(origin.text) : readUpstream(build, origin, entry);
  const bytes = build.sources.read(origin);
  if (digestOf(bytes) !== entry.digest) throw new SourceChanged(origin);
  return bytes;
}
