// Whether cmbuild.lock is stale: what has changed in the project since it was written, by the names of files.

import { dirname, relative } from 'node:path';
import { LARGEST_COMPARED } from '../../lock/fields.js';
import { hasCrlf, LINE_ENDINGS_FIX, lineEndingChange } from '../../lock/line-endings.js';
import { LOCK_NAME, type Locked, type LockedStep, SHORT_DIGEST } from '../../lock/lock-file.js';
import { isBuiltInRule, RULE_FILE } from '../../pipeline/built-in-rules.js';
import { digestOf, type FileEntry } from '../../store/digest.js';
import { readIfAny } from '../../store/disk/files.js';
import { statIfAny } from '../../store/disk/signature.js';
import { bytewise, canonicalJson } from '../../text/order.js';
import { listSome } from '../../text/units.js';
import type { Build } from '../build-state.js';
import type { StepInput } from '../keys/inputs.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import { dataField } from '../sources/data-sets.js';
import { idOf, isExpensive, isReport, type Step } from '../step.js';

/** The user's files that one input gives a step. */
export interface SourceFiles {
  /** By path from the project's folder: a short digest, followed by ` x` if the file can be run, or else a mark below. */
  readonly states: ReadonlyMap<string, string>;
  /** Of their states and their paths in the step's folder, so it is the same in every clone. */
  readonly digest: string;
}

/** `verify` does not start a step that took longer than this, if the lock is stale. */
const LONG_SECONDS = 60;
/** The key is not the lock's, and the lock does not hold enough to say why. */
export const UNEXPLAINED = 'an input or a setting changed';
/** The states of a file of which a step gets only the name, or only a part. The lock does not list these. */
const [NAME_ONLY, PART] = ['-', 'part'];
const NOTICES = 5;
/** How many files that the lock has no digest of are searched for CRLF. */
const UNLISTED_READ = 20;

export class StaleLock {
  /** By step: what changed, for the steps that were compared and are stale. */
  readonly changes = new Map<string, readonly string[]>();
  private readonly ofInput = new WeakMap<StepInput, SourceFiles>();
  private readonly ofFile = new Map<string, string>();
  private readonly notified = new Set<string>();
  /** The files that the lock lists and the project lacks. */
  private missing: readonly string[] | undefined;

  constructor(private readonly build: Build) {}

  /** By input. A rule of the project's own counts as one. */
  sourcesOf({ inputs, work }: PreparedStep): Map<string, SourceFiles> {
    const found = Object.entries(inputs).map(([name, given]) => [name, this.filesIn(given)] as const);
    const ruleFiles = Object.entries(
      typeof work === 'string' || isBuiltInRule(work.loaded) ? {} : work.loaded.identity,
    ).flatMap(([field, digest]) =>
      field.startsWith(RULE_FILE) ? [[field.slice(RULE_FILE.length), short(digest)] as const] : [],
    );
    const ofRule = {
      states: new Map(ruleFiles),
      digest: digestOf(canonicalJson(Object.fromEntries(ruleFiles))),
    };
    return new Map([...found, ['rule files', ofRule] as const].filter(([, { states }]) => states.size > 0));
  }

  /** The parts of a step's key that the project decides, and not the results before it. */
  partsOf(prepared: PreparedStep): Pick<LockedStep, 'recipe' | 'sources'> {
    const { fingerprint, data, work } = prepared;
    const apart = new Set(['environment', ...data.map(({ name }) => dataField(name))]);
    const isOwnRule = typeof work !== 'string' && !isBuiltInRule(work.loaded);
    const fields = Object.entries(fingerprint.fields).filter(
      ([name]) => !apart.has(name) && !(isOwnRule && name.startsWith(RULE_FILE)),
    );
    const digests = [...this.sourcesOf(prepared).values()].map(({ digest }) => digest).sort(bytewise);
    return {
      recipe: short(digestOf(canonicalJson(Object.fromEntries(fields)))),
      sources: digests.length > 0 ? short(digestOf(digests.join())) : undefined,
    };
  }

