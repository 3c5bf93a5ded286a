// Making a step's key. Every field that goes into a key is set in `prepareStep`.

import type { Value } from '../../api/value.js';
import { isRecord } from '../../api/value.js';
import type { Where } from '../../errors.js';
import { PipelineError } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { renderShell } from '../../pipeline/expressions/shell-command.js';
import {
  fieldOf,
  type Resolver,
  renderText,
  renderValue,
  textOf,
} from '../../pipeline/expressions/template.js';
import { escapeGlob, leavesFolder, normalisePath } from '../../pipeline/glob.js';
import { type Input, type LoadedRule, PROMPT, type Settings, type Target } from '../../pipeline/model.js';
import { digestOf } from '../../store/digest.js';
import { keyOf } from '../../store/key.js';
import { bytewise, canonicalJson } from '../../text/order.js';
import { formatSize, parseDuration } from '../../text/units.js';
import type { Build } from '../build-state.js';
import { credentialsIn } from '../credentials/redaction.js';
import { type DataSets, dataField } from '../sources/data-sets.js';
import { isLenient } from '../sources/source-finder.js';
import { isReport, lookUp, type Step } from '../step.js';
import { IMPORTED, type ImportedInputs } from './derived/imported-inputs.js';
import { isPartial, selectKeys } from './derived/partial-inputs.js';
import { placed } from './derived/placed-inputs.js';
import { priceFields } from './gathered-prices.js';
import { hashSources } from './hash-inputs.js';
import { listingOf } from './input-listing.js';
import type { Inputs, StepInput } from './inputs.js';
import { narrowInputs } from './narrow-inputs.js';
import type { EnvironmentLock, PreparedStep } from './prepared-step.js';
import { RECORD } from './prepared-step.js';
import { prepareRunner } from './runners/prepare-runner.js';
import { profilesOf } from './step-profiles.js';

type Fields = Readonly<Record<string, Value>>;

/** What making a key needs from the rest of the build. */
export interface KeyContext {
  readonly build: Build;
  readonly inputs: Inputs;
  readonly imports: ImportedInputs;
  readonly dataSets: DataSets;
  readonly environments: {
    /** A promise means that it is being worked out: await it, and ask again. */
    lockFor(step: Step): EnvironmentLock | undefined | Promise<void>;
    noteListings(listings: Readonly<Record<string, string>>): void;
  };
  /** The input of a report: a description of the steps before it. */
  reportInput(step: Step): StepInput;
  /** Throws `SourceChanged` if the build has already relied on another version of the file. */
  checkSource(path: string, digest: string): void;
}

const NO_FIELDS: Readonly<Record<string, never>> = {};

