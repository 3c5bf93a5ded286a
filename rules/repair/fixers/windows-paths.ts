// Fixer: replaces the backslashes in a path with slashes, if the file then exists.

import { stringValue } from '../../python/index.js';
import { replacing } from '../syntax/code.js';
import type { Failure, Fix } from './fixer.js';

const BACKSLASHES = /\\+/g;

export async function* windowsPaths({ code, message, probe }: Failure): AsyncIterable<Fix> {
  const written = /No such file or directory: '([^']*\\[^']*)'/.exec(message)?.[1];
  const missing = written?.replace(BACKSLASHES, '\\');
  if (missing === undefined) return;
  const path = JSON.stringify(missing.replace(BACKSLASHES, '/'));
  if (!(await probe.isTrue("__import__('os').path.exists($path)", { path }, 0))) return;

  const edits = code.all('string').flatMap((place) => {
    const value = stringValue(place.node)?.replace(BACKSLASHES, '\\') ?? '';
    // Anything shorter may be an escape, such as a tab.
    const isPart = value.length > 2 && value.includes('\\') && missing.includes(value);
    return isPart ? replacing(place, place.node.text.replace(BACKSLASHES, '/')) : [];
  });
  if (edits.length > 0)
    yield { code: code.edited(edits), reason: 'only Windows takes a backslash between folders' };
}
