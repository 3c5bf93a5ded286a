// cmbuild.lock: what a second clone needs to compute the same keys, and to check the same results.

import { parse, stringify } from 'yaml';
import { messageOf, usageError } from '../errors.js';
import type { Value } from '../pipeline/rule.js';
import { digestOf } from '../store/digest.js';
import type { Sources } from '../store/sources.js';
import { decodeText } from '../text/decode.js';
import { canonicalJson } from '../text/order.js';
import type { Fields } from './fields.js';

export const LOCK_NAME = 'cmbuild.lock';
const FORMAT = 1;

export interface LockedFile {
  readonly sha256: string;
  readonly size: number;
  /** What a small file says, so that a difference can be named with no cache at hand. */
  readonly values?: Fields | undefined;
}

export interface LockedStep {
  readonly key: string;
  readonly finished: string;
  readonly seconds: number;
  /** Its name under `environments`. */
  readonly environment?: string | undefined;
  readonly model?: string | undefined;
  readonly gpus?: readonly string[] | undefined;
  readonly labels?: readonly string[] | undefined;
  readonly files: Readonly<Record<string, LockedFile>>;
}

export interface Locked {
  /** As they were asked for. */
  readonly targets: readonly string[];
  readonly answers: readonly { readonly question: Value; readonly answer: Value }[];
  readonly active?:
    | {
        readonly packages: readonly string[];
        readonly editable: Readonly<Record<string, { readonly path: string } | { readonly listing: string }>>;
      }
    | undefined;
  readonly environments: Readonly<Record<string, string>>;
  readonly steps: Readonly<Record<string, LockedStep>>;
}

export function lockText(locked: Locked): string {
  const heading =
    '# Written by `cmbuild lock`. Commit it: builds read it, and `cmbuild verify` checks against it.\n';
  return heading + stringify({ format: FORMAT, ...locked }, { lineWidth: 0, aliasDuplicateObjects: false });
}

/** A build's view of the project's lock, which is read only if something asks. */
export class LockFile {
  private known: { locked: Locked | undefined; answers: Map<string, { answer: Value }> } | undefined;

  constructor(private readonly sources: Sources) {}

  read(): Locked | undefined {
    return this.load().locked;
  }

  /** By the digest of its question. */
  answer(name: string): { answer: Value } | undefined {
    return this.load().answers.get(name);
  }

  private load(): NonNullable<LockFile['known']> {
    if (!this.known) {
      const locked =
        this.sources.look(LOCK_NAME).kind === 'file'
          ? parseLock(decodeText(this.sources.read(LOCK_NAME)))
          : undefined;
      this.known = {
        locked,
        answers: new Map(locked?.answers.map((each) => [digestOf(canonicalJson(each.question)), each])),
      };
    }
    return this.known;
  }
}

function parseLock(text: string): Locked {
  const refuse = (why: string, fix = 'Restore it from git, or remove it and run `cmbuild lock`.'): never => {
    throw usageError(`cannot read ${LOCK_NAME}: ${why}`, fix);
  };
  if (/^<{7} /m.test(text))
    refuse('it holds an unresolved merge conflict', 'Take either side, and run `cmbuild lock`.');
  let locked: Locked & { format: unknown };
  try {
    locked = parse(text.replace(/\r\n?/g, '\n'), { uniqueKeys: false }) ?? {};
  } catch (error) {
    return refuse(messageOf(error).split('\n')[0] ?? '');
  }
  if (typeof locked.format === 'number' && locked.format > FORMAT)
    refuse(`it has format ${locked.format}, and this cmbuild reads format ${FORMAT}`, 'Upgrade cmbuild.');
  const isMap = (value: unknown): boolean =>
    typeof value === 'object' && value !== null && !Array.isArray(value);
  const isTexts = (value: unknown): boolean =>
    Array.isArray(value) && value.every((each) => typeof each === 'string');
  const sound =
    locked.format === FORMAT &&
    isTexts(locked.targets) &&
    Array.isArray(locked.answers) &&
    locked.answers.every((each) => isMap(each) && 'question' in each && 'answer' in each) &&
    (locked.active === undefined ||
      (isMap(locked.active) && isTexts(locked.active.packages) && isMap(locked.active.editable))) &&
    isMap(locked.steps) &&
    Object.values(locked.steps).every(
      (step) => isMap(step) && isMap(step.files) && Object.values(step.files).every(isMap),
    );
  return sound ? locked : refuse('it is not as `cmbuild lock` writes it');
}
