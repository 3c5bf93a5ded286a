// A post's HTML as Markdown. What is in a block of code stays as it is, character for character.

import { type DefaultTreeAdapterMap, parseFragment } from 'parse5';
import { attribute, textsIn } from '../../lib/html.js';
import { fenced } from '../../lib/llm-text.js';

type Node = DefaultTreeAdapterMap['node'];

const DEEPEST = 100;
const BLOCKS = /^(p|div|blockquote|ul|ol|table|hr|h\d|dl|details)$/;

/** Text that is not HTML is given back as it is. */
export function asMarkdown(text: string): string {
  const plain = text.replace(/\r\n?/g, '\n');
  if (
    !/^\s*<(p|pre|h\d|div|blockquote|ul|ol)[\s>]/i.test(plain) ||
    /^```/m.test(plain.replace(/<pre.*?(<\/pre>|$)/gs, ''))
  )
    return plain;
  const blocks: string[] = [];
  const written = (node: Node, depth: number): string => {
    if ('value' in node) return node.value.replace(/\s+/g, ' ');
    if (!('childNodes' in node) || /^(script|style)$/.test(node.nodeName)) return '';
    const name = node.nodeName;
    if (name === 'pre')
      return `\n\n\0${blocks.push(fenced(textsIn(node).join('').replace(/\n$/, ''), '')) - 1}\0\n\n`;
    if (name === 'code') return `\`${textsIn(node).join('')}\``;
    if (name === 'br') return '\n';
    if (name === 'img') return '[an image]';
    const inner =
      depth > DEEPEST
        ? textsIn(node).join('')
        : node.childNodes.map((child) => written(child, depth + 1)).join('');
    const address = name === 'a' && 'attrs' in node ? attribute(node, 'href') : undefined;
    if (address) return address === inner ? inner : `[${inner}](${address})`;
    if (name === 'li') return `\n- ${inner.trim()}`;
    if (name === 'tr') return `\n${inner}|`;
    if (name === 'td' || name === 'th') return `| ${inner} `;
    return BLOCKS.test(name) ? `\n\n${/^h\d/.test(name) ? '### ' : ''}${inner.trim()}\n\n` : inner;
  };
  return written(parseFragment(plain), 0)
    .replace(/(?:(?<! ) +)?\n */g, '\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim()
    .replace(/\0(\d+)\0/g, (_all, index: string) => blocks[Number(index)] ?? '');
}

/** Titles and names come with their entities escaped. */
export function decodeEntities(text: string): string {
  return textsIn(parseFragment(text.replaceAll('<', '&lt;'))).join('');
}