/** A promise means that something slow is needed first: await it, and call again. */
export function prepareStep(step: Step, context: KeyContext): PreparedStep | Promise<unknown> {
  const { target } = step;
  const { recipe } = target;
  const inputs: Record<string, StepInput> = {};
  let settings: Fields | undefined;
  const resolve: Resolver = (lookup) => {
    const { scope, name, fields } = lookup;
    if (scope === 'each') return lookUp(step.values, lookup);
    if (scope === 'with') return [name, ...fields].reduce<Value | undefined>(fieldOf, settings) ?? [];
    const given = inputs[name];
    if (scope === 'in' || !given) return given?.value ?? [];
    inputs[`${name} index`] = context.inputs.index(name, given);
    return `in/${name}.jsonl`;
  };

  for (const input of target.inputs)
    if (!keepsOwnPrompt(input, resolve))
      inputs[input.name] = placed(context.inputs.resolve(step, input, resolve), input, resolve);
  if (target.inputs.some(isPartial)) selectKeys(step, inputs, resolve, context.inputs);
  for (const input of target.versioned)
    inputs[input.name] = context.inputs.versioned(input, inputs[input.name], resolve);
  for (const [index, gather] of target.gathers.entries()) {
    const group = step.groups[index];
    const given = group && context.inputs.gather(step, gather, group, resolve);
    if (given) inputs[gather.name] = given;
    if (given && recipe.kind === 'rule')
      inputs[`${gather.name} index`] = context.inputs.index(gather.name, given);
  }
  if (recipe.kind === 'rule') narrowInputs(recipe.loaded, inputs, context.build);
  if (isReport(target)) inputs[RECORD] = context.reportInput(step);

  const lock = context.environments.lockFor(step);
  if (lock && 'editable' in lock)
    for (const [name, source] of Object.entries(lock.editable ?? {}))
      inputs[name] = context.inputs.editable(target, name, source, target.where);
  const hash = (): Promise<void>[] =>
    hashSources(inputs, context.build, isLenient(target, { namesOnly: false }), context.checkSource);
  const slow = hash();
  if (lock instanceof Promise) return Promise.all([lock, ...slow]);
  if (slow.length > 0) return Promise.all(slow);

  const fields: Record<string, string> = {};
  let limits: PreparedStep['limits'] = NO_FIELDS;
  let work: PreparedStep['work'];
  if (recipe.settings) settings = renderSettings(recipe.settings, resolve);
  if (recipe.kind === 'shell') {
    work = renderShell(recipe.script, resolve);
    checkLength(work, target);
    fields.command = work;
  } else {
    limits = limitsOf(recipe.loaded, target, settings ?? NO_FIELDS);
    const hashed = Object.entries(settings ?? NO_FIELDS).filter(([name]) => !Object.hasOwn(limits, name));
    work = { loaded: recipe.loaded, settings: Object.fromEntries(hashed) };
    Object.assign(fields, recipe.loaded.identity, priceFields(recipe.loaded, inputs, context.build));
    for (const [name, value] of hashed) fields[`setting ${name}`] = canonicalJson(value);
  }

  const runner =
    recipe.kind === 'shell' && recipe.runner
      ? prepareRunner(step, recipe.runner, inputs, resolve, context.build)
      : undefined;
  Object.assign(fields, runner?.fields);

  const out = target.out.map(({ path, optional, where }) => {
    const text = renderText(path, resolve, escapeGlob);
    return { pattern: insideFolder(text, where), isFolder: text.endsWith('/'), optional, where };
  });
  fields.out = JSON.stringify(
    out.map(({ pattern, optional }) => (optional ? `${pattern}?` : pattern)).sort(bytewise),
  );
  const env: Record<string, string> = {};
  for (const [name, template] of target.env) {
    const value = template ? renderText(template, resolve) : context.build.sources.variable(name);
    if (value === undefined) continue;
    env[name] = value;
    // A credential is hashed, because these fields are stored and may be uploaded.
    fields[`env ${name}`] =
      !template && credentialsIn(name, value).length > 0 ? `sha256:${digestOf(value)}` : value;
  }
  const program =
    typeof work === 'string' ? { command: work, env } : { scripts: scriptsOf(work.loaded, inputs), env };
  const { languages, input: imported } =
    (runner
      ? context.imports.findInText(step, runner.program, env, inputs)
      : context.imports.find(step, program, inputs)) ?? {};
  if (imported) {
    inputs[IMPORTED] = imported;
    const hashing = hash();
    if (hashing.length > 0) return Promise.all(hashing);
  }
  const profiles = profilesOf(step, context.build);
  for (const role in profiles)
    for (const [name, value] of Object.entries(profiles[role]?.identity ?? {}))
      fields[role === 'default' ? `llm ${name}` : `llm ${role} ${name}`] = canonicalJson(value);
  const data = target.versioned.map((input) => {
    const { name } = input;
    const set = context.dataSets.identify(step, input, inputs[name], resolve);
    fields[`version of ${name}`] = renderText(input.version, resolve);
    fields[dataField(name)] = set.identity;
    return set;
  });
  if (lock) fields.environment = lock.digest;
  if (target.network !== undefined) fields.network = String(target.network);
  if (target.trusted === false) fields.trusted = 'false';
  // The first repeat is the step as it was before `repeat` was added.
  if (step.values.repeat && step.values.repeat.name !== '1') fields.repeat = step.values.repeat.name;

  const listings: Record<string, string> = {};
  for (const [name, given] of Object.entries(inputs)) listings[name] = listingOf(given);
  if (lock?.kind === 'active') context.environments.noteListings(listings);
  const fingerprint = { fields, inputs: listings };
  return {
    step,
    key: keyOf(fingerprint),
    fingerprint,
    inputs,
    work,
    runner,
    out,
    env,
    data,
    lock,
    profiles,
    limits,
    languages,
  };
}

function scriptsOf({ rule }: LoadedRule, inputs: Readonly<Record<string, StepInput>>): string[] {
  return Object.entries(rule.inputs ?? {}).flatMap(([name, { imports }]) =>
    imports ? (inputs[name]?.files.map(({ path }) => path) ?? []) : [],
  );
}

function keepsOwnPrompt({ name, parts: [part] }: Input, resolve: Resolver): boolean {
  return (
    name.startsWith(PROMPT) && !part?.target && /^(default)?$/.test(renderText(part?.path ?? [], resolve))
  );
}

/** A setting that comes out empty for this item is as if it had not been given. */
function renderSettings({ template, check }: Settings, resolve: Resolver): Fields {
  const rendered = renderValue(template, resolve);
  const settings = Object.fromEntries(
    Object.entries(structuredClone(isRecord(rendered) ? rendered : NO_FIELDS)).filter(
      ([, value]) => value !== null,
    ),
  );
  const problems = check(settings);
  if (problems.length > 0) throw new PipelineError(problems);
  return settings;
}

function limitsOf({ rule }: LoadedRule, target: Target, settings: Fields): PreparedStep['limits'] {
  const given = (name: string): number | undefined => {
    if (name === 'timeout' || name === 'memory') return target[name];
    return settings[name] === undefined ? undefined : parseDuration(textOf(settings[name]));
  };
  return Object.fromEntries(
    Object.entries(rule.limits ?? {}).map(([name, usual]) => [name, given(name) ?? usual]),
  );
}

function insideFolder(path: string, where: Where): string {
  const pattern = normalisePath(path);
  if (!leavesFolder(pattern)) return pattern;
  throw new PipelineError([
    {
      message: `the output "${path}" leaves the step's folder`,
      fix: 'Write it inside; cmbuild puts it under outputs/.',
      place: where(),
    },
  ]);
}

function checkLength(command: string, target: Target): void {
  if (command.length <= LIMITS.commandBytes) return;
  const name = target.gathers[0]?.name;
  const message = `the command would be ${formatSize(command.length)} long, and the limit is ${formatSize(LIMITS.commandBytes)}`;
  const fix = name
    ? `Pass \${{ index.${name} }}, a JSON Lines file that lists every path.`
    : 'Pass the folder, and not each file in it.';
  throw new PipelineError([{ message, fix, place: target.where() }]);
}
