// Chooses the model profiles for `cmbuild revive`, from its flags and from the pipeline.yaml of a trusted folder.

import { type CommandCall, isRecord, type PipelineDeclaration, type Value } from '../../src/index.js';
import type { Json } from '../lib/json.js';
import { fieldIfAny, modelsOf, unreadProfiles } from '../lib/pipelines/model-profiles.js';
import { refuseSource } from '../lib/pipelines/template-values.js';
import { needsModel } from '../repair/index.js';

export interface Models {
  readonly profiles: NonNullable<PipelineDeclaration['llm']>;
  readonly budget: NonNullable<PipelineDeclaration['budget']>;
  /** The name of the profile that repairs, or `none`. */
  readonly repairer: string;
  /** The name of the profile that reviews the agent's repair, or `none`. */
  readonly reviewer: string;
}

const NO_MODELS: Models = { profiles: {}, budget: {}, repairer: 'none', reviewer: 'none' };

export function chooseModels(call: CommandCall, method: string): Models {
  return withReviewer(chooseRepairer(call, method), call.flags.reviewer);
}

/** An API key in the environment is not enough: a model is used only if the user asked for one. */
function chooseRepairer(call: CommandCall, method: string): Models {
  const named = typeof call.flags.llm === 'string' ? call.flags.llm : undefined;
  const isNeeded = needsModel(method);
  if (named === 'none' && isNeeded)
    refuseSource(`--repair ${method} needs a model, and --llm none forbids one`, 'Pass one of them.');
  if (named === 'none' || method === 'catalogue') return NO_MODELS;

  const project = projectModels(call);
  const { profiles } = project;
  const isSet = (name: string): boolean =>
    assignments(call).some((each) => each.startsWith(`llm.${name}`) || each.startsWith('llm='));
  const profile = named ?? 'default';
  if (Object.hasOwn(profiles, profile) || (isSet(profile) && named !== undefined))
    return { ...project, repairer: profile };
  if (named === undefined && !isNeeded && !isSet('default')) return project;
  refuseUntrustedProfiles(call, [profile, call.flags.reviewer]);
  if (named === undefined && !assignments(call).some((each) => /^llm(\.default(\.model)?)?=/.test(each)))
    refuseSource(
      isNeeded
        ? `--repair ${method} needs a model, and none is named`
        : 'the profile "default" names no model',
      'Pass --llm MODEL. `cmbuild doctor --llm` lists the models of OPENAI_BASE_URL, or else of OpenAI.',
    );
  return {
    ...project,
    profiles: { ...profiles, default: { ...profiles.default, model: named ?? null } },
    repairer: 'default',
  };
}

function projectModels(call: CommandCall): Models {
  const { llm, budget = null } = modelsOf(call);
  const profiles = Object.entries(isRecord(llm) ? llm : {}).map(([name, fields]): [string, Json] => [
    name,
    checkedMap(fields, `llm.${name}`),
  ]);
  return { ...NO_MODELS, profiles: Object.fromEntries(profiles), budget: checkedMap(budget ?? {}, 'budget') };
}

function checkedMap(value: Value, field: string): Json {
  return isRecord(value)
    ? value
    : refuseSource(
        `"${field}" in the pipeline file must be a map of names to values`,
        'Write it as { name: value }.',
      );
}

/** A name that is not a profile's is taken as a model on the same server as the one that repairs. */
function withReviewer(models: Models, named: unknown): Models {
  const { profiles, repairer } = models;
  if (typeof named !== 'string' || named === 'none') return models;
  if (Object.hasOwn(profiles, named)) return { ...models, reviewer: named };
  const reviewer = { ...profiles[repairer], model: named };
  return { ...models, profiles: { ...profiles, reviewer }, reviewer: 'reviewer' };
}

/** If the user means a profile of their own, perhaps for a local model, the code must not go to OpenAI instead. */
function refuseUntrustedProfiles(call: CommandCall, names: readonly unknown[]): void {
  const setsModel = assignments(call).some((each) => /^llm(\.default(\.(model|base_url))?)?=/.test(each));
  if (call.host.variable('OPENAI_BASE_URL') || setsModel) return;
  // Were the folder trusted, a model that is not a profile would be called on the default profile's server.
  const llm = fieldIfAny(call, 'llm');
  const hasServer = isRecord(llm) && isRecord(llm.default) && llm.default.base_url !== undefined;
  const meant = [...names, hasServer && 'default'].find((name) =>
    unreadProfiles(call).some((each) => each === name),
  );
  if (meant !== undefined)
    refuseSource(
      `the profile "${meant}" of pipeline.yaml is not used, since this folder may be a stranger's`,
      'If it is your own, pass --trust-folder. For a model of OpenAI, pass --set llm.default.model=NAME and no --llm.',
    );
}

/** The values of `--set`. */
function assignments({ flags }: CommandCall): string[] {
  return [flags.set ?? []].flat().map(String);
}
