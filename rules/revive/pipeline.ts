// From the words and flags of `cmbuild revive` to the pipeline that does it.

import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { parse } from 'yaml';
import type { CommandCall, Value } from '../../src/index.js';
import { isRecord } from '../../src/index.js';
import type { Json } from '../lib/json.js';
import { asText } from '../lib/loose-values.js';
import { fieldIfAny, modelsOf, unreadProfiles } from '../lib/pipelines/model-profiles.js';
import { asInput, refuseSource } from '../lib/pipelines/template-values.js';
import { commitDay, METHODS, needsModel } from '../repair/index.js';
import { surroundingsOf } from './visible-files.js';

export interface Subject {
  /** As the user wrote it. */
  readonly path: string;
  readonly full: string;
  /** Its item, which is its folder under `outputs/revive/`. */
  readonly id: string;
}

const TEMPLATE = new URL('./revive.yaml', import.meta.url);
const USUAL_MODEL = 'gpt-5';
const RUNNING = ['revive', 'revive.downgrade', 'revive.trace-old', 'revive.trace-new'];
const SKIPPED = /^(\.|node_modules$|__pycache__$|site-packages$)/;

function ownFolders({ pipelineFile, flags, directory }: CommandCall): string[] {
  const store = typeof flags['cache-dir'] === 'string' ? [resolve(directory, flags['cache-dir'])] : [];
  return [...['outputs', 'cache'].map((name) => join(dirname(pipelineFile), name)), ...store];
}

