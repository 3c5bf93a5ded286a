// Preparing cmbuild's own Python files to run in a notebook's environment, which may be Python 2.7.
// They use only syntax that every version has, except for type annotations, which are removed here.
// Their imports of each other are removed too, since they are sent as one text.

import { readPackFile } from '../../../src/index.js';
import { parsePython, pythonParser, type Syntax } from './syntax-tree.js';

const LEFT_OUT_IMPORT =
  /^from (typing|__future__|driver|snapshots|values|patching|seeds|clock|shown_values|plot_calls|figures|recorder) import/;
const sources = new Map<string, string>();

/** Line numbers are preserved. */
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
      return node.parent?.type === 'module' && LEFT_OUT_IMPORT.test(node.text) ? node : [];
    });
  return cuts.reduceRight((text, { start, end }) => text.slice(0, start) + text.slice(end), source);
}
