// A step's result may be stored under another key than today's: one made while its data was visible only on a
// cluster, or one of the first release. Those held only the version of data, the value of a credential in full,
// the base names of a built-in rule's data files, and the number of the first repeat.

import { basename } from 'node:path';
import { isBuiltInRule, RULE_FILE } from '../../pipeline/built-in-rules.js';
import { digestOf } from '../../store/digest.js';
import { statIfAny } from '../../store/disk/signature.js';
import { keyOf } from '../../store/key.js';
import type { Fingerprint, Result } from '../../store/results.js';
import { listSome } from '../../text/units.js';
import type { Build } from '../build-state.js';
import { IMPORTED } from '../keys/derived/imported-inputs.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import type { Services } from '../services.js';
import { dataField } from '../sources/data-sets.js';
import { idOf, parseId } from '../step.js';

interface EarlierKey {
  readonly key: string;
  /** It held the version of its data, and not which data that was. */
  readonly lacksData: boolean;
}

export interface EarlierKeyResult {
  /** The key that it is stored under. */
  readonly key: string;
  readonly result: Result;
  /** Why the result may have been made from other data. */
  readonly mismatch: string | undefined;
}

/** Such a result does not record its data. It is used only with the first data that is seen for its input and version. */
export async function findUnderEarlierKey(
  prepared: PreparedStep,
  { build, results }: Services,
): Promise<EarlierKeyResult | undefined> {
  const { step, data } = prepared;
  const isOther = data.some(({ name, identity, unseen }) => {
    const known = [firstSeen(prepared, name, build), results.locked.dataOf(idOf(step), name)];
    return known.some((each) => each !== undefined && each !== identity && each !== unseen);
  });
  const keys = isOther
    ? []
    : [...earlierKeysOf(prepared, prepared.fingerprint), ...keysOfFirstRepeat(prepared)];
  for (const place of ['local', 'remote'] as const) {
    for (const { key, lacksData } of keys) {
      const result = await results[place](key);
      if (result && (!lacksData || isOfStep(result, prepared, build)))
        return { key, result, mismatch: dataMismatch(result, prepared, build) };
    }
  }
  return undefined;
}

/** The step's last result, if that was made without the files that it imports. It may never have reached those imports. */
export function madeWithoutImports(
  { fingerprint, inputs }: PreparedStep,
  lastKey: string | undefined,
  { results }: Services,
): EarlierKeyResult | undefined {
  const { [IMPORTED]: imported, ...others } = fingerprint.inputs;
  const key = imported === undefined ? undefined : keyOf({ ...fingerprint, inputs: others });
  const result = key !== undefined && key === lastKey ? results.read(key) : undefined;
  const paths = inputs[IMPORTED]?.files.map(({ path }) => path) ?? [];
  if (!result || key === undefined) return undefined;
  return { key, result, mismatch: `it imports ${listSome(paths, 3)}, which its last run did not have` };
}

function keysOfFirstRepeat(prepared: PreparedStep): EarlierKey[] {
  const { step, fingerprint } = prepared;
  if (step.values.repeat?.name !== '1') return [];
  const numbered = { ...fingerprint, fields: { ...fingerprint.fields, repeat: '1' } };
  return [{ key: keyOf(numbered), lacksData: false }, ...earlierKeysOf(prepared, numbered)];
}

/** The first release's key comes last. */
function earlierKeysOf({ data, env, work }: PreparedStep, fingerprint: Fingerprint): EarlierKey[] {
  const isBuiltIn = typeof work !== 'string' && isBuiltInRule(work.loaded);
  const inFull = Object.entries(env).map(([name, value]) => [`env ${name}`, value] as const);
  if (
    !isBuiltIn &&
    data.length === 0 &&
    inFull.every(([field, value]) => fingerprint.fields[field] === value)
  )
    return [];
  const others = Object.entries(fingerprint.fields).filter(
    ([field]) => !data.some(({ name }) => field === dataField(name)),
  );
  const byBaseName = others.map(([field, value]) => [
    isBuiltIn && field.startsWith(RULE_FILE) ? RULE_FILE + basename(field.slice(RULE_FILE.length)) : field,
    value,
  ]);
  const areDistinct = new Set(byBaseName.map(([field]) => field)).size === others.length;
  return [
    [...others, ...data.map(({ name, unseen }) => [dataField(name), unseen])],
    [...(areDistinct ? byBaseName : others), ...inFull],
  ]
    .map((fields, at) => ({
      key: keyOf({ ...fingerprint, fields: Object.fromEntries(fields) }),
      lacksData: at === 1 && data.length > 0,
    }))
    .filter(({ key }) => key !== keyOf(fingerprint));
}

export function noteFirstSeen(prepared: PreparedStep, build: Build): void {
  for (const { name, identity, found } of build.options.dryRun || !build.store.writable ? [] : prepared.data)
    if (found && firstSeen(prepared, name, build) === undefined)
      build.store.writeRecord('answers', recordName(prepared, name), {
        question: dataField(name),
        answer: identity,
      });
}

function firstSeen(prepared: PreparedStep, input: string, { store }: Build): string | undefined {
  return (store.readRecord('answers', recordName(prepared, input)) as { answer: string } | undefined)?.answer;
}

function recordName({ step, fingerprint, data }: PreparedStep, input: string): string {
  const label = data.find(({ name }) => name === input)?.label;
  return digestOf(
    JSON.stringify(['first data', step.target.name, input, fingerprint.fields[`version of ${input}`], label]),
  );
}

/** Steps with different data had one key, and its result is right only for the step that made it. */
function isOfStep({ step: producer }: Result, { step, data }: PreparedStep, { pipeline }: Build): boolean {
  const { target, item } = parseId(producer);
  const isSameTarget = target === step.target.name || !pipeline.targets.has(target);
  return isSameTarget && (item === step.item || data.every(({ label }) => label === ''));
}

/** File times mean something only where the result was made, and not in a store that was copied here since. */
function dataMismatch(
  { finished, elsewhere }: Result,
  { data }: PreparedStep,
  { store }: Build,
): string | undefined {
  const made = Date.parse(finished);
  if (elsewhere || (statIfAny(store.markerPath)?.ctimeMs ?? made) > made) return undefined;
  const newer = data.find(({ found }) => found && found.scan.newest > made);
  return newer && `the data of ${newer.name} is newer than its result`;
}
