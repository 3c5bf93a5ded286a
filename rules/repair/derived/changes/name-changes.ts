// What took the place of a function, class, module, method or attribute, by the last release that has it.

import { argumentsOf, dottedParts, parsePython } from '../../../python/index.js';
import { USUAL_ALIASES } from '../../syntax/pending-edits.js';
import { absoluteModule, type Definition, lastPartOf, parentOf } from '../releases/outline.js';
import { isPublic, type ReleaseApi } from '../releases/release-api.js';
import { type Advice, adviceIn, DEPRECATION } from './notices.js';
import { bodyOf, callerParameters, isProperty, passesThrough } from './wrappers.js';

export interface Successor {
  /** A full name, or for a member of a class, the name of another member. */
  readonly name: string;
  /** The release shows that both do the same. Otherwise it only recommends this one. */
  readonly isSame: boolean;
}

/** The heading at which a docstring turns from the function to its parameters and results. */
const SECTION = /^\s*(\w[\w ]*\n\s*-{3,}|(Args|Arguments|Parameters|Attributes):|:param )/m;

/** Also finds a name that a module provides only on request. */
export function findName(api: ReleaseApi, name: string): Definition | undefined {
  const scope = api.resolve(parentOf(name));
  return api.resolve(name) ?? (scope && api.dynamicMember(scope, lastPartOf(name)));
}

/** `classes` are the full names of an object's class and its bases, as they are today. */
export function findClass(api: ReleaseApi, classes: readonly string[]): Definition[] {
  return classes.flatMap((name) => {
    for (let module = parentOf(name); module !== ''; module = parentOf(module)) {
      const found = api.resolve(`${module}.${lastPartOf(name)}`);
      if (found?.kind === 'class') return found;
    }
    const named = api.classesNamed(lastPartOf(name));
    const shared = ({ module }: Definition): number =>
      module.split('.').filter((part) => name.split(/\._*/).includes(part.replace(/^_+/, ''))).length;
    return named.sort((a, b) => shared(b) - shared(a)).slice(0, 1);
  });
}

export function findMember(
  api: ReleaseApi,
  classes: readonly string[],
  name: string,
): Definition | undefined {
  const all = findClass(api, classes).flatMap((each) => api.withBases(each));
  return (
    all.find(({ members }) => members.has(name))?.members.get(name) ??
    all.flatMap((each) => api.dynamicMember(each, name) ?? [])[0]
  );
}

/** The likeliest first. `name` is how the code reaches the old definition. None has been checked to exist today. */
export function successorsOf(api: ReleaseApi, old: Definition, name: string, warnings = ''): Successor[] {
  const written = [
    ...equivalents(api, old).map((each) => ({ name: each, isRename: true })),
    ...adviceIn(`${noticesOf(old)}\n${warnings}`).map((each) => ({
      ...each,
      isRename: each.isRename && !adaptsCall(old, each.name),
    })),
  ];
  const moved = old.owner ? [] : old.kind === 'import' ? [old.value] : api.publicNamesOf(old);
  const all = [
    ...moved.map((each) => ({ name: each, isSame: true })),
    ...written.flatMap((advice) =>
      namesFor(api, old, name, advice).map((each) => ({
        name: each,
        isSame: advice.isRename || hasSameCode(api, old, each),
      })),
    ),
  ].filter(
    (each) =>
      each.name !== (old.owner ? old.name : name) &&
      (each.isSame || !isSampleData(name)) &&
      isPublic(each.name) &&
      !/[._](internals?|impl)\b/.test(each.name),
  );
  return all
    .sort((a, b) => Number(b.isSame) - Number(a.isSame))
    .filter((each, index) => all.findIndex((other) => other.name === each.name) === index);
}

/** What a library recommends in place of one of its data sets is other data. */
export function isSampleData(name: string): boolean {
  return /\.(data|datasets?|sample_?data)\.(?:\w+\.)*[a-z]\w*$/.test(name);
}

