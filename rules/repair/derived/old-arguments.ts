// Fixes for a call whose keyword, position, string or default has changed, from the library's old releases.

import { escapeRegExp } from '../../notebook/index.js';
import { argumentsOf, calledName, dottedParts, type Syntax, stringValue } from '../../python/index.js';
import { type Failure, type Fix, type FrameStatement, mentions, ownNodes } from '../fixers/fixer.js';
import { type CellNode, inserting, replacing } from '../syntax/code.js';
import { keywordOf } from '../syntax/pattern.js';
import { findClass } from './changes/name-changes.js';
import { noticesAbout } from './changes/notices.js';
import {
  callbackFor,
  codeOf,
  isLiteral,
  type NewParameter,
  nestedOptionFor,
  newParameterFor,
  newStringsFor,
  parametersOf,
  takesKeyword,
} from './changes/parameter-changes.js';
import { applyEntry, derivedEntry, reasonFor, replacement } from './derived-entries.js';
import { type Callee, describeCallee, historyOf } from './live-objects.js';
import type { Definition, Parameter } from './releases/outline.js';
import type { ReleaseApi } from './releases/release-api.js';
import type { LastRelease, ReleaseHistory } from './releases/release-history.js';
import { isComputed, warningsOn } from './releases/run-release.js';

/** A call to a library that has earlier releases. */
interface LibraryCall extends CellNode {
  readonly statement: FrameStatement;
  readonly callee: Callee;
  readonly history: ReleaseHistory;
}

export async function* oldKeywords(failure: Failure): AsyncIterable<Fix> {
  const { type, message, project } = failure;
  if (!/^(Type|Value|Attribute)Error$/.test(type)) return;
  // Where `**kwargs` takes the old keyword, its successor is missed, or it is refused later with a prefix.
  const isMissing = /missing \d+ required/.test(message);
  const words = `${message} ${/keyword \w+?_(\w+)/.exec(message)?.[1] ?? ''}`;
  const refused = (call: Syntax): Syntax[] =>
    argumentsOf(call).filter(
      (each) => keywordOf(each) && (isMissing || mentions(words, keywordOf(each) ?? '')),
    );
  for await (const call of libraryCalls(failure, failure.statements, (node) => refused(node).length > 0)) {
    const { callee, history, statement } = call;
    for (const argument of refused(call.node)) {
      const old = keywordOf(argument) ?? '';
      if (callee.parameters.some(({ name }) => name === old)) continue;
      const last = await history.lastWith((api) => {
        const found = callee.findIn(api);
        return found && takesKeyword(api, found, old) ? found : undefined;
      }, project.date);
      if (!last) continue;
      const only = { f: `^${escapeRegExp(call.node.child('function')?.text ?? '')}$` };
      for await (const { change, fields } of changesOfKeyword(failure, call, last, argument))
        yield* applyEntry(failure, statement, derivedEntry(history, last, change, { only, ...fields }));
    }
  }
}

async function* changesOfKeyword(
  { probe, project }: Failure,
  { node, callee, history }: LibraryCall,
  { api, found }: LastRelease<Definition>,
  argument: Syntax,
): AsyncIterable<{ change: string; fields: object }> {
  const [old = '', value = ''] = [keywordOf(argument), argument.child('value')?.text];
  const subject = `${calledName(node)}'s ${old}`;
  const from = `$f(${old}=$v, $$rest)`;
  const given = (name: string): Syntax | undefined =>
    argumentsOf(node).find((each) => keywordOf(each) === name);
  if (
    value === 'None' &&
    parametersOf(api, found).some((each) => each.name === old && each.default === value)
  ) {
    yield {
      change: `${subject} is gone, and None was its default`,
      fields: { rewrite: { [`$f(${old}=None, $$rest)`]: '$f($$rest)' } },
    };
    return;
  }

  const callback = callbackFor(api, found, old, callee.parameters);
  const maker = callback && `${callee.library}.${callback.maker}`;
  if (callback && maker && (await probe.exists(maker))) {
    const { list } = callback;
    const rewrite = {
      [`$f(${old}=$v, ${list}=[$c], $$rest)`]: `$f(${list}=[$c, ${maker}($v)], $$rest)`,
      [`$f(${old}=$v, ${list}=$c, $$rest)`]: `$f(${list}=[*$c, ${maker}($v)], $$rest)`,
      [from]: `$f(${list}=[${maker}($v)], $$rest)`,
    };
    yield { change: `${subject} became the callback ${callback.maker}`, fields: { rewrite } };
    return;
  }

  let successor = newParameterFor(api, found, old, callee.parameters);
  const [fullName] = api.publicNamesOf(found);
  if (!successor && fullName && noticesAbout(old, codeOf(api, found)).some(isComputed)) {
    const warnings = await warningsOn(project, { name: history.name, version: api.version }, fullName, old);
    successor = newParameterFor(api, found, old, callee.parameters, warnings);
  }
  const fresh =
    successor && !given(successor.name) ? newValue(successor, value, callee.parameters) : undefined;
  if (successor && fresh !== undefined) {
    const { change, fields } = replacement(subject, successor.name, successor.isSame);
    const find = fresh.includes('$v') ? from : `$f(${old}=${value}, $$rest)`;
    yield { change, fields: { ...fields, rewrite: { [find]: `$f(${successor.name}=${fresh}, $$rest)` } } };
  }
  // The guards report the argument as lost.
  yield { change: `${subject} is gone`, fields: { rewrite: { [from]: '$f($$rest)' } } };
}

