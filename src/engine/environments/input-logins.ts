// The logins that a step's files were made with. No result holds one, so they are read from the sources again.

import { readFileSync } from 'node:fs';
import { join } from '../../pipeline/glob.js';
import { decodeLossy } from '../../text/decode.js';
import { loginsIn } from '../../text/logins.js';
import type { KnownLogin } from '../credentials/sandbox-credentials.js';
import { readInput } from '../execute/inputs/copy-inputs.js';
import type { KeyContext } from '../keys/prepare-step.js';
import { prepareStep } from '../keys/prepare-step.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import type { Step } from '../step.js';

const LARGEST_FILE = 1024 * 1024;

/** The logins in inputs that rules mark with `logins`, for this step and all that it depends on. The nearest come last. */
export async function inputLogins(last: Step, context: KeyContext): Promise<KnownLogin[]> {
  const { build } = context;
  const steps = new Set([last]);
  const found: KnownLogin[] = [];
  for (const step of steps) {
    for (const before of [step.parents, ...step.groups.map((group) => group.steps)].flat())
      if (before.outcome?.files) steps.add(before);
    const { recipe } = step.target;
    const declared = Object.entries((recipe.kind === 'rule' && recipe.loaded.rule.inputs) || {});
    const names = declared.flatMap(([name, { logins }]) => (logins ? name : []));
    if (names.length === 0) continue;
    const { inputs, data } = await preparedOf(step, context);
    const add = (bytes: Buffer): void => {
      for (const address of loginsIn(decodeLossy(bytes))) found.push({ ...address, isOwn: step === last });
    };
    for (const { found: set } of data.filter(({ name }) => names.includes(name)))
      for (const { name, size } of set?.scan.files ?? [])
        if (set && size <= LARGEST_FILE) add(readFileSync(join(set.path, name)));
    for (const file of names.flatMap((name) => inputs[name]?.files ?? [])) {
      if (!file.entry || file.entry.size > LARGEST_FILE || file.path.endsWith('/')) continue;
      add(await build.remoteSync.withDownloads(() => readInput(build, file)));
    }
  }
  return found.reverse();
}

async function preparedOf(step: Step, context: KeyContext): Promise<PreparedStep> {
  for (;;) {
    const prepared = prepareStep(step, context);
    if (!(prepared instanceof Promise)) return prepared;
    await prepared;
  }
}