  /** Notes what has changed for this step, as far as the lock can tell. */
  compare(prepared: PreparedStep, isForced: boolean): void {
    const [id, lock] = [idOf(prepared.step), this.build.lockFile.read()];
    const locked = lock && stepIn(lock, id);
    if (!lock || !locked || locked.key === prepared.key || this.changes.has(id)) return;
    const { fields } = prepared.fingerprint;
    const now = this.partsOf(prepared);
    // A step that is recomputed takes the environment that is active here, which need not be the author's.
    const mayDiffer = isForced && prepared.lock?.kind === 'active';
    const sameEnvironment =
      (fields.environment && short(fields.environment)) === locked.environment || mayDiffer;
    const changes = [
      ...(locked.recipe && now.sources !== locked.sources ? this.changedFiles(prepared, lock) : []),
      ...(locked.recipe && now.recipe !== locked.recipe ? ['its command or settings changed'] : []),
      ...(sameEnvironment ? [] : ['its environment changed']),
      ...prepared.data.flatMap(({ name, identity }) =>
        (locked.data?.[name] ?? identity) === identity ? [] : `its data "${name}" changed`,
      ),
    ];
    if (changes.length === 0 && !mayDiffer && hasLockedUpstream(prepared, lock))
      changes.push(UNEXPLAINED, ...this.unlistedWithCrlf(prepared, lock));
    if (changes.length > 0) this.changes.set(id, changes);
  }

  /** Says so if a step is about to run under a stale lock. Gives the reason, if `verify` should not start it. */
  beforeRun(prepared: PreparedStep, isForced: boolean): string | undefined {
    const { build } = this;
    const { step, key } = prepared;
    const [id, lock] = [idOf(step), build.lockFile.read()];
    const locked = lock && stepIn(lock, id);
    if (!lock || isReport(step.target) || locked?.key === key || !(locked || build.verifying))
      return undefined;
    this.compare(prepared, isForced);
    if (!locked) this.changes.set(id, ['the lock does not have this step']);

    const changes = this.changes.get(id);
    if (changes && this.notified.size < NOTICES && !this.notified.has(step.target.name)) {
      this.notified.add(step.target.name);
      build.notify(`${LOCK_NAME} is stale for ${id}: ${listSome(changes, 3)}`);
      if (!build.verifying && mentionsLineEndings(changes)) build.notifyOnce(LINE_ENDINGS_FIX);
    }
    const isCostly = isExpensive(prepared) || (locked?.seconds ?? 0) > LONG_SECONDS;
    return build.verifying && !isForced && isCostly && this.changes.size > 0
      ? `${LOCK_NAME} is stale, and this step is expensive, so it was not started. To run it, pass --rerun ${step.target.name}`
      : undefined;
  }

  private filesIn(given: StepInput): SourceFiles {
    const known = this.ofInput.get(given);
    if (known) return known;
    const states = new Map<string, string>();
    let listing = '';
    for (const { origin, path, entry } of given.files) {
      const source = typeof origin === 'object' && 'text' in origin ? origin.from : origin;
      if (typeof source !== 'string') continue;
      const state =
        entry && !given.namesOnly ? `${short(entry.digest)}${entry.executable ? ' x' : ''}` : NAME_ONLY;
      const from = source.startsWith('/') ? relative(this.build.project.root, source) : source;
      states.set(from, source === origin ? state : PART);
      listing += `${state} ${JSON.stringify(path)}\n`;
    }
    const files = { states, digest: digestOf(listing) };
    this.ofInput.set(given, files);
    return files;
  }

  private statesOf(prepared: PreparedStep): [path: string, state: string][] {
    return [...new Map([...this.sourcesOf(prepared).values()].flatMap(({ states }) => [...states]))];
  }