/** Undefined if the value would have to change in a way that is not known. */
function newValue(
  { name, isSame, values }: NewParameter,
  value: string,
  today: readonly Parameter[],
): string | undefined {
  if (values) return values.get(value) ?? values.get(value.replaceAll('"', "'")) ?? values.get('$v');
  const isFlag = (code: string | undefined): boolean => code === 'True' || code === 'False';
  return isSame || !isFlag(value) || isFlag(today.find((each) => each.name === name)?.default)
    ? '$v'
    : undefined;
}

/** For an exception that names a class and an option of it, which may have been given in a dictionary, anywhere. */
export async function* oldOptions(failure: Failure): AsyncIterable<Fix> {
  const { code, message, project } = failure;
  const [, name, library = '', old = ''] =
    /^ValueError: .* ((\w+)(?:\.\w+)*\.[A-Z]\w*): '(\w+)'$/m.exec(message) ?? [];
  const history = name === undefined ? undefined : await historyOf(failure, library);
  const last = await history?.lastWith((api) => {
    const [found] = findClass(api, [name ?? '']);
    return found && takesKeyword(api, found, old) ? found : undefined;
  }, project.date);
  const fresh = last && nestedOptionFor(last.api, last.found, old);
  if (!history || !last || fresh === undefined) return;
  const places = code
    .all('identifier', 'string')
    .filter(({ node }) =>
      node.role === 'key'
        ? stringValue(node) === old
        : node.role === 'name' && node.parent && keywordOf(node.parent) === old,
    );
  if (places.length > 0)
    yield {
      code: code.edited(places.map((place) => replacing(place, place.node.text.replace(old, fresh)))),
      reason: reasonFor(history, last, `the option ${old} became ${fresh}`),
    };
}

/** Names the arguments whose positions have changed, as the old signature names them. */
export async function* namedArguments(failure: Failure): AsyncIterable<Fix> {
  const { code, message, project } = failure;
  if (
    !/^TypeError: .*(too many positional|positional arguments? but \d+ .*given|multiple values for)/.test(
      message,
    )
  )
    return;
  const positional = (call: Syntax): Syntax[] =>
    argumentsOf(call).filter(({ type }) => !/^(keyword_argument|dictionary_splat)$/.test(type));
  const isWanted = (call: Syntax): boolean =>
    positional(call).length > 0 && positional(call).every(({ type }) => type !== 'list_splat');
  for await (const { cell, node, callee, history } of libraryCalls(failure, failure.statements, isWanted)) {
    const given = positional(node);
    const today = callee.parameters.filter(({ kind }) => kind === 'positional').map(({ name }) => name);
    const clashes = argumentsOf(node).some((each) =>
      today.slice(0, given.length).includes(keywordOf(each) ?? ''),
    );
    if (callee.parameters.some(({ kind }) => kind === '*') || (given.length <= today.length && !clashes))
      continue;
    const namesIn = (api: ReleaseApi): string[] | undefined => {
      const then = parametersOf(api, callee.findIn(api)).filter(({ kind }) => kind === 'positional');
      const names = then.slice(0, given.length).map(({ name }) => name);
      const fits =
        names.length === given.length &&
        argumentsOf(node).every((each) => !names.includes(keywordOf(each) ?? ''));
      return fits ? names : undefined;
    };
    const dated = await history.on(project.date);
    const api = dated && namesIn(dated) ? dated : (await history.lastWith(namesIn, undefined))?.api;
    const names = (api && namesIn(api)) ?? [];
    // A parameter that kept its place may have another name now.
    const isKept = (name: string, index: number): boolean =>
      index < today.length &&
      (name === today[index] || !callee.parameters.some((each) => each.name === name));
    const first = names.findIndex((name, index) => !isKept(name, index));
    if (!api || first < 0) continue;
    yield {
      code: code.edited(
        given.slice(first).map(({ start }, index) => inserting(cell, start, `${names[first + index]}=`)),
      ),
      reason: `the library now takes ${names.slice(first).join(' and ')} only by name; the order is that of ${history.name} ${api.version}`,
    };
  }
}

