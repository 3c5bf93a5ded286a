// Everything about one step that can be known before it runs, its key included.

import type { PeekedFile } from '../../api/rule.js';
import type { Value } from '../../api/value.js';
import { isRecord } from '../../api/value.js';
import { messageOf, PipelineError } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { type Profile, readProfile } from '../../llm/profile.js';
import { renderShell } from '../../pipeline/expressions/shell-command.js';
import {
  fieldOf,
  type Resolver,
  renderText,
  renderValue,
  textOf,
} from '../../pipeline/expressions/template.js';
import { escapeGlob, leavesFolder, normalisePath } from '../../pipeline/glob.js';
import type { LoadedRule, Settings, Target, Where } from '../../pipeline/model.js';
import type { Variables } from '../../runtime/variables.js';
import { digestOf, type FileEntry } from '../../store/digest.js';
import { keyOf } from '../../store/key.js';
import type { Fingerprint } from '../../store/results.js';
import { SourceChanged } from '../../store/working-copy/sources.js';
import { bytewise, canonicalJson } from '../../text/order.js';
import { suggest } from '../../text/suggest.js';
import { formatSize, parseDuration } from '../../text/units.js';
import type { Build } from '../build-state.js';
import { credentialsIn } from '../credentials/redaction.js';
import type { EnvironmentLock, Environments } from '../environments/environment-locks.js';
import { type DataSet, dataField } from '../sources/data-sets.js';
import { isReport, RECORD, recordFor } from '../status/collect-status.js';
import { lookUp, type Step } from '../step.js';
import { NotDownloaded } from '../stored/remote-sync.js';
import { readUpstream } from '../stored/upstream-files.js';
import { listingOf } from './input-listing.js';
import { type Inputs, isLenient, type StepInput, type StepInputFile } from './inputs.js';

type Fields = Readonly<Record<string, Value>>;

export interface PreparedStep {
  readonly step: Step;
  readonly key: string;
  readonly fingerprint: Fingerprint;
  readonly inputs: Readonly<Record<string, StepInput>>;
  readonly work: string | { readonly loaded: LoadedRule; readonly settings: Fields };
  readonly out: readonly { readonly pattern: string; readonly optional: boolean; readonly where: Where }[];
  readonly env: Variables;
  readonly data: readonly DataSet[];
  readonly lock: EnvironmentLock | undefined;
  /** By role. The target's own model has the role `default`. */
  readonly profiles: Readonly<Record<string, Profile>>;
  readonly limits: Readonly<Record<string, number>>;
}

export interface Planner {
  readonly build: Build;
  readonly inputs: Inputs;
  readonly environments: Environments;
}

/** Up to this many small files are hashed on the spot. More are hashed between other work. */
const QUICK_READS = 32;
const NO_FIELDS: Readonly<Record<string, never>> = {};

/** A promise means that something slow is needed first: await it, and call again. */
export function prepareStep(step: Step, planner: Planner): PreparedStep | Promise<unknown> {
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
    inputs[`${name} index`] = planner.inputs.index(name, given);
    return `in/${name}.jsonl`;
  };

  for (const input of target.inputs) inputs[input.name] = planner.inputs.resolve(step, input, resolve);
  for (const input of target.versioned) inputs[input.name] = planner.inputs.versioned(input, resolve);
  for (const [index, gather] of target.gathers.entries()) {
    const group = step.groups[index];
    const given = group && planner.inputs.gather(step, gather, group, resolve);
    if (given) inputs[gather.name] = given;
    if (given && recipe.kind === 'rule')
      inputs[`${gather.name} index`] = planner.inputs.index(gather.name, given);
  }
  if (recipe.kind === 'rule') narrow(recipe.loaded, inputs, planner.build);
  if (isReport(target)) inputs[RECORD] = recordFor(step, planner.build);

  const lock = planner.environments.lockFor(step);
  if (lock && 'editable' in lock)
    for (const [name, source] of Object.entries(lock.editable))
      inputs[name] = planner.inputs.editable(target, name, source, target.where);
  const slow = hashSources(inputs, planner.build, isLenient(target, { namesOnly: false }));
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
    Object.assign(fields, recipe.loaded.identity);
    for (const [name, value] of hashed) fields[`setting ${name}`] = canonicalJson(value);
  }

  const out = target.out.map(({ path, optional, where }) => ({
    pattern: insideFolder(renderText(path, resolve, escapeGlob), where),
    optional,
    where,
  }));
  fields.out = JSON.stringify(
    out.map(({ pattern, optional }) => (optional ? `${pattern}?` : pattern)).sort(bytewise),
  );
  const env: Record<string, string> = {};
  for (const [name, template] of target.env) {
    const value = template ? renderText(template, resolve) : planner.build.sources.variable(name);
    if (value === undefined) continue;
    env[name] = value;
    // The fingerprint is stored and shared with the result.
    fields[`env ${name}`] =
      !template && credentialsIn(name, value).length > 0 ? `sha256:${digestOf(value)}` : value;
  }
  const profiles = profilesOf(target, resolve, planner.build);
  for (const role in profiles)
    for (const [name, value] of Object.entries(profiles[role]?.identity ?? {}))
      fields[role === 'default' ? `llm ${name}` : `llm ${role} ${name}`] = canonicalJson(value);
  const data = target.versioned.map((input) => {
    const { name } = input;
    const set = planner.build.dataSets.identify(step, input, inputs[name]?.linked ?? '', resolve);
    fields[`version of ${name}`] = renderText(input.version, resolve);
    fields[dataField(name)] = set.identity;
    return set;
  });
  if (lock) fields.environment = lock.digest;
  if (target.network !== undefined) fields.network = String(target.network);
  if (target.trusted === false) fields.trusted = 'false';
  if (step.values.repeat) fields.repeat = step.values.repeat.name;

  const listings: Record<string, string> = {};
  for (const [name, given] of Object.entries(inputs)) listings[name] = listingOf(given);
  if (lock?.kind === 'active') planner.environments.noteListings(listings);
  const fingerprint = { fields, inputs: listings };
  return { step, key: keyOf(fingerprint), fingerprint, inputs, work, out, env, data, lock, profiles, limits };
}