  private changedFiles(prepared: PreparedStep, lock: Locked): string[] {
    const { sources: listed = {} } = lock;
    const states = this.statesOf(prepared);
    const changed = states.flatMap(([path, state]) => {
      const locked = Object.hasOwn(listed, path) ? listed[path] : undefined;
      return locked === undefined || locked === state || !isDigest(state)
        ? []
        : this.describe(path, state, locked);
    });
    const folders = new Set(states.map(([path]) => dirname(path)));
    this.missing ??= Object.keys(listed).filter((path) => this.build.sources.look(path).kind === 'absent');
    const missing = this.missing.flatMap((path) => (folders.has(dirname(path)) ? `${path} is missing` : []));
    if (changed.length + missing.length > 0) return [...changed, ...missing];
    const parts = states.flatMap(([path, state]) => (state === PART ? path : []));
    // It may be new, or one of those that the lock does not list.
    const unlisted = states.flatMap(([path, state]) =>
      state === PART || Object.hasOwn(listed, path) ? [] : path,
    );
    if (unlisted.length === 0 && parts.length > 0) return [`what it reads of ${parts.join(' or ')} changed`];
    const which = unlisted.length > 0 ? ` (the lock does not list ${listSome(unlisted, 3)})` : '';
    return [`its input files changed${which}`, ...this.unlistedWithCrlf(prepared, lock)];
  }

  private describe(path: string, state: string, locked: string): string {
    let change = this.ofFile.get(path);
    if (change === undefined) {
      const [digest = '', runs] = locked.split(' ');
      const bytes = this.read(path);
      const endings = bytes && lineEndingChange(bytes, digest);
      if (state.startsWith(digest)) change = `${path} is ${runs ? 'no longer' : 'now'} executable`;
      else change = endings ? `${path} differs only in its ${endings}` : `${path} changed`;
      this.ofFile.set(path, change);
    }
    return change;
  }

  private unlistedWithCrlf(prepared: PreparedStep, { sources: listed = {} }: Locked): string[] {
    const unlisted = this.statesOf(prepared).filter(
      ([path, state]) => isDigest(state) && !Object.hasOwn(listed, path),
    );
    return unlisted.slice(0, UNLISTED_READ).flatMap(([path]) => {
      if (!this.ofFile.has(path)) {
        const bytes = this.read(path);
        this.ofFile.set(
          path,
          bytes && hasCrlf(bytes) ? `${path} has CRLF line endings, which may be why` : '',
        );
      }
      return this.ofFile.get(path) || [];
    });
  }

  private read(path: string): Buffer | undefined {
    const full = `${this.build.project.root}/${path}`;
    return (statIfAny(full)?.size ?? 0) > LARGEST_COMPARED ? undefined : readIfAny(full);
  }
}

export function isDigest(state: string): boolean {
  return state !== NAME_ONLY && state !== PART;
}

export function mentionsLineEndings(changes: readonly string[]): boolean {
  return changes.some((change) => change.includes('line endings'));
}

/** If not, a result before the step explains its new key, and the lock may well be current. */
function hasLockedUpstream({ inputs }: PreparedStep, lock: Locked): boolean {
  const isLocked = (step: Step, { path, digest }: FileEntry): boolean =>
    !digest || stepIn(lock, idOf(step))?.files[path]?.sha256 === digest;
  return Object.values(inputs).every(({ files }) =>
    files.every(({ origin, entry }) => {
      if (typeof origin !== 'object' || !entry) return true;
      if (!('text' in origin)) return isLocked(origin, entry);
      const { from } = origin;
      return (
        typeof from !== 'object' ||
        'text' in from ||
        !!from.outcome?.files?.every((file) => isLocked(from, file))
      );
    }),
  );
}

function stepIn({ steps }: Locked, id: string): LockedStep | undefined {
  return Object.hasOwn(steps, id) ? steps[id] : undefined;
}

function short(digest: string): string {
  return digest.slice(0, SHORT_DIGEST);
}