/** The string may be given to a constructor, and refused only by a later call. */
export async function* oldStrings(failure: Failure): AsyncIterable<Fix> {
  const { code, type, message, probe, project, statements } = failure;
  if (/^(Key|Index|Name|Import|Syntax|FileNotFound|OS|ModuleNotFound)Error$/.test(type)) return;
  const refused = (call: Syntax): Syntax[] =>
    argumentsOf(call).flatMap((each) => {
      const string = each.type === 'keyword_argument' ? (each.child('value') ?? each) : each;
      const value = stringValue(string) ?? '';
      const isHere = statements.some(({ node }) => node.source === call.source && node.holds(call));
      const isNamed =
        isHere || (mentions(message, keywordOf(each) ?? '') && dottedParts(call.child('function') ?? call));
      return /^[A-Za-z][\w-]+$/.test(value) && mentions(message, value) && isNamed ? string : [];
    });
  const everywhere = code.cells.map((_text, cell) => ({
    cell,
    node: code.tree(cell),
    depth: statements[0]?.depth ?? -1,
  }));
  for await (const { cell, node, callee, history, statement } of libraryCalls(
    failure,
    everywhere,
    (call) => refused(call).length > 0,
  ))
    for (const string of refused(node)) {
      const old = stringValue(string) ?? '';
      const last = await history.lastWith((api) => {
        const found = callee.findIn(api);
        return found && new RegExp(`['"]${old}['"]`).test(codeOf(api, found)) ? found : undefined;
      }, project.date);
      const f = node.child('function')?.text ?? '';
      for (const fresh of last ? newStringsFor(last.api, last.found, old) : [])
        if (
          last &&
          (mentions(message, fresh) ||
            (await probe.isTrue(`'${fresh}' in str($f.__doc__)`, { f }, statement.depth)))
        )
          yield {
            code: code.edited([replacing({ cell, node: string }, string.text.replace(old, fresh))]),
            reason: reasonFor(history, last, `${calledName(node)}'s '${old}' became '${fresh}'`),
          };
    }
}

/** Gives a parameter that the exception names the default that it had at the code's date. */
export async function* changedDefaults(failure: Failure): AsyncIterable<Fix> {
  const { code, type, message, project, statements } = failure;
  if (project.date === undefined || /^(Name|Import|Syntax|ModuleNotFound|FileNotFound)Error$/.test(type))
    return;
  const isPlain = (call: Syntax): boolean =>
    dottedParts(call.child('function') ?? call) !== undefined &&
    call.child('arguments')?.type === 'argument_list' &&
    argumentsOf(call).every((each) => !each.type.endsWith('_splat'));
  for await (const { cell, node, callee, history } of libraryCalls(
    failure,
    statements.slice(0, 1),
    isPlain,
  )) {
    const given = argumentsOf(node);
    const named = callee.parameters
      .slice(given.filter((each) => keywordOf(each) === undefined).length)
      .filter(({ name }) => mentions(message, name) && !given.some((each) => keywordOf(each) === name));
    const api = named.length > 0 ? await history.on(project.date) : undefined;
    for (const now of api ? named : []) {
      const then =
        api && parametersOf(api, callee.findIn(api)).find(({ name }) => name === now.name)?.default;
      if (!isLiteral(then) || then.replaceAll('"', "'") === now.default) continue;
      const at = given.at(-1)?.end ?? node.end - 1;
      yield {
        code: code.edited([inserting(cell, at, `${given.length > 0 ? ', ' : ''}${now.name}=${then}`)]),
        reason: `the default of ${calledName(node)}'s ${now.name} was ${then} in ${history.name} ${api?.version}`,
      };
    }
  }
}

async function* libraryCalls(
  failure: Failure,
  statements: readonly FrameStatement[],
  isWanted: (call: Syntax) => boolean,
): AsyncIterable<LibraryCall> {
  for (const statement of statements)
    for (const { cell, node } of ownNodes(statement)) {
      const called = node.type === 'call' && isWanted(node) ? node.child('function') : undefined;
      const callee = called && (await describeCallee(failure, { cell, node: called }, statement.depth));
      const history = callee && (await historyOf(failure, callee.library));
      if (callee && history) yield { cell, node, statement, callee, history };
    }
}
