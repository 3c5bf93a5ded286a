// Watches changes to a variable that holds a frame's column or row. Before pandas 3 it was a view, so the
// frame changed with it. The fix writes the change back. catalogue/pandas.yaml has the forms in one statement.

import { argumentsOf, dottedParts, isBinding, type Syntax } from '../../../python/index.js';
import type { NotebookAge } from '../../notebook-age.js';
import { type CellNode, type Code, inserting, isBefore, wrapping } from '../../syntax/code.js';
import type { WatchedCode } from './watched-code.js';

/** A statement that changes a variable's value in place. */
interface Change extends CellNode {
  readonly name: string;
  /** An expression in it that can be passed through the probe. */
  readonly passed: Syntax;
  /** The key in `name[key] = value`. */
  readonly key: string | undefined;
}

interface View {
  readonly frame: string;
  readonly key: string;
  /** Python over `view`, `frame` and `key`. */
  readonly condition: string;
  readonly writeBack: string;
}

const REASON = 'pandas 3.0: a column or a row that is kept in a variable no longer changes its frame';
const RELEASED = '2026-01-21';

export function viewWatches(code: Code, age: NotebookAge): WatchedCode[] {
  const ranBefore = age.lastRanBefore(RELEASED);
  if (ranBefore === 'no' || !code.cells.some((text) => text.includes('pandas'))) return [];
  const bindings = code
    .all('identifier')
    .filter(({ node }) => isBinding(node) && node.parent?.type !== 'augmented_assignment');
  const changes = code.all('expression_statement').flatMap(changeIn);
  return changes.flatMap((change): WatchedCode | [] => {
    const { cell, node, name } = change;
    const binding = bindings.findLast((each) => each.node.text === name && isBefore(each, change));
    const view = binding && scopeOf(binding.node) === scopeOf(node) && viewAt(binding.node, change);
    if (!view || node.parent?.parts[node.parent.parts.indexOf(node) + 1]?.text === view.writeBack) return [];
    const isBetween = (each: CellNode): boolean => isBefore(binding, each) && isBefore(each, change);
    const isStale =
      bindings.some((each) => [view.frame, view.key].includes(each.node.text) && isBetween(each)) ||
      changes.some(
        (each) =>
          each.name === view.frame &&
          isBetween(each) &&
          (each.key === undefined || each.key === view.key) &&
          each.node.text !== view.writeBack,
      );
    if (isStale) return [];
    const condition = JSON.stringify(`(lambda _, view, frame, key: ${view.condition})(*hole_all)`);
    const ownLine = node.source.slice(0, node.start).split('\n').at(-1)?.trim() === '';
    const comment = ownLine ? (/^[ \t]*#.*/.exec(node.source.slice(node.end))?.[0] ?? '') : '';
    return {
      cell,
      node,
      reason: REASON,
      isCertain: ranBefore === 'yes',
      instrument: (id) =>
        wrapping(
          { cell, node: change.passed },
          `__cmbuild__.see(${id}, "hole_all", ((`,
          `), ${name}, ${view.frame}, ${view.key}), 1, ${condition})[0]`,
        ),
      fix: (pending) =>
        pending.edits.push(
          inserting(cell, node.end + comment.length, (ownLine ? `\n${node.indent}` : '; ') + view.writeBack),
        ),
    };
  });
}

function changeIn({ cell, node }: CellNode): Change | [] {
  const [inner] = node.parts;
  const [left, right] = [inner?.child('left'), inner?.child('right')];
  if (inner?.type.endsWith('assignment') && left && right && right.type !== 'assignment') {
    if (left.type === 'identifier' && inner.type === 'assignment') return [];
    const [name, ...rest] = dottedParts(left.child('value') ?? left) ?? [];
    if (name === undefined || rest.some((part) => !/^(i?loc|i?at)$/.test(part))) return [];
    const key = rest.length === 0 ? left.child('subscript')?.text : undefined;
    return { cell, node, name, passed: right, key };
  }
  const object = inner?.child('function')?.child('object');
  const fills =
    /^(fillna|replace|clip|interpolate|ffill|bfill|where|mask)$/.test(
      inner?.child('function')?.child('attribute')?.text ?? '',
    ) && argumentsOf(inner ?? node).some(({ text }) => /^inplace *= *True$/.test(text));
  return fills && object?.type === 'identifier'
    ? { cell, node, name: object.text, passed: object, key: undefined }
    : [];
}

/** What a variable is a view of, if it is bound as in `s = df['a']` or `for i, row in df.iterrows()`. */
function viewAt(binding: Syntax, { name, key: changed }: Change): View | undefined {
  const { parent } = binding;
  if (parent?.type === 'pattern_list' && parent.parent?.type === 'for_statement') {
    const [, frame] = /^(\w+)\.iterrows\(\)$/.exec(parent.parent.child('right')?.text ?? '') ?? [];
    if (!frame || parent.parts[1] !== binding || !changed || changed.includes('(')) return undefined;
    return {
      frame,
      key: changed,
      condition: 'has_row_views(frame) and is_column(frame, key) and frame.index.is_unique',
      writeBack: `${frame}.loc[${name}.name, ${changed}] = ${name}[${changed}]`,
    };
  }
  const value = parent?.type === 'assignment' ? parent.child('right')?.text : undefined;
  const [, frame, attribute, subscript] =
    /^(\w+)(?:\.(\w+)|\[(\w+|'[^']*'|"[^"]*")\])$/.exec(value ?? '') ?? [];
  if (!frame || frame === name) return undefined;
  const key = subscript ?? `'${attribute}'`;
  return {
    frame,
    key,
    condition: "is_a(view, 'Series') and is_column(frame, key) and view.index.equals(frame.index)",
    writeBack: `${frame}[${key}] = ${name}`,
  };
}

function scopeOf(node: Syntax): Syntax | undefined {
  return node.ancestors.find(({ type }) => type === 'function_definition');
}
