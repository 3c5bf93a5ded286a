// Matches and replaces the catalogue's code patterns. A pattern is Python, in which a hole `$x` stands for one
// expression or name, `$$rest` for a call's other arguments, and a dotted name for whatever the notebook imports it as.

import {
  argumentsOf,
  dottedParts,
  isBinding,
  isVariable,
  parsePython,
  type Syntax,
  stringValue,
} from '../../python/index.js';
import { type CellNode, type Code, type Edit, inserting, isTooDeep, removing, replacing } from './code.js';
import type { PendingEdits } from './pending-edits.js';

export interface Match extends CellNode {
  readonly captured: Map<string, Syntax>;
  /** What `$$rest` stands for. */
  rest: Syntax[];
  /** The arguments of the outermost call that the pattern spells out, in its order. */
  readonly explicitArguments: Syntax[];
}

const HOLE = 'cmbuild_hole_';
const REST = '**cmbuild_rest';
const NEEDS_NO_BRACKETS =
  /^(identifier|attribute|call|subscript|string|concatenated_string|integer|float|true|false|none|list|tuple|dictionary|set|parenthesized_expression|generator_expression|\w+_comprehension)$/;
const OPERATORS =
  /^(binary_operator|unary_operator|boolean_operator|not_operator|comparison_operator|conditional_expression|list_splat|dictionary_splat)$/;

export class Pattern {
  /** Undefined for the empty pattern, which takes a statement out. */
  readonly root: Syntax | undefined;
  readonly holes: ReadonlySet<string>;
  /** A hole or a dotted name also matches nodes of other types. */
  private readonly needsItsType: boolean;

  /** Throws if it is not Python. */
  constructor(readonly written: string) {
    const module = parsePython(
      written
        .trim()
        .replaceAll('$$rest', REST)
        .replace(/\$(?=[a-z])/g, HOLE),
    );
    if (module.all('ERROR').length > 0)
      throw new Error(`"${written.trim().replaceAll('\n', '; ')}" is not valid Python`);
    if (isTooDeep(module)) throw new Error('a pattern is nested too deep');
    const [first, second] = module.parts;
    this.root = second
      ? module
      : first?.type === 'expression_statement' && first.parts.length === 1
        ? first.parts[0]
        : first;
    this.needsItsType = !!this.root && holeOf(this.root) === undefined && !isName(this.root);
    this.holes = new Set([...written.matchAll(/(?<!\$)\$([a-z]\w*)/g)].map(([, hole = '']) => hole));
  }

  get keepsRest(): boolean {
    return this.written.includes('$$rest');
  }

  /** The dotted names that it spells out. */
  get names(): string[] {
    return this.root ? namesIn(this.root).map(({ text }) => text) : [];
  }

  /** Its names' last parts, its keywords and its strings. */
  get words(): string[] {
    const leaves = this.root?.all('identifier', 'string') ?? [];
    return leaves
      .filter((node) => node.role !== 'object' && !node.text.startsWith('cmbuild_'))
      .map((node) => stringValue(node) ?? node.text);
  }

  match(code: Code, place: CellNode): Match | undefined {
    if (this.root?.type !== place.node.type && this.needsItsType) return undefined;
    const { cell, node } = place;
    const match: Match = { cell, node, captured: new Map(), rest: [], explicitArguments: [] };
    return this.root && matches(this.root, place.node, match, code) ? match : undefined;
  }

  /** The edits that replace the match of `found` with this pattern. Undefined if it is not valid there. */
  replace(found: Pattern, match: Match, pending: PendingEdits): Edit[] | undefined {
    const { root } = this;
    const { cell, node } = match;
    const alone = node.parent?.type === 'expression_statement' && node.parent.parts.length === 1;
    const statement = alone ? node.parent : node === node.statement ? node : undefined;
    if (!root) return statement && [removing({ cell, node: statement })];
    if (/assignment$|_statement$|^module$/.test(root.type) && !statement) return undefined;
    const write = (part: Syntax): string => render(part, match, pending);
    const inPlace =
      root.type === 'call' && found.root?.type === 'call'
        ? editArguments(found.root, root, match, write)
        : undefined;
    if (inPlace) return inPlace;
    const text = write(root);
    const captured = match.captured.get(holeOf(root) ?? '');
    return [replacing(match, needsBrackets(captured ?? root, node) ? `(${text})` : text)];
  }
}

