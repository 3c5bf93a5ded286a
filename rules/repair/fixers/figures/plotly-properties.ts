// Fixer: corrects or leaves out a property that plotly refuses. Before 3.0 it passed any to the browser, which
// ignored what it did not know.

import { keyOf, stringValue } from '../../../python/index.js';
import { type CellNode, type Code, removingPart, replacing } from '../../syntax/code.js';
import { type Failure, type Fix, ownNodes } from '../fixer.js';

const UNKNOWN = /Invalid property specified for object of type plotly\S*: '(\w+)'/;
const REFUSED = /received for the '(\w+)' property of .*\s+Received value: (.*)/;
/** Without these, a plot would show something else. */
const DATA =
  /^([xyzrtijkuvw]|theta|values|labels|lat|lon|locations|open|high|low|close|source|target|value|data|type)$/;

export async function* plotlyProperties({ code, message, statements }: Failure): AsyncIterable<Fix> {
  const [, name, received] = UNKNOWN.exec(message) ?? REFUSED.exec(message) ?? [];
  if (name === undefined || DATA.test(name)) return;
  const isRefused = ({ node }: CellNode): boolean => {
    if (!/^(keyword_argument|pair)$/.test(node.type) || keyOf(node) !== name) return false;
    const value = node.child('value');
    const text = value && stringValue(value);
    return received === undefined || received === (text === undefined ? value?.text : `'${text}'`);
  };
  const near = statements.flatMap(ownNodes).filter(isRefused);
  // A layout is often a dictionary that was made earlier.
  const places = near.length > 0 ? near : code.all().filter(isRefused);
  if (places.length === 0) return;
  const corrected = received === undefined ? undefined : correctionOf(received, message);
  if (corrected !== undefined) yield correcting(code, places, name, corrected);
  yield {
    code: code.edited(places.map(removingPart)),
    reason: `plotly 3.0: a ${name} that it cannot use is refused, and no longer ignored`,
    loses: `leaves out the plot's ${name}`,
  };
}

function correctionOf(received: string, message: string): string | undefined {
  const word = received.replaceAll("'", '').toLowerCase();
  if (/\bbool(ean)?\b/.test(message) && /^(true|false|1|0)$/.test(word))
    return /true|1/.test(word) ? 'True' : 'False';
  const choices = message.slice(message.indexOf(received) + received.length);
  return [`'${word}'`, `'${word} center'`].find((each) => each !== received && choices.includes(each));
}

function correcting(code: Code, places: readonly CellNode[], name: string, text: string): Fix {
  return {
    code: code.edited(
      places.map(({ cell, node }) => replacing({ cell, node: node.child('value') ?? node }, text)),
    ),
    reason: `plotly 3.0: ${name} has to be written as ${text}`,
  };
}
