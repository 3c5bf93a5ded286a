// A step with all that can be known before it runs: its inputs, its command, its environment and its key.

import type { Language } from '../../api/language.js';
import type { ActiveEnvironment, Installer } from '../../api/pack.js';
import type { Value } from '../../api/value.js';
import type { Where } from '../../errors.js';
import type { Profile } from '../../llm/profile.js';
import { matcher } from '../../pipeline/glob.js';
import type { LoadedRule } from '../../pipeline/model.js';
import type { Variables } from '../../runtime/variables.js';
import type { Fingerprint } from '../../store/results.js';
import type { Address } from '../../text/logins.js';
import type { DataSet } from '../sources/data-sets.js';
import type { Step } from '../step.js';
import type { EditableSource, StepInput, StepInputFile } from './inputs.js';
import type { RunnerWork } from './runners/prepare-runner.js';

export interface PreparedStep {
  readonly step: Step;
  readonly key: string;
  readonly fingerprint: Fingerprint;
  readonly inputs: Readonly<Record<string, StepInput>>;
  readonly work: string | { readonly loaded: LoadedRule; readonly settings: Readonly<Record<string, Value>> };
  /** Set if `work` is the command of a pack's runner. */
  readonly runner?: RunnerWork | undefined;
  readonly out: readonly {
    readonly pattern: string;
    /** It was written with a trailing slash. */
    readonly isFolder: boolean;
    readonly optional: boolean;
    readonly where: Where;
  }[];
  readonly env: Variables;
  readonly data: readonly DataSet[];
  readonly lock: EnvironmentLock | undefined;
  /** By role. The target's own model has the role `default`. */
  readonly profiles: Readonly<Record<string, Profile>>;
  readonly limits: Readonly<Record<string, number>>;
  /** Those that its programs are in. */
  readonly languages: readonly Language[] | undefined;
}

export interface InstallableLock {
  readonly kind: Installer | 'image';
  readonly digest: string;
  /** It may throw `NotDownloaded`. */
  text(): string;
  /** The logins that its addresses need. Its text holds none. */
  readonly logins?: Logins;
  /** For an image that is a file of the user's: its absolute path, and what cmbuild.lock says of it. */
  readonly imageFile?: { readonly path: string; readonly description: string };
  /** The sources of the user's own packages, by the input that each becomes. */
  readonly editable?: Readonly<Record<string, EditableSource>>;
  /** The variable through which a step finds them. */
  readonly searchVariable?: string | undefined;
}

export type Logins = () => Promise<readonly Address[]>;

export type EnvironmentLock = InstallableLock | ActiveLock;

export interface ActiveLock {
  readonly kind: 'active';
  readonly digest: string;
  text(): string;
  /** The sources of editable packages, by the input that each becomes. Each has a path, or is known only by its listing. */
  readonly editable: Readonly<Record<string, EditableSource>>;
  /** Undefined if it is known only from the lock. */
  readonly found: ActiveEnvironment | undefined;
}

/** The input that a report gets. No input of a user's has a space in its name. */
export const RECORD = 'build record';

/** Whether a path is one that an entry of `out` names. The empty pattern names the whole folder. */
export function outputMatcher(pattern: string, dot = false): (path: string) => boolean {
  return pattern === '' ? () => true : matcher(pattern, dot);
}

export function filesOf(prepared: PreparedStep): StepInputFile[] {
  return Object.values(prepared.inputs).flatMap((given) => (given.namesOnly ? [] : given.files));
}

/** The listings of a step's large inputs, by the line that stands for each in its fingerprint. */
export function treesOf(prepared: PreparedStep): Map<string, string> {
  const listings = Object.values(prepared.inputs).flatMap((given) => given.listing ?? []);
  return new Map(
    listings.filter(({ short, full }) => short !== full).map(({ short, full }) => [short, full]),
  );
}

/** The digest of the rule's code, if these labels say that it gave up. */
export function codeThatGaveUp({ work }: PreparedStep, tags: readonly string[] = []): string | undefined {
  if (typeof work === 'string') return undefined;
  const { rule, code } = work.loaded;
  return tags.some((tag) => rule.givesUp?.includes(tag)) ? code : undefined;
}
