// A rule's result may not depend on all that is in its key. It is then also stored under a more general key,
// which leaves that part out, so that steps which differ only there need not run.

import { PROMPT } from '../../pipeline/model.js';
import { keyOf } from '../../store/key.js';
import type { Fingerprint, Marks } from '../../store/results.js';
import { canonicalJson } from '../../text/order.js';
import type { PreparedStep } from './prepared-step.js';

export interface GeneralKey {
  readonly key: string;
  readonly fingerprint: Fingerprint;
  /** Whether a result with these marks is right for this step, whatever the key leaves out. */
  fits(marks: Marks): boolean;
}

/** The more general one comes first. */
export function generalKeysOf(prepared: PreparedStep): GeneralKey[] {
  if (prepared.runner) return [keyOfCode(prepared.fingerprint, prepared.runner.input)];
  return [keyWithoutModel(prepared) ?? [], keyWithoutMaxima(prepared) ?? []].flat();
}

/** For a runner's step, without its file, whose code is in a field. The runner's own outputs have to be made again. */
export function keyOfCode({ fields, inputs }: Fingerprint, input: string): GeneralKey {
  return generalKey({ fields, inputs: without(inputs, (name) => name === input) }, () => true);
}

/** For a result that was made without calling a model, or reading its profile or a prompt. */
export function keyWithoutModel({ work, fingerprint, profiles }: PreparedStep): GeneralKey | undefined {
  const roles = Object.keys(profiles).sort();
  if (typeof work === 'string' || (roles.length === 0 && !work.loaded.rule.withoutModel)) return undefined;
  // The settings have been checked against the rule's schema, which is what gives them their type.
  const settings = work.loaded.rule.withoutModel?.(work.settings as never) ?? work.settings;
  const fields = without(fingerprint.fields, (name) => isOfModel(name) || name.startsWith('setting '));
  for (const [name, value] of Object.entries(settings))
    if (value !== undefined) fields[`setting ${name}`] = canonicalJson(value);
  fields['unused models'] = JSON.stringify(roles);
  const inputs = without(fingerprint.inputs, (name) => name.startsWith(PROMPT));
  return generalKey({ fields, inputs }, (marks) => marks.modelUnused === true);
}

/** For a result whose work ended before any of the rule's `maxima`. */
function keyWithoutMaxima(prepared: PreparedStep): GeneralKey | undefined {
  const { work, fingerprint } = prepared;
  const maxima = typeof work === 'string' ? undefined : work.loaded.rule.maxima;
  if (typeof work === 'string' || !maxima) return undefined;
  const fields = { ...without(fingerprint.fields, isMaximumOf(prepared)), maxima: 'not reached' };
  return generalKey({ ...fingerprint, fields }, ({ needed = {} }) =>
    maxima.every((name) => (needed[name] ?? Number.NaN) <= Number(work.settings[name] ?? Infinity)),
  );
}

/** Names the work that a step does, whichever model it asks and however long it may go on. */
export function taskOf(prepared: PreparedStep): string {
  const isMaximum = isMaximumOf(prepared);
  const fields = without(prepared.fingerprint.fields, (name) => isOfModel(name) || isMaximum(name));
  return keyOf({ ...prepared.fingerprint, fields });
}

function isOfModel(field: string): boolean {
  return field.startsWith('llm ') || field === 'repeat';
}

function isMaximumOf({ work }: PreparedStep): (field: string) => boolean {
  const maxima = (typeof work !== 'string' && work.loaded.rule.maxima) || [];
  return (field) => maxima.some((name) => field === `setting ${name}`);
}

function generalKey(fingerprint: Fingerprint, fits: GeneralKey['fits']): GeneralKey {
  return { key: keyOf(fingerprint), fingerprint, fits };
}

function without(
  fields: Readonly<Record<string, string>>,
  isLeftOut: (name: string) => boolean,
): Record<string, string> {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => !isLeftOut(name)));
}