/** What a definition says about its own deprecation, as against that of one of its parameters. */
export function noticesOf(old: Definition): string {
  if (old.kind === 'value' || old.kind === 'import') return DEPRECATION.test(old.text) ? old.text : '';
  const start =
    old.kind === 'class' ? (old.members.get('__init__') ?? old.members.get('__new__')) : undefined;
  const [summary = ''] = old.docstring.split(SECTION);
  return [
    ...[...old.decorators, ...(start?.decorators ?? [])].filter(
      (each) => /deprecat|obsolete|renam|moved/i.test(each) && !/^[^(]*(arg|param|keyword)/i.test(each),
    ),
    bodyOf(start ?? old).warnings,
    DEPRECATION.test(summary) || /\balias\b/i.test(summary) ? summary : '',
    ...(old.kind === 'module' ? (old.text.match(/^[\w.]*(warn|deprecat)\w*\(.*(\n[ \t].*)*/gim) ?? []) : []),
  ].join('\n');
}

/** The names, as its own code writes them, that a definition only stands for. */
function equivalents(api: ReleaseApi, old: Definition): string[] {
  if (old.kind === 'module') {
    const isEmpty = [...old.members.values()].every(({ kind }) => kind === 'import' || kind === 'value');
    return isEmpty && old.bases.length === 1 ? old.bases : [];
  }
  if (old.kind === 'class') {
    const own = [...old.members.values()].filter(({ name }) => name !== '__doc__');
    const onlyWarns = own.every((member) => {
      const { result } = bodyOf(member);
      return member.name === '__init__' && result && passesThrough(result, callerParameters(member));
    });
    return onlyWarns && old.bases.length === 1 && DEPRECATION.test(old.text) ? old.bases : [];
  }
  if (old.kind === 'value') return aliasedBy(api, old);
  const { result, imports } = bodyOf(old);

  const target = isProperty(old) ? result : result?.type === 'call' ? result.child('function') : undefined;
  const [first = '', ...rest] = (target && dottedParts(target)) ?? [];
  if (!result || first === '' || (old.owner && (first !== old.parameters[0]?.name || rest.length !== 1)))
    return [];
  const name = [imports.get(first) ?? first, ...rest].join('.');
  const callee = old.owner ? api.memberOf(old.owner, lastPartOf(name)) : definitionFor(api, old, name);
  const theirs = callee?.kind === 'function' ? callerParameters(callee) : undefined;
  return isProperty(old) || passesThrough(result, callerParameters(old), theirs) ? [name] : [];
}

/** `old = new`, `old = deprecate(new, …)`, or a table's `'old': 'new'`. */
function aliasedBy(api: ReleaseApi, old: Definition): string[] {
  if (old.value === '') {
    const [, name] = new RegExp(`['"]${old.name}['"] *: *['"]?([\\w.]+)['"]?[,\\n]`).exec(old.text) ?? [];
    return name === undefined || old.owner ? [] : [name];
  }
  const value = parsePython(old.value).parts[0]?.parts[0];
  const isWrapped =
    value?.type === 'call' && /deprecat|alias|renam/i.test(value.child('function')?.text ?? '');
  if (!isWrapped) return value && dottedParts(value) ? [value.text] : [];
  return argumentsOf(value).flatMap((each) => {
    const { text } = each.child('value') ?? each;
    const found = old.owner ? api.memberOf(old.owner, text) : api.seenFrom(old, text);
    return found && found.kind !== 'value' && !/Warning$/.test(text) ? text : [];
  });
}

/** What a name in a definition's code or notice stands for in its release. */
export function definitionFor(api: ReleaseApi, from: Definition, written: string): Definition | undefined {
  if (!written.startsWith('.')) return api.seenFrom(from, written) ?? api.resolve(written);
  return [parentOf(from.module), from.module].flatMap(
    (within) => api.resolve(absoluteModule(written, within)) ?? [],
  )[0];
}

function namesFor(api: ReleaseApi, old: Definition, name: string, { name: written }: Advice): string[] {
  if (written.includes('-')) return [];
  const [first = ''] = written.split('.');
  const [top = ''] = old.module.split('.');
  const module = Object.entries(USUAL_ALIASES).find(([, alias]) => alias === first)?.[0];
  if (old.owner) {
    const prefix = lastPartOf(parentOf(written));
    const isFunction = prefix !== '' && (prefix === top || module !== undefined) && !/^[A-Z]/.test(prefix);
    return isFunction || written.split('.').length - Number(first === top) > 3 ? [] : [lastPartOf(written)];
  }
  const found = definitionFor(api, old, written);
  const sibling = `${parentOf(name)}.${lastPartOf(written)}`;
  const known = found?.kind === 'import' ? [found.value] : found ? api.publicNamesOf(found) : [];
  if (found) return [...(api.resolve(sibling) === found ? [sibling] : []), ...known];
  if (module) return [module + written.slice(first.length)];
  if (first === top) return [written, `${written}.${old.name}`].reverse();
  return [`${parentOf(name)}.${written}`, `${top}.${written}`, ...(written.includes('.') ? [written] : [])];
}

/** Whether a function calls its successor with other arguments than it got, whatever its notice says. */
function adaptsCall(old: Definition, successor: string): boolean {
  const code = old.text.replace(old.docstring, '');
  if (
    old.kind !== 'function' ||
    !new RegExp(`(return |= |^\\s*)[\\w.]*\\b${lastPartOf(successor)}\\(`, 'm').test(code)
  )
    return false;
  const { result } = bodyOf(old);
  return !result || !passesThrough(result, callerParameters(old));
}

/** Some libraries copy a function to rename it. */
function hasSameCode(api: ReleaseApi, old: Definition, name: string): boolean {
  const other = old.owner ? api.memberOf(old.owner, name) : api.resolve(name);
  if (other?.kind !== 'function' || old.kind !== 'function') return false;
  const [mine, theirs] = [bodyOf(old).result?.text, bodyOf(other).result?.text];
  return (
    mine !== undefined &&
    mine === theirs &&
    JSON.stringify(old.parameters) === JSON.stringify(other.parameters)
  );
}