/** The listings of a job's large inputs, by the line that stands for each in its fingerprint. */
export function treesOf(prepared: PreparedStep): Map<string, string> {
  const listings = Object.values(prepared.inputs).flatMap((given) => given.listing ?? []);
  return new Map(
    listings.filter(({ short, full }) => short !== full).map(({ short, full }) => [short, full]),
  );
}

function hashSources(
  inputs: Readonly<Record<string, StepInput>>,
  { sources, disk, signal, precedent }: Build,
  lenient: boolean,
): Promise<void>[] {
  const slow: Promise<void>[] = [];
  for (const name in inputs) {
    const given = inputs[name];
    if (!given || given.listing || given.namesOnly) continue;
    if (given.hashing) {
      slow.push(given.hashing);
      continue;
    }
    const unknown: string[] = [];
    for (const file of given.files) {
      if (file.entry || typeof file.origin !== 'string') continue;
      const digest = sources.digest(file.origin, given.files.length <= QUICK_READS);
      const { size, executable } = sources.look(file.origin);
      if (digest === undefined) {
        unknown.push(file.origin);
        continue;
      }
      if (!lenient) sources.refusePointer(file.origin);
      if (precedent?.sawOtherVersion(file.origin, digest)) throw new SourceChanged(file.origin);
      file.entry = { path: file.path, digest, size, executable };
    }
    if (unknown.length === 0) continue;
    given.hashing = (async () => {
      for (const path of unknown) await disk.run(() => sources.hash(path, signal));
    })().finally(() => {
      given.hashing = undefined;
    });
    slow.push(given.hashing);
  }
  return slow;
}

function narrow({ rule }: LoadedRule, inputs: Record<string, StepInput>, build: Build): void {
  if (!rule.narrow) return;
  const behind = new Map<PeekedFile, StepInputFile>();
  // A rule that swallowed this would pick its files from half of what there is to see.
  let wanting: NotDownloaded | undefined;
  const read = (producer: Step, entry: FileEntry): Buffer => {
    try {
      return readUpstream(build, producer, entry);
    } catch (error) {
      if (error instanceof NotDownloaded) wanting = error;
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
    behind.set(peeked, file);
    return peeked;
  };
  // Getters, so that a huge input which the rule does not narrow costs nothing.
  const view = {};
  for (const [name, given] of Object.entries(inputs)) {
    let files: PeekedFile[] | undefined;
    Object.defineProperty(view, name, { enumerable: true, get: () => (files ??= given.files.map(peek)) });
  }
  const narrowed = rule.narrow(view);
  if (wanting) throw wanting;
  for (const [name, kept] of Object.entries(narrowed)) {
    const given = inputs[name];
    const files = [...new Set(kept)]
      .flatMap((each) => behind.get(each) ?? [])
      .sort((a, b) => bytewise(a.path, b.path));
    if (given && files.length < given.files.length)
      inputs[name] = { files, value: given.value, namesOnly: given.namesOnly };
  }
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

function profilesOf(target: Target, resolve: Resolver, { sources }: Build): PreparedStep['profiles'] {
  if (!target.profile) return NO_FIELDS;
  const rendered = renderValue(target.profile, resolve);
  const [names, profiles] = [fieldOf(rendered, 'names'), fieldOf(rendered, 'profiles')];
  const refuse = (message: string, fix?: string): never => {
    throw new PipelineError([{ message, fix, place: target.where() }]);
  };
  const read = (name: string): Profile => {
    const fields = fieldOf(profiles, name);
    if (!isRecord(fields))
      return refuse(`there is no model profile "${name}"`, suggest(name, Object.keys(profiles ?? {})));
    try {
      return readProfile({
        ...fields,
        base_url: fields.base_url || sources.variable('OPENAI_BASE_URL') || null,
      });
    } catch (error) {
      return refuse(`in the model profile "${name}", ${messageOf(error)}`);
    }
  };
  const named = Object.entries(isRecord(names) ? names : NO_FIELDS).filter(([, name]) => name !== 'none');
  return Object.fromEntries(named.map(([role, name]) => [role, read(textOf(name))]));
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
