// The few files that run inside a notebook's environment have to run on its Python, be it 2.7.
// They keep to what every version reads, but for annotations, which are taken out here.
// So are their imports of each other, since they are sent as one text.

import { readPackFile } from '../../../src/index.js';
import { parsePython, pythonParser, type Syntax } from './syntax-tree.js';

const sources = new Map<string, string>();

/** Its lines stay where they were. */
export async function portableSource(file: URL): Promise<string> {
  await pythonParser();
  const source = sources.get(file.href) ?? withoutAnnotations(readPackFile(file));
  sources.set(file.href, source);
  return source;
}

function withoutAnnotations(source: string): string {
  const cuts = parsePython(source)
    .all()
    .flatMap((node): Pick<Syntax, 'start' | 'end'> | [] => {
      const siblings = node.parent?.children ?? [];
      if (node.role === 'type' || node.role === 'return_type')
        return { start: siblings[siblings.indexOf(node) - 1]?.start ?? node.start, end: node.end };
      return node.parent?.type === 'module' &&
        /^from (typing|__future__|driver|snapshots|values) import/.test(node.text)
        ? node
        : [];
    });
  return cuts.reduceRight((text, { start, end }) => text.slice(0, start) + text.slice(end), source);
}
