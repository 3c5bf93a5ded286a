// Fixer: follows the advice in a library's error message, such as "use `x` instead".

import { argumentsOf, calledName, stringValue } from '../../python/index.js';
import { replacing } from '../syntax/code.js';
import { PendingEdits, USUAL_ALIASES } from '../syntax/pending-edits.js';
import { type Failure, type Fix, isKeyword, mentions, ownNodes } from './fixer.js';

const SUGGESTION =
  /\b(?:[Uu]se|[Uu]sing|[Tt]ry|renamed(?: to| as)?|replaced (?:by|with)|moved to|in favou?r of|is now(?: called)?|Did you mean)(?: the| new| builtin| function| method| argument| parameter)*:?\s+[`'"]{0,2}\.?([A-Za-z_][\w.-]*\w|[A-Za-z])(?=[`'"(?]|\.?\s+instead)/;

/** The name that a message suggests as a replacement. */
function suggestedName(message: string): string | undefined {
  // "Use `x`" followed by a condition is more than a change of name.
  const found = SUGGESTION.exec(message);
  return found && !/^[`'"]* (with|and|or|alongside) /.test(message.slice(found.index + found[0].length))
    ? found[1]
    : undefined;
}

function isRespelling(old: string, name: string): boolean {
  const letters = (text: string): string => text.toLowerCase().replace(/[_-]|s$/g, '');
  return letters(old) === letters(name);
}

function expandAlias(name: string): string {
  const [first = ''] = name.split('.');
  const module = Object.entries(USUAL_ALIASES).find(([, alias]) => alias === first)?.[0];
  return module ? module + name.slice(first.length) : name;
}

/** The full name that a message gives in place of one that is gone. */
export function namedReplacement(message: string, gone: string): string | undefined {
  const name = suggestedName(message);
  if (name === undefined || name.includes('-')) return undefined;
  if (name.includes('.') || /builtin/.test(message)) return expandAlias(name);
  return gone.slice(0, gone.lastIndexOf('.') + 1) + name;
}

/** Replaces a method, a keyword or a string, if the message names both it and its replacement. */
export async function* fromErrorMessage({ code, message, statements, probe }: Failure): AsyncIterable<Fix> {
  const name = suggestedName(message);
  if (name === undefined) return;
  const subject = message.slice(0, message.search(SUGGESTION)).replace(/^\w+: /, '');
  const last = name.slice(name.lastIndexOf('.') + 1);
  for (const statement of statements) {
    for (const place of ownNodes(statement)) {
      const { cell, node } = place;
      const pending = new PendingEdits(code);
      const value = stringValue(node);
      const old = value?.replace(/^\d+/, '') ?? (node.type === 'call' ? calledName(node) : node.text);
      if (!/^\w[\w-]*$/.test(old) || !mentions(subject, value ?? old)) continue;
      if (!new RegExp(`[\`'".:] ?\\d*${old}(?!\\w)`).test(subject)) continue;
      // This is a guess by spelling, and a name that is only alike may mean something else.
      if (SUGGESTION.exec(message)?.[0].startsWith('Did you mean') && !isRespelling(old, name)) continue;
      const object =
        node.child('function')?.child('object') ??
        (node.role === 'attribute' ? node.parent?.child('object') : undefined);

      if (value !== undefined && !name.includes('.')) {
        pending.edits.push(replacing(place, node.text.replace(new RegExp(`${old}(?=['"]+$)`), name)));
      } else if (isKeyword(node) && /^\w+$/.test(name)) {
        pending.edits.push(replacing(place, name));
      } else if (
        node.type === 'call' &&
        object &&
        expandAlias(name) !== name &&
        (await probe.exists(expandAlias(name))) &&
        !(await probe.isTrue("is_a($x, 'module')", { x: object.text }, statement.depth))
      ) {
        const given = [object, ...argumentsOf(node)].map(({ text }) => text).join(', ');
        pending.edits.push(replacing(place, `${pending.nameInCode(expandAlias(name), place)}(${given})`));
      } else if (
        node.role === 'attribute' &&
        object &&
        (await probe.isTrue(`hasattr($x, "${last}")`, { x: object.text }, statement.depth))
      ) {
        pending.edits.push(replacing({ cell, node }, last));
      }
      if (pending.edits.length > 0 && old !== name)
        yield { code: pending.finish(), reason: `the library's message names ${name} in place of ${old}` };
    }
  }
}
