// Fixer: converts Python 2 syntax to Python 3. Changes to the standard library are in catalogue/python.yaml.

import { isBinding, isVariable, type Syntax } from '../../../python/index.js';
import { type CellNode, type Code, type Edit, inserting, replacing } from '../../syntax/code.js';
import type { Failure, Fix } from '../fixer.js';

const PYTHON2_REASON = 'Python 3.0: this is the syntax of Python 2';

type Conversion = (place: CellNode) => Edit[];

const MAX_PASSES = 10;

export async function* fromPython2({ code, type, message }: Failure): AsyncIterable<Fix> {
  if (!/^(Syntax|Tab|Indentation)Error$/.test(type) && !/for >>: 'builtin_function_or_method'/.test(message))
    return;
  const converted = toPython3(code, type === 'TabError' || type === 'IndentationError');
  if (converted !== code) yield { code: converted, reason: PYTHON2_REASON };
}

/** Converts every cell. Gives `code` itself if there is nothing to convert. */
export function toPython3(code: Code, tabs = false): Code {
  let current = code;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const edits = current
      .all()
      .flatMap(
        (place) =>
          (Object.hasOwn(CONVERSIONS, place.node.type) && CONVERSIONS[place.node.type]?.(place)) || [],
      );
    if (pass === 0 && tabs)
      edits.push(...current.cells.flatMap((_text, cell) => expandTabs({ cell, node: current.tree(cell) })));
    if (edits.length === 0) break;
    current = current.edited(edits);
  }
  return current;
}