function holeOf(node: Syntax): string | undefined {
  return node.type === 'identifier' && node.text.startsWith(HOLE) ? node.text.slice(HOLE.length) : undefined;
}

function isName(node: Syntax): boolean {
  const parts = dottedParts(node);
  return (
    !!parts &&
    !parts.some((part) => part.startsWith('cmbuild_')) &&
    (node.type === 'attribute' || isVariable(node))
  );
}

function namesIn(node: Syntax): Syntax[] {
  return isName(node) ? [node] : node.children.flatMap(namesIn);
}

function matches(pattern: Syntax, node: Syntax, match: Match, code: Code): boolean {
  const hole = holeOf(pattern);
  if (hole !== undefined) {
    const earlier = match.captured.get(hole);
    if (!earlier) match.captured.set(hole, node);
    return (
      node.named && !/^(keyword_argument|\w+_splat)$/.test(node.type) && (earlier ?? node).text === node.text
    );
  }
  if (isName(pattern)) return code.fullNamesOf({ cell: match.cell, node }).includes(pattern.text);
  if (pattern.type !== node.type) return false;
  if (pattern.type === 'string') return stringValue(pattern) === stringValue(node);
  if (pattern.type === 'call') return matchesCall(pattern, node, match, code);
  const [wanted = [], given = []] = [pattern, node].map(({ children }) =>
    children.filter(({ type }) => type !== ','),
  );
  if (wanted.length === 0) return pattern.text === node.text;
  return (
    wanted.length === given.length &&
    wanted.every((part, index) => matches(part, given[index] ?? node, match, code))
  );
}

/** Positional arguments match in order, and keywords in any. */
function matchesCall(pattern: Syntax, node: Syntax, match: Match, code: Code): boolean {
  const [callee, called] = [pattern.child('function'), node.child('function')];
  if (!callee || !called || !matches(callee, called, match, code)) return false;
  const wanted = argumentsOf(pattern);
  const left = argumentsOf(node);
  for (const part of wanted.filter(({ text }) => text !== REST)) {
    const keyword = keywordOf(part);
    const given = left.find((each) => keywordOf(each) === keyword);
    if (!given || !matches(part, given, match, code)) return false;
    left.splice(left.indexOf(given), 1);
    if (node === match.node) match.explicitArguments.push(given);
  }
  if (!wanted.some(({ text }) => text === REST)) return left.length === 0;
  match.rest = left;
  return true;
}

export function keywordOf(argument: Syntax): string | undefined {
  return argument.type === 'keyword_argument' ? argument.child('name')?.text : undefined;
}

function needsBrackets(inner: Syntax, position: Syntax): boolean {
  const { type = '' } = position.parent ?? {};
  const bound =
    OPERATORS.test(type) ||
    position.role === 'object' ||
    position.role === 'function' ||
    (type === 'subscript' && position.role === 'value');
  return (
    (bound && !NEEDS_NO_BRACKETS.test(inner.type)) || (position.role === 'object' && inner.type === 'integer')
  );
}

