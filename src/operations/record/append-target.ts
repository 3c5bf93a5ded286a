// Adding a target to the text of a pipeline file, and changing nothing else in it.

import { Document, isMap, isNode, isScalar, isSeq, parseDocument, visit } from 'yaml';
import type { TargetDeclaration } from '../../api/pipeline.js';

const LONGEST_FLOW = 90;

export function appendTarget(text: string, name: string, target: TargetDeclaration): string {
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const ended = text === '' || text.endsWith('\n') ? text : text + newline;
  const document = parseDocument(ended, { uniqueKeys: false });
  const targets = document.get('targets', true);
  const [first, last] = isMap(targets) && !targets.flow ? [targets.items[0], targets.items.at(-1)] : [];
  const [start, end] = [rangeOf(first?.key)?.[0], rangeOf(last?.value)?.[1]];
  const lines = (indent: number): string =>
    blockOf(name, target)
      .replace(/^(?=.)/gm, ' '.repeat(indent))
      .replaceAll('\n', newline);

  if (start !== undefined && end !== undefined) {
    // The value's end is in or just after its last line, which may have a comment.
    const at = ended.indexOf('\n', end - 1) + 1;
    const indent = start - ended.lastIndexOf('\n', start) - 1;
    return ended.slice(0, at) + newline + lines(indent) + ended.slice(at);
  }
  const isBlock = !isMap(document.contents) || !document.contents.flow;
  if (!document.has('targets') && isBlock) return `${ended}${ended && newline}targets:${newline}${lines(2)}`;
  if (!isMap(targets)) document.set('targets', document.createNode({}));
  document.setIn(['targets', name], document.createNode(target));
  return document.toString({ lineWidth: 0 });
}

/** The target as it is written under `targets`. */
export function blockOf(name: string, target: TargetDeclaration): string {
  const document = new Document({ [name]: target }, { aliasDuplicateObjects: false });
  visit(document, (_key, node, above) => {
    // Not every reader of YAML takes these bare inside brackets.
    if (isScalar(node) && /^:|^\S*[*?]\S*$/.test(String(node.value))) node.type = 'QUOTE_DOUBLE';
    const values = isSeq(node)
      ? node.items
      : isMap(node) && above.length > 4
        ? node.items.map(({ value }) => value)
        : undefined;
    if (values && (isSeq(node) || isMap(node)))
      node.flow = values.every(isScalar) && JSON.stringify(node).length <= LONGEST_FLOW;
  });
  return document.toString({ lineWidth: 0 });
}

function rangeOf(node: unknown): readonly number[] | undefined {
  return (isNode(node) && node.range) || undefined;
}