export function subjectsOf(call: CommandCall): Subject[] {
  if (call.words.length === 0)
    refuseSource('revive needs a notebook, a script or a folder', 'As in: cmbuild revive old.ipynb');
  const own = ownFolders(call);
  const below = (path: string): string[] =>
    readdirSync(resolve(call.directory, path), { withFileTypes: true }).flatMap((entry) => {
      const within = join(path, entry.name);
      if (SKIPPED.test(entry.name) || own.includes(resolve(call.directory, within))) return [];
      return entry.isDirectory() ? below(within) : entry.name.endsWith('.ipynb') ? within : [];
    });
  const paths = call.words.flatMap((word) => {
    const stats = statSync(resolve(call.directory, word), { throwIfNoEntry: false });
    if (!stats) refuseSource(`there is no ${word}`, 'Give the path of a notebook, a script or a folder.');
    if (!stats.isDirectory() && !stats.isFile())
      refuseSource(`${word} is not a regular file`, 'Save it as one.');
    const found = stats.isDirectory() ? below(word).sort() : [word];
    return found.length > 0
      ? found
      : refuseSource(`there is no notebook in ${word}`, 'A script has to be named by its own path.');
  });

  const byFile = new Map(paths.map((path) => [resolve(call.directory, path), path]));
  return [...byFile].map(([full, path]) => {
    const within = relative(dirname(call.pipelineFile), full);
    const outside = within.startsWith('../');
    const name = (outside ? full.slice(full.lastIndexOf('/') + 1) : within).replace(/\.ipynb$/, '');
    // An id that is plain and short is its own item name, and names one file whatever else is revived.
    const plain = name
      .replace(/\p{Cc}|\$\{\{/gu, '_')
      .replace(/[^/]{51,}/gu, (part) => [...part].slice(0, 45).join(''));
    const isOwn =
      !outside &&
      plain === name &&
      !existsSync(full.replace(/\.ipynb$/, '')) === full.endsWith('.ipynb') &&
      /(^|\/)[^/.][^/]*$/.test(name);
    return {
      path,
      full,
      id: isOwn ? name : `${plain}-${createHash('sha256').update(full).digest('hex').slice(0, 6)}`,
    };
  });
}

export function strategyOf({ flags }: CommandCall): string {
  return choice(flags.strategy, '--strategy', ['upgrade', 'downgrade', 'auto']) ?? 'upgrade';
}

/** `goal` is the target to build. */
export function pipelineFor(call: CommandCall, subjects: readonly Subject[], goal: string): Value {
  const { flags } = call;
  const method = methodOf(call);
  const date = flags.date === undefined ? null : String(flags.date);
  if (date !== null && (!/^\d{4}-\d\d-\d\d$/.test(date) || !new Date(date).toJSON()?.startsWith(date)))
    refuseSource(`--date ${date} is not a date`, 'Write it as YYYY-MM-DD.');

  const own = ownFolders(call);
  // The pipeline would read `${{` in a name as a lookup, so it is put together from two pieces.
  const literal = (text: string): string => text.replaceAll('${{', () => '$${{ vars.brace }}{');
  const inputFor = (path: string): string => literal(asInput(path, call.directory, call.host));
  const rows = subjects.map(({ id, full }) => {
    const { root, files } = surroundingsOf(full, own);
    const marked = (path: string): string => literal(`${root.replace(/\/$/, '')}/./${relative(root, path)}`);
    const committed = (goal !== 'revive' && date === null && commitDay(full)) || null;
    return { id, file: marked(full), files: files.map(marked), date, commit_date: committed };
  });
  const catalogues = [flags.catalogue ?? []].flat().map((path) => resolve(call.directory, String(path)));
  const absent = catalogues.find((path) => !existsSync(path));
  if (absent !== undefined) refuseSource(`there is no catalogue ${absent}`, 'Give the path of a YAML file.');

  const { vars, targets } = parse(readFileSync(TEMPLATE, 'utf8'), { merge: true });
  const { llm: profiles, profile, budget } = modelFor(call, method);
  const { llm, reviewer } = withReviewer(profiles, profile, flags.reviewer);
  const calling = choice(flags.calling, '--calling', ['auto', 'native', 'text']);
  const { interactive, tools } = flags;
  const agent = Object.entries({ interactive, tools, calling }).filter(([, value]) => value !== undefined);
  targets['revive.metadata'].each = { notebook: rows };
  for (const target of [targets.revive, targets['revive.downgrade']]) {
    target.llm = { default: profile, reviewer };
    Object.assign(target.with, Object.fromEntries(agent));
    if (catalogues.length > 0) target.in.catalogue = catalogues.map(inputFor);
    Object.assign(target.with, { method, drift: flags['fix-drift'] ? 'fix' : 'flag' }, date && { date });
  }
  for (const name of flags.network ? RUNNING : []) targets[name].network = true;
  if (typeof flags.releases === 'string') {
    const table = resolve(call.directory, flags.releases);
    if (!existsSync(table)) refuseSource(`there is no table ${table}`, 'Give the path of a CSV file.');
    targets['revive.pins'].in.releases = inputFor(table);
  }
  return { vars, targets, llm, budget, ...readOnlyRemote(call), default: goal };
}

/** The folder cannot name a remote, but it can forbid uploads to the one that the user names. */
function readOnlyRemote(call: CommandCall): Json {
  const remote = (call.flags.remote ?? process.env.CMBUILD_REMOTE) ? fieldIfAny(call, 'remote') : undefined;
  return isRecord(remote) &&
    /^true$/i.test(String(remote.read_only)) &&
    /^(?!.*\$\{\{)./s.test(asText(remote.url))
    ? { remote: { url: asText(remote.url), read_only: true } }
    : {};
}

/** The agent's own flags ask for the agent. */
function methodOf({ flags }: CommandCall): string {
  const own = ['interactive', 'reviewer', 'tools', 'calling'].find((name) => flags[name] !== undefined);
  const method = choice(flags.repair, '--repair', METHODS) ?? (own ? 'agent' : 'auto');
  if (own && method !== 'agent') refuseSource(`--${own} is for the agent`, 'Pass --repair agent.');
  return method;
}

function choice(value: unknown, flag: string, choices: readonly string[]): string | undefined {
  if (value === undefined) return undefined;
  if (choices.includes(String(value))) return String(value);
  return refuseSource(`there is no ${flag} ${value}`, `Choose from: ${choices.join(', ')}.`);
}

/** A name that is no profile is a model on the server of the agent's own. */
function withReviewer(llm: Json, profile: string, named: unknown): { llm: Json; reviewer: string } {
  if (typeof named !== 'string' || named === 'none') return { llm, reviewer: 'none' };
  if (Object.hasOwn(llm, named)) return { llm, reviewer: named };
  const own = llm[profile];
  return { llm: { ...llm, reviewer: { ...(isRecord(own) && own), model: named } }, reviewer: 'reviewer' };
}

/** A key in the environment is not enough: money is spent only where a model was asked for. */
function modelFor(call: CommandCall, method: string): { llm: Json; profile: string; budget: Value } {
  const { flags } = call;
  const named = typeof flags.llm === 'string' ? flags.llm : undefined;
  const needed = needsModel(method);
  if (named === 'none' && needed)
    refuseSource(`--repair ${method} needs a model, and --llm none forbids one`, 'Pass one of them.');
  if (named === 'none' || method === 'catalogue') return { llm: {}, profile: 'none', budget: {} };

  const project = modelsOf(call);
  const llm = isRecord(project.llm) ? project.llm : {};
  const budget = project.budget ?? {};
  const isSet = (name: string): boolean =>
    [flags.set ?? []]
      .flat()
      .some((each) => String(each).startsWith(`llm.${name}`) || String(each).startsWith('llm='));
  const profile = named ?? 'default';
  if (Object.hasOwn(llm, profile) || (isSet(profile) && named !== undefined)) return { llm, profile, budget };
  if (named === undefined && !needed && !isSet('default')) return { llm, profile: 'none', budget };
  checkNoProfileIsMeant(call, [profile, flags.reviewer]);
  const usual = isRecord(llm.default) ? llm.default : {};
  return { llm: { ...llm, default: { ...usual, model: named ?? USUAL_MODEL } }, profile: 'default', budget };
}

/** A user who means their own profile, perhaps of a local model, must not have the code sent to OpenAI. */
function checkNoProfileIsMeant(call: CommandCall, names: readonly unknown[]): void {
  const sets = [call.flags.set ?? []].flat().map(String);
  if (process.env.OPENAI_BASE_URL || sets.some((each) => /^llm(\.default(\.(model|base_url))?)?=/.test(each)))
    return;
  // In a trusted folder, a model that is no profile is asked on the server of the default one.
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
