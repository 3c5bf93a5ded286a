// Where one attempt at a step takes place, and the variables that its commands get.

import type { Target } from '../pipeline/model.js';
import type { Activation } from '../pipeline/pack.js';
import { SANDBOX_PATH } from '../runtime/sandbox.js';
import { matchingVariables, type Variables } from '../runtime/variables.js';
import type { Build } from './context.js';

export interface Site {
  readonly build: Build;
  /** Undefined for work that belongs to no step, such as installing an environment. */
  readonly target: Target | undefined;
  readonly folder: string;
  readonly log: string;
  readonly activation: Activation | undefined;
  /** The id of the image that its commands run in, under `runtime: docker`. */
  readonly image: string | undefined;
  readonly env: Variables;
  readonly secrets: Variables;
}

/** What is added to the fixed variables. A sandbox never gets a secret, whatever `pass_env` says. */
export function variablesFor(
  { build, target, activation, env, secrets }: Site,
  sandboxed: boolean,
): Variables {
  const passed = { ...matchingVariables([...(target?.passEnv ?? []), ...(activation?.passEnv ?? [])]) };
  if (sandboxed) {
    const names = [...build.pipeline.targets.values()].flatMap((each) => each.secrets);
    for (const name of Object.keys(matchingVariables(names))) delete passed[name];
  }
  const variables: Record<string, string> = {
    ...passed,
    ...activation?.env,
    ...(sandboxed ? {} : secrets),
    ...env,
  };
  if (activation) {
    const usual = variables.PATH ?? (sandboxed ? SANDBOX_PATH : process.env.PATH);
    variables.PATH = [...activation.path, usual].join(':');
  }
  return variables;
}
