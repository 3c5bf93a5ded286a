// Fixer: converts a parameter to the type that scikit-learn has asked for since 1.2. It used to convert it itself.

import { keyOf, type Syntax } from '../../../python/index.js';
import { type CellNode, type Code, type Edit, replacing, wrapping } from '../../syntax/code.js';
import type { Failure, Fix } from '../fixer.js';

const REFUSED = /The '(\w+)' parameter of \w+ must be (.*?)\. Got (.*?) instead/s;
const WHOLE_FLOAT = /^(np\.float\d+\()?-?\d+\.0\)?$/;

export async function* parameterTypes({ code, message }: Failure): AsyncIterable<Fix> {
  const [, name, wanted = '', got = ''] = REFUSED.exec(message) ?? [];
  const convert = conversionOf(wanted, got);
  if (name === undefined || !convert) return;
  const edits = valuesOf(code, name).flatMap((place) =>
    convert(place, /All the \d+ fits failed/.test(message)),
  );
  if (edits.length > 0)
    yield {
      code: code.edited(edits),
      reason: `scikit-learn 1.2: ${name} is no longer converted to its type`,
    };
}

function conversionOf(
  wanted: string,
  got: string,
): ((place: CellNode, inSearch: boolean) => Edit[]) | undefined {
  const isOneOf = (node: Syntax, types: string): boolean => types.split(' ').includes(node.type);
  if (/\ban int\b|'int'/.test(wanted) && WHOLE_FLOAT.test(got))
    return (place, inSearch) => {
      const { node } = place;
      if (isOneOf(node, 'integer none string') || (node.type === 'float' && Number(node.text) % 1 !== 0))
        return [];
      const isInDictionary =
        node.parent?.type === 'pair' || node.parent?.parent?.parent?.child('function')?.text === 'dict';
      const isSequence =
        isOneOf(node, 'list tuple list_comprehension') || /^[\w.]*(range|space)\(/.test(node.text);
      if (isSequence && node.parts.every((each) => isOneOf(each, 'integer none'))) return [];
      const isGrid = isSequence || (inSearch && node.type !== 'float' && isInDictionary);
      return isGrid
        ? wrapping(place, '[value and int(value) for value in ', ']')
        : wrapping(place, 'int(', ')');
    };
  if (/'bool'/.test(wanted) && /^('.*'|\d+|None)$/.test(got))
    // Any text but the empty one counted as true, 'False' too.
    return (place) =>
      isOneOf(place.node, 'string integer none')
        ? [replacing(place, /^(0|None|''|"")$/.test(place.node.text) ? 'False' : 'True')]
        : [];
  const container = /'(tuple|list)'/.exec(wanted)?.[1];
  if (container && /^(\[|\(|\{|array\(|Index\(|frozenset\(|range\(|dict_keys\()/.test(got))
    return (place) =>
      isOneOf(place.node, `${container} string none`) ? [] : wrapping(place, `${container}(`, ')');
  return undefined;
}

/** What the code gives for a parameter: as a keyword, or in a dictionary, where a pipeline's step may prefix it. */
function valuesOf(code: Code, name: string): CellNode[] {
  return code.all('keyword_argument', 'pair').flatMap(({ cell, node }) => {
    const value = node.child('value');
    const isConverted = /^((int|tuple|list)\(|\[value and)/.test(value?.text ?? '');
    return value && !isConverted && keyOf(node)?.split('__').at(-1) === name ? { cell, node: value } : [];
  });
}
