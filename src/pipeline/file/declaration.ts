// The pipeline file as it is written: read, changed by --set, and checked against its schema.

import type { PipelineDeclaration, Strings, TargetDeclaration } from '../../api/pipeline.js';
import type { Value } from '../../api/value.js';
import { isList, isRecord } from '../../api/value.js';
import { PipelineError } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { parseDuration } from '../../text/units.js';
import { Templates, textOf } from '../expressions/template.js';
import type { Pipeline, Runtime } from '../model.js';
import { Document } from './document.js';
import { schemaProblems } from './schema-errors.js';
import { applySet } from './set-option.js';
import { TypedValues } from './typed-values.js';
import validate from './validate.cjs';
import { withVarsFromFiles } from './vars-files.js';

type Fields = Readonly<Record<string, Value>>;

export interface Declaration {
  readonly document: Document;
  /** The same values with their YAML types, which few pipelines need. */
  typed(): TypedValues;
  readonly vars: Fields;
  readonly llm: Readonly<Record<string, Fields>>;
  readonly budget: Pipeline['budget'];
  readonly environment: string | Fields | undefined;
  readonly runtime: Runtime | undefined;
  readonly remote: Pipeline['remote'];
  readonly pools: Pipeline['pools'];
  readonly slurm: Fields;
  /** A target too malformed to look into is undefined. Its problems have been reported. */
  readonly targets: ReadonlyMap<string, TargetDeclaration | undefined>;
  readonly defaults: Strings | undefined;
}

/** Fields that are the same for every item, and whose type is checked once `vars` are in. */
const CONSTANT_FIELDS =
  'repeat partial rule environment runtime resources timeout retries network trusted slurm expensive checkpoint verify'.split(
    ' ',
  );

/** `readFile` gives a file of the project, or undefined if there is none. */
export function readDeclaration(
  file: string,
  bytes: Uint8Array,
  sets: readonly string[],
  readFile?: (path: string) => Uint8Array | undefined,
): Declaration {
  const document = new Document(file, bytes);
  if (!isRecord(document.value)) {
    const fix = 'A pipeline is a map with `targets:`. `cmbuild init` writes one.';
    throw new PipelineError([{ message: 'the file has no targets', fix, place: document.where([])() }]);
  }
  const { value } = document;
  const changed = sets.reduce(
    (root, set) => applySet(root, set),
    withVarsFromFiles(value, document, readFile),
  );
  const vars = resolveVars(changed.vars, document);
  const filled = fillConstants(changed, new Templates(document, vars));

  const errors = validate(filled) ? [] : (validate.errors ?? []);
  document.problems.push(...schemaProblems(errors, document, [], 'field'));
  const misshapen = errors
    .filter((error) => error.keyword !== 'additionalProperties')
    .map((error) => error.instancePath.split('/'));
  if (misshapen.some(([, top, name]) => top !== 'targets' || name === undefined)) document.finish();
  const broken = new Set(misshapen.map(([, , name]) => name));

  // The schema has just checked this shape, in all but the broken targets.
  const written = filled as unknown as PipelineDeclaration;
  const targets = Object.entries(written.targets);
  if (targets.length > LIMITS.targets) {
    document.report(
      document.where(['targets'], 'key'),
      `there are more than ${LIMITS.targets} targets, the limit`,
      'Fan one target out with `each`.',
    );
    document.finish();
  }
  let typed: TypedValues | undefined;
  return {
    document,
    typed: () => (typed ??= new TypedValues(document, sets, readFile)),
    vars,
    llm: written.llm ?? {},
    budget: numbersIn(written.budget),
    environment: written.environment,
    runtime: written.runtime,
    remote: remoteIn(written, document),
    pools: numbersIn(written.pools),
    slurm: written.slurm ?? {},
    targets: new Map(targets.map(([name, target]) => [name, broken.has(name) ? undefined : target])),
    defaults: written.default,
  };
}

export function numbersIn(fields: Fields = {}): Record<string, number> {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, Number(textOf(value))]));
}

function remoteIn({ remote = '' }: PipelineDeclaration, document: Document): Pipeline['remote'] {
  if (typeof remote === 'string') return { url: remote, readOnly: false, seconds: undefined };
  const seconds = remote.timeout === undefined ? undefined : parseDuration(remote.timeout);
  if (remote.timeout !== undefined && !seconds)
    document.report(
      document.where(['remote', 'timeout']),
      `"${remote.timeout}" is not a valid timeout`,
      'Write it as 30s or 2m.',
    );
  return { url: remote.url, readOnly: flag(remote.read_only) ?? false, seconds };
}

export function listOf(value: Strings | undefined): readonly string[] {
  return typeof value === 'string' ? [value] : (value ?? []);
}

export function flag(value: boolean | string | undefined): boolean | undefined {
  return value === undefined ? undefined : String(value).toLowerCase() === 'true';
}

/** A variable may use those above it. */
function resolveVars(written: Value | undefined, document: Document): Fields {
  const vars: Record<string, Value> = {};
  const templates = new Templates(document, vars);
  let budget: number = LIMITS.pipelineValues;
  const fits = (value: Value, depth: number): boolean =>
    --budget > 0 &&
    depth <= LIMITS.pipelineDepth &&
    (isList(value) || isRecord(value) ? Object.values(value).every((each) => fits(each, depth + 1)) : true);
  for (const [name, value] of Object.entries(isRecord(written) ? written : {})) {
    const filled = templates.fill(value, ['vars', name]);
    if (!fits(filled, 0)) {
      document.report(
        document.where(['vars', name]),
        budget > 0
          ? `values are nested more than ${LIMITS.pipelineDepth} deep, the limit`
          : `variables expand to more than ${LIMITS.pipelineValues} values, the limit`,
      );
      document.finish();
    }
    vars[name] = filled;
  }
  return vars;
}

function fillConstants(root: Fields, templates: Templates): Fields {
  const fill = (fields: Fields, names: readonly string[], path: readonly string[]): Fields =>
    Object.fromEntries(
      Object.entries(fields).map(([name, value]) => [
        name,
        names.includes(name) ? templates.fill(value, [...path, name]) : value,
      ]),
    );
  const top = fill(root, ['budget', 'environment', 'runtime', 'remote', 'pools', 'slurm', 'default'], []);
  if (!isRecord(root.targets)) return top;
  const targets = Object.entries(root.targets).map(([name, target]) => {
    if (!isRecord(target)) return [name, target];
    // `run: true` names a program.
    const run = typeof target.run === 'boolean' ? { run: String(target.run) } : {};
    return [name, { ...fill(target, CONSTANT_FIELDS, ['targets', name]), ...run }];
  });
  return { ...top, targets: Object.fromEntries(targets) };
}