function render(node: Syntax, match: Match, pending: PendingEdits): string {
  const captured = match.captured.get(holeOf(node) ?? '');
  if (captured) return needsBrackets(captured, node) ? `(${captured.text})` : captured.text;
  // In quotes, a hole stands for the name that it matched.
  if (node.type === 'string')
    return node.text.replace(
      new RegExp(`${HOLE}(\\w+)`),
      (_all, hole) => match.captured.get(hole)?.text ?? '',
    );
  if (isName(node)) {
    const [first] = dottedParts(node) ?? [];
    const own = node.ancestors
      .at(-1)
      ?.all('identifier')
      .some((each) => isBinding(each) && each.text === first);
    return own || node.type === 'identifier' ? node.text : pending.nameInCode(node.text, match);
  }
  if (node.type === 'argument_list') {
    const written = node.parts.filter(({ text }) => text !== REST);
    const rest = written.length < node.parts.length ? match.rest : [];
    const isNamed = (part: Syntax): boolean =>
      keywordOf(part) !== undefined || part.type === 'dictionary_splat';
    const texts = [false, true].flatMap((named) => [
      ...written.filter((part) => isNamed(part) === named).map((part) => render(part, match, pending)),
      ...rest.filter((part) => isNamed(part) === named).map(({ text }) => text),
    ]);
    return `(${texts.join(', ')})`;
  }
  let text = '';
  let at = node.start;
  for (const child of node.children) {
    text +=
      node.source.slice(at, child.start).replaceAll('\n', `\n${match.node.statement.indent}`) +
      render(child, match, pending);
    at = child.end;
  }
  return text + node.source.slice(at, node.end);
}

/** From one call to another, only the arguments that differ are touched, so the rest keep their layout. */
function editArguments(
  from: Syntax,
  to: Syntax,
  match: Match,
  write: (part: Syntax) => string,
): Edit[] | undefined {
  const { cell, node } = match;
  const [old = [], fresh = []] = [from, to].map((call) =>
    argumentsOf(call).filter(({ text }) => text !== REST),
  );
  const [callee, called, list] = [to.child('function'), node.child('function'), node.child('arguments')];
  const keepsRest = argumentsOf(to).some(({ text }) => text === REST);
  if (!callee || !called || list?.type !== 'argument_list' || (match.rest.length > 0 && !keepsRest))
    return undefined;
  const positional = (parts: Syntax[]): Syntax[] => parts.filter((part) => keywordOf(part) === undefined);
  const [oldPositional, newPositional] = [positional(old), positional(fresh)];
  const surplus = oldPositional.slice(newPositional.length);
  const namedAs = (part: Syntax): Syntax | undefined =>
    fresh.find((each) => keywordOf(each) && each.child('value')?.text === part.text);
  const nameable =
    surplus.every(namedAs) &&
    (surplus.length === 0 || positional(match.rest).every(({ type }) => type === 'dictionary_splat'));
  if (oldPositional.length < newPositional.length || !nameable || callee.text.includes(REST))
    return undefined;

  const edits =
    callee.text === from.child('function')?.text ? [] : [replacing({ cell, node: called }, write(callee))];
  const spare = fresh.filter(
    (part) =>
      !newPositional.includes(part) &&
      !surplus.map(namedAs).includes(part) &&
      !old.some(({ text }) => text === part.text),
  );
  const gone: Syntax[] = [];
  for (const [index, part] of old.entries()) {
    const given = match.explicitArguments[index];
    const next = oldPositional.includes(part)
      ? (newPositional[oldPositional.indexOf(part)] ?? namedAs(part))
      : (fresh.find(({ text }) => text === part.text) ?? spare.shift());
    if (!given || next?.text === part.text) continue;
    const [name, value] = [given.child('name'), next?.child('value')];
    if (!next) gone.push(given);
    else if (name && value?.text === part.child('value')?.text)
      edits.push(replacing({ cell, node: name }, keywordOf(next) ?? ''));
    else edits.push(replacing({ cell, node: given }, write(next)));
  }
  const all = list.parts;
  const lastKept = all.findLast((part) => !gone.includes(part));
  for (const part of gone) {
    const [before, after] = [all[all.indexOf(part) - 1], all[all.indexOf(part) + 1]];
    const trails = !lastKept || lastKept.start < part.start;
    const end = trails ? (lastKept || after ? part.end : list.end - 1) : (after?.start ?? part.end);
    edits.push({ cell, start: trails ? (before?.end ?? part.start) : part.start, end, text: '' });
  }
  if (spare.length > 0)
    edits.push(
      inserting(cell, lastKept?.end ?? list.start + 1, (lastKept ? ', ' : '') + spare.map(write).join(', ')),
    );
  return edits;
}
