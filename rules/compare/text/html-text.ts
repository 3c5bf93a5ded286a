// The text that a piece of HTML shows, with its tables' cells kept apart.

import { type DefaultTreeAdapterMap, parseFragment, serializeOuter } from 'parse5';

type Node = DefaultTreeAdapterMap['childNode'];

export interface HtmlContent {
  readonly text: string;
  /** Its scripts, drawings and pictures, which may show data that is not in the text. */
  readonly embedded: readonly string[];
}

const INLINE = /^(a|b|i|u|em|strong|span|code|font|small|mark)$/;
/** The parser takes time in proportion to the square of the depth. */
const MOST_OPEN_TAGS = 2000;

export function readHtml(html: string): HtmlContent {
  const count = (tag: RegExp): number => html.match(tag)?.length ?? 0;
  if (count(/<(?!br|hr|img|input|meta|link|col)\w/gi) - count(/<\/\w|\/>/g) > MOST_OPEN_TAGS)
    return { text: '', embedded: [html] };
  const embedded: string[] = [];
  let text = '';
  const left: (Node | string)[] = parseFragment(html).childNodes.toReversed();
  for (let node = left.pop(); node !== undefined; node = left.pop()) {
    if (typeof node === 'string') text += node;
    else if ('value' in node)
      text += node.parentNode?.nodeName === 'pre' ? node.value : node.value.replace(/\s+/g, ' ');
    else if (!('tagName' in node) || node.tagName === 'style') continue;
    else if (/^(script|svg|canvas)$/.test(node.tagName)) embedded.push(serializeOuter(node));
    else {
      for (const { name, value } of node.attrs.filter(({ name }) => /^(src|srcdoc|value)$/.test(name))) {
        if (name === 'srcdoc' || value.startsWith('data:')) embedded.push(value);
        else text += ` ${value.replace(/^https?:/, '')} `;
      }
      const end =
        node.tagName === 'td' ? ' | ' : node.tagName === 'th' ? ' ' : INLINE.test(node.tagName) ? '' : '\n';
      text += end && ' ';
      left.push(end);
      for (const child of node.childNodes.toReversed()) left.push(child);
    }
  }
  return { text, embedded };
}
