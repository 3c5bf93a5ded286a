// Reading HTML as a browser would.

import { type DefaultTreeAdapterMap, defaultTreeAdapter, parse } from 'parse5';

export type Element = DefaultTreeAdapterMap['element'];
type Node = DefaultTreeAdapterMap['node'];

/** Parsing a tag takes time in proportion to the depth. Browsers nest no deeper than 512. */
const MAX_DEPTH = 2000;

/** Every element of a page, in document order. Throws if they are nested too deeply. */
export function elementsOf(html: string): Element[] {
  let depth = 0;
  const treeAdapter: typeof defaultTreeAdapter = {
    ...defaultTreeAdapter,
    // Misplaced content goes before the open table. parse5 searches for it from the start, in quadratic time.
    insertBefore(parent, node, table): void {
      parent.childNodes.splice(parent.childNodes.lastIndexOf(table), 0, node);
      node.parentNode = parent;
    },
    insertTextBefore(parent, text, table): void {
      const before = parent.childNodes[parent.childNodes.lastIndexOf(table) - 1];
      if (before && treeAdapter.isTextNode(before)) before.value += text;
      else treeAdapter.insertBefore(parent, treeAdapter.createTextNode(text), table);
    },
    onItemPush(): void {
      if (++depth > MAX_DEPTH)
        throw new Error(`its elements are nested more than ${MAX_DEPTH} deep, the limit`);
    },
    onItemPop: (): void => void depth--,
  };
  return descendantsOf(parse(html, { treeAdapter }));
}

export function descendantsOf(root: Node): Element[] {
  return nodesOf(root).filter((node): node is Element => 'tagName' in node && node !== root);
}

export function attribute(element: Element, name: string): string | undefined {
  return element.attrs.find((each) => each.name === name)?.value;
}

export function classesOf(element: Element): string[] {
  return attribute(element, 'class')?.split(/\s+/) ?? [];
}

/** The text nodes below `root`, except those of scripts and styles. */
export function textsIn(root: Node): string[] {
  return nodesOf(root).flatMap((node) => {
    if (node.nodeName === 'br') return '\n';
    return 'value' in node && !/^(script|style)$/.test(node.parentNode?.nodeName ?? '') ? node.value : [];
  });
}

function nodesOf(root: Node): Node[] {
  const found: Node[] = [];
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    found.push(node);
    if ('childNodes' in node) for (const child of node.childNodes.toReversed()) pending.push(child);
  }
  return found;
}
