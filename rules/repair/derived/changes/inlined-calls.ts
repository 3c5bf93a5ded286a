// Turns a deprecated function that only warns and returns one expression into a rewrite of a call to it.

import { argumentsOf, type Syntax } from '../../../python/index.js';
import { keywordOf } from '../../syntax/pattern.js';
import type { Definition } from '../releases/outline.js';
import type { ReleaseApi } from '../releases/release-api.js';
import { definitionFor } from './name-changes.js';
import { isLiteral, parametersOf } from './parameter-changes.js';
import { bodyOf, callerParameters, substituted } from './wrappers.js';

const BUILT_IN = /^(len|list|dict|set|tuple|iter|int|float|str|bool|sum|min|max|abs|sorted|zip|range)$/;

/**
 * A pattern for the arguments of `call`, and the expression to write in its place, with `$x` for a method's object.
 * Without a call, it is for a property. Undefined if the expression needs something private.
 */
export function inlined(
  api: ReleaseApi,
  old: Definition,
  call: Syntax | undefined,
): { given: string; replacement: string } | undefined {
  const { result, imports } = bodyOf(old);
  const parameters = callerParameters(old);
  const given = call ? argumentsOf(call) : [];
  const names = given.map((each, index) => {
    const keyword = keywordOf(each);
    if (keyword !== undefined)
      return parameters.find(({ name, kind }) => name === keyword && kind !== '**')?.name;
    return !each.type.endsWith('_splat') && parameters[index]?.kind === 'positional'
      ? parameters[index].name
      : undefined;
  });
  if (!result || names.includes(undefined)) return undefined;
  const find = (written: string): Definition | undefined =>
    definitionFor(api, old, imports.get(written) ?? written);

  const replacement = substituted(result, (variable) => {
    const { text, parent } = variable;
    if (old.owner && text === old.parameters[0]?.name && text === 'self') return '$x';
    if (names.includes(text)) return `$a${names.indexOf(text)}`;
    const parameter = parameters.find(({ name }) => name === text);
    // The call gives nothing that would go into `*args` or `**kwargs`.
    if (parameter?.kind.startsWith('*')) return '';
    if (parameter) {
      const callee = find(parent?.parent?.parent?.child('function')?.text ?? '');
      const theirs = parametersOf(api, callee).find(({ name }) => parent && name === keywordOf(parent));
      if (!isLiteral(parameter.default)) return undefined;
      return theirs?.default === parameter.default ? '' : parameter.default;
    }
    const found = find(text);
    if (!found) return BUILT_IN.test(text) ? text : undefined;
    return found.kind === 'import' ? found.value : api.publicNamesOf(found)[0];
  });
  // An argument that is written twice would be computed twice.
  const holes = replacement?.match(/\$\w+/g) ?? [];
  if (!replacement || /\._/.test(replacement) || new Set(holes).size < holes.length) return undefined;
  const written = given.map((each, index) => `${keywordOf(each)?.concat('=') ?? ''}$a${index}`);
  return { given: call ? `(${written.join(', ')})` : '', replacement };
}