const CONVERSIONS: Readonly<Record<string, Conversion>> = {
  print_statement: print,
  expression_statement: ambiguousPrint,
  exec_statement: ({ cell, node }) => {
    const given = node.parts.map(({ text }) => text).join(', ');
    return [replacing({ cell, node }, `exec(${given})`)];
  },
  except_clause: ({ cell, node }) =>
    node.children
      .filter(({ type }) => type === ',')
      .map((comma) =>
        replacing({ cell, node: comma }, / /.test(node.source[comma.end] ?? '') ? ' as' : ' as '),
      ),
  raise_statement: ({ cell, node }) => {
    const [list] = node.parts;
    const [kind, value, trace] = list?.type === 'expression_list' ? list.parts : [];
    if (!list || !kind || !value) return [];
    const made =
      kind.text + (/^(tuple|parenthesized_expression)$/.test(value.type) ? value.text : `(${value.text})`);
    return [replacing({ cell, node: list }, trace ? `${made}.with_traceback(${trace.text})` : made)];
  },
  '<>': (place) => [replacing(place, '!=')],
  integer: (place) => {
    const text = place.node.text.replace(/[lL]$/, '').replace(/^0+(?=[1-7][0-7]*$)/, '0o');
    return text === place.node.text ? [] : [replacing(place, text)];
  },
  string: ({ cell, node }) => {
    if (node.text.startsWith('`')) return [replacing({ cell, node }, `repr(${node.text.slice(1, -1)})`)];
    if (/^ur/i.test(node.text)) return [{ cell, start: node.start, end: node.start + 1, text: '' }];
    // Code compares this with `str(type(x))`.
    if (/^"<type '[\w.]+'>"$/.test(node.text))
      return [replacing({ cell, node }, node.text.replace('type', 'class'))];
    // In a plain string of Python 2, as in a Windows path, these were not escape sequences.
    const text = /^['"]/.test(node.text)
      ? node.text.replace(/\\\\|\\(?=U(?![\da-f]{8})|u(?![\da-f]{4})|N(?!\{))/gi, (found, at) =>
          found === '\\' && /[UuN]/.test(node.text[at + 1] ?? '') ? '\\\\' : found,
        )
      : node.text;
    return text === node.text ? [] : [replacing({ cell, node }, text)];
  },
  lambda: unpackInLambda,
  function_definition: unpackInFunction,
  for_in_clause: ({ cell, node }) => {
    const right = node.children.filter(({ role, named }) => role === 'right' && named);
    const [first, last] = [right[0], right.at(-1)];
    return first && last && first !== last && node.parent?.type === 'list_comprehension'
      ? [inserting(cell, first.start, '('), inserting(cell, last.end, ')')]
      : [];
  },
};

function print({ cell, node }: CellNode): Edit[] {
  const chevron = node.parts.find(({ type }) => type === 'chevron');
  const given = node.parts.filter((part) => part !== chevron);
  const [first, last] = [given[0], given.at(-1)];
  const options = [
    ...(node.children.at(-1)?.type === ',' && first ? ["end=' '"] : []),
    ...(chevron ? [`file=${chevron.parts[0]?.text}`] : []),
  ];
  if (!first || !last) return [replacing({ cell, node }, `print(${options.join(', ')})`)];
  return [
    { cell, start: node.start, end: first.start, text: 'print(' },
    { cell, start: last.end, end: node.end, text: `${options.map((option) => `, ${option}`).join('')})` },
  ];
}

/** `print` alone, `print (a + b) / 2`, `print [1, 2]` and `print -x` are valid Python 3 too, with another meaning. */
function ambiguousPrint({ cell, node }: CellNode): Edit[] {
  const [, gap, rest] = /^print\b([ \t]*)(.*)$/s.exec(node.text) ?? [];
  const [only, more] = node.parts;
  if (gap === undefined || rest === undefined || /^[.=,]/.test(rest) || /assignment$/.test(only?.type ?? ''))
    return [];
  if (!more && only?.type === 'call' && only.child('function')?.text === 'print' && !rest.endsWith(','))
    return [];
  // `print(a), print(b)` is Python 3.
  if (node.all('identifier').filter(({ text }) => text === 'print').length > 1) return [];
  const trailing = rest.endsWith(',');
  if (trailing && !more && only?.type === 'call') {
    const close = only.end - 1;
    return [
      {
        cell,
        start: close,
        end: node.end,
        text: `${/\(\s*$/.test(only.text.slice(0, -1)) ? '' : ', '}end=' ')`,
      },
    ];
  }
  return [
    { cell, start: node.start, end: node.start + 'print'.length + gap.length, text: 'print(' },
    { cell, start: node.end - Number(trailing), end: node.end, text: trailing ? ", end=' ')" : ')' },
  ];
}

function nameFor(pattern: Syntax): string {
  return pattern
    .all('identifier')
    .map(({ text }) => text)
    .join('_');
}

function unpackInLambda({ cell, node }: CellNode): Edit[] {
  const patterns = node.child('parameters')?.parts.filter(({ type }) => type === 'tuple_pattern') ?? [];
  const uses =
    node
      .child('body')
      ?.all('identifier')
      .filter((each) => isVariable(each) && !isBinding(each)) ?? [];
  return patterns.flatMap((pattern) => {
    if (pattern.parts.length === 1 && !pattern.text.includes(','))
      return [replacing({ cell, node: pattern }, pattern.parts[0]?.text ?? '')];
    const paths = new Map<string, string>();
    const walk = (part: Syntax, path: string): void => {
      if (part.type === 'identifier') paths.set(part.text, path);
      for (const [index, inner] of part.parts.entries()) walk(inner, `${path}[${index}]`);
    };
    walk(pattern, nameFor(pattern));
    return [
      replacing({ cell, node: pattern }, nameFor(pattern)),
      ...uses.flatMap((use) =>
        paths.has(use.text) ? replacing({ cell, node: use }, paths.get(use.text) ?? '') : [],
      ),
    ];
  });
}

function unpackInFunction({ cell, node }: CellNode): Edit[] {
  const patterns =
    node
      .child('parameters')
      ?.all('tuple_pattern')
      .filter(({ parent }) => /parameters?$/.test(parent?.type ?? '')) ?? [];
  const statements = node.child('body')?.parts ?? [];
  const first = (statements[0]?.parts[0]?.type === 'string' && statements[1]) || statements[0];
  if (!first) return [];
  const separator = first.line === node.line ? '; ' : `\n${first.indent}`;
  return patterns.flatMap((pattern) => [
    replacing({ cell, node: pattern }, nameFor(pattern)),
    inserting(cell, first.start, `${pattern.text} = ${nameFor(pattern)}${separator}`),
  ]);
}

/** Python 2 took a tab to the next multiple of eight, and let tabs and spaces be mixed. */
function expandTabs({ cell, node }: CellNode): Edit[] {
  if (!/^ /m.test(node.source)) return [];
  const strings = node.all('string');
  return [...node.source.matchAll(/^ *\t[ \t]*/gm)]
    .filter(({ index }) => !strings.some(({ start, end }) => start < index && index < end))
    .map(({ 0: indent, index }) => {
      const width = [...indent].reduce(
        (column, each) => (each === '\t' ? column + 8 - (column % 8) : column + 1),
        0,
      );
      return { cell, start: index, end: index + indent.length, text: ' '.repeat(width) };
    });
}
