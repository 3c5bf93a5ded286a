// cmbuild.lock: what a second clone needs to compute the same keys, and to check the same results.

import { parse, stringify, YAMLParseError } from 'yaml';
import type { Value } from '../api/value.js';
import { isList, isRecord } from '../api/value.js';
import { usageError } from '../errors.js';
import { digestOf } from '../store/digest.js';
import type { Sources } from '../store/working-copy/sources.js';
import { decodeProjectFile } from '../text/decode.js';
import { canonicalJson } from '../text/order.js';
import { withoutStackTraces } from '../text/without-stack-traces.js';
import type { Fields } from './fields.js';

export const LOCK_NAME = 'cmbuild.lock';
/** The length of a digest that only names something, or explains a change. */
export const SHORT_DIGEST = 12;
const FORMAT = 1;
/** The library takes quadratic time over repeated keys and over pretty errors. An alias could make a cycle. */
const YAML_OPTIONS = {
  uniqueKeys: false,
  prettyErrors: false,
  maxAliasCount: 0,
  resolveKnownTags: false,
  logLevel: 'error',
} as const;
const MALFORMED = 'it is not as `cmbuild lock` writes it';

export interface LockedFile {
  readonly sha256: string;
  readonly size: number;
  readonly executable?: true | undefined;
  /** For a file that holds measured times, a digest of its other values. */
  readonly without_timings?: string | undefined;
  /** For an SVG file with random ids, a digest of the rest. */
  readonly without_ids?: string | undefined;
  /** The values in a small file, so that `verify` can name a difference without the cache. */
  readonly values?: Fields | undefined;
}

export interface LockedStep {
  readonly key: string;
  /** Short digests of its command and settings, and of the user's files that it reads. Earlier locks lack them. */
  readonly recipe?: string | undefined;
  readonly sources?: string | undefined;
  readonly finished: string;
  readonly seconds: number;
  /** Its name under `environments`. */
  readonly environment?: string | undefined;
  readonly model?: string | undefined;
  readonly gpus?: readonly string[] | undefined;
  readonly labels?: readonly string[] | undefined;
  /** By input: which data a `{ path, version }` meant. */
  readonly data?: Readonly<Record<string, string>> | undefined;
  readonly files: Readonly<Record<string, LockedFile>>;
}

export interface Locked {
  /** As they were given on the command line. */
  readonly targets: readonly string[];
  /** The address of the models whose profiles give none. Null is OpenAI's. */
  readonly openai_base_url?: string | null | undefined;
  readonly answers: readonly { readonly question: Value; readonly answer: Value }[];
  readonly active?:
    | {
        readonly packages: readonly string[];
        readonly editable: Readonly<Record<string, { readonly path: string } | { readonly listing: string }>>;
      }
    | undefined;
  readonly environments: Readonly<Record<string, string>>;
  /** Short digests of the project's files that steps read, by which `verify` names one that changed. */
  readonly sources?: Readonly<Record<string, string>> | undefined;
  readonly steps: Readonly<Record<string, LockedStep>>;
}

export function lockText(locked: Locked): string {
  const heading =
    '# Written by `cmbuild lock`. Commit it: builds read it, and `cmbuild verify` checks against it.\n';
  return heading + stringify({ format: FORMAT, ...locked }, { lineWidth: 0, aliasDuplicateObjects: false });
}

/** A build's view of the project's lock, which is read on first use. */
export class LockFile {
  private loaded: { locked: Locked | undefined; answers: Map<string, { answer: Value }> } | undefined;

  constructor(private readonly sources: Sources) {}

  exists(): boolean {
    return !this.sources.project.isUntrusted && this.sources.look(LOCK_NAME).kind === 'file';
  }

  read(): Locked | undefined {
    return this.load().locked;
  }

  /** By the digest of its question. */
  answer(name: string): { answer: Value } | undefined {
    return this.load().answers.get(name);
  }

  private load(): NonNullable<LockFile['loaded']> {
    if (!this.loaded) {
      const locked = this.exists()
        ? parseLock(decodeProjectFile(this.sources.read(LOCK_NAME), LOCK_NAME).replace(/\r\n?/g, '\n'))
        : undefined;
      this.loaded = {
        locked,
        answers: new Map(locked?.answers.map((each) => [digestOf(canonicalJson(each.question)), each])),
      };
    }
    return this.loaded;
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
    locked = withoutStackTraces(() => parse(text, YAML_OPTIONS)) ?? {};
  } catch (error) {
    if (!(error instanceof YAMLParseError) || error.code === 'RESOURCE_EXHAUSTION') return refuse(MALFORMED);
    return refuse(`${error.message}, in line ${text.slice(0, error.pos[0]).split('\n').length}`);
  }
  if (typeof locked.format === 'number' && locked.format > FORMAT)
    refuse(`it has format ${locked.format}, and this cmbuild reads format ${FORMAT}`, 'Upgrade cmbuild.');
  const invalid = firstInvalidField(locked);
  return invalid === undefined ? locked : refuse(`${MALFORMED} (see \`${invalid}\`)`);
}

/** The first field that does not have the type that builds and `verify` expect. */
function firstInvalidField({
  format,
  targets,
  openai_base_url,
  answers,
  active,
  sources,
  steps,
}: Locked & { format: unknown }): string | undefined {
  const isText = (value: unknown): boolean => typeof value === 'string';
  const isListOf = (value: unknown, test: (each: Value) => boolean): boolean =>
    isList(value) && value.every(test);
  const isMapOf = (value: unknown, test: (each: Value) => boolean): boolean =>
    isRecord(value) && Object.values(value).every(test);
  const isFile = (file: Value): boolean =>
    isRecord(file) &&
    isText(file.sha256) &&
    typeof file.size === 'number' &&
    (file.values === undefined ||
      isMapOf(file.values, (value) => value === null || typeof value !== 'object'));
  const isValid = {
    format: format === FORMAT,
    targets: isListOf(targets, isText),
    openai_base_url: isText(openai_base_url ?? ''),
    answers: isListOf(answers, (each) => isRecord(each) && 'question' in each && 'answer' in each),
    active:
      active === undefined ||
      (isListOf(active?.packages, isText) &&
        isMapOf(
          active.editable,
          (each) => isRecord(each) && isText('path' in each ? each.path : each.listing),
        )),
    sources: sources === undefined || isMapOf(sources, isText),
    steps: isMapOf(
      steps,
      (step) => isRecord(step) && isMapOf(step.files, isFile) && isMapOf(step.data ?? {}, isText),
    ),
  };
  return Object.entries(isValid).find(([, holds]) => !holds)?.[0];
}
