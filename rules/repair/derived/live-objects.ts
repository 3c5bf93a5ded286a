// Asks describe.py about the notebook's objects, and finds the same objects in an old release.

import { isRecord, type Value } from '../../../src/index.js';
import { objectsIn } from '../../lib/json.js';
import { canonicalName, knownPackages } from '../../python/index.js';
import type { Failure } from '../fixers/fixer.js';
import type { Probe } from '../probe.js';
import type { CellNode } from '../syntax/code.js';
import { findClass, findMember } from './changes/name-changes.js';
import { type Definition, lastPartOf, type Parameter, parentOf } from './releases/outline.js';
import type { ReleaseApi } from './releases/release-api.js';
import { ReleaseHistory } from './releases/release-history.js';

export interface Callee {
  /** The top-level module of the library that it comes from. */
  readonly library: string;
  readonly parameters: readonly Parameter[];
  findIn(api: ReleaseApi): Definition | undefined;
}

const KINDS: Readonly<Record<string, Parameter['kind']>> = {
  KEYWORD_ONLY: 'keyword',
  VAR_POSITIONAL: '*',
  VAR_KEYWORD: '**',
};
const histories = new WeakMap<object, Map<string, Promise<ReleaseHistory>>>();

/** The earlier releases of the installed package that has a top-level module. */
export async function historyOf(
  { project, probe }: Failure,
  module: string,
): Promise<ReleaseHistory | undefined> {
  const { packages, standard } = knownPackages();
  if (standard.has(module) || module.startsWith('__') || project.installed.size === 0) return undefined;
  const known = packages.get(module) ?? '';
  const name = project.installed.has(known)
    ? known
    : namesIn(await probe.ask('packages_with', module), /^[\w.-]+$/)
        .map(canonicalName)
        .find((each) => project.installed.has(each));
  if (name === undefined) return undefined;
  const version = project.installed.get(name);
  // A failed lookup is kept too, so that an index that is down is waited for only once.
  const opened = histories.get(project) ?? new Map<string, Promise<ReleaseHistory>>();
  const history = opened.get(`${name} ${version}`) ?? ReleaseHistory.open(project.step, name, version);
  histories.set(project, opened.set(`${name} ${version}`, history));
  return history;
}

/** Undefined if it cannot be evaluated, or has no signature. */
export async function describeCallee(
  { probe, code }: Failure,
  callee: CellNode,
  depth: number,
): Promise<Callee | undefined> {
  const answer = await probe.ask('describe_callee', callee.node.text, depth);
  if (!isRecord(answer)) return undefined;
  const [classes, [name], [member]] = [
    libraryClasses(answer.classes),
    namesIn(answer.name),
    namesIn(answer.member),
  ];
  const [library] = (name ?? classes[0])?.split('.') ?? [];
  if (library === undefined) return undefined;
  const parameters = objectsIn(answer.parameters).map((each) => ({
    name: namesIn(each.name)[0] ?? '',
    kind: KINDS[String(each.kind)] ?? 'positional',
    default: typeof each.default === 'string' ? each.default : undefined,
  }));
  const names = [...code.fullNamesOf(callee)];
  for (let module = parentOf(name ?? ''); module !== ''; module = parentOf(module))
    names.push(`${module}.${lastPartOf(name ?? '')}`);
  const findIn = (api: ReleaseApi): Definition | undefined => {
    const [named] = names.flatMap((each) => api.resolve(each) ?? []);
    const found =
      member === undefined
        ? (named ?? findClass(api, classes.slice(0, 1))[0])
        : (findMember(api, classes, member) ?? named);
    if (found?.kind !== 'value') return found;
    return found.owner ? api.memberOf(found.owner, found.value) : api.seenFrom(found, found.value);
  };
  return { library, parameters, findIn };
}

/** The classes of the object that lacks an attribute, and the attributes that it has. */
export async function describeOwner(
  probe: Probe,
  object: string,
  attribute: string,
  depth: number,
): Promise<{ classes: string[]; members: Set<string> }> {
  const answer = await probe.ask('describe_owner', object, attribute, depth);
  const { classes, members } = isRecord(answer) ? answer : {};
  return { classes: libraryClasses(classes), members: new Set(namesIn(members)) };
}

function libraryClasses(value: Value | undefined): string[] {
  return namesIn(value).filter((name) => !/^(__main__|builtins)\./.test(name));
}

function namesIn(value: Value | undefined, form = /^\w+(\.\w+)*$/): string[] {
  return [value].flat().filter((each): each is string => typeof each === 'string' && form.test(each));
}
