// Rewriting the links in a package index's page, in HTML or in JSON.

import { type DefaultTreeAdapterMap, parse, serialize } from 'parse5';

/** In JSON, a link is the value of a field named `url`. */
export function replaceLinks(text: string, isJson: boolean, replace: (link: string) => string): string {
  if (isJson)
    return JSON.stringify(JSON.parse(text), (field, value) =>
      field === 'url' && typeof value === 'string' ? replace(value) : value,
    );
  const page = parse(text);
  let base: string | undefined;
  const nodes: DefaultTreeAdapterMap['node'][] = [page];
  for (let node = nodes.pop(); node; node = nodes.pop()) {
    if ('childNodes' in node) for (const child of node.childNodes.toReversed()) nodes.push(child);
    const link = 'attrs' in node ? node.attrs.find(({ name }) => name === 'href') : undefined;
    if (!link) continue;
    if (node.nodeName === 'base' && URL.canParse(link.value)) base ??= link.value;
    link.value = replace(
      base && URL.canParse(link.value, base) ? new URL(link.value, base).href : link.value,
    );
  }
  return serialize(page);
}
