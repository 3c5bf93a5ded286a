// What took the place of a parameter, or of a string that a parameter took, by the last release that has it.

import { type Definition, lastPartOf, type Parameter } from '../releases/outline.js';
import type { ReleaseApi } from '../releases/release-api.js';
import { adviceIn, DEPRECATION, flattened, noticesAbout } from './notices.js';
import { callerParameters } from './wrappers.js';

export interface NewParameter {
  readonly name: string;
  /** The release shows that both mean the same. Otherwise it only recommends this one. */
  readonly isSame: boolean;
  /** If the value has to change too: new code for each old literal. `$v` stands for any value. */
  readonly values?: ReadonlyMap<string, string>;
}

const LITERAL = `True|False|None|-?\\d+(?:\\.\\d+)?|'[\\w -]*'|"[\\w -]*"`;
/** The forms of a call's arguments that give an old and a new name. */
const RENAMES = [
  /^[^'"[{]*(?:['"][\d.]+['"][^'"[{]*)?['"]([a-z]\w*)['"] *(?:, *|,.*\bnew\w* *= *)['"]([a-z]\w*)['"]/gi,
  /['"]([a-z]\w*)['"] *: *['"]([a-z]\w*)['"]/gi,
  /\b(\w+) *= *['"]([a-z]\w*)['"]/gi,
];
/** These are the decorator's own parameters. */
const OPTION = /^((old|new|alt|obj|func)(_\w+)?|alternative|name|since|version|msg|message)$/;
/** In lines. */
const MAX_NOTICE_DISTANCE = 12;
/** Of those that are searched for a notice outside the callee. */
const MAX_MODULES = 20;

export function isLiteral(code: string | undefined): code is string {
  return code !== undefined && new RegExp(`^(${LITERAL})$`).test(code);
}

/** The function that runs when a definition is called. */
export function functionOf(api: ReleaseApi, callee: Definition | undefined): Definition | undefined {
  const isClass = callee?.kind === 'class';
  const found = isClass ? (api.memberOf(callee, '__init__') ?? api.memberOf(callee, '__new__')) : callee;
  return found?.kind === 'function' ? found : undefined;
}

export function parametersOf(api: ReleaseApi, callee: Definition | undefined): readonly Parameter[] {
  const found = functionOf(api, callee);
  return found ? callerParameters(found) : [];
}

/** Whether it takes a keyword: in its signature, through a decorator, or by looking in `**kwargs`. */
export function takesKeyword(api: ReleaseApi, callee: Definition, keyword: string): boolean {
  const found = functionOf(api, callee);
  if (!found) return false;
  const { parameters, text } = found;
  const isOpen = parameters.some(({ kind }) => kind === '**');
  const decorators = [found, ...(isOpen ? methodsBehind(api, found) : [])].flatMap((each) => each.decorators);
  const inDecorator = new RegExp(`['"]${keyword}['"]|[(, ]${keyword}=|^@\\w*_${keyword}_`);
  const inBody = new RegExp(`(\\.(pop|get)\\(|\\[)['"]${keyword}['"]|['"]${keyword}['"] in `);
  return (
    parameters.some(({ name, kind }) => name === keyword && !kind.startsWith('*')) ||
    decorators.some((each) => /^[^(]*(deprecat|renam|alias)/i.test(each) && inDecorator.test(each)) ||
    (isOpen && inBody.test(text))
  );
}

/** The code in which a callee may deal with its parameters: also a class's bases, and the methods that a function stands for. */
export function codeOf(api: ReleaseApi, callee: Definition): string {
  const all = callee.kind === 'class' ? api.withBases(callee) : [callee, ...methodsBehind(api, callee)];
  return all.map(({ text }) => text).join('\n');
}

/** As `pyplot.hist` calls `Axes.hist`, and a method that of its base class, which has the notices. */
function methodsBehind(api: ReleaseApi, { owner, name, text }: Definition): Definition[] {
  if (!text.includes(`).${name}(`)) return [];
  if (owner)
    return api
      .withBases(owner)
      .slice(1)
      .flatMap(({ members }) => members.get(name) ?? []);
  return api
    .modulesMatching(new RegExp(`^    def ${name}\\(`, 'm'))
    .slice(0, MAX_MODULES)
    .flatMap((module) => [...(api.module(module)?.members.values() ?? [])])
    .flatMap(({ members }) => members.get(name) ?? []);
}

/** `today` are the callee's parameters now. `warnings` is what a run on that release printed. */
export function newParameterFor(
  api: ReleaseApi,
  callee: Definition,
  old: string,
  today: readonly Parameter[],
  warnings = '',
): NewParameter | undefined {
  const isOpen = today.some(({ kind }) => kind === '**');
  const then = parametersOf(api, callee);
  const exists = (name: string): boolean =>
    name !== old &&
    [...today, ...(isOpen ? then : [])].some((each) => each.name === name && !each.kind.startsWith('*'));
  const decorators = functionOf(api, callee)?.decorators ?? [];
  const own = ownDecorators(api, callee, decorators, old).join('\n');
  const code = `${codeOf(api, callee)}\n${own}`;
  const values = valueTable(own.replaceAll(`'${old}'`, old));
  const declared = declaredRenames(code).find((each) => each.old === old && exists(each.name));
  if (declared) return { ...(values && { values }), ...declared };

  const mentioning = decorators.filter((each) => new RegExp(`['"]${old}['"]`).test(each));
  const advice = [...mentioning, ...noticesAbout(old, code), warnings]
    .flatMap(adviceIn)
    .find(({ name }) => exists(name));
  const assigned = assignments(code, old).filter(({ name }) => exists(name));
  const chosen = assigned.find(({ name }) => name === advice?.name) ?? (advice ? undefined : assigned[0]);
  if (chosen) return chosen;
  if (advice) {
    return values
      ? { name: advice.name, isSame: true, values }
      : { name: advice.name, isSame: advice.isRename };
  }
  return inSamePlace(then, today, old);
}

/** The source of a decorator that was written for this one parameter. */
function ownDecorators(
  api: ReleaseApi,
  callee: Definition,
  decorators: readonly string[],
  old: string,
): string[] {
  return decorators.flatMap((each) => {
    const [, name = ''] = /^@([\w.]+)/.exec(each) ?? [];
    return (name.includes(`_${old}_`) && api.seenFrom(callee, name)?.text) || [];
  });
}

/** Calls such as `deprecate_kwarg('old', 'new')`, `rename_parameter('3.3', 'old', 'new')` or `renamed(old='new')`. */
export function declaredRenames(code: string): (NewParameter & { readonly old: string })[] {
  const calls = flattened(code).matchAll(/(\w*(?:deprecat|renam|alias)\w*)\(((?:[^()]|\([^()]*\))*)\)/gi);
  return [...calls].flatMap(([, called = '', all = '']) => {
    if (/positional|keyword_only|nonkeyword/.test(called)) return [];
    const [given = '', mapping] = all.split(/(?<=['"], *)mapping *=/);
    const pairs = RENAMES.map((form) => [...given.matchAll(form)]).find((found) => found.length > 0) ?? [];
    return pairs.flatMap(([, old = '', name = '']) =>
      OPTION.test(old)
        ? []
        : { old, name, isSame: true, ...(mapping && { values: valueTable(mapping) ?? new Map() }) },
    );
  });
}

/** Lines such as `new = old`, `self.new = self.old` or `new = not old`, near a notice. */
function assignments(code: string, old: string): NewParameter[] {
  const lines = code.split('\n');
  const value = `(?:self\\.)?${old}|\\w+\\.pop\\(['"]${old}['"](?:, *\\w+)?\\)`;
  const assignment = new RegExp(
    `^\\s*(?:(?:self\\.)?(\\w+)|\\w+\\[['"](\\w+)['"]\\]) = (not )?(?:${value})\\s*(#.*)?$`,
  );
  return lines.flatMap((line, at) => {
    const [found, variable, key, not] = assignment.exec(line) ?? [];
    const near = lines.slice(Math.max(0, at - MAX_NOTICE_DISTANCE), at + MAX_NOTICE_DISTANCE);
    if (found === undefined || !DEPRECATION.test(near.join('\n'))) return [];
    const negated = new Map(Object.entries({ True: 'False', False: 'True', $v: 'not $v' }));
    return { name: variable ?? key ?? '', isSame: true, ...(not && { values: negated }) };
  });
}

/** The first dictionary of literals. */
function valueTable(code: string): Map<string, string> | undefined {
  const pair = `(${LITERAL}) *: *(${LITERAL})`;
  const [table] = new RegExp(`\\{\\s*(?:${pair},?\\s*)+\\}`).exec(code) ?? [];
  if (table === undefined) return undefined;
  return new Map([...table.matchAll(new RegExp(pair, 'g'))].map(([, from = '', to = '']) => [from, to]));
}

/** With no notice, a parameter that is new and has the old one's place and default is likely its new name. */
function inSamePlace(
  then: readonly Parameter[],
  today: readonly Parameter[],
  old: string,
): NewParameter | undefined {
  const index = then.findIndex(({ name }) => name === old);
  const [before, now] = [then[index], today[index]];
  if (before?.kind !== 'positional' || now?.kind !== 'positional' || before.default !== now.default)
    return undefined;
  const isAligned = then.slice(0, index).every(({ name }, at) => today[at]?.name === name);
  const nextAgrees = index + 1 < then.length && then[index + 1]?.name === today[index + 1]?.name;
  const isNew = !then.some(({ name }) => name === now.name);
  return isAligned && isNew && (nextAgrees || before.default === undefined)
    ? { name: now.name, isSame: false }
    : undefined;
}

/** For a notice such as "pass the `early_stopping()` callback in `callbacks`": that list, and the function's own name. */
export function callbackFor(
  api: ReleaseApi,
  callee: Definition,
  old: string,
  today: readonly Parameter[],
): { list: string; maker: string } | undefined {
  const list = today.find(({ name }) => /^(callbacks|hooks)$/.test(name))?.name;
  const notice = noticesAbout(old, codeOf(api, callee)).find(
    (each) => list !== undefined && each.includes(list),
  );
  const maker = adviceIn(notice ?? '').find(({ name }) => name !== list)?.name;
  return list === undefined || maker === undefined ? undefined : { list, maker: lastPartOf(maker) };
}

/** The strings that notices give in place of one. They are looked for in the callee, and then in the whole release. */
export function newStringsFor(api: ReleaseApi, callee: Definition, old: string): string[] {
  const quoted = `['"]${old}['"]`;
  const elsewhere = api.modulesMatching(new RegExp(quoted)).slice(0, MAX_MODULES);
  for (const code of [codeOf(api, callee), ...elsewhere.map((module) => api.module(module)?.text ?? '')]) {
    const found = noticesAbout(old, code)
      .filter((notice) => new RegExp(`['"\`]${old}\\\\?['"\`]`).test(notice))
      .flatMap((notice) => adviceIn(flattened(notice).replace(/\b\w+=(?=\\?['"])/g, '')))
      .flatMap(({ name }) =>
        name !== old && new RegExp(`['"]${name.replaceAll('.', '\\.')}['"]`).test(code) ? name : [],
      );
    if (found.length > 0) return [...new Set(found)];
  }
  return [];
}

/** For a notice such as "use layout.title.font": `title_font`, which is how a library of nested options takes it. */
export function nestedOptionFor(api: ReleaseApi, owner: Definition, old: string): string | undefined {
  const paths = noticesAbout(old, owner.text)
    .flatMap(adviceIn)
    .map(({ name }) => name.split('.'));
  const options = parametersOf(api, owner).map(({ name }) => name);
  return paths
    .find((path) => options.includes(path.at(-2) ?? ''))
    ?.slice(-2)
    .join('_');
}
