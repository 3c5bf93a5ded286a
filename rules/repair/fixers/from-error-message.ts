// Fixes that a library's own message spells out.

import { argumentsOf, calledName, stringValue } from '../../python/index.js';
import { replacing } from '../syntax/code.js';
import { Draft, USUAL_ALIASES } from '../syntax/pending-edits.js';
import { type Failure, type Fix, mentions, nodesOf } from './fixer.js';

const ADVICE =
  /\b(?:[Uu]se|[Uu]sing|[Tt]ry|renamed(?: to| as)?|replaced (?:by|with)|moved to|in favou?r of|is now(?: called)?|Did you mean)(?: the| new| builtin| function| method| argument| parameter)*:?\s+[`'"]{0,2}\.?([A-Za-z_][\w.-]*\w|[A-Za-z])(?=[`'"(?]|\.?\s+instead)/;

/** What a message advises in place of the thing that it is about. */
function advice(said: string): string | undefined {
  // "Use `x`" followed by a condition is more than a change of name.
  const found = ADVICE.exec(said);
  return found && !/^[`'"]* (with|and|or) /.test(said.slice(found.index + found[0].length))
    ? found[1]
    : undefined;
}

function inFull(name: string): string {
  const [first = ''] = name.split('.');
  const module = Object.entries(USUAL_ALIASES).find(([, alias]) => alias === first)?.[0];
  return module ? module + name.slice(first.length) : name;
}

/** The full name that a message gives in place of one that is gone. */
export function namedReplacement(said: string, gone: string): string | undefined {
  const name = advice(said);
  if (name === undefined || name.includes('-')) return undefined;
  if (name.includes('.') || /builtin/.test(said)) return inFull(name);
  return gone.slice(0, gone.lastIndexOf('.') + 1) + name;
}

/** A method, a keyword or a string that the message names, along with its successor. */
export async function* fromMessage({ code, said, sites, probe }: Failure): AsyncIterable<Fix> {
  const name = advice(said);
  if (name === undefined) return;
  const subject = said.slice(0, said.search(ADVICE)).replace(/^\w+: /, '');
  const last = name.slice(name.lastIndexOf('.') + 1);
  for (const site of sites) {
    for (const place of nodesOf(site)) {
      const { cell, node } = place;
      const draft = new Draft(code);
      const value = stringValue(node);
      const old = value?.replace(/^\d+/, '') ?? (node.type === 'call' ? calledName(node) : node.text);
      if (!/^[\w-]+$/.test(old) || !mentions(subject, value ?? old)) continue;
      if (!new RegExp(`[\`'".:] ?\\d*${old}(?!\\w)`).test(subject)) continue;
      const object =
        node.child('function')?.child('object') ??
        (node.role === 'attribute' ? node.parent?.child('object') : undefined);

      if (value !== undefined && !name.includes('.')) {
        draft.edits.push(replacing(place, node.text.replace(new RegExp(`${old}(?=['"]+$)`), name)));
      } else if (node.role === 'name' && node.parent?.type === 'keyword_argument' && /^\w+$/.test(name)) {
        draft.edits.push(replacing(place, name));
      } else if (
        node.type === 'call' &&
        object &&
        inFull(name) !== name &&
        (await probe.exists(inFull(name))) &&
        !(await probe.holds("is_a($x, 'module')", { x: object.text }, site.depth))
      ) {
        const given = [object, ...argumentsOf(node)].map(({ text }) => text).join(', ');
        draft.edits.push(replacing(place, `${draft.spell(inFull(name), place)}(${given})`));
      } else if (
        node.role === 'attribute' &&
        object &&
        (await probe.holds(`hasattr($x, "${last}")`, { x: object.text }, site.depth))
      ) {
        draft.edits.push(replacing({ cell, node }, last));
      }
      if (draft.edits.length > 0 && old !== name)
        yield { code: draft.finish(), reason: `the library's message names ${name} in place of ${old}` };
    }
  }
}
